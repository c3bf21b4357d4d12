"""How often the monitor redraws, in headless Chromium without a GPU: python -m benchmarks.monitor"""

import os
import shutil
import time

from playwright.sync_api import sync_playwright

from benchmarks.protocols import heading, show
from benchmarks.speed import WORK, long_files
from gestured.testing import Daemon
from tests.daemon.monitor.pages import serving

SECONDS = 10
COUNT_DRAWS = """{
    window.draws = {};
    const clear = CanvasRenderingContext2D.prototype.clearRect;
    CanvasRenderingContext2D.prototype.clearRect = function (...area) {
        draws[this.canvas.id] = (draws[this.canvas.id] ?? 0) + 1;
        clear.apply(this, area);
    };
}"""


def draws_a_second(page, canvas):
    page.evaluate("draws = {}")
    began = time.monotonic()
    page.wait_for_timeout(1000 * SECONDS)
    return page.evaluate("id => draws[id]", canvas) / (time.monotonic() - began)


if __name__ == "__main__":
    WORK.mkdir(exist_ok=True)
    with (
        sync_playwright() as playwright,
        Daemon("run", "--config", os.devnull, "--driver", "synthetic", *["--source", "all"] * 6) as daemon,
        serving(long_files(1)[1], endpoint=daemon.endpoint) as url,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1440, "height": 860})
        page.add_init_script(COUNT_DRAWS)
        heading("View", "Draws a second")
        page.goto(url.replace("#recordings", "#live"))
        page.wait_for_selector("#log li")
        show("Live, six people at 30 fps", draws_a_second(page, "live-stage"))
        page.click("text=Recordings")
        page.wait_for_selector("#play:enabled")
        page.click("#play")
        show("The editor, playing a recording of an hour", draws_a_second(page, "editor-stage"))
        for _ in range(8):
            page.keyboard.press("-")
        show("The same, with the whole hour in view", draws_a_second(page, "editor-stage"))
