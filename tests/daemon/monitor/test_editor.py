"""The editor, by real key presses and clicks. What counts is what ends up in the labels file."""

import re
import shutil
import threading
from dataclasses import replace
from itertools import pairwise

import pytest

from gestured import read_recording, save_model
from gestured.teaching.library import Library
from gestured_drivers.errors import InputError
from gestured_drivers.files import write_recording
from gestured_drivers.files.corpus import read_recordings
from gestured_drivers.files.labels import labels_path, read_labels
from gestured_drivers.motion.performer import perform
from gestured_drivers.recording import Label, Recording, gesture_name_fault
from gestured_drivers.vision.video import read_video
from gestured_models.methods.sss.parameters import without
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
from tests.drivers.vision.footage import require_pose_model
from tests.support import free_port, json_lines, names, together, until

MOVES = ["wave", "kick", "clap"]
RULER, LABELS, DETECTIONS = -0.4, 0.3, 0.8  # lane heights from the top of a lane


class Editing:
    def __init__(self, page, file):
        self.page, self.file, self.seconds = page, file, read_recording(file).seconds

    def open(self, url):
        visit(self.page, url + "#recordings")
        self.page.wait_for_selector("#model-name:not(:empty)")

    def point(self, time, row=LABELS, lane=0):
        timeline, heading = (
            self.page.locator(each).bounding_box() for each in ("#timeline", f"#lanes label >> nth={lane}")
        )
        return timeline["x"] + timeline["width"] * time / self.seconds, heading["y"] + row * heading["height"]

    def drag(self, start, end, row=LABELS, lane=0, button="left", by_way_of=None):
        self.page.mouse.move(*self.point(start, row, lane))
        self.page.mouse.down(button=button)
        for time in filter(None, (by_way_of, end)):
            self.page.mouse.move(*self.point(time, row, lane), steps=3)
        self.page.mouse.up(button=button)

    def label(self, name, start, end, lane=0):
        type_into(self.page, "#label-name", name)
        self.drag(start, end, lane=lane)

    def save(self):
        press(self.page, "Control+s")
        self.page.wait_for_selector("#save:disabled")
        return self.spans()

    def spans(self):
        return [(each.gesture, round(each.start, 1), round(each.end, 1)) for each in self.labels()]

    def labels(self):
        return read_labels(labels_path(self.file))


def unlabelled(path, recording):
    path.parent.mkdir(exist_ok=True)
    write_recording(path, replace(recording, labels=None))
    return path


@pytest.fixture
def editing(page, tmp_path):
    file = unlabelled(tmp_path / "take.skel", perform(MOVES))
    with serving(file) as url:
        editor = Editing(page, file)
        editor.open(url)
        yield editor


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


def test_the_detections_follow_the_library_when_a_change_is_undone(page, editing):
    page.click("header >> text=Gestures")
    page.click("#catalogue span:text-is('kick')")
    page.wait_for_selector("#entry-name:text-is('kick')")
    page.click("#entry-on")
    shows(page, "Done: switching kick off")
    page.click("header >> text=Recordings")
    page.click("#show-errors")
    shows(page, "0 missed, 2 false")
    page.click("#job-undo")
    shows(page, "0 missed, 3 false")
    paints(page, "timeline", "false wave", "false kick", "false clap")


def test_a_recording_that_the_library_refuses_leaves_the_model_on_show(page, tmp_path, starter, monkeypatch):
    def refuse(*_):
        raise InputError("it cannot be learnt")

    monkeypatch.setattr("gestured.teaching.library.build", refuse)
    save_model(without(starter, {"kick"}), tmp_path / "own.model")
    write_recording(file := tmp_path / "take.skel", perform(MOVES))
    with serving(file, model=tmp_path / "own.model") as url:
        Editing(page, file).open(url)
        page.click("#copy")
        shows(page, "It cannot be learnt")
        page.reload()
        assert page.locator("#model-name:not(:empty)").inner_text() == "own.model"
    assert Library().contents().files() == {}


