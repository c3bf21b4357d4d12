"""A model in the editor: its detections and errors, and training it."""

import re
from dataclasses import replace

from gestured import read_recording, save_model
from gestured.teaching.library import Library
from gestured_drivers.errors import InputError
from gestured_drivers.files import write_recording
from gestured_drivers.motion.performer import perform
from gestured_models.methods.sss.parameters import without
from tests.daemon.monitor.editing import MOVES, Editing, unlabelled
from tests.daemon.monitor.pages import (
    paints,
    press,
    replayed,
    serving,
    shows,
)
from tests.support import json_lines, together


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
