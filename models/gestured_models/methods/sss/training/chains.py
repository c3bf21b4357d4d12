"""Sorts performances into chains, one for each gesture and side, and finds each chain's mirror image.

A chain is a left-to-right HMM, whose states are the phases of a gesture.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gestured_drivers.skeleton import Floats
from gestured_models.body.segmentation import descriptor, distance, mirrored_descriptor, trajectory
from gestured_models.method import Side
from gestured_models.methods.sss.training.takes import Performance, Take

UNKNOWN = -1  # as a chain: too like a gesture to be taught as background, too unlike to be taught as one
AS_BACKGROUND = -2  # as a chain: plainly no gesture

_ALIKE = 0.75  # the distance below which two trajectories count as one
_ONE_SIDED = 0.95  # the distance from which a gesture's mirror image is plainly something else
_MINORITY = 0.04  # the share of examples from which a second side is meant, and no slip of the labels
_PLAINLY = 0.5  # the log of how much nearer an example is to one side's trajectory than to the other's
_SHORTEST_CYCLE, _LONGEST_CYCLE_SEARCH = 8, 300  # steps
_VOTES = 30  # examples that are searched for cycles


@dataclass(frozen=True, eq=False)
class Chain:
    gesture: str
    side: Side
    mirror: int  # the chain that its mirror image belongs to, or UNKNOWN or AS_BACKGROUND
    lead: float  # usual steps from the start to the point
    typical: Floats  # its mean trajectory
    cyclic: bool  # one performance goes through the same move several times, as a wave does

    @property
    def limb_shares(self) -> Floats:
        """(5,) how much each of `bones.LIMBS` and the trunk moves, against the one that moves most."""
        moved = np.sqrt(self.typical.var(axis=0).sum(axis=1))
        parts = np.array([moved[0], moved[1], moved[4], moved[5], moved[6:].max()])
        return np.asarray(parts / (parts.max() + 1e-6))


class _Example(NamedTuple):
    performance: Performance
    described: Floats  # its take's descriptor

    @property
    def trajectory(self) -> Floats:
        """From its start to a little past its point."""
        own = self.performance
        return trajectory(self.described, own.start, min(own.end, own.point + (own.point - own.start) / 3))

    @property
    def is_cyclic(self) -> bool:
        """Whether much of the brisk movement passes through the same pose, in the same direction, again."""
        own = self.described[int(self.performance.start) : int(self.performance.end) + 1][:_LONGEST_CYCLE_SEARCH]
        if len(own) < 2 * _SHORTEST_CYCLE:
            return False
        poses = own.reshape(len(own), -1)
        velocities = np.asarray(np.gradient(poses, axis=0))
        speeds = np.linalg.norm(velocities, axis=1) + 1e-6
        brisk = speeds > 0.3 * np.quantile(speeds, 0.9)
        heading = (velocities @ velocities.T) / np.outer(speeds, speeds)
        near = np.linalg.norm(poses[:, None] - poses, axis=2) < 3 * np.minimum.outer(speeds, speeds)
        turned_back = np.minimum.accumulate(np.where(np.tri(len(poses), dtype=bool), 1, heading), axis=1) < -0.3
        again = turned_back & (heading > 0.8) & near & np.outer(brisk, brisk)
        return bool((again | again.T).any(axis=1).sum() > 0.3 * brisk.sum())


def _leads_with_the_left(path: Floats) -> bool:
    moved = path.var(axis=0).sum(axis=1)
    left, right = moved[0:6:2].sum(), moved[1:6:2].sum()
    if left + right < moved[6:].sum():  # a lean or a step
        return bool((path - path[0])[:, 6:, 0].sum() < 0)
    return bool(left > right)


def _mean_on_the_right(paths: Floats, left: Sequence[bool]) -> Floats:
    return np.asarray(np.where(np.reshape(left, (-1, 1, 1, 1)), mirrored_descriptor(paths), paths).mean(axis=0))


def _sides(paths: Floats, either_side: bool) -> list[Side]:
    typical = _mean_on_the_right(paths, [_leads_with_the_left(path) for path in paths])
    if distance(typical, mirrored_descriptor(typical)) < _ALIKE:
        return ["both"] * len(paths)
    leftness = np.log((distance(paths, typical) + 1e-3) / (distance(mirrored_descriptor(paths), typical) + 1e-3))
    # An example leaves the side of the others only if it plainly shows the opposite one.
    left = leftness > (0 if either_side else -np.sign(np.median(leftness)) * _PLAINLY)
    return ["left" if each else "right" for each in left]


def _chains_of(examples: Sequence[_Example], first: int, either_side: bool) -> tuple[list[Chain], list[int]]:
    """One gesture's chains, which will be numbered from `first`, and each example's."""
    paths = np.array([each.trajectory for each in examples])
    sides = _sides(paths, either_side)
    kept: list[Side] = sorted({side for side in sides if sides.count(side) >= _MINORITY * len(sides)})
    kept = ["left", "right"] if either_side and kept != ["both"] else kept
    typical = _mean_on_the_right(paths, [side == "left" for side in sides])
    lead = float(np.median([each.performance.point - each.performance.start for each in examples]))
    votes, chains = [each.is_cyclic for each in examples[:: 1 + len(examples) // _VOTES]], []
    for index, side in enumerate(kept):
        mirror = first + len(kept) - 1 - index
        if len(kept) == 1 and side != "both":
            mirror = UNKNOWN if distance(typical, mirrored_descriptor(typical)) < _ONE_SIDED else AS_BACKGROUND
        own = mirrored_descriptor(typical) if side == "left" else typical
        chains.append(Chain(examples[0].performance.gesture, side, mirror, lead, own, 3 * sum(votes) > len(votes)))
    return chains, [first + kept.index(side) if side in kept else UNKNOWN for side in sides]


def sort_into_chains(
    takes: Sequence[Take], either_side: frozenset[str], upper_only: bool
) -> tuple[list[Take], list[Chain]]:
    """The takes again, with each performance's chain set; and the chains, by gesture in name order."""
    examples: dict[str, list[_Example]] = {}
    for take in (take for take in takes if take.performances):
        described = descriptor(take.bones, upper_only)
        for performance in take.performances:
            examples.setdefault(performance.gesture, []).append(_Example(performance, described))
    chains: list[Chain] = []
    chain_of: dict[Performance, int] = {}
    for gesture, own in sorted(examples.items()):
        added, numbers = _chains_of(own, len(chains), gesture in either_side)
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
    paths = np.array([chain.typical for chain in chains])
    apart = np.array([distance(paths, mirrored_descriptor(path)) for path in paths])
    np.fill_diagonal(apart, np.inf)
    nearest = apart.argmin(axis=1)
    paired = []
    for index, (chain, other) in enumerate(zip(chains, nearest.tolist(), strict=True)):
        alike = chain.mirror == AS_BACKGROUND and apart[index, other] < _ALIKE
        mutual = nearest[other] == index and chains[other].mirror == AS_BACKGROUND
        paired.append(replace(chain, mirror=other if mutual else UNKNOWN) if alike else chain)
    return paired
