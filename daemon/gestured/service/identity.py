"""Whether someone who has just appeared is someone who was lost, judged by place and build."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gestured.service.room import Person
from gestured_drivers.skeleton import NITE, Floats, Layout
from gestured_models.body.joints import joint_map

_PLACE_ERROR = 0.15  # metres by which a tracker misplaces someone whom it has just found
_WANDER = 0.35  # metres a second by which people stray from the expected path while they are hidden
_STROLL = 0.7  # metres a second; whoever appears further from that path is someone else
_COURSE = 0.6  # seconds over which the speed before the loss is taken
_BUILD_ERROR = 0.025  # the typical relative error of a bone's length
_OTHER_BUILD = 0.13  # the mean relative difference beyond which it is another person, wherever they stand
_WILDEST_BONE = 0.25  # a larger relative difference is a tracker's mistake, and counts as this much
_SAME_ID = 1.5  # in favour of someone whom the tracker itself takes for the same; less than a clear difference in build


def matches(lost: Sequence[Person], found: Sequence[Person]) -> list[tuple[Person, Person]]:
    """Pairs of a lost and a found person, each used once, the likeliest first."""
    builds = {old: _builds(old, -math.inf) for old in lost} | {new: _builds(new, new.first.time) for new in found}
    costs = {(old, new): _cost(old, new, _difference(builds[old], builds[new])) for old in lost for new in found}
    pairs: list[tuple[Person, Person]] = []
    for old, new in sorted((pair for pair in costs if costs[pair] < math.inf), key=costs.__getitem__):
        if not any(old in pair or new in pair for pair in pairs):
            pairs.append((old, new))
    return pairs


def _cost(old: Person, new: Person, build: float) -> float:
    """A negative log-likelihood, or infinity if they cannot be the same."""
    gap, x, z = max(new.first.time - old.seen, 0.0), new.first.x - old.x, new.first.z - old.z
    # They may have stopped, or walked on, or anything between.
    before = next((each for each in reversed(old.sightings) if old.seen - each.time >= _COURSE), old.sightings[0])
    scale = gap / max(old.seen - before.time, _COURSE / 2)
    onward_x, onward_z = scale * (old.x - before.x), scale * (old.z - before.z)
    astray = min(math.hypot(x - share * onward_x, z - share * onward_z) for share in (0, 0.25, 0.5, 0.75, 1))
    spread = _PLACE_ERROR + _WANDER * gap
    if old.id != new.id and (astray > 3 * _PLACE_ERROR + _STROLL * gap or build > _OTHER_BUILD):
        return math.inf
    # A heavy tail, since people do turn round; a clear difference in build then outweighs the place.
    place = 2 * math.log(spread + astray**2 / spread) if math.isfinite(astray) else 0.0
    return place + 4 * math.log1p(build / _BUILD_ERROR) - _SAME_ID * (old.id == new.id)


@cache
def _bones(layout: Layout) -> NDArray[np.int64]:
    """(bones, 2 ends, 2) the layout's joints whose mean is each end, for the bones that every layout has."""
    return joint_map(NITE, layout).sources.take(NITE.bones, axis=0)


def _builds(person: Person, since: float) -> Floats:
    """(sightings, bones) the logarithm of each length, or NaN where it was not seen."""
    bones, bodies = (
        _bones(person.layout),
        [*(each.body for each in person.sightings if each.time >= since), person.body],
    )
    ends = np.array([body.positions for body in bodies])[:, bones].mean(axis=3)
    seen = np.array([body.confidence for body in bodies])[:, bones].min(axis=(2, 3)) > 0
    lengths = np.linalg.norm(ends[:, :, 0] - ends[:, :, 1], axis=2)
    return np.asarray(np.log(np.where(seen & (lengths > 0), lengths, np.nan)), np.float32)


def _difference(one: Floats, other: Floats) -> float:
    """Of the two sightings that are most alike, since a tracker's lengths change with the pose."""
    differences = np.abs(one[:, None] - other).clip(max=_WILDEST_BONE)
    unknown = np.isnan(differences)
    return float(np.where(unknown, 2 * _BUILD_ERROR, differences).mean(axis=2).min())
