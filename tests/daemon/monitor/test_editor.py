"""The editor, by real key presses and clicks. What counts is what ends up in the labels file."""

import shutil
import threading
from dataclasses import replace
from itertools import pairwise

import pytest

from gestured_drivers.files import write_recording
from gestured_drivers.files.corpus import read_recordings
from gestured_drivers.files.labels import labels_path
from gestured_drivers.motion.performer import perform
from gestured_drivers.recording import Label, Recording, gesture_name_fault
from gestured_drivers.vision.video import read_video
from tests.daemon.monitor.editing import DETECTIONS, MOVES, RULER, Editing, unlabelled
from tests.daemon.monitor.pages import (
    ink,
    is_on_screen,
    paints,
    picture,
    press,
    serving,
    shows,
    tab_to,
    type_into,
    visit,
)
from tests.drivers.vision.footage import require_pose_model
from tests.support import free_port, json_lines, names, together, until


def test_labels_are_named_drawn_moved_and_undone_with_the_mouse(page, editing):
    at_rest = until(lambda: ink(page, "editor-stage"))
    editing.drag(0.5, 2, RULER)
    assert until(lambda: ink(page, "editor-stage") != at_rest)
    editing.drag(1, 3)
    shows(page, "Type the gesture's name first")
    editing.label("walk", 1, 3)
    editing.label("sit", 5, 7)
    assert editing.save() == [("walk", 1, 3), ("sit", 5, 7)]
    editing.drag(2, 2.5)
    editing.drag(3.5, 4)
    editing.drag(6, 6.5, button="right")
    assert editing.save() == [("walk", 1.5, 4), ("sit", 5, 7)]
    for button in ("#undo", "#undo", "#redo"):
        page.click(button)
    page.mouse.click(*editing.point(8, RULER))
    page.dblclick("#add")
    page.dblclick("#save")
    page.wait_for_selector("#save:disabled")
    assert page.text_content("#toast") == "Saved take.labels.csv"
    assert editing.spans() == [("walk", 1.5, 3.5), ("sit", 5, 7), ("sit", 8, 9)]
    assert not page.is_visible("#conflict")


def test_an_edge_that_is_dragged_too_far_and_back_changes_nothing_else(page, tmp_path):
    write_recording(file := tmp_path / "take.skel", replace(perform(MOVES), labels=(Label("wave", 2, 4, 3),)))
    with serving(file) as url:
        (editing := Editing(page, file)).open(url)
        editing.drag(2, 1, by_way_of=5)
        editing.drag(4, 5, by_way_of=0.5)
        assert editing.save() == [("wave", 1, 5)]
    assert editing.labels()[0].point == 3


def test_the_keyboard_alone_will_do(page, editing):
    second = "Shift+ArrowRight"
    press(page, "g", *"hello", "Tab")
    assert page.evaluate("document.activeElement.id") == "add"
    press(page, "Enter", "Delete", second, "n", second, second, "p")
    shows(page, "An action point has to be inside its label")
    press(page, "i")
    shows(page, "A label cannot start after its end")
    press(page, "o", "p", "Shift+ArrowLeft", "o", "Shift+Alt+ArrowRight", "r", *"bye", "Enter")
    assert editing.save() == [("bye", 2, 3)]
    assert editing.labels()[0].point == pytest.approx(3)
    press(page, "Delete", "End", "ArrowUp", "a")
    assert [span[0] for span in editing.save()] == ["clap"]
    tab_to(page, "#accept-all")
    press(page, "Space")
    assert [span[0] for span in editing.save()] == MOVES


def test_a_detection_that_was_accepted_and_renamed_stays_renamed(page, editing):
    kick = json_lines("detect", editing.file)[1]
    spot = editing.point((kick["start"] + kick["time"]) / 2, DETECTIONS)
    page.mouse.move(*spot)
    assert page.get_attribute("#timeline", "title").startswith("Detected kick at 0:0")
    paints(page, "timeline", *MOVES)
    page.mouse.dblclick(*spot)
    type_into(page, "#rename", "stamp")
    page.click("#accept-all")
    page.mouse.dblclick(*spot)
    shows(page, "There is a label stamp here already")
    assert [span[0] for span in editing.save()] == ["wave", "stamp", "clap"]


