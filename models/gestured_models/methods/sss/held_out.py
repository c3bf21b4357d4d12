"""Runs the decoder over the training takes, with each piece scored by a classifier that has not seen it."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.recording import Label
from gestured_drivers.skeleton import Floats
from gestured_models.body.bones import poses_of
from gestured_models.body.resampling import FRAME_RATE
from gestured_models.evaluation.scoring import Counts, Scores
from gestured_models.methods.sss.calibration import Candidate, Run
from gestured_models.methods.sss.decoder import CERTAIN, GESTURE, POINT, Chains, decoded, rates_of
from gestured_models.methods.sss.features import Extractor, features_of
from gestured_models.methods.sss.pieces import Piece
from gestured_models.methods.sss.takes import Take

Linear = tuple[Floats, Floats]  # (classes, slots) weights, and biases
Table = NDArray[np.int64]  # as the decoder has it

_BLOCK = 8192  # ticks whose features are turned into floats at once
_RAISE, _RAISES = 0.09, 3  # a step of log-odds, and how many at most
_WORTH_RAISING_ALL, _WORTH_RAISING_ONE = 0.015, 0.03  # the F that each step has to gain
_WORTH_WAITING = 2  # errors saved


class Stream(NamedTuple):
    labels: list[Label]
    log_odds: NDArray[np.float16]  # (ticks, chains * phases)


def held_out_streams(
    takes: Sequence[Take], pieces: Sequence[Piece], extractor: Extractor, linears: Sequence[Linear]
) -> Iterator[Stream]:
    """`linears` has the classifier that left out each fold."""
    folds = [np.zeros(len(take.bones), np.int64) for take in takes]
    for piece in pieces:
        folds[piece.take][piece.first :] = piece.fold
    known = [
        {piece.performance.gesture for piece in pieces if piece.performance and piece.fold != fold}
        for fold in range(len(linears))
    ]
    for take, fold_of in zip(takes, folds, strict=True) if linears else ():
        features = features_of(extractor, poses_of(take.bones))
        log_odds = np.zeros((len(features), len(linears[0][1])), np.float16)
        for fold, (weights, bias) in enumerate(linears):
            own = np.flatnonzero(fold_of == fold)
            for block in np.array_split(own, 1 + len(own) // _BLOCK):
                log_odds[block] = features[block] @ weights.T + bias
        # A gesture whose only examples are held out cannot be expected.
        labels = [
            label
            for label, each in zip(take.labels, take.performances, strict=True)
            if label.gesture in known[fold_of[int(each.point)]]
        ]
        if labels or not take.labels:
            yield Stream(labels, log_odds)


def runs_of(streams: Sequence[Stream], table: Table, durations: Floats, names: Sequence[str]) -> list[Run]:
    """Every event that the decoder has, whatever its margin."""
    as_it_is = np.tile(np.array([1, 0], np.float32), (len(names), 1))
    chains = Chains(
        table,
        *rates_of(durations, table),
        as_it_is,
        np.zeros(len(names), np.float32),
        np.full(len(names), CERTAIN, np.float32),
    )
    return [
        Run(
            labels,
            [
                Candidate(names[gesture], tick / FRAME_RATE, float(np.log(p / (1 - p))))
                for tick, gesture, p in decoded(chains, log_odds.astype(np.float32))
            ],
        )
        for labels, log_odds in streams
    ]


def _scores(streams: Sequence[Stream], table: Table, durations: Floats, names: Sequence[str]) -> Scores:
    scores = Scores()
    for run in runs_of(streams, table, durations, names):
        scores.add(*run, 0)
    return scores


def raised(streams: Sequence[Stream], by: Floats) -> list[Stream]:
    return [Stream(labels, (log_odds + by).astype(np.float16)) for labels, log_odds in streams]


def best_raises(streams: Sequence[Stream], table: Table, durations: Floats, names: Sequence[str]) -> Floats:
    """(chains * phases,) what to add to the log-odds. It costs false events, so it has to find many more gestures.

    All gestures are raised as far as their mean gains by it, and one that gains much more is raised further.
    """
    steps = np.arange(_RAISES + 1)
    tried = [_scores(raised(streams, np.array([step * _RAISE], np.float32)), table, durations, names) for step in steps]
    shared = int(np.argmax([scores.span_f or 0 for scores in tried] - steps * _WORTH_RAISING_ALL))
    own = []
    for name in names:
        counts = [scores.span.get(name, Counts()) for scores in tried]
        worth = max(_WORTH_RAISING_ONE, 1 / max(counts[0].labels, 1))  # a single performance proves nothing
        own.append(shared + np.argmax(([each.f for each in counts] - steps * worth)[shared:]))
    return np.asarray(_RAISE * np.array(own)[table[:, GESTURE]].repeat(durations.shape[1]), np.float32)


def with_waiting(
    streams: Sequence[Stream], table: Table, durations: Floats, names: Sequence[str], pointed: Collection[str]
) -> Table:
    """A tick is how an X begins. A gesture that claims others' performances fires later, if that saves errors.

    One whose action point the user has marked stays as it is.
    """

    def errors_of(tried: Table) -> tuple[int, Scores]:
        scores = _scores(streams, tried, durations, names)
        return sum(each.labels + each.events - 2 * each.hits for each in scores.span.values()), scores

    if set(names) <= set(pointed):
        return table
    errors, scores = errors_of(table)
    for gesture, name in enumerate(names):
        while (
            name not in pointed
            and sum(count for (_, taken), count in scores.confusions.items() if taken == name) >= _WORTH_WAITING
        ):
            tried = table.copy()
            tried[table[:, GESTURE] == gesture, POINT] += 1
            if (
                tried[:, POINT].max() == durations.shape[1] - 1
                or (result := errors_of(tried))[0] > errors - _WORTH_WAITING
            ):
                break
            table, (errors, scores) = tried, result
    return table