def test_errors_are_shown_on_the_timeline_and_reached_by_key(page, tmp_path):
    performed = perform(MOVES)
    wave, kick, _ = performed.labels
    write_recording(file := tmp_path / "take.skel", replace(performed, labels=(wave, replace(kick, gesture="jump"))))
    with serving(file) as url:
        Editing(page, file).open(url)
        page.click("text=Show errors")
        shows(page, "1 missed, 2 false")
        paints(page, "timeline", "wave", "missed jump", "false kick", "false clap")
        press(page, "e", "e", "e", "a")
        shows(page, "1 missed, 1 false")


def test_the_label_of_a_pose_is_missed_only_if_the_pose_is(page, tmp_path):
    performed = perform(["t_pose", "crouch"])
    held, crouched = performed.labels
    labels = held, replace(crouched, gesture="hands_up")
    write_recording(file := tmp_path / "take.skel", replace(performed, labels=labels))
    with serving(file) as url:
        Editing(page, file).open(url)
        page.click("text=Show errors")
        shows(page, "1 missed, 0 false")
        paints(page, "timeline", "t_pose", "missed hands_up")


def test_a_labelled_recording_goes_into_the_library(page, tmp_path):
    performed = perform(["salute"] * 3)
    file = unlabelled(tmp_path / "take.skel", performed)
    with serving(file) as url:
        (editing := Editing(page, file)).open(url)
        for label in performed.labels:
            editing.label("salute", label.start, label.end)
        page.dblclick("#copy")
        shows(page, "0 missed, 0 false")
        assert page.text_content("#toast") == "Saved take.labels.csv"
    assert replayed(perform(["salute", "kick"], seed=9)) == ["salute", "kick"]


def test_from_a_real_recording_of_two_people_through_labels_and_training_to_scores(page, tmp_path, datasets):
    """Two people of MSRC-12 stand side by side. Their first performances are labelled, and the rest are the test."""
    people = [read_recording(datasets / "msrc12/data" / name) for name in ("P1_1_9_p19.csv", "P1_1_10_p21.csv")]
    scene, gestures = together(*people), ("enough", "swap")
    truth = [
        replace(label, gesture=gesture, point=None, body=body)
        for body, (person, gesture) in enumerate(zip(people, gestures, strict=True), 1)
        for label in person.labels
        if label.end < scene.seconds
    ]
    cut = max([label for label in truth if label.body == body][3].end for body in (1, 2))
    first, rest = unlabelled(tmp_path / "first.skel", scene.between(0, cut)), scene.between(cut, scene.seconds)
    later = [replace(each, start=max(each.start - cut, 0), end=each.end - cut) for each in truth if each.end > cut + 1]
    write_recording(tmp_path / "rest.skel", replace(rest, times=rest.times - rest.times[0], labels=tuple(later)))
    with serving(first, tmp_path / "rest.skel") as url:
        (editing := Editing(page, first)).open(url)
        press(page, "-")
        for label in sorted((each for each in truth if each.end <= cut), key=lambda each: -each.start):
            editing.label(label.gesture, label.start, label.end - 0.3, label.body - 1)
        editing.save()
        assert {(each.gesture, each.body) for each in editing.labels()} == {("enough", 1), ("swap", 2)}
        page.select_option("#files", index=1)
        shows(page, "Nothing is selected")
        page.check("#hold-out")
        page.click("#train")
        shows(page, "Trained enough, swap")
        missed, false = map(int, re.findall(r"\d+", page.locator("#error-count:not(:empty)").inner_text()))
    (scores,) = json_lines("evaluate", tmp_path / "rest.skel", "--model", tmp_path / "trained.model")
    totals = [sum(each[field] for each in scores["gestures"].values()) for field in ("missed", "false")]
    assert totals == [missed, false]
    assert scores["span_f"] >= 0.9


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
