"""Corrections, on real recordings where there are any. Each outcome is checked by replaying the frames."""

import re
from dataclasses import replace

import pytest

from gestured import Recognizer, paths, read_recording
from gestured.teaching.corrections import Marked, correct
from gestured.teaching.library import Library
from gestured.teaching.session import learn_gesture
from gestured_drivers.errors import InputError
from gestured_drivers.files.labels import BACKGROUND
from gestured_drivers.motion.performer import perform
from tests.daemon.teaching.scenes import lesson_of, takes_of
from tests.support import changed, names


def events_in(recording):
    return Recognizer(Library().model()).run(recording)


def mark(recording, event, name=BACKGROUND):
    return correct(Marked(recording.between(0, event.time + 2), event.gesture, event.time), name, Library(), None)


def test_ignoring_a_side_kick_leaves_the_punch_before_it_and_adds_no_gesture(datasets, starter):
    strikes = read_recording(datasets / "precog/Seq1_9.csv")
    before = events_in(strikes)
    at = names(before).index("side_kick")
    assert "punch" in names(before[:at])
    assert mark(strikes, before[at]).model.gestures == starter.gestures
    after = events_in(strikes)
    assert after[:at] == before[:at]
    assert all(abs(event.time - before[at].time) > 0.5 for event in after)
    assert [each for each in after if each.gesture != "side_kick"] == [e for e in before if e.gesture != "side_kick"]


def test_a_taught_gestures_false_event_is_ignored_with_its_repeats(datasets):
    """Goggles and had enough both bring the hands to the head."""
    goggles, enough = (read_recording(datasets / f"msrc12/data/P1_1_{each}_p19.csv") for each in (4, 9))
    lesson, _ = lesson_of(goggles, "goggles")
    learn_gesture(Library(), "goggles", lesson.takes, lesson.ordinary)
    true = names(events_in(goggles)).count("goggles")
    for _ in range(3):  # of ten performances
        for marked in [event for event in events_in(enough) if event.gesture == "goggles"][:1]:
            mark(enough, marked)
            assert not [event for event in events_in(enough) if marked.start < event.time < marked.time + 1]
    assert "goggles" not in names(events_in(enough))
    assert names(events_in(goggles)).count("goggles") >= max(true - 1, len(goggles.labels) - 2)


def test_a_movement_that_was_ignored_can_be_taught_later():
    waves = perform(["wave", "wave"], seed=7)
    mark(waves, events_in(waves)[0])
    assert learn_gesture(Library(), "hello", takes_of("wave", "hello")).missed == 0
    assert names(events_in(waves)) == ["hello", "hello"]


def test_an_event_that_the_model_no_longer_gives_changes_nothing():
    clap = perform(["clap"])
    with pytest.raises(InputError, match="gives no wave there"):
        mark(clap, replace(events_in(clap)[0], gesture="wave"))
    assert not paths.library_model().exists()


def test_repeats_go_with_the_marked_event_and_are_counted():
    claps = perform(["clap", "punch", "clap"])
    assert mark(claps, events_in(claps)[2]).repeats == 1
    assert names(events_in(claps)) == ["punch"]


def test_ignoring_an_arm_gesture_leaves_the_kick_that_came_with_it():
    kick, punch = perform(["kick"], pause=3), perform(["punch"], pause=3)
    arms = [at for at, joint in enumerate(kick.layout.joints) if re.match("Elbow|Wrist|Hand|Thumb", joint)]
    shoulder, rows = kick.layout.joints.index("SpineShoulder"), min(len(kick), len(punch))

    def with_the_punch(positions):
        theirs = punch.tracks[0].positions[:rows]
        positions[:, arms] = theirs[:, arms] + (positions - theirs)[:, [shoulder]]
        return positions

    both = changed(kick.cut(0, rows), with_the_punch)
    assert sorted(names(events_in(both))) == ["kick", "punch"]
    mark(both, next(event for event in events_in(both) if event.gesture == "punch"))
    assert names(events_in(both)) == ["kick"]


def test_a_correction_that_does_not_work_is_not_saved(monkeypatch):
    monkeypatch.setattr("gestured.teaching.counter_examples.ruling_out", lambda model, *_: model)
    clap = perform(["clap"])
    with pytest.raises(InputError, match="nothing was changed, because it would still fire clap"):
        mark(clap, events_in(clap)[0])
    assert (Library().contents().files(), paths.library_model().exists()) == ({}, False)
