"""The page in headless Chromium, against a real daemon. GESTURED_SCREENSHOTS=DIR keeps a picture of each state."""

import json
import os
import socket
from contextlib import contextmanager
from dataclasses import replace
from http.client import HTTPConnection
from pathlib import Path

import pytest

from gestured import read_recording
from gestured.teaching.library import Library
from gestured.testing import Daemon
from gestured_drivers.files import write_recording
from gestured_drivers.motion.performer import perform
from tests.support import GESTURED, free_port, names, running, until

INK = """id => {
    const canvas = document.getElementById(id);
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.reduce((sum, value, at) => sum + (value ? at % 997 : 0), 0);
}"""


@contextmanager
def monitor(endpoint, *files):
    with running(*GESTURED, "monitor", *files, "--port", 0, "--connect", endpoint) as process:
        yield process.stdout.readline().split()[-1]


def shows(page, text, picture=None):
    page.get_by_text(text).locator("visible=true").first.wait_for(timeout=60_000)
    if picture and "GESTURED_SCREENSHOTS" in os.environ:
        page.screenshot(path=Path(os.environ["GESTURED_SCREENSHOTS"], f"{picture}.png"))
    return True


def test_an_empty_screen_is_explained_and_then_people_are_drawn(page, tmp_path):
    endpoint = f"tcp://127.0.0.1:{free_port()}"
    write_recording(tmp_path / "empty.skel", replace(perform([]), tracks=()))
    with monitor(endpoint) as url:
        page.goto(url)
        shows(page, "Nothing answers at", "no-daemon")
        with Daemon("run", "--driver", "osceleton", "--source", str(free_port(socket.SOCK_DGRAM)), endpoint=endpoint):
            shows(page, "Nothing from OSCeleton", "no-sensor")
        with Daemon("replay", tmp_path / "empty.skel", "--loop", endpoint=endpoint):
            shows(page, "Nobody in view", "nobody")
        with Daemon("run", "--driver", "synthetic", *["--source", "all"] * 6, endpoint=endpoint):
            shows(page, "synthetic, running")
            page.wait_for_selector("#log b:text-is('wave')")
            shows(page, "That was wrong", "six")
            first = page.evaluate(INK, "live-stage")
            assert until(lambda: page.evaluate(INK, "live-stage") not in (0, first))
            assert page.locator("#scores li").count() == 11
            assert page.inner_text("#delay").endswith("ms")


def test_teaching_from_the_page(page):
    with (
        Daemon("run", "--driver", "synthetic", "--source", "salute", "--speed", "2") as daemon,
        monitor(daemon.endpoint) as url,
    ):
        page.goto(url)
        page.fill("#teach-name", "<b>../x")
        page.click("#teach button")
        shows(page, "'<b>../x' cannot name a gesture", "bad-name")
        page.fill("#teach-name", "salute")
        page.click("#teach button")
        shows(page, "and get ready", "countdown")
        shows(page, "Now move about", "ordinary")
        shows(page, "Learnt salute", "learnt")
        page.wait_for_selector("#log b:text-is('salute')")
    assert Library().contents().examples()["salute"] >= 3


def test_labels_are_edited_by_mouse_and_keyboard_and_saved(page, tmp_path):
    file = tmp_path / "take.skel"
    write_recording(file, replace(perform(["wave", "kick", "clap"]), labels=None))
    seconds = read_recording(file).seconds

    def saved():
        before = page.is_enabled("#save")
        page.keyboard.press("Control+s")
        page.wait_for_selector("#save:disabled")
        assert before
        return [(label.gesture, round(label.start, 1), round(label.end, 1)) for label in read_recording(file).labels]

    def drag(start, end, lane=0.6):
        box = page.locator("#timeline").bounding_box()
        page.mouse.move(box["x"] + box["width"] * start / seconds, box["y"] + lane * box["height"])
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] * end / seconds, box["y"] + lane * box["height"], steps=5)
        page.mouse.up()
        page.evaluate("new Promise(requestAnimationFrame)")

    with monitor(f"tcp://127.0.0.1:{free_port()}", file) as url:
        page.goto(url)
        page.wait_for_selector("#accept-all:enabled")
        at_rest = until(lambda: page.evaluate(INK, "editor-stage"))
        drag(0.5, 2, lane=0.3)
        assert until(lambda: page.evaluate(INK, "editor-stage") != at_rest)

        page.fill("#label-name", "hello")
        drag(1, 3)
        assert saved() == [("hello", 1, 3)]
        drag(2, 2.5)
        drag(3.5, 4)
        assert saved() == [("hello", 1.5, 4)]
        page.keyboard.press("Control+z")
        page.evaluate("new Promise(requestAnimationFrame)")
        assert saved() == [("hello", 1.5, 3.5)]
        for key in (
            "Delete",
            "Home",
            "Shift+ArrowRight",
            "n",
            "Shift+ArrowRight",
            "Shift+ArrowRight",
            "o",
            "Shift+Alt+ArrowRight",
        ):
            page.keyboard.press(key)
        page.evaluate("new Promise(requestAnimationFrame)")
        assert saved() == [("hello", 2, 4)]
        page.keyboard.press("Delete")
        page.click("#accept-all")
        drag(2, 2.4, lane=0.3)
        assert [label[0] for label in saved()] == ["wave", "kick", "clap"]
        shows(page, "Saved take.labels.csv", "editor")

        file.with_suffix(".labels.csv").write_text("gesture,start,end\ntheirs,1,2\n")
        page.click("#add")
        page.click("#save")
        shows(page, "changed by something else")
    assert names(read_recording(file).labels) == ["theirs"]


@pytest.mark.parametrize(
    ("method", "path", "headers", "status"),
    [
        ("GET", "/", {}, 200),
        ("GET", "/", {"Host": "evil.example"}, 403),
        ("GET", "/events", {"Origin": "http://localhost:8000"}, 403),
        (
            "PUT",
            "/api/recordings/0/labels",
            {"Origin": "https://evil.example", "Content-Type": "application/json"},
            403,
        ),
        ("POST", "/api/lesson", {"Content-Type": "text/plain"}, 415),
        ("GET", "/../app.py", {}, 404),
        ("GET", "/api/recordings/1", {}, 400),
        ("PUT", "/api/recordings/0/labels", {"Content-Type": "application/json"}, 400),
    ],
)
def test_the_server_keeps_to_its_own_page_and_files(method, path, headers, status, tmp_path):
    write_recording(tmp_path / "take.skel", perform([]), with_labels=False)
    body = json.dumps({"name": "x", "version": "", "labels": [{"gesture": "=1+1", "start": 0, "end": 1}]})
    with monitor(f"tcp://127.0.0.1:{free_port()}", tmp_path / "take.skel") as url:
        connection = HTTPConnection(url.split("/")[2])
        connection.request(method, path, body if method != "GET" else None, headers)
        assert connection.getresponse().status == status
    assert [each.name for each in tmp_path.iterdir()] == ["take.skel"]
