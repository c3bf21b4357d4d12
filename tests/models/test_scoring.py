import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from gestured_drivers.recording import Label
from gestured_models.detection import Detection
from gestured_models.evaluation.cross_validation import Event
from gestured_models.evaluation.scoring import Scores, match, span_window


def test_a_worked_example():
    scores = Scores()
    labels = [Label("a", 1, 3, 2), Label("a", 5, 6, 6), Label("b", 8, 9, 8.5)]
    scores.add(labels, [Event("a", 1.2), Event("a", 2.1), Event("a", 6.3), Event("c", 8.5)], 10)
    scores.add([], [Event("a", 1)], 900)
    assert scores.span_f == scores.point_f == pytest.approx((2 * 2 / (2 + 3) + 0) / 2)  # the repeat is false
    assert scores.delay == pytest.approx((-0.8 + 0.3) / 2)
    assert (scores.false_events_per_hour, dict(scores.confusions)) == (4, {("b", "c"): 1})


def test_a_span_without_a_point_is_widened_at_its_end_only():
    assert [len(match([Label("a", 1, 2)], [Event("a", time)])) for time in (0.99, 1, 2.33, 2.34)] == [0, 1, 1, 0]


@pytest.mark.parametrize("seed", range(30))
def test_no_pairing_matches_more(seed):
    rng = np.random.default_rng(seed)
    labels = [Label(rng.choice(["a", "b"]), start, start + rng.exponential(2)) for start in rng.uniform(0, 20, 12)]
    events = [Event(rng.choice(["a", "b"]), time) for time in rng.uniform(0, 22, 15)]
    fits = [
        [label.gesture == event.gesture and label.start <= event.time <= span_window(label)[1] for label in labels]
        for event in events
    ]
    pairs = match(labels, events)
    assert all(fits[event][label] for event, label in pairs.items())
    assert len(set(pairs.values())) == len(pairs) == (maximum_bipartite_matching(csr_array(fits)) >= 0).sum()


@pytest.mark.parametrize(
    ("time", "in_span", "at_point"),
    [(0.99, 0, 0), (1.0, 1, 0), (1.56, 1, 0), (1.57, 1, 1), (2.23, 1, 1), (2.24, 0, 0)],
)
def test_a_span_is_widened_to_hold_a_third_of_a_second_around_its_point(time, in_span, at_point):
    scores = Scores()
    scores.add([Label("a", 1, 2, 1.9)], [Event("a", time)], 5)
    assert (scores.span_f, scores.point_f) == (in_span, at_point)


def test_f_is_pooled_over_recordings_and_then_averaged_over_gestures():
    scores = Scores()
    scores.add([Label("a", 1, 2)], [Event("a", 2)], 5)
    scores.add([Label("a", 1, 2), Label("a", 3, 4), Label("b", 5, 6)], [Event("b", 6)], 7)
    assert scores.span_f == pytest.approx((2 * 1 / (3 + 1) + 1) / 2)
    assert (scores.gestures["a"].precision, scores.gestures["a"].recall) == pytest.approx((1, 1 / 3))
    assert (scores.point_f, scores.delay, scores.false_events_per_hour) == (None, None, None)


def test_an_event_for_a_label_without_a_point_does_not_lower_point_f():
    scores = Scores()
    scores.add([Label("a", 1, 2, 1.5), Label("a", 3, 4)], [Event("a", 1.5), Event("a", 4)], 5)
    assert scores.point_f == 1


def test_two_people_who_perform_together_are_scored_apart():
    labels = [Label("a", 1, 2, body=1), Label("a", 1, 3, body=2), Label("b", 5, 6, body=1)]
    events = [Detection("a", body, 1, None, 0, time) for body, time in ((2, 1.5), (2, 1.8), (1, 2), (2, 5.5))]
    scores = Scores()
    scores.add(labels, events, 7)
    assert match(labels, events) == {0: 1, 2: 0}
    assert (scores.false_events, scores.misses, dict(scores.confusions)) == (2, 1, {})
