"""Guards against regressions on real recordings, of subjects who were tuned on. benchmarks/ has the figures."""

from collections import Counter

import numpy as np
import pytest

from benchmarks import rejection, strangers
from benchmarks.protocols import by_people, cmu, cut_after, data, everyday, scored
from benchmarks.situations import Situations
from benchmarks.teaching import NEAR_THE_STARTER, beside_the_starter
from gestured import Recognizer, read_recording, read_recordings, train
from tests.support import names

pytestmark = pytest.mark.usefixtures("datasets")


def test_the_default_method_on_new_people():
    scores = scored(train(data("msrc12", "1,5,9,13")), data("msrc12", "3,7") + everyday("odd"))
    assert scores.span_f > 0.85
    assert scores.point_f > 0.65
    assert scores.delay <= 0.1
    assert scores.false_events_per_hour < 20


def test_three_examples_of_ones_own():
    first = {each.labels[0].gesture: each for each in data("msrc12", "7") if len(each.labels) > 5}
    taught, tested = zip(*(cut_after(each, 3) for each in first.values()), strict=True)
    assert scored(train(taught), tested).span_f > 0.92


def test_gestures_that_were_not_taught_seldom_fire():
    lessons = rejection.lessons("odd")["Six MSRC-12 gestures from three examples"][:4]
    own, _, untaught = rejection.percentages([rejection.counts_of(lesson) for lesson in lessons])
    assert own > 90
    assert untaught < 10


def test_the_starter_on_another_sensor_and_on_everyday_activity(starter):
    scores = scored(starter, strangers.renamed(data("msr_action3d", "odd"), strangers.ACTION3D) + everyday("odd"))
    assert scores.span_f > 0.88
    assert scores.false_events_per_hour <= 2


def test_the_starter_on_adults_who_were_only_told_a_gestures_name(starter):
    f, _, stray = strangers.clip_scores(Recognizer(starter), strangers.kinder_gator("Adults"))
    assert np.mean(list(f.values())) > 0.75  # both bounds are what a prototype reached
    assert stray < 0.08


@pytest.mark.parametrize(
    ("case", "events"),
    [
        ("held_kick", ["kick"]),
        ("raise_hand", []),
        ("swipe_return", ["swipe_right"] * 3),
        ("clap_walking", ["clap"]),
        ("seated_leg_snaps", []),
        ("tilt_30", ["kick"]),
        ("slow_tick", ["draw_tick"]),
    ],
)
def test_a_reported_situation(starter, datasets, case, events):
    assert names(Recognizer(starter).run(read_recording(datasets / f"cases/r_{case}.csv"))) == events


def test_taught_swipes_count_with_the_hand_kept_up_and_their_return_strokes_do_not(datasets):
    recognizer = Recognizer(train(read_recordings(datasets / "cases/r_swipes")))
    assert names(recognizer.run(read_recording(datasets / "cases/r_swipe_return.csv"))) == ["swipe_out"] * 3


def test_stairs_are_no_jumps(starter):
    climbs = [strangers.of_poses(poses) for row, poses in cmu(held_out=False) if "stairs" in row["description"].lower()]
    assert len(climbs) > 10
    assert not any("jump" in strangers.fired_in(Recognizer(starter), each) for each in climbs)


def test_arms_that_are_lifted_by_the_sides_and_lowered_are_no_wave(starter):
    lifts = [each for each in data("msrc12", "odd") if each.labels and each.labels[0].gesture == "lift_arms"]
    waves = sum(names(Recognizer(starter).run(each)).count("wave_both") for each in lifts)
    assert waves <= 0.03 * sum(len(each.labels) for each in lifts)


def test_teaching_a_raised_hand_takes_no_wave(starter, datasets):
    recognizer = Recognizer(train(read_recordings(datasets / "cases/r_add"), add_to=starter))
    assert names(recognizer.fresh().run(read_recording(datasets / "cases/r_add_wave.csv"))) == ["wave"]
    assert names(
        recognizer.fresh().run(strangers.held(read_recording(datasets / "cases/r_add/raise_hand/t1.csv")))
    ) == ["raise_hand"]


def test_teaching_on_another_sensor_leaves_the_starter_gestures_working():
    total = sum((beside_the_starter(("1", action)) for action in NEAR_THE_STARTER), Counter())
    assert total["found"] > total["taught"] / 2
    assert total["lost"] < 0.1 * total["before"] > 3


def test_most_cases_of_each_situation_are_right(starter):
    situations = Situations(starter, "odd")
    for kind in Situations.KINDS:
        right = situations.right(kind)
        assert len(right) >= 50
        assert np.mean(right) > 0.75, kind.__name__


@pytest.mark.parametrize(("method", "floor"), [("sss", 0.78), ("sss-paper", 0.6), ("action-graphs", 0.45)])
def test_each_method_on_mixed_sequences(method, floor):
    taught, tested = by_people(data("precog", "odd"), (1, 3, 5, 7))
    assert scored(train(taught, method=method), tested).span_f > floor
