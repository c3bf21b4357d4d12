"""A step of the default method: features, linear scores, decoding, and the check against exemplars."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import NITE, Floats, Layout
from gestured_models.body.resampling import segments
from gestured_models.kernels.compilation import inner_kernel
from gestured_models.kernels.linear import Tiled, apply, tiled
from gestured_models.method import Stream
from gestured_models.methods.sss import triggers
from gestured_models.methods.sss.clips import prepare_classifier
from gestured_models.methods.sss.decoder import CERTAIN, GESTURE, Chains, Filter, decode, new_filter, rates_of, spend
from gestured_models.methods.sss.features import Extraction, Extractor, extract, extracted, new_extraction
from gestured_models.methods.sss.parameters import parameters_of
from gestured_models.methods.sss.triggers import Triggers, TriggerState, decode_triggers, new_trigger_state
from gestured_models.methods.sss.vetting import Vetting, vet
from gestured_models.model import Model
from gestured_models.stream import NO_GESTURE, StepOutput, StreamLoop

__all__ = ["prepare", "prepare_classifier", "prepare_features"]

# A threshold that is lower by one in log-odds also raises a gesture's phases, fires sooner and rejects less.
_EAGERNESS, _SOONER, _LENIENCE = 0.1, 0.05, 0.04


class State(NamedTuple):
    extractor: Extractor
    extraction: Extraction
    triggers: Triggers
    trigger_state: TriggerState
    phases: Tiled
    log_odds: Floats  # the filter's likelihoods, flat
    chains: Chains
    filter: Filter
    vetting: Vetting


@inner_kernel
def _step(state: State, pose: Floats, age: int, output: StepOutput) -> None:
    extractor, extraction, pretrained, trigger_state, phases, log_odds, chains, hmm, vetting = state
    extract(extractor, extraction, pose, age)
    apply(phases, extraction.features, log_odds)
    taught = decode(chains, hmm, age, output)
    decode_triggers(pretrained, trigger_state, extraction.memory.state, age, output)
    if vet(vetting, taught, age, output):
        spend(chains, hmm, taught)
    elif taught != NO_GESTURE:
        output.scores[taught] *= chains.thresholds[taught]


_LOOP = StreamLoop("sss", _step)


def _log_odds(probabilities: Floats) -> Floats:
    clipped = probabilities.clip(1e-6, 1 - 1e-6)
    return np.asarray(np.log(clipped / (1 - clipped)))


def prepare(model: Model, thresholds: Floats) -> Callable[[Layout], Stream]:
    own = parameters_of(model)
    eagerness = _log_odds(own.usual_thresholds) - _log_odds(thresholds)
    raised = np.append(_EAGERNESS * eagerness, np.float32(0))[own.table[:, GESTURE]].repeat(own.durations.shape[1])
    phases = tiled(own.phases._replace(bias=own.phases.bias + raised))
    certain = (CERTAIN - _SOONER * eagerness).clip(0.55, 0.95).astype(np.float32)
    chains = Chains(own.table, *rates_of(own.durations, own.table), own.calibration, thresholds, certain)
    exemplars = own.exemplars._replace(bounds=own.exemplars.bounds - np.float32(_LENIENCE) * eagerness)
    removed = np.float32(0.5)  # the threshold of a trigger whose gesture was removed
    pretrained = own.triggers._replace(
        thresholds=np.append(thresholds, removed)[own.triggers.table[:, triggers.GESTURE]]
    )

    def new_state() -> State:
        extraction, hmm = new_extraction(own.extractor), new_filter(chains)
        log_odds = hmm.likelihoods.reshape(-1)
        vetting = Vetting(exemplars, extraction.memory.embeddings, np.zeros(len(thresholds)), np.zeros(len(thresholds)))
        return State(
            own.extractor, extraction, pretrained, new_trigger_state(pretrained), phases, log_odds, chains, hmm, vetting
        )

    return _LOOP.maker(NITE, len(thresholds), new_state)


def prepare_features(model: Model) -> Callable[[Recording], Floats]:
    extractor = parameters_of(model).extractor
    columns = extractor.columns

    def features(recording: Recording) -> Floats:
        found = [extracted(extractor, poses).features[:, columns] for _, poses in segments(recording, NITE)]
        return np.concatenate([np.zeros((0, len(columns)), np.float32), *found])

    return features
