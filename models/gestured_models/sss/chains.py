"""Sorts performances into chains, one for each gesture and side, and finds each chain's mirror image."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist

from gestured_drivers.skeleton import Floats
from gestured_models.method import Side
from gestured_models.sss.motion import at_ticks
from gestured_models.sss.takes import Performance, Take, outline

UNKNOWN = -1  # as a chain: too like a gesture to be taught as background, too unlike to be taught as one
NO_GESTURE = -2

_OPPOSITE = [1, 0, 3, 2, 5, 4, 6, 7]  # of an outline's vectors
_ALIKE = 0.75  # two shapes count as one if they differ by less than this share of their movement
_ONE_SIDED = 0.95  # from this unlikeness on, a gesture's mirror image is plainly something else
_MINORITY = 0.04  # the share of examples from which a second side is meant, and no slip of the labels
_PLAINLY = 0.5  # the log of how much nearer it is to one side's shape than to the other's
_MOMENTS = 12
_SHORTEST_CYCLE, _LONGEST_CYCLE_SEARCH = 8, 300  # ticks
_ENOUGH_VOTES = 30


@dataclass(frozen=True, eq=False)
class Chain:
    gesture: str
    side: Side
    mirror: int  # the chain that its mirror image belongs to, or UNKNOWN or NO_GESTURE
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
    return at_ticks(outlined, np.linspace(performance.start, last, _MOMENTS))


def _is_cyclic(outlined: Floats) -> bool:
    """Whether much of the brisk movement passes through the same pose, in the same direction, again."""
    poses = outlined.reshape(len(outlined), -1)[:_LONGEST_CYCLE_SEARCH]
    if len(poses) < 2 * _SHORTEST_CYCLE:
        return False
    velocities = np.gradient(poses, axis=0)
    speeds = np.linalg.norm(velocities, axis=1) + 1e-6
    brisk = speeds > 0.3 * np.quantile(speeds, 0.9)
    heading = (velocities @ velocities.T) / np.outer(speeds, speeds)
    apart = cdist(poses, poses)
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
    return _size(ours - theirs) / ((_size(ours) + _size(theirs)) / 2 + 1e-3)


def _leading_side(shape: Floats) -> Side:
    moved = shape.var(axis=0).sum(axis=1)
    left, right = moved[0:6:2].sum(), moved[1:6:2].sum()
    if left + right < moved[6:].sum():  # a lean or a step
        return "left" if (shape - shape[0])[:, 6:, 0].sum() < 0 else "right"
    return "left" if left > right else "right"


def _sides(shapes: Floats, either_side: bool) -> tuple[list[Side], Floats]:
    """Each performance's side, and the typical shape on the right."""
    flipped = np.array([_leading_side(shape) == "left" for shape in shapes])
    typical = np.where(flipped[:, None, None, None], mirrored_shape(shapes), shapes).mean(axis=0)
    if unlikeness(typical, mirrored_shape(typical)) < _ALIKE:
        return ["both"] * len(shapes), shapes.mean(axis=0)
    leftness = np.log(unlikeness(shapes, typical) + 1e-3) - np.log(unlikeness(mirrored_shape(shapes), typical) + 1e-3)
    # An example leaves the side of the others only if it plainly shows the opposite one.
    flipped = leftness > (0 if either_side else -np.sign(np.median(leftness)) * _PLAINLY)
    return ["left" if flip else "right" for flip in flipped], typical


def sort_into_chains(
    takes: Sequence[Take], either_side: frozenset[str], upper_only: bool
) -> tuple[list[Take], list[Chain]]:
    """The takes again, with each performance's chain set; and the chains, by gesture in name order."""
    shapes: dict[str, dict[Performance, Floats]] = {}
    cyclic: dict[str, list[bool]] = {}
    for take in takes:
        outlined = outline(take.bones, upper_only) if take.performances else take.bones
        for performance in take.performances:
            shapes.setdefault(performance.gesture, {})[performance] = shape_of(outlined, performance)
            votes = cyclic.setdefault(performance.gesture, [])
            if len(votes) < _ENOUGH_VOTES or performance is take.performances[0]:
                votes.append(_is_cyclic(outlined[int(performance.start) : int(performance.end) + 1]))
    chains: list[Chain] = []
    chain_of: dict[Performance, int] = {}
    for gesture, examples in sorted(shapes.items()):
        sides, typical = _sides(np.array(list(examples.values())), gesture in either_side)
        kept: list[Side] = sorted({side for side in sides if sides.count(side) >= _MINORITY * len(sides)})
        if gesture in either_side and kept != ["both"]:
            kept = ["left", "right"]
        lead = float(np.median([one.point - one.start for one in examples]))
        first = len(chains)
        for one, side in zip(examples, sides, strict=True):
            chain_of[one] = first + kept.index(side) if side in kept else UNKNOWN
        for index, side in enumerate(kept):
            mirror = first + len(kept) - 1 - index if len(kept) == 2 or side == "both" else NO_GESTURE
            if mirror == NO_GESTURE and unlikeness(typical, mirrored_shape(typical)) < _ONE_SIDED:
                mirror = UNKNOWN
            shape = mirrored_shape(typical) if side == "left" else typical
            chains.append(Chain(gesture, side, mirror, lead, shape, bool(np.mean(cyclic[gesture]) >= 0.5)))
    return [
        replace(take, performances=tuple(replace(one, chain=chain_of[one]) for one in take.performances))
        for take in takes
    ], _with_mirrors(chains)


def _with_mirrors(chains: list[Chain]) -> list[Chain]:
    """A one-sided gesture's mirror image is background, unless it is another gesture: swipe left and right."""
    shapes = np.array([chain.shape for chain in chains])
    apart = np.array([unlikeness(shapes, mirrored_shape(shape)) for shape in shapes])
    np.fill_diagonal(apart, np.inf)
    nearest = apart.argmin(axis=1)
    paired = []
    for index, (chain, other) in enumerate(zip(chains, nearest.tolist(), strict=True)):
        alike = chain.mirror == NO_GESTURE and apart[index, other] < _ALIKE
        mutual = nearest[other] == index and chains[other].mirror == NO_GESTURE
        paired.append(replace(chain, mirror=other if mutual else UNKNOWN) if alike else chain)
    return paired
