"""A frame's path through the default method: channels, sweep, linear map, decoder."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import NITE, Floats, Layout
from gestured_models.compiled import inner_kernel
from gestured_models.dtw import Sweep, aligned, forget, new_sweep, sweep
from gestured_models.following import NO_GESTURE, Verdict, follower_maker, on_each_tick
from gestured_models.linear import by_slot, score
from gestured_models.method import Follower
from gestured_models.model import Model
from gestured_models.poses import stretches
from gestured_models.sss.channels import Posture, measure, new_posture
from gestured_models.sss.decoder import CERTAIN, GESTURE, Chains, Filter, decode, new_filter, rates_of
from gestured_models.sss.features import Extractor, Features, compress, features_of
from gestured_models.sss.parameters import parameters_of

# A threshold that is lower by one in log-odds also raises a gesture's phases by this much, and fires sooner.
_EAGERNESS, _SOONER = 0.1, 0.05
_LEAD_IN = 20  # ticks of standing still before a clip, as in training
_CLIP_SHARPNESS = 0.3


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
def _tick(state: State, pose: Floats, age: int, verdict: Verdict) -> int:
    if age == 0:
        forget(state.sweep)
    measure(state.posture, pose, age)
    sweep(state.extractor.dictionary, state.sweep, state.posture.channels)
    compress(state.sweep.costs, state.extractor.floors, state.features)
    score(state.weights, state.features, state.sums)
    for row in range(len(state.sums)):
        state.log_odds[row] = np.float32(state.sums[row]) * state.scales[row] + state.bias[row]
    return decode(state.chains, state.filter, age, verdict)


on_each_tick(State, _tick)


def _log_odds(probabilities: Floats) -> Floats:
    clipped = probabilities.clip(1e-6, 1 - 1e-6)
    return np.log(clipped / (1 - clipped))


def prepare(model: Model, thresholds: Floats) -> Callable[[Layout], Follower]:
    own, point = parameters_of(model), int(model.description.parameters["point"])
    eagerness = _log_odds(np.array([each.threshold for each in model.description.gestures], np.float32)) - _log_odds(thresholds)
    bias = own.bias + np.append(_EAGERNESS * eagerness, np.float32(0))[own.table[:, GESTURE]].repeat(own.durations.shape[1])
    certain = (CERTAIN - _SOONER * eagerness).clip(0.55, 0.95).astype(np.float32)
    chains = Chains(own.table, *rates_of(own.durations, point), point, own.calibration, thresholds, certain)
    dictionary = own.extractor.dictionary
    weights = by_slot(dictionary, own.weights)

    def new_state() -> State:
        state, features, sums = new_filter(chains), aligned(len(dictionary.channels), np.int16), np.zeros(len(bias), np.int32)
        return State(new_posture(), own.extractor, new_sweep(dictionary), features, weights, sums, own.scales, bias, state.likelihoods.reshape(-1), chains, state)

    return follower_maker(NITE, len(thresholds), new_state)


def prepare_classifier(model: Model) -> Callable[[Recording], Floats | None]:
    own = parameters_of(model)
    weights = (by_slot(own.extractor.dictionary, own.weights) * own.scales[:, None]).T

    def probabilities(clip: Recording) -> Floats | None:
        if not (found := stretches(clip, NITE)):
            return None
        poses = np.concatenate([found[0].poses[:1].repeat(_LEAD_IN, axis=0), *(stretch.poses for stretch in found)])
        log_odds = (features_of(own.extractor, poses)[_LEAD_IN:] @ weights + own.bias).reshape(-1, *own.durations.shape)
        by_gesture = np.full(len(model.gestures) + 1, -np.inf)  # the last is for NO_GESTURE
        np.maximum.at(by_gesture, own.table[:, GESTURE], _evidence(log_odds))
        odds = np.exp(_CLIP_SHARPNESS * (by_gesture[:NO_GESTURE] - by_gesture[:NO_GESTURE].max()))
        return np.asarray(odds / odds.sum(), np.float32)

    return probabilities


def _evidence(log_odds: Floats) -> Floats:
    """(chains,) the best sum over (ticks, chains, phases) that takes the phases in order, between two rests.

    The clip does hold a gesture, so a tick counts by how much it favours a phase over those of other chains.
    """
    best = log_odds.max(axis=(1, 2))[:, None, None]
    moving = np.clip(1 + best, 0.2, 1)
    gains = moving * np.maximum(log_odds - best + 1, -0.5)
    sums = np.zeros((len(gains) + 1, gains.shape[1]), np.float32)
    for phase in range(gains.shape[2]):  # the best sum that is in this phase at each tick
        own = np.concatenate([sums[:1] * 0, np.cumsum(gains[:, :, phase], axis=0)])
        sums = own + np.maximum.accumulate(sums - own, axis=0)
    return np.asarray(sums.max(axis=0))
