"""Action graphs on clips, early or whole, and on a stream that nobody has cut.

On a stream a hypothesis starts every few steps, so the cost of a frame is constant. One that fits a graph
from start to end, with that action's usual length and amount of movement, is a candidate. The best candidate
fires once nothing has bettered it for a moment.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import Floats, Layout
from gestured_models.body.resampling import segments
from gestured_models.kernels.compilation import inner_kernel
from gestured_models.method import Stream
from gestured_models.methods.action_graphs.assembly import assemble
from gestured_models.methods.action_graphs.features import pose_windows, projected
from gestured_models.methods.action_graphs.graphs import (
    STRIDE,
    WHOLE_BODY,
    Graphs,
    Hypotheses,
    begin,
    extend,
    gesture_costs,
    new_hypotheses,
    observe,
    running_costs,
)
from gestured_models.methods.whole_clips import all_poses
from gestured_models.model import Model
from gestured_models.stream import StepOutput, StreamLoop, fire

HYPOTHESES = 14
_PATIENCE = 2  # steps
_SHARPNESS = 8.0  # of a clip's probabilities, against its relative costs
_HELD_OUT_FIT = 1.5  # weight of the log of the cost, against the squared deviations of length and movement


class State(NamedTuple):
    graphs: Graphs
    hypotheses: Hypotheses
    usual: Floats  # (gestures, 5) logs: the cost a step; the mean and deviation of length, and of movement
    spacing: int  # steps between hypotheses
    thresholds: Floats
    costs: Floats  # (gestures,) room
    candidate: NDArray[np.float64]  # its gesture, confidence, first step and last step


@inner_kernel
def _weigh(state: State, which: int, step: int, output: StepOutput) -> None:
    movement = gesture_costs(state.graphs, state.hypotheses, which, True, state.costs)
    gesture, length = 0, state.hypotheses.lengths[which]
    for other in range(len(state.costs)):
        gesture = other if state.costs[other] < state.costs[gesture] else gesture
    usual = state.usual[gesture]
    misfit = ((math.log(length) - usual[1]) / usual[2]) ** 2 + ((math.log(movement + 1e-6) - usual[3]) / usual[4]) ** 2
    against = _HELD_OUT_FIT * (math.log(state.costs[gesture] + 1e-6) - usual[0]) + misfit / 6 - 1
    confidence = 1 / (1 + math.exp(min(2 * against, 50.0)))
    if confidence > output.scores[gesture]:
        output.scores[gesture] = confidence
        under_way = confidence > state.thresholds[gesture] / 3
        output.progress[gesture] = min(length / math.exp(usual[1]), 0.95) if under_way else 0
    if confidence >= state.thresholds[gesture] and confidence > state.candidate[1]:
        state.candidate[0], state.candidate[1], state.candidate[2], state.candidate[3] = (
            gesture,
            confidence,
            step - length + 1,
            step,
        )


@inner_kernel
def _step(state: State, pose: Floats, age: int, output: StepOutput) -> None:
    if age % STRIDE:
        return
    step, hypotheses, candidate = age // STRIDE, state.hypotheses, state.candidate
    for gesture in range(len(output.scores)):
        output.scores[gesture] = output.progress[gesture] = 0
    if step == 0:
        candidate[1] = 0
    observe(state.graphs, hypotheses, pose, step)
    for which in range(HYPOTHESES):
        if step % (HYPOTHESES * state.spacing) == which * state.spacing:
            begin(state.graphs, hypotheses, which)
        elif step == 0:
            hypotheses.lengths[which] = -1
        if hypotheses.lengths[which] >= 0:
            extend(state.graphs, hypotheses, which)
            _weigh(state, which, step, output)
    if candidate[1] == 0 or step - candidate[3] < _PATIENCE:
        return
    for which in range(HYPOTHESES):  # whatever overlaps it much would be the same performance again
        if hypotheses.lengths[which] > _PATIENCE + (candidate[3] - candidate[2]) / 6:
            hypotheses.lengths[which] = -1
    fire(output, int(candidate[0]), candidate[1], 0, STRIDE * (step - candidate[2]))
    candidate[1] = 0


_LOOP = StreamLoop("action_graphs", _step)


def prepare(model: Model, thresholds: Floats) -> Callable[[Layout], Stream]:
    layout, graphs = assemble(model)
    usual = model.array("usual", "<f4", len(thresholds), 5)
    model.require((usual[:, 2::2] > 0.01).all() and (np.abs(usual) < 15).all(), "usual lengths")
    spacing = max(2, math.ceil(1.2 * math.exp(usual[:, 1].max()) / HYPOTHESES))
    return _LOOP.maker(
        layout,
        len(usual),
        lambda: State(
            graphs,
            new_hypotheses(graphs, HYPOTHESES),
            usual,
            spacing,
            thresholds,
            np.zeros_like(thresholds),
            np.zeros(4),
        ),
    )


def prepare_features(model: Model) -> Callable[[Recording], Floats]:
    """From a recording to the (steps, DIMENSIONS) motion features of its first track, in the whole body's cluster.

    The offset pose is measured from where the body was first seen.
    """
    layout, graphs = assemble(model)
    projection, lags = model.arrays[f"{WHOLE_BODY}.projection"], (STRIDE * graphs.lags[1:]).tolist()

    def features(recording: Recording) -> Floats:
        windows = (pose_windows(poses, 0, layout, graphs.parts, lags) for _, poses in segments(recording, layout))
        return np.concatenate(
            [np.zeros((0, len(projection)), np.float32), *(projected(each, projection) for each in windows)]
        )

    return features


def prepare_early_classifier(model: Model) -> Callable[[Recording], Floats | None]:
    """From a clip to (steps, gestures): the probabilities after each fifteenth of a second, from its start alone."""
    layout, graphs = assemble(model, for_clips=True)

    def running_probabilities(clip: Recording) -> Floats | None:
        if not len(poses := all_poses(clip, layout, STRIDE)):
            return None
        costs, _ = running_costs(graphs, poses, len(model.gestures))
        odds = ((costs.min(axis=1, keepdims=True) + 1e-3) / (costs + 1e-3)).astype(np.float64) ** _SHARPNESS
        return np.asarray(odds / odds.sum(axis=1, keepdims=True), np.float32)

    return running_probabilities


def prepare_classifier(model: Model) -> Callable[[Recording], Floats | None]:
    running_probabilities = prepare_early_classifier(model)
    return lambda clip: None if (answers := running_probabilities(clip)) is None else answers[-1]
