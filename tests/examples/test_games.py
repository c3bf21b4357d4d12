"""The pygame examples, played by replayed movement."""

import importlib.util
import sys
from pathlib import Path

import pytest

from tests.support import require, running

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
