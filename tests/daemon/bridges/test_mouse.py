import os
import signal
from itertools import pairwise

import numpy as np
import pytest

from gestured import read_recording
from gestured.bridges.pointing import Pointing
from gestured.events import BodyMeasures, MeasuresEvent
from gestured_drivers.files import write_recording
from gestured_models.body.measure_names import MEASURES
from gestured_models.poses.detector import measures_of
from tests.daemon.bridges.movement import visit
from tests.daemon.bridges.rig import HEIGHT, WIDTH, measured, patient_bridge
from tests.support import refused, running


def hand(x, y, push=0.4, grip=0, side="right"):
    values = {"pointer_active": 1, "pointer_x": x, "pointer_y": y, "pointer_push": push, "grip": grip}
    return {f"{side}_{name}": value for name, value in (values | {"hand_out": x, "hand_up": -y}).items()}


def path(*waypoints):
    """A right hand at 30 fps, with a tremor, through (seconds, x, y, push, grip)."""
    table, rng = np.array(waypoints), np.random.default_rng(0)
    for time in np.arange(0, table[-1, 0], 1 / 30):
        x, y, push, grip = (np.interp(time, table[:, 0], column) for column in table.T[1:])
        yield time, [measured(**hand(*rng.normal((x, y, push), 0.002), round(grip)))]


def step(pointing, time, bodies):
    return pointing.step(MeasuresEvent(run="", seq=0, time=time, received=0, bodies=bodies))


def clicks(how, frames):
    """Where the button went down and where it last was down, to a twentieth of the screen."""
    pointing, changes = Pointing(how), []
    for before, after in pairwise([None, *(step(pointing, *frame) for frame in frames), None]):
        was, now = (bool(each and each.down) for each in (before, after))
        if was != now:
            changes.append(tuple(round(20 * each) / 20 for each in (after if now else before).place))
    return changes


AIM = (0, 0.3, 0.5, 0.4, 0), (0.6, 0.3, 0.5, 0.4, 0)
CLICK = [(0.3, 0.5)] * 2
MOVEMENTS = {
    "a push clicks where it aimed, though it drifts": ("push", [(1, 0.4, 0.6, 0.95, 0), (3, 0.4, 0.6, 0.95, 0)], CLICK),
    "a second push clicks again": (
        "push",
        [(time, 0.3, 0.5, push, 0) for time, push in ((1, 0.95), (1.4, 0.5), (1.6, 0.5), (2, 0.95), (2.3, 0.95))],
        2 * CLICK,
    ),
    "an arm that slowly straightens does not click": ("push", [(6, 0.3, 0.5, 1, 0)], []),
    "nor does a swipe": ("push", [(1.1, 0.95, 0.5, 0.95, 0), (2, 0.95, 0.5, 0.95, 0)], []),
    "a grip does not drag by the shift of closing": ("grip", [(0.7, 0.3, 0.5, 0.4, 1), (1, 0.32, 0.5, 0.4, 1)], CLICK),
    "a grip drags": (
        "grip",
        [(0.7, 0.3, 0.5, 0.4, 1), (1.5, 0.8, 0.2, 0.4, 1), (2, 0.8, 0.2, 0.4, 0)],
        [(0.3, 0.5), (0.8, 0.2)],
    ),
    "each rest clicks once": (
        "dwell",
        [(4, 0.3, 0.5, 0.4, 0), (4.5, 0.8, 0.5, 0.4, 0), (6, 0.8, 0.5, 0.4, 0)],
        CLICK + [(0.8, 0.5)] * 2,
    ),
    "a moving hand does not dwell": ("dwell", [(4, 0.9, 0.5, 0.4, 0)], []),
    "none never clicks": ("none", [(1, 0.3, 0.5, 0.95, 1), (3, 0.3, 0.5, 0.95, 1)], []),
}


@pytest.mark.parametrize("name", MOVEMENTS)
def test_clicking(name):
    how, waypoints, expected = MOVEMENTS[name]
    assert clicks(how, path(*AIM, *waypoints)) == expected


def test_a_hand_that_is_lifted_forward_or_closed_does_not_click():
    lifted = (0, 0.3, 1, 0.4, 1), (0.4, 0.3, 0.85, 0.95, 1), (1, 0.3, 0.85, 0.95, 1)
    assert clicks("push", path(*lifted)) == clicks("grip", path(*lifted)) == []


def test_real_waves_and_swipes_do_not_click(datasets):
    clips = [
        clip for clip in (datasets / "kinder_gator").rglob("*.csv") if "-Wave" in clip.name or "-Swipe" in clip.name
    ]
    assert len(clips) == 40
    for clip in clips:
        rows = measures_of(read_recording(clip)).tolist()
        frames = ((at / 30, [BodyMeasures(1, dict(zip(MEASURES, row, strict=True)), 1)]) for at, row in enumerate(rows))
        assert clicks("push", frames) == [], clip.name


def test_the_first_hand_that_a_player_lifts_keeps_the_cursor():
    pointing, bystander = Pointing(), measured(None, **hand(0.9, 0.9))
    first, second = measured(1, **hand(0.1, 0.1)), measured(2, **hand(0.2, 0.2, side="left"))
    scenes = [bystander], [bystander, second], [first, second], [first, measured(2)]
    places = [cursor and cursor.place for cursor in (step(pointing, 0, bodies) for bodies in scenes)]
    assert places == [None, (0.2, 0.2), (0.2, 0.2), (0.1, 0.1)]
    assert step(Pointing(player=2), 0, [first]) is step(Pointing(hand="left"), 0, [first]) is None


def test_replayed_pushes_click_where_they_aimed_on_a_real_desktop(window, gestured_replay, tmp_path):
    write_recording(tmp_path / "visit.skel", visit("swipe_left", "choose_middle", "choose_right"))
    with running(*patient_bridge("mouse", "--connect", gestured_replay(tmp_path / "visit.skel"))) as process:
        try:
            seen = window.take(4)
        finally:
            process.kill()  # it would notice a signal only after a whole break
    assert [each.split()[0] for each in seen] == ["+button", "-button"] * 2
    places = np.array([each.split()[-1].split(",") for each in seen], float) / (WIDTH, HEIGHT)
    np.testing.assert_allclose(places, [(0.5, 0.5)] * 2 + [(0.82, 0.5)] * 2, atol=0.06)


@pytest.mark.parametrize("ending", ["the hand leaves the room", "SIGKILL"])
def test_a_grip_drags_on_a_real_desktop_and_the_button_never_stays_down(window, daemon, bridge, ending):
    options = "--click", "grip", "--area", "501x201+500+100"
    process = bridge("mouse", *options, topics=["measures/"], _BREAK=60 if ending == "SIGKILL" else 3)
    for x, grip in ((0.2, 0), (0.2, 1), (0.6, 1), (0.6, 1)):
        daemon.measures(**hand(x, 0.5, grip=grip))
    assert window.next() == "+button 1 at 600,200"
    while window.next(motion=True) == "at 600,200":
        pass
    if ending == "SIGKILL":
        os.killpg(process.pid, signal.SIGKILL)
    assert window.next() == "-button 1 at 800,200"
    assert not window.anything_is_down()


def test_a_wrong_area_or_no_desktop_is_refused(window, monkeypatch):
    assert "no rectangle" in refused("bridge", "mouse", "--area", "wide")
    monkeypatch.delenv("DISPLAY")
    assert "finds no desktop" in refused("bridge", "mouse")
