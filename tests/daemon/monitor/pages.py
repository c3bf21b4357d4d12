"""Drives the monitor's page as a person would. GESTURED_SCREENSHOTS=DIR keeps a picture of each named state."""

import os
import threading
from contextlib import contextmanager
from pathlib import Path

from gestured import Recognizer
from gestured.bridges.web import listen_locally, serve_until
from gestured.client import Source
from gestured.monitor.app import monitor
from gestured.teaching.library import Library
from gestured_drivers.files.corpus import find_recordings
from tests.support import free_port, names

PATIENCE = 120_000  # ms; training shares the machine with other tests

_INK = """id => {
    const canvas = document.getElementById(id);
    if (!canvas.width) return 0;
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.reduce((sum, value, at) => sum + (value ? at % 997 : 0), 0);
}"""
_RECORD_TEXT = """{
    window.painted = {};
    const { clearRect, fillText } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.clearRect = function (...area) {
        painted[this.canvas.id] = [];
        clearRect.apply(this, area);
    };
    CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
        painted[this.canvas.id].push(String(text));
        fillText.call(this, text, ...place);
    };
}"""


@contextmanager
def serving(*paths, endpoint=None, port=0, model=None):
    """The monitor's address. It runs in this process, which has its compiled code loaded already."""
    listener, stop = listen_locally(port), threading.Event()
    app = monitor(Source(endpoint or f"tcp://127.0.0.1:{free_port()}"), find_recordings(paths), model)
    server = threading.Thread(target=serve_until, args=(app, listener, stop))
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
    server.start()
    try:
        yield url
    finally:
        stop.set()
        server.join()


def visit(page, url):
    page.set_default_timeout(PATIENCE)
    page.add_init_script(_RECORD_TEXT)
    page.goto(url)
    page.wait_for_selector("header a[aria-current]")  # the scripts wait for the server, which can outlast the load


def shows(page, text, name=None):
    """Waits for a text, unless a job fails first."""
    wanted, failed = page.get_by_text(text).locator("visible=true"), page.locator("#job.failed")
    wanted.or_(failed).first.wait_for()
    assert wanted.count() or not failed.count(), page.inner_text("#job-text")  # the text may have gone again
    picture(page, name)


def picture(page, name):
    if name and "GESTURED_SCREENSHOTS" in os.environ:
        page.screenshot(path=Path(os.environ["GESTURED_SCREENSHOTS"], f"{name}.png"))


def paints(page, canvas, *texts):
    """Waits until one picture on the canvas has all of these texts."""
    page.wait_for_function("([id, texts]) => texts.every((text) => painted[id]?.includes(text))", arg=[canvas, texts])


def ink(page, canvas):
    """A number that changes with the picture, and is 0 for an empty one."""
    return page.evaluate(_INK, canvas)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def type_into(page, field, text):
    page.click(field)
    press(page, "Control+a")
    page.keyboard.type(text)


def tab_to(page, selector):
    page.locator(selector).first.wait_for()
    for _ in range(150):
        if page.locator(selector).first.evaluate("node => node === document.activeElement"):
            return
        press(page, "Tab")
    raise AssertionError(f"Tab never reaches {selector}")


def is_on_screen(page, selector):
    box, screen = page.locator(selector).bounding_box(), page.viewport_size
    return 0 <= box["x"] <= screen["width"] - box["width"] and 0 <= box["y"] <= screen["height"] - box["height"] + 1


def replayed(recording):
    """The gestures that the library's model finds."""
    return names(Recognizer(Library().model()).run(recording))
