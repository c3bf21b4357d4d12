"""Fits a classifier to per-frame features, with its penalty and β chosen by cross-validation."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gestured_drivers.recording import Label
from gestured_drivers.skeleton import Floats
from gestured_models.evaluation.cross_validation import Event
from gestured_models.evaluation.scoring import Scores
from gestured_models.method import OnProgress
from gestured_models.methods.instances import LabelledSegment
from gestured_models.methods.sss_paper.runtime import WINDOW, decisions
from gestured_models.methods.sss_paper.training.classifiers import (
    Linear,
    Sums,
    hinge_l2,
    squared_l2,
    squared_l21,
)
from gestured_models.stream import NO_GESTURE

# The paper's candidates for λ. It gives the hinge's as γ = 1 / 2λ.
PENALTIES = {"hinge-l2": [5e2, 5e3, 5e4], "squared-l2": [1e3, 1e4, 1e5], "squared-l21": [1e1, 1e2, 1e3]}
BETAS = [round(step / 10, 1) for step in range(-10, 11)]
# The loss is a sum, so with fewer steps than the paper had the penalties shrink. One that selects features has to stay
# above their chance correlations with the targets, so it shrinks only by the square root.
_PAPERS_STEPS = 40_000
# Without validation, β lies this share of the way from rest to the weakest gesture's best score. That score flatters,
# since the templates come from the same performances.
_UNVALIDATED = 1 / 3
_BLOCK = 4096  # steps whose features are held at once
_MOST_HINGE_STEPS = 40_000  # the hinge needs all its features at once; beyond this many, steps are skipped evenly


class Example(NamedTuple):
    """One recording."""

    segments: list[LabelledSegment]
    labels: tuple[Label, ...]
    fold: int


Features = Callable[[Floats], Iterator[Floats]]  # from a segment's poses, (steps, features) in consecutive blocks


class Fitted(NamedTuple):
    linear: Linear
    penalty: float
    beta: float
    scores: Scores  # of what was held out


def _targets(segment: LabelledSegment, gestures: list[str]) -> Floats:
    targets = np.full((len(segment.times), len(gestures)), -1, np.float32)
    for instance in segment.instances:
        targets[
            max(instance.point - WINDOW // 2, 0) : instance.point + WINDOW // 2, gestures.index(instance.gesture)
        ] = 1
    return targets


class _Blocks:
    """The features and targets of one fold after another, less the features' rough mean."""

    def __init__(
        self, examples: Sequence[Example], gestures: list[str], features: Features, on_progress: OnProgress
    ) -> None:
        self._examples, self._gestures, self._features, self._on_progress = examples, gestures, features, on_progress
        some = [segment for example in examples for segment in example.segments]
        self.mean = np.mean(
            [next(features(each.poses)).mean(axis=0) for each in some[:: max(1, len(some) // 8)]], axis=0
        )
        self._done, self.steps = 0, sum(len(segment.times) for segment in some)

    def of_fold(self, fold: int, stride: int = 1) -> Iterator[tuple[Floats, Floats]]:
        features, targets = [], []
        for segment in (segment for example in self._examples if example.fold == fold for segment in example.segments):
            wanted = _targets(segment, self._gestures)
            for block in self._features(segment.poses):
                features.append(block[::stride] - self.mean)
                targets.append(wanted[: len(block) : stride])
                wanted = wanted[len(block) :]
                self._done += len(block)
                self._on_progress("Extracting features", self._done, self.steps)
                if sum(map(len, features)) >= _BLOCK:
                    yield np.concatenate(features), np.concatenate(targets)
                    features, targets = [], []
        if features:
            yield np.concatenate(features), np.concatenate(targets)


def _solver(blocks: _Blocks, folds: int, classifier: str) -> Callable[[int | None, list[float]], list[Linear]]:
    """From the fold to leave out, and penalties, to a classifier for each."""
    if classifier == "hinge-l2":
        stride = -(-blocks.steps // _MOST_HINGE_STEPS)
        held = [(fold, block) for fold in range(folds) for block in blocks.of_fold(fold, stride)]
        return lambda without, penalties: hinge_l2(
            [block for fold, block in held if fold != without], [penalty / stride for penalty in penalties]
        )
    sums: dict[int | None, Sums] = {}
    for fold in range(folds):
        for block in blocks.of_fold(fold):
            part = Sums.of(*block)
            for key in (None, fold):
                if key in sums:
                    sums[key] += part
                else:
                    sums[key] = Sums(part.products.copy(), part.with_targets.copy())

    def solve(without: int | None, penalties: list[float]) -> list[Linear]:
        own = sums[None] - sums[without] if without is not None and without in sums else sums[None]
        return [(squared_l2 if classifier == "squared-l2" else squared_l21)(own, each) for each in penalties]

    return solve


def _outputs(example: Example, features: Features, linears: Sequence[Linear]) -> list[Floats]:
    """For each segment, (steps, classifiers, gestures) scores."""
    weights = np.hstack([each.weights for each in linears]).astype(np.float32)
    bias = np.array([each.bias for each in linears], np.float32)
    return [
        np.concatenate([(block @ weights).reshape(-1, *bias.shape) + bias for block in features(segment.poses)])
        for segment in example.segments
    ]


def _events(example: Example, scores: Sequence[Floats], gestures: list[str], beta: float) -> list[Event]:
    """From each segment's (steps, gestures) scores."""
    fired = zip(example.segments, (decisions(each, beta) for each in scores), strict=True)
    return [
        Event(gestures[answers[step]], segment.times[step])
        for segment, answers in fired
        for step in np.flatnonzero(answers != NO_GESTURE)
    ]


def fit(
    examples: Sequence[Example],
    gestures: list[str],
    features: Features,
    classifier: str,
    on_progress: OnProgress,
    penalties: list[float] | None = None,
) -> Fitted:
    folds = max(example.fold for example in examples) + 1
    blocks = _Blocks(examples, gestures, features, on_progress)
    scale = min(blocks.steps / _PAPERS_STEPS, 1) ** (0.5 if classifier == "squared-l21" else 1)
    penalties = [penalty * scale for penalty in penalties or PENALTIES[classifier]]
    middle, solver = penalties[len(penalties) // 2], _solver(blocks, folds, classifier)

    def solve(without: int | None, penalties: list[float]) -> list[Linear]:
        return [Linear(weights, bias - blocks.mean @ weights) for weights, bias in solver(without, penalties)]

    if folds == 1:  # nothing can be held out
        (linear,) = solve(None, [middle])
        outputs = np.concatenate([each for example in examples for each in _outputs(example, features, [linear])])
        return Fitted(linear, middle, round(_UNVALIDATED * (float(outputs.max(axis=0).min()) + 1) - 1, 2), Scores())

    tallies = {(penalty, beta): Scores() for penalty in penalties for beta in BETAS}
    for fold in range(folds):
        on_progress("Cross-validating", fold, folds)
        linears = solve(fold, penalties)
        for example in (example for example in examples if example.fold == fold):
            scores = _outputs(example, features, linears)
            for (penalty, beta), tally in tallies.items():
                own = [each[:, penalties.index(penalty)] for each in scores]
                tally.add(example.labels, _events(example, own, gestures, beta), 0)

    def merit(key: tuple[float, float]) -> tuple[float, bool, float]:
        """The neighbouring values of β count too, so that of several good ones the middle is taken."""
        near = sum((tallies[key[0], beta].span_f or 0) * 0.5 ** (10 * abs(beta - key[1])) for beta in BETAS)
        return near, key[0] == middle, -abs(key[1])

    penalty, beta = max(tallies, key=merit)
    on_progress("Fitting", 0, 1)
    return Fitted(solve(None, [penalty])[0], penalty, beta, tallies[penalty, beta])
