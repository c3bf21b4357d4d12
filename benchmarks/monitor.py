"""How often the monitor redraws, in headless Chromium without a GPU: python -m benchmarks.monitor

A view draws only when it has something new, so six people at 30 frames a second need 30 draws. The second figure is
the CPU time of all the browser's processes, which does not depend on what else the machine is doing.
"""

import os
import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.protocols import heading, show
from gestured.testing import Daemon
from gestured_drivers.files import write_recording
from gestured_drivers.motion.performer import STARTER_MOVES, perform
from tests.daemon.monitor.pages import PATIENCE, serving
from tests.daemon.teaching.scenes import in_turn

SECONDS = 10
COUNT_DRAWS = """{
    window.draws = {};
    const clear = CanvasRenderingContext2D.prototype.clearRect;
    CanvasRenderingContext2D.prototype.clearRect = function (...area) {
        draws[this.canvas.id] = (draws[this.canvas.id] ?? 0) + 1;
        clear.apply(this, area);
    };
}"""


def cpu_seconds(session):
    return sum(process["cpuTime"] for process in session.send("SystemInfo.getProcessInfo")["processInfo"])


def drawing(page, canvas):
    """Draws a second, and milliseconds of CPU a draw."""
    session = page.context.browser.new_browser_cdp_session()
    page.evaluate("draws = {}")
    began, used = time.monotonic(), cpu_seconds(session)
    page.wait_for_timeout(1000 * SECONDS)
    draws = page.evaluate("id => draws[id]", canvas)
    return draws / (time.monotonic() - began), 1000 * (cpu_seconds(session) - used) / draws


def labelled_hour(path):
    once = perform(STARTER_MOVES)
    starts = [turn * (once.seconds + 1 / 30) for turn in range(round(3600 / once.seconds))]
    labels = (replace(each, start=each.start + at, end=each.end + at) for at in starts for each in once.labels)
    write_recording(path, replace(in_turn(*[once] * len(starts)), labels=tuple(labels)))
    return path


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        sync_playwright() as playwright,
        Daemon("run", "--config", os.devnull, "--driver", "synthetic", *["--source", "all"] * 6) as daemon,
        serving(labelled_hour(Path(folder, "hour.skel")), endpoint=daemon.endpoint) as url,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1440, "height": 860})
        page.set_default_timeout(PATIENCE)
        page.add_init_script(COUNT_DRAWS)
        heading("View", "Draws a second", "CPU a draw, ms")
        page.goto(url)
        page.wait_for_selector("#log li")
        show("Live, six people at 30 fps", *drawing(page, "live-stage"))
        page.click("header >> text=Recordings")
        page.wait_for_selector("#model-name:not(:empty)")
        page.click("#play")
        show("The editor, playing a labelled recording of an hour", *drawing(page, "editor-stage"))
        for _ in range(8):
            page.keyboard.press("-")
        show("The same, with the whole hour in view", *drawing(page, "editor-stage"))
