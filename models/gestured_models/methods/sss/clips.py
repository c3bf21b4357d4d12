"""Labels a pre-cut clip. All of it is known at once, so a second linear map reads features pooled over its thirds.

A pretrained gesture has no row in that map, and gets the highest score that its trigger reaches.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import NITE, Floats
from gestured_models.body.bones import AT_REST, at_steps, bones_of, poses_of
from gestured_models.body.channels import TORSO
from gestured_models.body.resampling import segments
from gestured_models.body.segmentation import SHORTEST, active_steps, descriptor
from gestured_models.methods.sss import decoder, triggers
from gestured_models.methods.sss.encoder import UNIT
from gestured_models.methods.sss.features import STATE_SHIFT, Extractor, Features, extracted
from gestured_models.methods.sss.parameters import completed, linear_of, parameters_of
from gestured_models.model import Model
from gestured_models.stream import NO_GESTURE

POOLS = 4  # each feature's least value, and its mean over each third
_LEAD_IN, _LEAD_OUT = 20, 10  # steps of standing still put around a clip
_SHARPNESS = 7.0  # makes probabilities of the scores


class Padded(NamedTuple):
    bones: Floats
    start: int  # the first and last step of the performance
    end: int


def padded(bones: Floats, upper_only: bool) -> Padded:
    """A clip as part of a stream."""
    if active_steps(descriptor(bones, upper_only)) is None:  # a pose, held throughout: come to it from rest
        rest = AT_REST.copy()
        rest[TORSO] = bones[0, TORSO]
        bones = np.concatenate([at_steps(np.stack([rest, bones[0]]), np.linspace(0, 1, _LEAD_IN)), bones])
    bones = np.concatenate([bones[:1].repeat(_LEAD_IN, axis=0), bones, bones[-1:].repeat(_LEAD_OUT, axis=0)])
    described, last = descriptor(bones, upper_only), len(bones) - 1 - _LEAD_OUT + SHORTEST
    start, end = active_steps(described) or (_LEAD_IN, last)
    away = np.linalg.norm((described[:, :-1] - described[start, :-1]).reshape(len(bones), -1), axis=1)
    return Padded(bones, start, last if away[end] > 0.6 * away.max() else end)  # a pose that it ends in is held


def pooled(extractor: Extractor, features: Features) -> Floats:
    """(POOLS * columns,) from (steps, features)."""
    own = features[:, extractor.columns].astype(np.float32)
    thirds = np.array_split(own.repeat(3, axis=0) if len(own) < 3 else own, 3)
    return np.concatenate([own.min(axis=0), *(third.mean(axis=0) for third in thirds)])


def prepare_classifier(model: Model) -> Callable[[Recording], Floats | None]:
    own, upper_only = parameters_of(model), len(model.description.joints) < len(NITE.joints)
    extractor, count = own.extractor, len(own.triggers.table)
    rounded, scales, bias = linear_of(completed(model), "clip_", len(own.table), POOLS * len(extractor.columns))
    weights = rounded * scales[:, None]
    pretrained = linear_of(completed(model), "trigger_", 4 * count, extractor.encoder.size, UNIT)
    trigger_weights = (pretrained.weights * pretrained.scales[:, None])[:count].T * (1 << STATE_SHIFT)

    def probabilities(clip: Recording) -> Floats | None:
        if not (found := segments(clip, NITE)):
            return None
        bones, start, end = padded(bones_of(np.concatenate([segment.poses for segment in found])), upper_only)
        features = extracted(extractor, poses_of(bones)).features
        peaks = (features[:, len(extractor.floors) :] @ trigger_weights + pretrained.bias[:count]).max(axis=0)
        scores = np.full(len(model.gestures) + 1, -np.inf)  # the last is for NO_GESTURE
        np.maximum.at(
            scores, own.table[:, decoder.GESTURE], weights @ pooled(extractor, features[start : end + 1]) + bias
        )
        np.maximum.at(scores, own.triggers.table[:, triggers.GESTURE], 0.5 + np.tanh(peaks / _SHARPNESS) / 2)
        odds = np.exp(_SHARPNESS * (scores[:NO_GESTURE] - scores[:NO_GESTURE].max()))
        return np.asarray(odds / odds.sum(), np.float32)

    return probabilities
