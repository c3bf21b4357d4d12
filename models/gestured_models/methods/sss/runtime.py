"""A step of the default method: features, linear scores, decoding, and the check against exemplars."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import NITE, Floats, Layout
from gestured_models.body.resampling import segments
from gestured_models.kernels.compilation import inner_kernel
from gestured_models.kernels.linear import Linear, apply
from gestured_models.method import Stream
from gestured_models.methods.sss import triggers
from gestured_models.methods.sss.clips import prepare_classifier
from gestured_models.methods.sss.decoder import CERTAIN, GESTURE, Chains, Filter, decode, new_filter, rates_of, spend
from gestured_models.methods.sss.encoder import STRIDE
from gestured_models.methods.sss.exemplars import SAME, Exemplars, similarity
from gestured_models.methods.sss.features import Extraction, Extractor, extract, extracted, new_extraction
from gestured_models.methods.sss.parameters import parameters_of
from gestured_models.methods.sss.triggers import Triggers, TriggerState, decode_triggers, new_trigger_state, report
from gestured_models.model import Model
from gestured_models.stream import NO_GESTURE, StepOutput, StreamLoop

__all__ = ["prepare", "prepare_classifier", "prepare_features"]

# A threshold that is lower by one in log-odds also raises a gesture's phases, fires sooner and rejects less.
_EAGERNESS, _SOONER, _LENIENCE = 0.1, 0.05, 0.04
_NEVER = -1e9  # as the age of a gesture's last event
_TRIGGERED, _DECODED = range(2)


class State(NamedTuple):
    extractor: Extractor
    extraction: Extraction
    triggers: Triggers
    trigger_state: TriggerState
    phases: Linear
    sums: NDArray[np.int32]
    log_odds: Floats  # the filter's likelihoods, flat
    chains: Chains
    filter: Filter
    exemplars: Exemplars
    latest: NDArray[np.float64]  # (2, gestures) the age at which each last fired, by its trigger and by its chains


@inner_kernel
def _step(state: State, pose: Floats, age: int, output: StepOutput) -> None:
    for gesture in range(len(output.fired) if age == 0 else 0):
        state.latest[_TRIGGERED, gesture] = state.latest[_DECODED, gesture] = _NEVER
    extract(state.extractor, state.extraction, pose, age)
    apply(state.phases, state.extraction.features, state.sums, state.log_odds)
    taught = decode(state.chains, state.filter, age, output)
    if taught != NO_GESTURE:
        _vet_taught(state, taught, age, output)
    if age % STRIDE == 0:
        decode_triggers(state.triggers, state.trigger_state, state.extraction.memory.state, age, output)
        for gesture in range(len(output.fired)):
            if output.fired[gesture] and state.latest[_DECODED, gesture] != age:
                _vet_triggered(state, gesture, age, output)
    report(state.triggers, state.trigger_state, output)


@inner_kernel
def _similarities(state: State, gesture: int, age: int, output: StepOutput) -> tuple[float, bool]:
    """To the gesture's nearest example; and whether a counter-example rules the event out."""
    history, duration = state.extraction.memory.embeddings, output.duration[gesture]
    like = similarity(state.exemplars, gesture, 0, history, age, duration)
    return like, similarity(state.exemplars, gesture, 1, history, age, duration) > max(like, SAME)


@inner_kernel
def _vet_taught(state: State, gesture: int, age: int, output: StepOutput) -> None:
    like, ruled_out = _similarities(state, gesture, age, output)
    if like < state.exemplars.bounds[gesture] and not ruled_out:
        output.scores[gesture] *= state.chains.thresholds[gesture]
        return  # it may yet come to resemble one
    spend(state.chains, state.filter, gesture)
    for other in range(len(output.fired)):  # a movement that has had its event gets no second one without good cause
        if state.latest[_TRIGGERED, other] > age - output.duration[gesture] and (other == gesture or like < SAME):
            ruled_out = True
    if not ruled_out:
        output.fired[gesture], output.progress[gesture], state.latest[_DECODED, gesture] = True, 0, age


@inner_kernel
def _vet_triggered(state: State, gesture: int, age: int, output: StepOutput) -> None:
    if (
        state.latest[_DECODED, gesture] > age - output.duration[gesture]
        or _similarities(state, gesture, age, output)[1]
    ):
        output.fired[gesture] = False
    else:
        state.latest[_TRIGGERED, gesture] = age


_LOOP = StreamLoop("sss", _step)


def _log_odds(probabilities: Floats) -> Floats:
    clipped = probabilities.clip(1e-6, 1 - 1e-6)
    return np.asarray(np.log(clipped / (1 - clipped)))


def prepare(model: Model, thresholds: Floats) -> Callable[[Layout], Stream]:
    own = parameters_of(model)
    eagerness = _log_odds(own.usual_thresholds) - _log_odds(thresholds)
    raised = np.append(_EAGERNESS * eagerness, np.float32(0))[own.table[:, GESTURE]].repeat(own.durations.shape[1])
    phases = own.phases._replace(bias=own.phases.bias + raised)
    certain = (CERTAIN - _SOONER * eagerness).clip(0.55, 0.95).astype(np.float32)
    chains = Chains(own.table, *rates_of(own.durations, own.table), own.calibration, thresholds, certain)
    exemplars = own.exemplars._replace(bounds=own.exemplars.bounds - np.float32(_LENIENCE) * eagerness)
    removed = np.float32(0.5)  # the threshold of a trigger whose gesture was removed
    pretrained = own.triggers._replace(
        thresholds=np.append(thresholds, removed)[own.triggers.table[:, triggers.GESTURE]]
    )

    def new_state() -> State:
        hmm, sums = new_filter(chains), np.zeros(len(phases.bias), np.int32)
        return State(
            own.extractor,
            new_extraction(own.extractor),
            pretrained,
            new_trigger_state(pretrained),
            phases,
            sums,
            hmm.likelihoods.reshape(-1),
            chains,
            hmm,
            exemplars,
            np.zeros((2, len(thresholds))),
        )

    return _LOOP.maker(NITE, len(thresholds), new_state)


def prepare_features(model: Model) -> Callable[[Recording], Floats]:
    extractor = parameters_of(model).extractor
    columns = extractor.columns

    def features(recording: Recording) -> Floats:
        found = [extracted(extractor, poses).features[:, columns] for _, poses in segments(recording, NITE)]
        return np.concatenate([np.zeros((0, len(columns)), np.float32), *found])

    return features
