"""The live view and lessons, against a real daemon."""

import re
import socket
from dataclasses import replace

from gestured import paths
from gestured.teaching.library import Library
from gestured.testing import Daemon
from gestured_drivers.files import write_recording
from gestured_drivers.motion.performer import perform
from gestured_models.poses.definitions import poses_of
from gestured_models.poses.detector import detect_poses
from tests.daemon.monitor.pages import (
    ink,
    is_on_screen,
    paints,
    picture,
    press,
    replayed,
    serving,
    shows,
    tab_to,
    type_into,
    visit,
)
from tests.support import free_port, until


def performing(*routines, speed=1, options=()):
    sources = [word for routine in routines for word in ("--source", routine)]
    return Daemon("run", "--driver", "synthetic", *sources, "--speed", str(speed), *options)


def test_an_empty_screen_is_explained(page, tmp_path):
    endpoint = f"tcp://127.0.0.1:{free_port()}"
    write_recording(tmp_path / "empty.skel", replace(perform([]), tracks=()))
    with serving(endpoint=endpoint) as url:
        visit(page, url)
        shows(page, "Nothing answers at", "no-daemon")
        with Daemon("run", "--driver", "osceleton", "--source", str(free_port(socket.SOCK_DGRAM)), endpoint=endpoint):
            shows(page, "Nothing from OSCeleton")
        with Daemon("replay", tmp_path / "empty.skel", "--loop", endpoint=endpoint):
            shows(page, "Nobody in view")
    shows(page, "The monitor has stopped")


def test_six_people_are_drawn_with_their_numbers_poses_pointers_and_zone(page, tmp_path, starter):
    (tmp_path / "zone.toml").write_text("[players]\nx = [-2.2, 2.2]\nz = [1.5, 3.5]\n")
    routines = ("none", "t_pose", "wave", "kick", "clap", "none")
    with (
        performing(*routines, options=("--config", tmp_path / "zone.toml")) as daemon,
        serving(endpoint=daemon.endpoint) as url,
    ):
        visit(page, url)
        shows(page, "synthetic, running")
        paints(page, "live-stage", "Not playing", "Player 1", "Player 4", "body 6", "t_pose")
        paints(page, "plan", "1", "2", "3", "4")
        paints(page, "pointers", "L", "R")
        page.wait_for_selector("#log li:has-text('wave'):has-text('body 3')")
        page.wait_for_selector("#poses .held:text-is('t_pose')")
        picture(page, "six")
        first = ink(page, "live-stage")
        assert until(lambda: ink(page, "live-stage") not in (0, first))
        assert page.locator("#scores li").count() == len(starter.gestures)

        page.hover("#log button")
        rows = page.inner_text("#log")
        shows(page, re.compile(r"([2-9]|\d\d) more when the pointer leaves"))
        assert page.inner_text("#log") == rows
        page.hover("h1")
        assert page.inner_text("#log") != rows


def test_a_gesture_is_taught_by_keyboard_and_undone(page):
    with performing("salute", speed=3) as daemon, serving(endpoint=daemon.endpoint) as url:
        visit(page, url)
        tab_to(page, "#teach-name")
        press(page, *"<b>", "Enter")
        shows(page, "'<b>' cannot name a gesture")
        press(page, "Control+a", *"salute", "Enter")
        shows(page, "Watching body 1", "lesson")
        shows(page, "Learnt salute", "learnt")
        page.wait_for_selector("#log b:text-is('salute')")
        assert replayed(perform(["salute", "wave"], seed=99)) == ["salute", "wave"]
        tab_to(page, "#job-undo")
        press(page, "Enter")
        shows(page, "Undid teaching salute")
    assert "salute" not in Library().model().gestures


def test_a_pose_is_taught(page):
    with performing("t_pose", speed=3) as daemon, serving(endpoint=daemon.endpoint) as url:
        visit(page, url)
        type_into(page, "#teach-name", "wings")
        page.click("text=A held pose")
        page.click("#teach button")
        shows(page, "Learnt wings")
        page.wait_for_selector("#poses .held:text-is('wings')")
    changes = detect_poses(perform(["t_pose", "clap", "kick"], seed=99), poses_of(Library().model()))
    assert [change.state for change in changes if change.pose == "wings"] == ["began", "ended"]


def test_a_lesson_on_a_phone_is_cancelled_and_does_not_outlive_the_monitor(page):
    page.set_viewport_size({"width": 390, "height": 844})
    with performing("none") as daemon:
        with serving(endpoint=daemon.endpoint) as url:
            visit(page, url)
            type_into(page, "#teach-name", "mine")
            page.click("#teach button")
            shows(page, "Watching body 1", "lesson-390")
            assert all(is_on_screen(page, each) for each in ("#job-close", "#lesson-big", "#lesson-text", "#vitals"))
            assert page.evaluate("document.documentElement.scrollWidth") == 390
            press(page, "Escape")
            shows(page, "Cancelled. Nothing was saved.")
            page.click("#teach button")
            page.wait_for_selector("#lesson-big:text-is('GO')")
        page.wait_for_selector("#job.failed:has-text('The monitor has stopped')")
        assert not page.is_visible("#lesson")
    assert not paths.library_model().exists()


def test_cancel_still_works_once_learning_has_begun(page, monkeypatch):
    def endless(recordings, options, on_progress):
        until(lambda: on_progress("Fitting", 1, 2), 120)

    monkeypatch.setattr("gestured_models.training.train", endless)
    with performing("salute", speed=6) as daemon, serving(endpoint=daemon.endpoint) as url:
        visit(page, url)
        type_into(page, "#teach-name", "salute")
        press(page, "Enter")
        shows(page, "Fitting")
        page.click("text=Cancel")
        shows(page, "Cancelled. Nothing was saved.")
    assert (Library().contents().files(), paths.library_model().exists()) == ({}, False)
