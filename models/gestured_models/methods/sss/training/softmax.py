"""One softmax over background and every phase, fitted in a whitened subspace and folded back into one map."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats
from gestured_models.methods.sss.decoder import PHASES
from gestured_models.methods.sss.features import Features
from gestured_models.methods.sss.training.windows import Classes

_COMPONENTS = 384
_DAMPING = 3.0  # added to each component's variance, so that whitening does not blow up the faint ones
_NOISE = 0.4  # added to the whitened features
_ENOUGH_FOR_PCA = 12_000  # samples
_BATCH, _LEAST_STEPS, _WARM_UP = 512, 300, 20
_RATE, _BIAS_RATE, _MOMENTUM, _DECAY = 0.375, 5.0, 0.9, 3e-4


class Subspace(NamedTuple):
    mean: Floats  # (features,)
    axes: Floats  # (features, components)
    points: Floats  # (samples, components)


def subspace_of(rng: Generator, features: Features, weights: Floats) -> Subspace:
    """`weights` says how much each standardised feature counts."""
    some = features[rng.permutation(len(features))[:_ENOUGH_FOR_PCA]].astype(np.float32)
    mean, scales = some.mean(axis=0), weights / (some.std(axis=0) + 0.5)
    some = (some - mean) * scales
    variances, axes = np.linalg.eigh(some.T @ some / len(some))
    axes = (axes / np.sqrt(variances + _DAMPING) * scales[:, None])[:, -_COMPONENTS:].astype(np.float32)
    points = np.concatenate([(block - mean) @ axes for block in np.array_split(features, 1 + len(features) // 4096)])
    return Subspace(mean, axes, points)


def _coupling(classes: int) -> Floats:
    """Spreads each phase's gradient to its neighbours, and to its whole chain: they have much in common."""
    phases = np.arange(PHASES)
    block = np.eye(len(phases)) + np.exp(-((phases[:, None] - phases) ** 2) / 2) + 0.7
    coupling = np.eye(classes, dtype=np.float32)
    coupling[1:, 1:] = np.kron(np.eye(classes // len(phases)), 2 * block / block[0].sum())[: classes - 1, : classes - 1]
    return coupling


def fit(
    rng: Generator,
    space: Subspace,
    classes: Classes,
    chosen: NDArray[np.int64],
    count: int,
    epochs: float,
) -> tuple[Floats, Floats]:
    """By minibatch descent on the `chosen` samples. (count - 1, features) weights and biases of log-odds against
    background, in which every phase is taken to be as common as any other.
    """
    steps = max(int(epochs * len(chosen) / _BATCH), _LEAST_STEPS)
    priors = np.log(np.bincount(classes[chosen], minlength=count) + 1.0)
    weights, velocity = np.zeros((2, space.points.shape[1], count), np.float32)
    bias, coupling = (priors - priors.mean()).astype(np.float32), _coupling(count) / np.float32(_BATCH)
    noise = rng.standard_normal((8 * _BATCH, len(weights)), np.float32) * np.float32(_NOISE)
    for step in range(steps):
        batch, first = chosen[rng.integers(len(chosen), size=_BATCH)], rng.integers(7 * _BATCH)
        points = space.points[batch]
        points += noise[first : first + _BATCH]
        errors = points @ weights + bias
        np.exp(np.maximum(errors - errors.max(axis=1, keepdims=True), -30), out=errors)  # denormals are slow
        errors /= errors.sum(axis=1, keepdims=True)
        errors[np.arange(_BATCH), classes[batch]] -= 1
        rate = np.float32(_RATE * min(1, (step + 1) / _WARM_UP, 2 * (1 - step / steps)))
        velocity = np.float32(_MOMENTUM) * velocity + points.T @ errors @ coupling + np.float32(_DECAY) * weights
        weights -= rate * velocity
        bias -= rate * np.float32(_BIAS_RATE) * errors.mean(axis=0)
    folded = (space.axes @ (weights[:, 1:] - weights[:, :1])).T
    evened = bias[1:] - bias[0] - priors[1:] + np.log(np.exp(priors[1:]).mean())
    return folded, (evened - folded @ space.mean).astype(np.float32)
