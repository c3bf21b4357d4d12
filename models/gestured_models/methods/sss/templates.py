"""The dictionary: for each channel and length, the centres of a clustering of windows of the performances."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from gestured_drivers.skeleton import Floats
from gestured_models.body.bones import at_steps, mirrored, poses_of, smoothed
from gestured_models.body.channels import LOWER_BODY, VECTORS, channels_of
from gestured_models.kernels.dtw import Template
from gestured_models.methods.sss.chains import Chain
from gestured_models.methods.sss.pieces import Piece
from gestured_models.methods.sss.recipe import Recipe

_PERFORMANCES, _WINDOWS_EACH = 200, 4
_FLOOR = 0.1  # of a template's usual cost
_SENSOR_NOISE = 0.02  # of a channel that no gesture moves


def _windows(rng: Generator, pieces: Sequence[Piece], chains: Sequence[Chain], recipe: Recipe) -> list[Floats]:
    """For each length, (channels, windows, rows). Every chain gets as many, however few its examples."""
    by_chain: dict[int, list[Piece]] = {}
    for piece in pieces:
        if piece.performance:
            by_chain.setdefault(piece.performance.chain, []).append(piece)
    windows: list[list[Floats]] = [[] for _ in recipe.templates]
    for turn in range(_PERFORMANCES):
        chain, own = list(by_chain.items())[turn % len(by_chain)]
        piece = own[rng.integers(len(own))]
        flip = rng.random() < (0.5 if chains[chain].mirror >= 0 else 0.15)
        channels = smoothed(channels_of(poses_of(mirrored(piece.bones) if flip else piece.bones)), 3)
        ends = (
            rng.uniform(piece.performance.start + 5, piece.performance.point + 12, _WINDOWS_EACH)
            if piece.performance
            else ()
        )
        for found, (rows, span) in zip(windows, recipe.templates, strict=True):
            found += [at_steps(channels, np.linspace(end - span + 1, end, rows)) for end in ends]
    return [np.ascontiguousarray(np.moveaxis(np.array(found), 2, 0)) for found in windows]


def _centres(rng: Generator, windows: Floats, count: int) -> Floats:
    """k-means++ and two rounds of k-means, for all channels at once: (channels, count, rows)."""
    channels = np.arange(len(windows))
    chosen, apart = [], np.ones(windows.shape[:2])
    for index in range(count):
        odds = np.cumsum(apart, axis=1)
        chosen.append(windows[channels, (odds < rng.random((len(windows), 1)) * odds[:, -1:]).sum(axis=1)])
        squared = ((windows - chosen[-1][:, None]) ** 2).sum(axis=2)
        apart = np.minimum(apart, squared) if index else squared
    centres = np.stack(chosen, axis=1)
    for _ in range(2):
        members = np.eye(count, dtype=np.float32)[
            ((centres**2).sum(axis=2)[:, None] - 2 * windows @ centres.mT).argmin(axis=2)
        ]
        centres = (members.mT @ windows + 1e-3 * centres) / (members.sum(axis=1)[..., None] + 1e-3)
    return centres


def learn_templates(
    rng: Generator, pieces: Sequence[Piece], chains: Sequence[Chain], upper_only: bool, recipe: Recipe
) -> tuple[list[Template], Floats]:
    """The templates, and (templates,) the floor of each one's cost."""
    left_out = {*recipe.without, *(LOWER_BODY if upper_only else ())}
    used = [channel for channel in range(3 * VECTORS) if channel // 3 not in left_out]
    templates, floors = [], []
    for windows in _windows(rng, pieces, chains, recipe):
        own = windows[used]
        usual = (
            1.4 * np.abs(own - own.mean(axis=1, keepdims=True)).sum(axis=2).mean(axis=1) + _SENSOR_NOISE * own.shape[2]
        )
        for channel, centres, cost in zip(used, _centres(rng, own, recipe.clusters), usual, strict=True):
            templates += [Template(channel, centre) for centre in centres]
            floors += [_FLOOR * cost] * len(centres)
    return templates, np.array(floors, np.float32)
