import os
import signal
import subprocess
from pathlib import Path
from unittest.mock import Mock

import pytest

from gestured.bridges.controls import Controls
from gestured.bridges.desktop import Desktop
from gestured.bridges.keymap import KeyMap
from gestured_drivers.errors import InputError
from tests.daemon.bridges.rig import PATIENCE, REAL, patient_bridge, suspended
from tests.support import refused, running, until


def maps(*bindings):
    return [word for binding in bindings for word in ("--map", binding)]


def test_replayed_gestures_press_the_configured_keys(window, gestured_replay, take, own_home):
    (own_home / "gestured.toml").write_text(
        '[keys]\n"wave:left" = "q"\n"wave:right" = "Right"\nkick = "ctrl + z"\nclap = "x"'
    )
    with running(*patient_bridge("keys", "--map", "Clap=space", "--connect", gestured_replay(take))):
        assert window.take(8) == ["+Right", "-Right", "+Control_L", "+z", "-z", "-Control_L", "+space", "-space"]


def test_a_key_is_down_for_as_long_as_any_player_holds_its_pose(window, daemon, bridge, own_home):
    (own_home / "gestured.toml").write_text('[keys]\ncrouch = "hold:s"\n[keys.player2]\nlean_left = "hold:left"')
    bridge("keys", *maps("lean_left=hold:a", "player2.jump=up"))
    daemon.pose("lean_left", "began", player=1)
    daemon.pose("lean_left", "began", player=2)
    daemon.gesture("jump", player=1)
    daemon.gesture("jump", player=2)
    assert window.take(4) == ["+a", "+Left", "+Up", "-Up"]
    daemon.pose("lean_left", "ended", player=1)
    for player, state in ((1, "began"), (2, "began"), (1, "ended")):
        daemon.pose("crouch", state, player)
    daemon.pose("lean_left", "ended", player=2)
    daemon.pose("crouch", "ended", player=2)
    assert window.take(4) == ["-a", "+s", "-Left", "-s"]


def test_the_guard_leaves_a_key_down_while_the_bridge_is_well(window, daemon, bridge):
    bridge("keys", *maps("lean_left=hold:a"), _PATIENCE=REAL)
    daemon.pose("lean_left", "began")
    assert window.next() == "+a"
    # This is longer than the guard waits for a silent bridge. After a stall of the machine, the wait starts again.
    until(lambda: window.next(2.5) is None, PATIENCE)
    until(window.anything_is_down, PATIENCE)


def test_what_was_wanted_before_a_suspension_is_not_pressed_after_it(monkeypatch):
    changes, clock = [], Mock(**{"monotonic.return_value": 0})
    monkeypatch.setattr("gestured.bridges.desktop.time", clock)
    monkeypatch.setattr("gestured.bridges.desktop._start_guard", lambda: Mock(**{"poll.return_value": None}))
    monkeypatch.setattr(Controls, "__init__", lambda _: None)
    monkeypatch.setattr(Controls, "set", lambda _, name, down: changes.append((clock.monotonic(), name, down)))
    desktop = Desktop()
    for clock.monotonic.return_value in (0, 0.5, 60, 60.25):
        desktop.hold("a")
    assert changes == [(0, "a", True), (60, "a", False), (60.25, "a", True)]


def guard_of(process):
    return int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text())


def kill_the_guard_and_then_the_bridge(process, _):
    os.kill(first := guard_of(process), signal.SIGKILL)
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    second = until(lambda: set(children.read_text().split()) - {str(first)}).pop()
    until(lambda: Path(f"/proc/{second}/fd").stat() and len(list(Path(f"/proc/{second}/task").iterdir())) > 1, 30)
    process.kill()


