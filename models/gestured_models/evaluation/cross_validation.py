"""Cross-validation's common parts: who is held out together, and what the result says about each gesture."""

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold

from gestured_drivers.recording import Recording
from gestured_models.evaluation.scoring import Counts, Scores
from gestured_models.model import Gesture

_WORTH_MENTIONING = 0.03  # of a gesture's performances, taken for one other


class Event(NamedTuple):
    gesture: str
    time: float


@dataclass(frozen=True)
class Folds:
    of: list[int]  # each recording's
    count: int  # 1 if nothing can be held out
    how: str


def folds_of(recordings: Sequence[Recording], most: int) -> Folds:
    """By person where each gesture has several; otherwise by recording, spreading each gesture evenly."""
    gestures = [sorted({label.gesture for label in recording.labels or ()}) for recording in recordings]
    people = [recording.person for recording in recordings]
    if most > 1 and by_person(recordings):
        known = [index for index, person in enumerate(people) if person is not None]
        count = min(most, len({people[index] for index in known}))
        of = np.arange(len(recordings)) % count  # background of nobody in particular is dealt out in turn
        of[known] = _numbered(GroupKFold(count).split(known, groups=[people[index] for index in known]))
        return Folds(of.tolist(), count, f"{count} folds of people")
    kinds = ["/".join(names) for names in gestures]
    largest = max(Counter(kinds).values(), default=0)
    count = min(most, largest if largest > 1 else len(recordings))
    if count > 1:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # that a rare gesture misses some folds
            of = _numbered((StratifiedKFold if largest > 1 else KFold)(count).split(kinds, kinds))
        if any(len(folds) > 1 for folds in _by_gesture(recordings, of.tolist())):
            return Folds(of.tolist(), count, f"{count} folds of recordings, which flatter it if one person made them")
    return Folds([0] * len(recordings), 1, "none, since no gesture has a second recording")


def by_person(recordings: Sequence[Recording]) -> bool:
    """Whether every performance is by a known person, and every gesture by more than one."""
    people = _by_gesture(recordings, [recording.person for recording in recordings])
    return bool(people) and all(None not in found and len(found) > 1 for found in people)


def _by_gesture(recordings: Sequence[Recording], values: Sequence[int | None]) -> list[set[int | None]]:
    found: dict[str, set[int | None]] = {}
    for recording, value in zip(recordings, values, strict=True):
        for label in recording.labels or ():
            found.setdefault(label.gesture, set()).add(value)
    return list(found.values())


def _numbered(splits: Iterable[tuple[NDArray[np.int64], NDArray[np.int64]]]) -> NDArray[np.int64]:
    """The fold of each item, from scikit-learn's pairs of training and test indices."""
    fold_of = {item: fold for fold, (_, test) in enumerate(splits) for item in test.tolist()}
    return np.array([fold_of[item] for item in range(len(fold_of))], np.int64)


def expected(name: str, threshold: float, examples: int, scores: Scores, *, either_side: bool = False) -> Gesture:
    """`scores` are of recordings that were held out."""
    counts = scores.span.get(name, Counts())
    if not counts.labels:
        return Gesture(name, threshold, examples, either_side)
    shares = {
        other: round(count / counts.labels, 3)
        for (labelled, other), count in scores.confusions.most_common()
        if labelled == name
    }
    confused = {other: share for other, share in shares.items() if share >= _WORTH_MENTIONING}
    return Gesture(
        name, threshold, examples, either_side, round(counts.precision, 3), round(counts.recall, 3), confused
    )
