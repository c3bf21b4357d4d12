"""The web examples, in a real browser, through the real bridge."""

import re
import sys
from itertools import groupby
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from gestured_drivers.files import write_recording
from tests.daemon.bridges.movement import visit
from tests.daemon.bridges.rig import ScriptedDaemon, reserved_port
from tests.support import GESTURED, running

WEB = Path(__file__).parents[2] / "examples/web"


@pytest.fixture(scope="module")
def site():
    with running(sys.executable, "-um", "http.server", 0, "--bind", "127.0.0.1", "-d", WEB) as server:
        yield re.search(r"http://[\d.:]+", server.stdout.readline())[0]


def test_the_page_shows_a_repeated_gesture_and_a_lost_connection(site, page):
    with reserved_port() as port, ScriptedDaemon() as daemon:
        page.goto(f"{site}/?port={port}")
        page.wait_for_selector("#trouble:has-text('No connection')")
        with running(*GESTURED, "bridge", "websocket", "--port", port, "--connect", daemon.endpoint):
            daemon.await_subscriber("gesture/")
            for gesture, shown in (("clap", "clap"), ("clap", "clap × 2"), ("wave", "wave")):
                daemon.gesture(gesture)
                page.wait_for_selector(f"h1:text-is('{shown}')")
            page.wait_for_selector("#trouble:empty", state="attached")
            daemon.fall_silent()
            page.wait_for_selector("#trouble:has-text('No daemon answers')")
        page.wait_for_selector("#trouble:has-text('No connection')")


# Notes each change of the heading and of the fact, since a replay does not wait for the test to look.
# It stops the page's timers, which would take a stall of the machine for a silent daemon.
DIARY = """
window.setTimeout = () => {};
window.shown = [];
addEventListener("DOMContentLoaded", () => {
  const note = (changes) => shown.push(...changes.flatMap((each) => [...each.addedNodes]).map((node) => node.data));
  const observer = new MutationObserver(note);
  for (const part of document.querySelectorAll("h1, #fact")) observer.observe(part, { childList: true });
});
"""


@pytest.mark.parametrize("players", [{}, {"players": 1, "engage": "raise_hand"}], ids=["anyone", "engaged"])
def test_a_visitor_uses_the_kiosk(site, page, gestured_replay, tmp_path, players):
    ignored = "swipe_left", "choose_middle"
    used = "raise_hand", "choose_middle", "swipe_left", "swipe_left", "swipe_right", "choose_right"
    write_recording(tmp_path / "visit.skel", visit(*ignored, *used))
    daemon = gestured_replay(tmp_path / "visit.skel", **players)
    with running(*GESTURED, "bridge", "websocket", "--port", 0, "--connect", daemon) as bridge:
        page.add_init_script(DIARY)
        page.goto(f"{site}/kiosk.html?port={urlsplit(bridge.stdout.readline().split()[-1]).port}")
        page.wait_for_function("shown.includes('The daemon has stopped.')")
        told = [text.partition(".")[0] for text, _ in groupby(page.evaluate("shown"))]
    assert told[told.index("Raise a hand to begin") :] == [
        "Raise a hand to begin",
        "Page 1 of 3",
        "It is the hottest planet",
        "Page 2 of 3",
        "Page 3 of 3",
        "Page 2 of 3",
        "Its rings are mostly ice",
        "Raise a hand to begin",
        "The daemon has stopped",
    ]
