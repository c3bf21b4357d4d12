"""Sorts performances into chains, one for each gesture, style and side, and finds each chain's mirror image."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats
from gestured_models.body.bones import at_steps
from gestured_models.method import Side
from gestured_models.methods.sss.recipe import Recipe
from gestured_models.methods.sss.takes import Performance, Take, outline

UNKNOWN = -1  # as a chain: too like a gesture to be taught as background, too unlike to be taught as one
AS_BACKGROUND = -2  # as a chain: plainly no gesture

_OPPOSITE = [1, 0, 3, 2, 5, 4, 6, 7]  # of an outline's vectors
_ALIKE = 0.75  # two shapes count as one if they differ by less than this share of their movement
_ONE_SIDED = 0.95  # from this unlikeness on, a gesture's mirror image is plainly something else
_MINORITY = 0.04  # the share of examples from which a second side is meant, and no slip of the labels
_PLAINLY = 0.5  # the log of how much nearer it is to one side's shape than to the other's
_LEAST_OF_A_STYLE = 4  # performances
_SIDEWAYS = 0.3  # the share of a gesture's movement from which its sideways part is looked at alone
_OPPOSED = 1.5  # how much more unlike two styles have to be in that part
_MOMENTS = 12
_SHORTEST_CYCLE, _LONGEST_CYCLE_SEARCH = 8, 300  # ticks
_ENOUGH_VOTES = 30


@dataclass(frozen=True, eq=False)
class Chain:
    gesture: str
    side: Side
    mirror: int  # the chain that its mirror image belongs to, or UNKNOWN or AS_BACKGROUND
    lead: float  # usual ticks from the start to the point
    shape: Floats  # its typical performance
    cyclic: bool  # one performance goes through the same move several times, as a wave does

    @property
    def limb_shares(self) -> Floats:
        """(5,) how much each of `motion.LIMBS` and the trunk moves, against the one that moves most."""
        moved = np.sqrt(self.shape.var(axis=0).sum(axis=1))
        parts = np.array([moved[0], moved[1], moved[4], moved[5], moved[6:].max()])
        return np.asarray(parts / (parts.max() + 1e-6))


def shape_of(outlined: Floats, performance: Performance) -> Floats:
    """(moments, 8, 3) an outline from the start of a performance to a little past its point."""
    last = min(performance.end, performance.point + (performance.point - performance.start) / 3)
    return at_steps(outlined, np.linspace(performance.start, last, _MOMENTS))


def _is_cyclic(outlined: Floats) -> bool:
    """Whether much of the brisk movement passes through the same pose, in the same direction, again."""
    poses = outlined.reshape(len(outlined), -1)[:_LONGEST_CYCLE_SEARCH]
    if len(poses) < 2 * _SHORTEST_CYCLE:
        return False
    velocities = np.gradient(poses, axis=0)
    speeds = np.linalg.norm(velocities, axis=1) + 1e-6
    brisk = speeds > 0.3 * np.quantile(speeds, 0.9)
    heading = (velocities @ velocities.T) / np.outer(speeds, speeds)
    apart = np.linalg.norm(poses[:, None] - poses, axis=2)
    turned_back = np.minimum.accumulate(np.where(np.tri(len(poses), dtype=bool), 1, heading), axis=1) < -0.3
    again = turned_back & (heading > 0.8) & (apart < 3 * np.minimum.outer(speeds, speeds)) & np.outer(brisk, brisk)
    return bool((again | again.T).any(axis=1).sum() > 0.3 * brisk.sum())


def mirrored_shape(shapes: Floats) -> Floats:
    return shapes[..., _OPPOSITE, :] * np.array([-1, 1, 1], np.float32)


def _size(shapes: Floats) -> Floats:
    return np.asarray(np.sqrt((shapes**2).sum(axis=(-3, -2, -1))))


def _movement(shapes: Floats) -> Floats:
    """Without the stance; and with how far each part strays, which holds when the timing differs."""
    moving = shapes - shapes.mean(axis=-3, keepdims=True)
    return np.concatenate([moving, np.sqrt((moving**2).sum(axis=-3, keepdims=True))], axis=-3)


def unlikeness(shapes: Floats, other: Floats) -> Floats:
    """The difference in movement, as a share of how much they move: 1.4 for one arm against the other."""
    ours, theirs = _movement(shapes), _movement(other)
    return np.asarray(_size(ours - theirs) / ((_size(ours) + _size(theirs)) / 2 + 1e-3), np.float32)


def _leading_side(shape: Floats) -> Side:
    moved = shape.var(axis=0).sum(axis=1)
    left, right = moved[0:6:2].sum(), moved[1:6:2].sum()
    if left + right < moved[6:].sum():  # a lean or a step
        return "left" if (shape - shape[0])[:, 6:, 0].sum() < 0 else "right"
    return "left" if left > right else "right"


def _sides(shapes: Floats, either_side: bool) -> list[Side]:
    flipped = np.array([_leading_side(shape) == "left" for shape in shapes])
    typical = np.where(flipped[:, None, None, None], mirrored_shape(shapes), shapes).mean(axis=0)
    if unlikeness(typical, mirrored_shape(typical)) < _ALIKE:
        return ["both"] * len(shapes)
    leftness = np.log(unlikeness(shapes, typical) + 1e-3) - np.log(unlikeness(mirrored_shape(shapes), typical) + 1e-3)
    # An example leaves the side of the others only if it plainly shows the opposite one.
    flipped = leftness > (0 if either_side else -np.sign(np.median(leftness)) * _PLAINLY)
    return ["left" if flip else "right" for flip in flipped]


def _styles(shapes: Floats, recipe: Recipe) -> NDArray[np.int64]:
    """(performances,) 0 or 1: people draw an X from the left or from the right, and one class cannot be both."""
    second, sideways = _two_ways(shapes, recipe.styles), shapes * np.array([1, 0, 0], np.float32)
    # Raising the arm, which they all do, can hide that they go opposite ways.
    if not second.any() and _size(_movement(sideways)).mean() > _SIDEWAYS * _size(_movement(shapes)).mean():
        second = _two_ways(sideways, _OPPOSED * recipe.styles)
    return second.astype(np.int64)


def _two_ways(shapes: Floats, least: float) -> NDArray[np.bool_]:
    """(performances,) those of a second cluster, if its unlikeness to the first is more than `least`."""
    moves = _movement(shapes).reshape(len(shapes), -1)
    moves = moves / (np.linalg.norm(moves, axis=1, keepdims=True) + 1e-6)
    centred = moves - moves.mean(axis=0)
    second = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1] > 0
    for _ in range(5):
        if min(second.sum(), (~second).sum()) < max(_LEAST_OF_A_STYLE, _MINORITY * len(shapes)):
            return np.zeros(len(shapes), np.bool_)
        second = np.linalg.norm(moves - moves[second].mean(axis=0), axis=1) < np.linalg.norm(
            moves - moves[~second].mean(axis=0), axis=1
        )
    distinct = (
        0 < second.sum() < len(second) and unlikeness(shapes[second].mean(axis=0), shapes[~second].mean(axis=0)) > least
    )
    return np.asarray(second & distinct)


class _Example(NamedTuple):
    performance: Performance
    shape: Floats
    cyclic: bool | None  # None if it was not looked at


def _chains_of(
    examples: Sequence[_Example], first: int, either_side: bool, recipe: Recipe
) -> tuple[list[Chain], list[int]]:
    """One gesture's chains, which will be numbered from `first`, and each example's."""
    shapes = np.array([each.shape for each in examples])
    sides = _sides(shapes, either_side)
    kept: list[Side] = sorted({side for side in sides if sides.count(side) >= _MINORITY * len(sides)})
    kept = ["left", "right"] if either_side and kept != ["both"] else kept
    shapes = np.array(
        [mirrored_shape(shape) if side == "left" else shape for shape, side in zip(shapes, sides, strict=True)]
    )
    styles, chains = _styles(shapes, recipe), []
    for style in range(styles.max() + 1):
        own = [each for each, its in zip(examples, styles, strict=True) if its == style]
        typical = shapes[styles == style].mean(axis=0)
        lead = float(np.median([each.performance.point - each.performance.start for each in own]))
        votes = [each.cyclic for each in own if each.cyclic is not None]
        for index, side in enumerate(kept):
            mirror = first + (style + 1) * len(kept) - 1 - index
            if len(kept) == 1 and side != "both":
                mirror = UNKNOWN if unlikeness(typical, mirrored_shape(typical)) < _ONE_SIDED else AS_BACKGROUND
            shape = mirrored_shape(typical) if side == "left" else typical
            chains.append(Chain(own[0].performance.gesture, side, mirror, lead, shape, 3 * sum(votes) > len(votes)))
    return chains, [
        first + style * len(kept) + kept.index(side) if side in kept else UNKNOWN
        for side, style in zip(sides, styles.tolist(), strict=True)
    ]


def sort_into_chains(
    takes: Sequence[Take], either_side: frozenset[str], upper_only: bool, recipe: Recipe
) -> tuple[list[Take], list[Chain]]:
    """The takes again, with each performance's chain set; and the chains, by gesture in name order."""
    examples: dict[str, list[_Example]] = {}
    for take in (take for take in takes if take.performances):
        outlined = outline(take.bones, upper_only)
        for performance in take.performances:
            own = examples.setdefault(performance.gesture, [])
            looked_at = len(own) < _ENOUGH_VOTES or performance is take.performances[0]
            cyclic = _is_cyclic(outlined[int(performance.start) : int(performance.end) + 1]) if looked_at else None
            own.append(_Example(performance, shape_of(outlined, performance), cyclic))
    chains: list[Chain] = []
    chain_of: dict[Performance, int] = {}
    for gesture, own in sorted(examples.items()):
        added, numbers = _chains_of(own, len(chains), gesture in either_side, recipe)
        chains += added
        chain_of.update(zip((each.performance for each in own), numbers, strict=True))
    numbered = [
        replace(take, performances=tuple(replace(one, chain=chain_of[one]) for one in take.performances))
        for take in takes
    ]
    return numbered, _with_mirrors(chains)


def _with_mirrors(chains: list[Chain]) -> list[Chain]:
    """A one-sided gesture's mirror image is background, unless it is another gesture: swipe left and right."""
    if not chains:
        return []
    shapes = np.array([chain.shape for chain in chains])
    apart = np.array([unlikeness(shapes, mirrored_shape(shape)) for shape in shapes])
    np.fill_diagonal(apart, np.inf)
    nearest = apart.argmin(axis=1)
    paired = []
    for index, (chain, other) in enumerate(zip(chains, nearest.tolist(), strict=True)):
        alike = chain.mirror == AS_BACKGROUND and apart[index, other] < _ALIKE
        mutual = nearest[other] == index and chains[other].mirror == AS_BACKGROUND
        paired.append(replace(chain, mirror=other if mutual else UNKNOWN) if alike else chain)
    return paired
