"""Guards against regressions on small real subsets, of training people. benchmarks/ has the figures themselves."""

import pytest

from benchmarks.protocols import by_people, cut_after, data, everyday, scored
from benchmarks.teaching import beside_the_starter
from gestured_models.method import TrainOptions
from gestured_models.training import train
from scripts.train_starter import renamed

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


def test_the_starter_on_another_sensor_and_on_everyday_activity(starter):
    scores = scored(starter, [each for each in renamed(data("msr_action3d", "odd")) if each.labels] + everyday("odd"))
    assert scores.span_f > 0.78
    assert scores.false_events_per_hour < 20


def test_teaching_on_another_sensor_leaves_the_starter_gestures_working():
    jobs = [("1", "draw_circle"), ("3", "tennis_swing"), ("5", "hand_catch")]
    taught, found, before, after = sum(map(beside_the_starter, jobs))
    assert (taught, found > 1) == (3, True)
    assert after > 0.85 * before > 30


@pytest.mark.parametrize(("method", "floor"), [("sss", 0.78), ("sss-paper", 0.6), ("action-graphs", 0.45)])
def test_each_method_on_mixed_sequences(method, floor):
    taught, tested = by_people(data("precog", "odd"), (1, 3, 5, 7))
    assert scored(train(taught, TrainOptions(method)), tested).span_f > floor
