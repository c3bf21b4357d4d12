"""The pygame examples, played by replayed movement."""

import importlib.util
import subprocess
import sys
from pathlib import Path

import pytest

from gestured_drivers.files import write_recording
from gestured_drivers.motion.performer import perform
from tests.support import require, running, together

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def without_a_screen(monkeypatch):
    require(importlib.util.find_spec("pygame"), "pygame")
    for name, value in {
        "SDL_VIDEODRIVER": "dummy",
        "SDL_AUDIODRIVER": "dummy",
        "PYGAME_HIDE_SUPPORT_PROMPT": "1",
    }.items():
        monkeypatch.setenv(name, value)


def played(script, endpoint):
    """What the game prints, from the start of the replay until it has quit."""
    command = [sys.executable, Path(__file__).with_name("lockstep.py"), script, endpoint]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, timeout=240).stdout.splitlines()


def test_simon_says_scores_the_gesture_that_it_asks_for(gestured_replay, take):
    with running(sys.executable, EXAMPLES / "game.py", gestured_replay(take)) as process:
        assert [process.stdout.readline().strip() for _ in range(2)] == ["wave: 1 points", "clap: 2 points"]


def test_two_players_fight_a_duel(gestured_replay, tmp_path):
    """The first punch falls short. Leaning brings the later ones within reach."""
    one = perform(["punch", "lean_right", "lean_right", "punch", "crouch", "crouch"], pause=1)
    two = perform(["crouch", "lean_left", "lean_left", "crouch", "jump", "punch"], pause=1, seed=1)
    write_recording(tmp_path / "duel.skel", together(one, two))
    said = played(EXAMPLES / "duel.py", gestured_replay(tmp_path / "duel.skel"))
    assert said == ["Player 1 misses", "Player 1 hits", "Player 2 jumps", "Player 2 hits"]


def test_the_tutorials_game(gestured_replay, tmp_path):
    write_recording(tmp_path / "take.skel", perform(["lean_right", "jump", "lean_left", "lean_left", "jump"]))
    code = (EXAMPLES.parent / "docs/tutorial.md").read_text("utf-8").partition("```python")[2].partition("```")[0]
    (tmp_path / "coins.py").write_text(code, "utf-8")
    assert played(tmp_path / "coins.py", gestured_replay(tmp_path / "take.skel")) == ["Coins: 1", "Coins: 2"]