ENDINGS = {
    "SIGTERM": lambda process, _: process.terminate(),
    "SIGHUP": lambda process, _: os.killpg(process.pid, signal.SIGHUP),
    "SIGKILL": lambda process, _: os.killpg(process.pid, signal.SIGKILL),
    "the guard is killed first": kill_the_guard_and_then_the_bridge,
    "the daemon dies": lambda _, daemon: daemon.fall_silent(),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_no_key_stays_down(window, daemon, bridge, ending):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # under nohup, the bridge would inherit that it is ignored
    daemon.pose("lean_left", "began")  # before the bridge starts, so it learns of this from a status
    process = bridge("keys", *maps("lean_left=hold:ctrl+a"), SILENCE=REAL if ending == "the daemon dies" else 600)
    assert window.take(2) == ["+Control_L", "+a"]
    ENDINGS[ending](process, daemon)
    assert window.take(2) == ["-a", "-Control_L"]
    assert not window.anything_is_down()


def first_key_for(gesture, daemon, window):
    """Repeats the gesture, since the bridge drops one that it takes to be late."""
    return until(lambda: daemon.gesture(gesture) or window.next(0.3), PATIENCE)


@pytest.mark.parametrize("skew", [0, -3600])
def test_a_suspended_bridge_holds_no_key_and_presses_nothing_stale(window, daemon, bridge, skew):
    daemon.skew = skew
    process = bridge("keys", *maps("lean_left=hold:a", "crouch=hold:s", "clap=c", "wave=w"), STALE=REAL, _PATIENCE=REAL)
    daemon.pose("lean_left", "began")
    assert window.next() == "+a"
    with daemon.at_once(ago=60), suspended(process):
        until(lambda: not window.anything_is_down(), PATIENCE)
        assert list(iter(lambda: window.next(0), None))[-1] == "-a"
        for state in ("began", "ended"):
            daemon.gesture("clap")
            daemon.pose("crouch", state)
        daemon.pose("lean_left", "ended")
    assert [first_key_for("wave", daemon, window), window.next()] == ["+w", "-w"]


def test_keys_work_again_soon_after_the_daemons_clock_is_set_back(window, daemon, bridge):
    bridge("keys", *maps("clap=c"), _CLOCK_WAS_SET=0.2)
    daemon.skew = -3600
    assert first_key_for("clap", daemon, window) == "+c"


@pytest.mark.parametrize(
    ("layout", "typed"),
    [
        ("us", ["+comma", "+Shift_L", "+question", "+slash", "+Shift_L", "+at"]),
        ("de", ["+comma", "+Shift_L", "+question", "+Shift_L", "+slash", "+0xfe03", "+at"]),
    ],
)
def test_punctuation_comes_as_real_key_presses(window, daemon, bridge, layout, typed):
    subprocess.run(["setxkbmap", layout], check=True)
    bridge("keys", *maps("clap=,", "jump=?", "kick=/", "wave=@"))
    for gesture in ("clap", "jump", "kick", "wave"):
        daemon.gesture(gesture)
    assert [each for each in window.take(2 * len(typed)) if each[0] == "+"] == typed
    assert not window.anything_is_down()


def test_a_key_that_the_layout_lacks_leaves_no_modifier_down(window, daemon, bridge):
    subprocess.run(["setxkbmap", "ru"], check=True)
    bridge("keys", *maps("clap=ctrl+z", "wave=space"))
    daemon.gesture("clap")
    daemon.gesture("wave")
    assert window.take(4) == ["+Control_L", "-Control_L", "+space", "-space"]
    assert "layout has no key 'f20'" in refused(
        "bridge", "keys", "--map", "clap=ctrl+f20", "--connect", daemon.endpoint
    )


def test_hold_is_not_overlooked_in_the_middle_of_a_chord(window, daemon):
    assert "no key 'hold:a'" in refused("bridge", "keys", "--map", "crouch=ctrl+hold:a", "--connect", daemon.endpoint)


def test_a_binding_that_cannot_work_is_reported(window, bridge):
    process = bridge("keys", *maps("clpa=space", "jump=hold:up"))
    said = "".join(process.stderr.readline() for _ in range(3))
    assert "no gesture or pose 'clpa': did you mean clap?" in said
    assert "jump is a gesture, which has no end" in said
    assert "did you mean space?" in refused("bridge", "keys", "--map", "wave=spaec")


def test_the_most_particular_binding_wins():
    keymap = KeyMap({"Kick": "a", "kick:left": "b", "player2": {"kick": "c"}, "cafe\u0301": "d"}, ["KICK=e"])
    asked = [("kick", "right", 1), ("kick", "left", 1), ("kick", "left", 2), ("Café", None, None)]
    assert [keymap.find(*each).chord for each in asked] == ["e", "b", "c", "d"]
    assert keymap.find("clap", None, 1) is None


@pytest.mark.parametrize(
    ("table", "flags", "cause"),
    [
        ({}, [], "no gesture has a key"),
        ({}, ["clap"], "needs a name and a key"),
        ({}, ["crouch=hold:"], "needs a name and a key"),
        ({}, ["kick:up=a"], "names no side"),
        ({"second": {"clap": "a"}}, [], "names no player"),
    ],
)
def test_a_wrong_binding_is_refused(table, flags, cause):
    with pytest.raises(InputError, match=cause):
        KeyMap(table, flags)
