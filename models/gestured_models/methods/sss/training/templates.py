"""The SSS dictionary: for each channel and length, the centres of a clustering of excerpts of the performances."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy.cluster.vq import kmeans2

from gestured_drivers.skeleton import Floats
from gestured_models.body.bones import at_steps, mirrored, poses_of, smoothed
from gestured_models.body.channels import LOWER_BODY, VECTORS, channels_of
from gestured_models.methods.sss.training.chains import Chain
from gestured_models.methods.sss.training.takes import Performance
from gestured_models.methods.sss.training.windows import Window
from gestured_models.model import Arrays

_LENGTHS = ((6, 16), (18, 60))  # a template's rows, and the steps of movement that they span
_PERFORMANCES, _EXCERPTS_EACH = 200, 4
_FLOOR = 0.1  # of a template's usual cost
_SENSOR_NOISE = 0.02  # of a channel that no gesture moves


def _excerpts(rng: Generator, windows: Sequence[Window], chains: Sequence[Chain]) -> list[Floats]:
    """For each length, (channels, excerpts, rows). Every chain gets as many, however few its examples."""
    by_chain: dict[int, list[tuple[Floats, Performance]]] = {}
    for window in windows:
        if window.performance:
            by_chain.setdefault(window.performance.chain, []).append((window.bones, window.performance))
    excerpts: list[list[Floats]] = [[] for _ in _LENGTHS]
    for turn in range(_PERFORMANCES):
        chain, own = list(by_chain.items())[turn % len(by_chain)]
        bones, performance = own[rng.integers(len(own))]
        flip = rng.random() < (0.5 if chains[chain].mirror >= 0 else 0.15)
        channels = smoothed(channels_of(poses_of(mirrored(bones) if flip else bones)), 3)
        ends = rng.uniform(performance.start + 5, performance.point + 12, _EXCERPTS_EACH)
        for found, (rows, span) in zip(excerpts, _LENGTHS, strict=True):
            found += [at_steps(channels, np.linspace(end - span + 1, end, rows)) for end in ends]
    return [np.ascontiguousarray(np.moveaxis(np.array(found), 2, 0)) for found in excerpts]


def learn_templates(
    rng: Generator, windows: Sequence[Window], chains: Sequence[Chain], upper_only: bool, count: int
) -> Arrays:
    """`count` of each length for each channel."""
    used = [channel for channel in range(3 * VECTORS) if count and not (upper_only and channel // 3 in LOWER_BODY)]
    values, index, floors = [np.zeros(0, np.float32)], [], []
    for excerpts in _excerpts(rng, windows, chains):
        for channel in used:
            own = excerpts[channel] + rng.normal(0, 1e-4, excerpts.shape[1:]).astype(np.float32)  # no two are equal
            with warnings.catch_warnings(action="ignore"):  # a centre that loses its members stays where it was
                values.append(kmeans2(own, count, iter=2, minit="++", seed=rng)[0].ravel())
            usual = 1.4 * np.abs(own - own.mean(axis=0)).sum(axis=1).mean() + _SENSOR_NOISE * own.shape[1]
            index += [(channel, own.shape[1])] * count
            floors += [_FLOOR * usual] * count
    return {
        "templates": np.concatenate(values).astype(np.float32),
        "template_index": np.array(index, np.int64).reshape(-1, 2),
        "floors": np.array(floors, np.float32),
    }
