"""The pygame examples, played by replayed movement."""

import importlib.util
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


def test_simon_says_scores_the_gesture_that_it_asks_for(gestured_replay, take):
    with running(sys.executable, EXAMPLES / "game.py", gestured_replay(take)) as process:
        assert [process.stdout.readline().strip() for _ in range(2)] == ["wave: 1 points", "clap: 2 points"]


def test_two_players_fight_a_duel(gestured_replay, tmp_path):
    """The first punch falls short. Leaning brings the later ones within reach."""
    one = perform(["punch", "lean_right", "lean_right", "punch", "crouch", "crouch"], pause=1)
    two = perform(["crouch", "lean_left", "lean_left", "crouch", "jump", "punch"], pause=1, seed=1)
    write_recording(tmp_path / "duel.skel", together(one, two))
    with running(sys.executable, EXAMPLES / "duel.py", gestured_replay(tmp_path / "duel.skel", speed=2)) as process:
        said = [process.stdout.readline().strip() for _ in range(4)]
    assert said == ["Player 1 misses", "Player 1 hits", "Player 2 jumps", "Player 2 hits"]


def test_the_tutorials_game(gestured_replay, tmp_path):
    write_recording(tmp_path / "take.skel", perform(["lean_right", "jump", "lean_left", "lean_left", "jump"]))
    endpoint = gestured_replay(tmp_path / "take.skel", speed=2)
    code = (EXAMPLES.parent / "docs/tutorial.md").read_text("utf-8").partition("```python")[2].partition("```")[0]
    with running(sys.executable, "-c", code.replace("subscribe()", f"subscribe({endpoint!r})")) as process:
        assert [process.stdout.readline().strip() for _ in range(2)] == ["Coins: 1", "Coins: 2"]