def test_a_bad_name_is_refused_as_it_is_typed(page, editing):
    editing.label("wave", 1, 2)
    for name, words in (("a/b", "'a/b' cannot name a gesture"), ("Wave", "There is a gesture 'wave'")):
        type_into(page, "#label-name", name)
        shows(page, words)
        editing.drag(4, 5)
    assert editing.save() == [("wave", 1, 2)]
    samples = [
        "café",
        "a b",
        "-a",
        "a.",
        "a,b",
        "a\tb",
        "招手",
        "a\u00a0b",
        "a\u200bb",
        "👋",
        "x" * 64,
        "x" * 65,
        "<b>",
    ]
    refused = page.evaluate("all => import('./names.js').then((m) => all.map((x) => !!m.nameFault(x, [])))", samples)
    assert refused == [gesture_name_fault(name) is not None for name in samples]


def test_the_clock_carries_and_gestures_differ_in_colour(page, editing):
    painting = page.evaluate_handle("import('./painting.js')")
    assert painting.evaluate("m => [59.96, 61.04].map(m.clock)") == ["1:00.0", "1:01.0"]
    hues = sorted(painting.evaluate("m => ['kick', 'punch', 'wave', 'clap', 'jump'].map(m.hueOf)"))
    assert min(later - earlier for earlier, later in pairwise(hues)) > 30


@pytest.mark.parametrize(
    ("choice", "kept"),
    [("Keep both changes", ["theirs", "mine"]), ("Keep only mine", ["mine"]), ("Cancel", ["theirs"])],
)
def test_a_conflict_loses_no_work(page, editing, choice, kept):
    editing.label("mine", 4, 5)
    labels_path(editing.file).write_text("gesture,start,end\ntheirs,1,2\n")
    page.click("#save")
    shows(page, "take.labels.csv has changed since you opened it", "conflict")
    page.click(f"#conflict button:text('{choice}')")
    page.wait_for_selector("#save:enabled" if choice == "Cancel" else "#save:disabled")
    assert names(editing.labels()) == kept


def test_what_a_person_added_to_the_file_is_kept(page, tmp_path):
    file = unlabelled(tmp_path / "take.skel", perform(MOVES))
    text = "# by Ann\ngesture,start,end,note\nwave,1,3,too slow\nbackground,3,4,a sneeze\n"
    labels_path(file).write_text(text)
    with serving(file) as url:
        (editing := Editing(page, file)).open(url)
        editing.label("kick", 5, 6)
        assert editing.save() == [("wave", 1, 3), ("kick", 5, 6)]
    assert set(labels_path(file).read_text().splitlines()) > set(text.splitlines())


def test_a_clip_opens_with_its_folders_label(page, tmp_path):
    file = unlabelled(tmp_path / "salute/one.skel", perform(["salute"]))
    with serving(tmp_path) as url:
        (editing := Editing(page, file)).open(url)
        paints(page, "timeline", "salute")
        page.mouse.click(*editing.point(1))
        press(page, "i")
        editing.save()
    assert [(each.gesture, round(each.start)) for each in read_recordings(tmp_path)[0].labels] == [("salute", 1)]


def test_a_restart_on_another_file_misplaces_nothing_and_frames_come_again(page, tmp_path):
    monday, tuesday = (unlabelled(tmp_path / f"{day}.skel", perform(MOVES * 2)) for day in ("monday", "tuesday"))
    editing, port = Editing(page, monday), free_port()
    with serving(monday, port=port) as url:
        editing.open(url)
        editing.label("wave", 1, 3)
    press(page, "End")
    shows(page, "The monitor has stopped")
    with serving(tuesday, port=port):
        page.click("#save")
        page.wait_for_selector("#toast:has-text('no longer offers this recording')")
    assert not list(tmp_path.glob("*.csv"))
    with serving(tuesday, monday, port=port):
        paints(page, "editor-stage", "body 1")
        assert editing.save() == [("wave", 1, 3)]
    assert not labels_path(tuesday).exists()


