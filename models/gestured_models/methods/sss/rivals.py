"""A model keeps one typical performance of each chain, so that gestures added later learn to tell themselves
from those that it has already, without the recordings that it was trained on.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats
from gestured_models.body.bones import AT_REST, at_steps, mirrored
from gestured_models.body.channels import TORSO
from gestured_models.methods.sss.chains import Chain, mirrored_shape, shape_of, unlikeness
from gestured_models.methods.sss.decoder import GESTURE, POINT
from gestured_models.methods.sss.pieces import BACKGROUND, Piece
from gestured_models.methods.sss.sampling import EVERY_FOLD
from gestured_models.methods.sss.takes import Performance, Take, outline
from gestured_models.model import Model

MOMENTS = 40
_LOOKED_AT, _AVERAGED = 30, 3  # performances
_REST = 20  # ticks before and after
_NEAR, _NEAR_COPIES = 1.0, 4  # a rival with less unlikeness than this is given that many times
_COLLIDES = 0.4  # a rival with less unlikeness than this is the new gesture itself, and no counter-example


def typical_performances(pieces: Sequence[Piece], chains: Sequence[Chain]) -> NDArray[np.int16]:
    """(chains, MOMENTS, 15, 3) bones in millimetres: the mean of a few that are most like one another."""
    typical = np.tile(AT_REST, (len(chains), MOMENTS, 1, 1))
    for index, chain in enumerate(chains):
        found = [
            at_steps(
                piece.bones if own.chain == index else mirrored(piece.bones), np.linspace(own.start, own.end, MOMENTS)
            )
            for piece in pieces
            if (own := piece.performance) and own.chain in (index, chain.mirror)
        ]
        if found:
            bones = np.array(found[:: 1 + len(found) // _LOOKED_AT])
            bones[:, :, TORSO] += AT_REST[TORSO] - bones[:, :1, TORSO]
            apart = np.abs(bones[:, None] - bones).sum(axis=(2, 3, 4))
            typical[index] = bones[apart[apart.sum(axis=1).argmin()].argsort()[:_AVERAGED]].mean(axis=0)
    return (1000 * typical).round().clip(-30_000, 30_000).astype(np.int16)


def typical_bones(model: Model) -> list[Floats]:
    """For each chain, (ticks, 15, 3) metres at its usual pace."""
    ticks = model.arrays["durations"].sum(axis=1).clip(8, 300)
    typical = model.array("typical", "<i2", len(ticks), MOMENTS, *AT_REST.shape).astype(np.float32) / 1000
    return [
        at_steps(bones, np.linspace(0, MOMENTS - 1, int(length))) for bones, length in zip(typical, ticks, strict=True)
    ]


def _rivals(base: Model, chains: Sequence[Chain]) -> Iterator[tuple[Floats, Floats]]:
    """Each one's bones, and (chains,) its unlikeness to each. More examples of a gesture are no rivals of it."""
    shapes, names = np.array([chain.shape for chain in chains]), [*base.gestures, None]
    for bones, row, durations in zip(typical_bones(base), base.arrays["table"], base.arrays["durations"], strict=True):
        point = len(bones) * durations[: row[POINT] + 1].sum() / durations.sum()
        shape = shape_of(outline(bones, upper_only=False), Performance("", 0, point, len(bones) - 1, pointed=False))
        apart = np.minimum(unlikeness(shapes, shape), unlikeness(shapes, mirrored_shape(shape)))
        if apart.min() > _COLLIDES and names[row[GESTURE]] not in {chain.gesture for chain in chains}:
            yield bones, apart


def rivals_in(base: Model, chains: Sequence[Chain]) -> Iterator[Piece]:
    """As background."""
    for bones, apart in _rivals(base, chains):
        padded = bones[np.arange(-_REST, len(bones) + _REST).clip(0, len(bones) - 1)]
        piece = Piece(padded, np.full((len(padded), 2), BACKGROUND), None, fold=EVERY_FOLD)
        yield from [piece] * (_NEAR_COPIES if apart.min() < _NEAR else 1)


def waiting_for_rivals(
    table: NDArray[np.int64], base: Model, chains: Sequence[Chain], takes: Sequence[Take], before: int
) -> NDArray[np.int64]:
    """A gesture that is near a rival fires a phase later, so that the rival has time to show itself."""
    near = np.any([apart < _NEAR for _, apart in _rivals(base, chains)], axis=0)
    pointed = {each.gesture for take in takes for each in take.performances if each.pointed}
    free, waiting = np.array([chain.gesture not in pointed for chain in chains]), table.copy()
    waiting[:, POINT] = np.maximum(table[:, POINT], before * (near & free))
    return waiting
