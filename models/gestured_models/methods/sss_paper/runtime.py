"""Section 3.5: a frame belongs to its best gesture if that scores at least β. A run of them is one event."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import Floats, Layout
from gestured_models.body.joints import layout_named
from gestured_models.body.resampling import segments
from gestured_models.kernels.compilation import inner_kernel, kernel
from gestured_models.kernels.dtw import Dictionary, Sweep, Template, forget, new_sweep, pack, subsequence_costs, sweep
from gestured_models.kernels.linear import by_slot, score
from gestured_models.method import Stream
from gestured_models.methods.sss_paper.clips import clip_series, whole_costs
from gestured_models.methods.sss_paper.distances import Pairs, distances_of, measure, new_pairs
from gestured_models.methods.whole_clips import all_poses
from gestured_models.model import Model
from gestured_models.stream import NO_GESTURE, StepOutput, StreamLoop, fire, new_step_output

LENGTH = 35  # steps of a template
WINDOW = 20  # steps around a performance's end that are labelled with it; a shorter break does not end a run
CLIP = "clip_"  # begins the names of the arrays that classify whole clips
_STEEPNESS = 3.0  # of the confidence, against a score that is trained to be -1 or +1


def confidence_of(beta: float) -> float:
    return 1 / (1 + math.exp(-_STEEPNESS * beta))


class Runs(NamedTuple):
    thresholds: Floats  # (gestures,) confidence
    latest: NDArray[np.int64]  # (gestures,) the age at which each last had a frame


class State(NamedTuple):
    pairs: Pairs
    dictionary: Dictionary
    sweep: Sweep
    weights: Floats
    bias: Floats
    runs: Runs


@inner_kernel
def _decide(runs: Runs, age: int, output: StepOutput) -> int:
    """Takes raw scores in `output.scores`, and leaves confidences there."""
    best = 0
    for gesture in range(len(output.scores)):
        output.scores[gesture] = 1 / (1 + math.exp(min(-_STEEPNESS * output.scores[gesture], 50.0)))
        best = gesture if output.scores[gesture] > output.scores[best] else best
        if age == 0:
            runs.latest[gesture] = -WINDOW
    if age < WINDOW // 2 or output.scores[best] < runs.thresholds[best]:  # too little has been seen to match
        return NO_GESTURE
    new_run, runs.latest[best] = age - runs.latest[best] > WINDOW, age
    return best if new_run else NO_GESTURE


@inner_kernel
def _step(state: State, pose: Floats, age: int, output: StepOutput) -> None:
    if age == 0:
        forget(state.sweep)
    measure(state.pairs, pose)
    sweep(state.dictionary, state.sweep, state.pairs.distances)
    score(state.weights, state.sweep.costs, output.scores)
    for gesture in range(len(state.bias)):
        output.scores[gesture] += state.bias[gesture]
    best = _decide(state.runs, age, output)
    if best != NO_GESTURE:
        fire(output, best, output.scores[best], 0, LENGTH - WINDOW // 2)


_LOOP = StreamLoop("sss_paper", _step)


@kernel
def _decide_all(runs: Runs, scores: Floats, output: StepOutput, out: NDArray[np.int64]) -> None:
    for age in range(len(scores)):
        for gesture in range(scores.shape[1]):
            output.scores[gesture] = scores[age, gesture]
        out[age] = _decide(runs, age, output)


def decisions(scores: Floats, beta: float) -> NDArray[np.int64]:
    """(steps,) the gesture that fires, from (steps, gestures) raw scores. For choosing β."""
    steps, gestures = scores.shape
    runs, out = (
        Runs(np.full(gestures, confidence_of(beta), np.float32), np.zeros(gestures, np.int64)),
        np.zeros(steps, np.int64),
    )
    _decide_all(runs, np.ascontiguousarray(scores, np.float32), new_step_output(gestures), out)
    return out


def _pairs(model: Model) -> tuple[Layout, Pairs]:
    layout = layout_named(model.description.parameters.get("layout"))
    return layout, new_pairs(layout, model.array("pairs", "<i8", None, 2, below=len(layout.joints)))


def _classifier(model: Model, prefix: str = "") -> tuple[list[Template], Floats, Floats]:
    """The templates, the (gestures, templates) weights and the bias: for streams, or with CLIP for clips."""
    values, gestures = model.array(f"{prefix}templates", "<f4", None, LENGTH), len(model.gestures)
    channels = model.array(f"{prefix}channels", "<i8", len(values), below=min(len(model.arrays["pairs"]), 1000))
    model.require(len(values), "templates")
    return (
        list(map(Template, channels.tolist(), values)),
        model.array(f"{prefix}weights", "<f4", gestures, len(values)),
        model.array(f"{prefix}bias", "<f4", gestures),
    )


def prepare(model: Model, thresholds: Floats) -> Callable[[Layout], Stream]:
    (layout, pairs), (templates, weights, bias) = _pairs(model), _classifier(model)
    dictionary = pack(templates)
    weights = by_slot(dictionary, weights)

    def new_state() -> State:
        own = pairs._replace(depths=pairs.depths.copy(), distances=pairs.distances.copy())
        return State(
            own, dictionary, new_sweep(dictionary), weights, bias, Runs(thresholds, np.zeros(len(bias), np.int64))
        )

    return _LOOP.maker(layout, len(bias), new_state)


def prepare_features(model: Model) -> Callable[[Recording], Floats]:
    """From a recording to the (steps, templates) SSS features of its first track."""
    (layout, pairs), dictionary = _pairs(model), pack(_classifier(model)[0])

    def features(recording: Recording) -> Floats:
        costs = [subsequence_costs(dictionary, distances_of(pairs, poses)) for _, poses in segments(recording, layout)]
        return np.concatenate([np.zeros((0, len(dictionary.slots)), np.float32), *costs])

    return features


def _scores_as_a_stream(model: Model) -> Callable[[Recording], Floats | None]:
    """A clip's score for a gesture is the mean of its highest scores."""
    features_of, (_, weights, bias) = prepare_features(model), _classifier(model)

    def scores(clip: Recording) -> Floats | None:
        features = features_of(clip)
        return np.sort(features @ weights.T + bias, axis=0)[-WINDOW // 2 :].mean(axis=0) if len(features) else None

    return scores


def _scores_as_a_whole(model: Model) -> Callable[[Recording], Floats | None]:
    (layout, pairs), (templates, weights, bias) = _pairs(model), _classifier(model, CLIP)
    costs = whole_costs(templates)

    def scores(clip: Recording) -> Floats | None:
        poses = all_poses(clip, layout)
        return weights @ costs(clip_series(poses, layout, pairs, LENGTH)) + bias if len(poses) else None

    return scores


def prepare_classifier(model: Model) -> Callable[[Recording], Floats | None]:
    """Only a model that was trained on pre-cut clips has templates of whole clips."""
    scores_of = (_scores_as_a_whole if f"{CLIP}templates" in model.arrays else _scores_as_a_stream)(model)

    def probabilities(clip: Recording) -> Floats | None:
        if (scores := scores_of(clip)) is None:
            return None
        odds = np.exp(2 * _STEEPNESS * (scores - scores.max()))
        return np.asarray(odds / odds.sum())

    return probabilities
