"""A frame's path through the default method: channels, sweep, linear map, decoder."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import NITE, Floats, Layout
from gestured_models.body.channels import Posture, measure, new_posture
from gestured_models.body.resampling import segments
from gestured_models.kernels.compilation import inner_kernel
from gestured_models.kernels.dtw import Sweep, aligned, forget, new_sweep, sweep
from gestured_models.kernels.linear import by_slot, score
from gestured_models.method import Stream
from gestured_models.methods.sss.clips import prepare_classifier
from gestured_models.methods.sss.decoder import CERTAIN, GESTURE, Chains, Filter, decode, new_filter, rates_of
from gestured_models.methods.sss.features import Extractor, Features, compress, features_of
from gestured_models.methods.sss.parameters import parameters_of
from gestured_models.model import Model
from gestured_models.stream import StepOutput, StreamLoop

__all__ = ["prepare", "prepare_classifier", "prepare_features"]

# A threshold that is lower by one in log-odds also raises a gesture's phases by this much, and fires sooner.
_EAGERNESS, _SOONER = 0.1, 0.05


class State(NamedTuple):
    posture: Posture
    extractor: Extractor
    sweep: Sweep
    features: Features
    weights: NDArray[np.int8]
    sums: NDArray[np.int32]
    scales: Floats
    bias: Floats
    log_odds: Floats  # the filter's likelihoods, flat
    chains: Chains
    filter: Filter


@inner_kernel
def _step(state: State, pose: Floats, age: int, output: StepOutput) -> None:
    if age == 0:
        forget(state.sweep)
    measure(state.posture, pose, age)
    sweep(state.extractor.dictionary, state.sweep, state.posture.channels)
    compress(state.sweep.costs, state.extractor.floors, state.features)
    score(state.weights, state.features, state.sums)
    for row in range(len(state.sums)):
        state.log_odds[row] = np.float32(state.sums[row]) * state.scales[row] + state.bias[row]
    fired = decode(state.chains, state.filter, age, output)
    if fired >= 0:
        output.fired[fired] = True


_LOOP = StreamLoop("sss", _step)


def _log_odds(probabilities: Floats) -> Floats:
    clipped = probabilities.clip(1e-6, 1 - 1e-6)
    return np.asarray(np.log(clipped / (1 - clipped)))


def prepare_features(model: Model) -> Callable[[Recording], Floats]:
    extractor = parameters_of(model).extractor
    slots = extractor.dictionary.slots

    def features(recording: Recording) -> Floats:
        found = [features_of(extractor, poses)[:, slots] for _, poses in segments(recording, NITE)]
        return np.concatenate([np.zeros((0, len(slots)), np.float32), *found])

    return features


def prepare(model: Model, thresholds: Floats) -> Callable[[Layout], Stream]:
    own = parameters_of(model)
    eagerness = _log_odds(np.array([each.threshold for each in model.description.gestures], np.float32)) - _log_odds(
        thresholds
    )
    bias = own.bias + np.append(_EAGERNESS * eagerness, np.float32(0))[own.table[:, GESTURE]].repeat(
        own.durations.shape[1]
    )
    certain = (CERTAIN - _SOONER * eagerness).clip(0.55, 0.95).astype(np.float32)
    chains = Chains(own.table, *rates_of(own.durations, own.table), own.calibration, thresholds, certain)
    dictionary = own.extractor.dictionary
    weights = by_slot(dictionary, own.weights)

    def new_state() -> State:
        state, features, sums = (
            new_filter(chains),
            aligned(len(dictionary.channels), np.int16),
            np.zeros(len(bias), np.int32),
        )
        return State(
            new_posture(),
            own.extractor,
            new_sweep(dictionary),
            features,
            weights,
            sums,
            own.scales,
            bias,
            state.likelihoods.reshape(-1),
            chains,
            state,
        )

    return _LOOP.maker(NITE, len(thresholds), new_state)
