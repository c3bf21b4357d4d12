"""Cross-validation's common parts: who is held out together, and what the result says about each gesture."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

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
    people: dict[str, set[int | None]] = {}
    for recording in recordings:
        for label in recording.labels or ():
            people.setdefault(label.gesture, set()).add(recording.person)
    by_person = all(None not in found and len(found) > 1 for found in people.values())
    if by_person and (known := sorted({each.person for each in recordings if each.person is not None})):
        count = min(most, len(known))
        of = [index if each.person is None else known.index(each.person) for index, each in enumerate(recordings)]
        return Folds([fold % count for fold in of], count, f"{count} folds of people")
    seen: dict[frozenset[str], int] = {}
    of = []
    for recording in recordings:
        kind = frozenset(label.gesture for label in recording.labels or ())
        seen[kind] = seen.get(kind, len(seen) - 1) + 1
        of.append(seen[kind])
    count = min(most, len(recordings))
    taught = [
        {
            fold % count
            for fold, each in zip(of, recordings, strict=True)
            if name in {label.gesture for label in each.labels or ()}
        }
        for name in people
    ]
    if count < 2 or not any(len(found) > 1 for found in taught):
        return Folds([0] * len(recordings), 1, "none, since no gesture has a second recording")
    return Folds(
        [fold % count for fold in of], count, f"{count} folds of recordings, which flatter it if one person made them"
    )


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
