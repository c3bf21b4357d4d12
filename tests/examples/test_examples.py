"""Every example but Unity's, against a real daemon."""

import importlib.util
import os
import shutil
import sys
from pathlib import Path

from tests.support import GESTURED, free_port, require, running, until

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_python_subscriber(gestured_replay, take):
    with running(sys.executable, EXAMPLES / "subscriber.py", gestured_replay(take)) as process:
        assert [process.stdout.readline().split()[3] for _ in range(3)] == ["wave", "kick", "clap"]


def test_the_game_scores_the_gesture_that_it_asks_for(gestured_replay, take):
    require(importlib.util.find_spec("pygame"), "pygame")
    quiet = {**os.environ, "SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}
    with running(sys.executable, EXAMPLES / "game.py", gestured_replay(take), env=quiet) as process:
        assert [process.stdout.readline().strip() for _ in range(2)] == ["wave: 1 points", "clap: 2 points"]


def test_the_node_client(gestured_replay, take):
    require(
        shutil.which("node") and (EXAMPLES / "node/node_modules").exists(), "Node, and npm install in examples/node"
    )
    with running("node", EXAMPLES / "node/client.js", gestured_replay(take)) as process:
        assert [process.stdout.readline().split()[3] for _ in range(3)] == ["wave", "kick", "clap"]


def test_the_web_page(gestured_replay, take, page):
    site, port = free_port(), free_port()
    with (
        running(sys.executable, "-um", "http.server", site, "--bind", "127.0.0.1", "-d", EXAMPLES / "web") as server,
        running(
            *GESTURED, "bridge", "websocket", "--port", port, "--connect", gestured_replay(take, speed=4)
        ) as bridge,
    ):
        until(lambda: server.stdout.readline() and bridge.stdout.readline())
        page.goto(f"http://127.0.0.1:{site}/?port={port}")
        page.wait_for_selector("h1:text('clap')")
    assert page.inner_text("h1") == "clap"
