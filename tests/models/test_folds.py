"""Who is held out together."""

import numpy as np
import pytest

from gestured_drivers.recording import Label, Recording
from gestured_drivers.skeleton import NITE
from gestured_models.evaluation.cross_validation import expected, folds_of
from gestured_models.evaluation.scoring import Counts, Scores


def take(gestures, person=None):
    return Recording(NITE, np.zeros(0), (), tuple(Label(name, 0, 1) for name in gestures), person=person)


def members(folds):
    return sorted([index for index, own in enumerate(folds.of) if own == fold] for fold in range(folds.count))


def test_each_person_is_held_out_whole():
    folds = folds_of([take(gesture, person) for person in (7, 3, 5) for gesture in "ab"], most=5)
    assert (members(folds), folds.how) == ([[0, 1], [2, 3], [4, 5]], "3 folds of people")


def test_people_are_shared_out_so_that_folds_are_of_one_size():
    people = [1, 1, 1, 2, 2, 3]
    assert members(folds_of([take("a", person) for person in people], most=2)) == [[0, 1, 2], [3, 4, 5]]


def test_background_goes_with_its_person_or_is_dealt_out():
    folds = folds_of([take("a", 1), take("a", 2), take("", 2), take(""), take("")], most=2)
    assert folds.of[2] == folds.of[1] != folds.of[0]
    assert folds.of[3] != folds.of[4]


@pytest.mark.parametrize("people", [[None] * 4, [1, 2, 3, None], [1, 1, 2, 2]], ids=str)
def test_without_two_known_people_for_each_gesture_recordings_are_spread_evenly(people):
    folds = folds_of([take(gesture, person) for gesture, person in zip("aabb", people, strict=True)], most=5)
    assert members(folds) == [[0, 2], [1, 3]]
    assert folds.how.startswith("2 folds of recordings")


def test_recordings_that_each_mix_other_gestures_can_be_held_out():
    assert members(folds_of([take("ab"), take("bc"), take("ca")], most=5)) == [[0], [1], [2]]


@pytest.mark.parametrize("recordings", [[], [take("aaa")], [take("a"), take("b"), take(""), take("")]], ids=len)
def test_nothing_is_held_out_if_no_gesture_has_a_second_recording(recordings):
    assert folds_of(recordings, most=5).count == 1


def test_what_is_expected_of_a_gesture_is_its_held_out_score():
    scores = Scores({"a": Counts(labels=100, events=50, hits=40)})
    scores.confusions.update({("a", "b"): 10, ("a", "c"): 2, ("b", "a"): 5})
    gesture = expected("a", 0.5, 100, scores)
    assert (gesture.precision, gesture.recall, gesture.confused_with) == (0.8, 0.4, {"b": 0.1})