def test_a_reload_keeps_the_recording_and_a_broken_one_shows_nothing_of_the_last(page, tmp_path):
    write_recording(tmp_path / "a.skel", perform(["wave"]))
    write_recording(tmp_path / "b.skel", perform(["kick"]))
    (tmp_path / "c.skel").write_text("no recording")
    with serving(tmp_path) as url:
        visit(page, url + "#recordings")
        paints(page, "timeline", "wave")
        tab_to(page, "#files")
        press(page, "ArrowDown")
        paints(page, "timeline", "kick")
        page.reload()
        paints(page, "timeline", "kick")
        tab_to(page, "#files")
        press(page, "ArrowDown")
        shows(page, "It does not open", "broken")
        assert (ink(page, "timeline"), page.is_enabled("#save")) == (0, False)


@pytest.mark.parametrize("size", [(390, 844), (800, 600)])
def test_the_timeline_fits_a_small_screen(page, editing, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    paints(page, "timeline", "wave")
    picture(page, f"editor-{size[0]}")
    assert all(is_on_screen(page, each) for each in ("#timeline", "#save", "#label-name"))
    assert page.evaluate("document.documentElement.scrollWidth") == size[0]


def test_each_body_has_a_lane_and_its_labels_say_so(page, tmp_path):
    file = unlabelled(tmp_path / "two.skel", together(perform(["wave", "wave"]), perform(["kick"] * 3)))
    labels_path(file).write_text("gesture,start,end\nunclear,1,4\n")
    with serving(file) as url:
        (editing := Editing(page, file)).open(url)
        assert [text.split("\n")[0] for text in page.locator("#lanes label").all_inner_texts()] == [
            "Body 1",
            "Body 2",
            "Whose?",
        ]
        page.mouse.click(*editing.point(2, lane=2))
        page.select_option("#label-body", "2")
        page.click("#accept-all")
        press(page, "End", "Shift+ArrowLeft", "b", "b", "g", *"mine", "Enter", "n")
        editing.save()
    found = {(each.gesture, each.body) for each in editing.labels()}
    assert found == {("unclear", 2), ("wave", 1), ("kick", 2), ("mine", 2)}


def test_in_a_shared_lane_a_label_belongs_to_whoever_is_there(page, tmp_path):
    """The sensor gives each of two people a new id every two seconds."""
    pair = together(perform(MOVES), perform(MOVES))
    frames = (
        replace(frame, bodies=tuple(replace(body, id=body.id + 2 * int(frame.time / 2)) for body in frame.bodies))
        for frame in pair.between(0, 7.9)
    )
    file = unlabelled(tmp_path / "two.skel", Recording.of_frames(pair.layout, frames))
    with serving(file) as url:
        (editing := Editing(page, file)).open(url)
        editing.label("moved", 0.5, 1.5)
        editing.drag(1, 7)
        editing.label("drawn", 1.8, 3.5)
        editing.save()
    assert {each.gesture: each.body for each in editing.labels()} == {"moved": 7, "drawn": 3}


def test_a_video_opens_with_its_progress_and_its_picture(page, tmp_path, datasets, monkeypatch):
    require_pose_model()
    seen = threading.Event()

    def until_seen(path, on_progress):
        """Or a fast machine would be done before the page first asks."""
        return read_video(path, lambda share: (on_progress(share), seen.wait(120)))

    monkeypatch.setattr("gestured.monitor.editor.read_video", until_seen)
    file = shutil.copy(sorted(datasets.glob("video/utd_mhad/a3*"))[0], tmp_path)
    with serving(tmp_path) as url:
        visit(page, url + "#recordings")
        shows(page, "Finding the people in this video")
        seen.set()
        paints(page, "editor-stage", "body 1")
        (editing := Editing(page, tmp_path / file)).label("wave", 1, 2)
        assert editing.save() == [("wave", 1, 2)]
        page.wait_for_function("() => !video.hidden && Math.abs(video.currentTime - 2) < 0.1")
        picture(page, "video")
