"""From events on held-out data to each gesture's calibration, threshold and expected quality."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from gestured_drivers.recording import Label
from gestured_drivers.skeleton import NITE, Floats
from gestured_models.body.bones import poses_of
from gestured_models.body.resampling import FRAME_RATE
from gestured_models.evaluation.scoring import Counts, Scores, match
from gestured_models.methods.sss.runtime import prepare
from gestured_models.methods.sss.training.takes import Take
from gestured_models.methods.sss.training.windows import Window
from gestured_models.model import Model

# The log-odds of an event being right, as slope and intercept of the margin, where no data says otherwise.
USUAL = (5.0, 1.0)
_TRUST_IN_USUAL = (1.0, 4.0, 6.0)  # the prior's precision for the slope, the intercept, and a gesture's part of that
_USUAL_F, _USUAL_F_WEIGHT = 0.8, 10  # a gesture is taken to have scored this on so many more examples


class Candidate(NamedTuple):
    gesture: str
    time: float
    margin: float


class Run(NamedTuple):
    """One take."""

    labels: Sequence[Label]
    candidates: list[Candidate]


def held_out_runs(model: Model, takes: Sequence[Take], windows: Sequence[Window], fold: int) -> Iterator[Run]:
    """Every event, whatever its margin, in the windows of the fold that the model has not seen."""
    as_it_is, any_margin = (
        np.array([[1, 0]] * len(model.gestures), np.float32),
        np.full(len(model.gestures), 0.01, np.float32),
    )
    arrays = {**model.arrays, "calibration": as_it_is, "usual_thresholds": any_margin}
    new_stream = prepare(Model(model.description, arrays), any_margin)
    held_out = [np.zeros(len(take.bones), np.bool_) for take in takes]
    for window in windows:
        held_out[window.take][window.first :] = window.fold == fold
    # A gesture whose only examples are held out cannot be expected.
    known = {window.performance.gesture for window in windows if window.performance and window.fold != fold}
    for take, own in zip(takes, held_out, strict=True):
        performed = zip(take.labels, take.performances, strict=True)
        labels = [
            label for label, each in performed if own[min(int(each.point), len(own) - 1)] and label.gesture in known
        ]
        if labels or (own.any() and not take.labels):
            poses, times = poses_of(take.bones), np.arange(len(own)) / FRAME_RATE
            firings = new_stream(NITE).advance(times, poses, np.ones(poses.shape[:2], np.float32))
            found = [
                Candidate(model.gestures[each.gesture], times[each.row], logit(each.confidence))
                for each in firings
                if own[each.row]
            ]
            yield Run(labels, found)


def calibrate(runs: Sequence[Run], gestures: Sequence[str]) -> Floats:
    """(gestures, 2) by a logistic regression with one slope for all, drawn towards the usual values."""
    rows, right = [], []
    for run in runs:
        matched = match(run.labels, run.candidates)
        rows += [[each.margin, 1, *(name == each.gesture for name in gestures)] for each in run.candidates]
        right += [index in matched for index in range(len(run.candidates))]
    design = np.array(rows, np.float64).reshape(len(rows), 2 + len(gestures))
    prior = np.append(USUAL, np.zeros(len(gestures)))
    trust = np.append(_TRUST_IN_USUAL[:2], np.full(len(gestures), _TRUST_IN_USUAL[2]))
    fitted = prior.copy()
    curvature = design.T @ design / 4 + np.diag(trust)  # a bound on the true one, so each step is an improvement
    for _ in range(100):
        fitted += np.linalg.solve(
            curvature, design.T @ (right - 1 / (1 + np.exp(-design @ fitted))) - trust * (fitted - prior)
        )
    return np.column_stack([np.full(len(gestures), max(fitted[0], 0.5)), fitted[1] + fitted[2:]]).astype(np.float32)


def scores_at(runs: Sequence[Run], gestures: Sequence[str], calibration: Floats, thresholds: Floats) -> Scores:
    least = dict(zip(gestures, (logit(thresholds) - calibration[:, 1]) / calibration[:, 0], strict=True))
    scores = Scores()
    for run in runs:
        scores.add(run.labels, [each for each in run.candidates if each.margin >= least[each.gesture]], 0)
    return scores


def thresholds_for(runs: Sequence[Run], gestures: Sequence[str], calibration: Floats) -> Floats:
    """For calibrated confidences, F is greatest at a threshold of half that F. A search would fit the noise."""
    scores = scores_at(runs, gestures, calibration, np.full(len(gestures), _USUAL_F / 2, np.float32))
    counts = [scores.span.get(name, Counts()) for name in gestures]
    expected = [
        (each.f * each.labels + _USUAL_F * _USUAL_F_WEIGHT) / (each.labels + _USUAL_F_WEIGHT) for each in counts
    ]
    return np.array([max(round(f / 2, 3), 0.05) for f in expected], np.float32)
