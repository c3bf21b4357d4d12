"""The web examples, in a real browser, through the real bridge."""

import sys
from pathlib import Path

import pytest

from tests.daemon.bridges.rig import ScriptedDaemon
from tests.support import GESTURED, free_port, running

WEB = Path(__file__).parents[2] / "examples/web"


@pytest.fixture(scope="module")
def site():
    port = free_port()
    with running(sys.executable, "-um", "http.server", port, "--bind", "127.0.0.1", "-d", WEB) as server:
        server.stdout.readline()
        yield f"http://127.0.0.1:{port}"


def test_the_page_shows_a_repeated_gesture_and_a_lost_connection(site, page):
    port = free_port()
    page.goto(f"{site}/?port={port}")
    page.wait_for_selector("#trouble:has-text('No connection')")
    with ScriptedDaemon() as daemon:
        with running(*GESTURED, "bridge", "websocket", "--port", port, "--connect", daemon.endpoint):
            daemon.await_subscriber("gesture/")
            for gesture, shown in (("clap", "clap"), ("clap", "clap × 2"), ("wave", "wave")):
                daemon.gesture(gesture)
                page.wait_for_selector(f"h1:text-is('{shown}')")
            assert page.inner_text("#trouble") == ""
            daemon.fall_silent()
            page.wait_for_selector("#trouble:has-text('No daemon answers')")
        page.wait_for_selector("#trouble:has-text('No connection')")
