"""Whether someone who has just appeared is someone who was lost, judged by place and build."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gestured.service.room import Person
from gestured_drivers.skeleton import NITE, Layout
from gestured_models.body.joints import joint_map

_PLACE_ERROR = 0.15  # metres by which a tracker misplaces someone whom it has just found
_WANDER = 0.35  # metres a second by which people stray from the expected path while they are hidden
_WALKING = 1.5  # metres a second; nobody comes back further away than a brisk walk takes them
_COURSE = 0.6  # seconds over which the speed before the loss is taken
_BUILD_ERROR = 0.035  # the typical relative error of a bone's length in a few frames
_OTHER_BUILD = 0.13  # the mean relative difference beyond which it is another person, wherever they stand
_WILDEST_BONE = 0.25  # a larger relative difference is a tracker's mistake, and counts as this much
_SAME_ID = 1.5  # in favour of someone whom the tracker itself takes for the same; less than a clear difference in build


def matches(lost: Sequence[Person], found: Sequence[Person]) -> list[tuple[Person, Person]]:
    """Pairs of a lost and a found person, each used once, the likeliest first."""
    builds = {person: _build(person) for person in (*lost, *found)}
    costs = {(old, new): _cost(old, new, builds[old] - builds[new]) for old in lost for new in found}
    pairs: list[tuple[Person, Person]] = []
    for old, new in sorted((pair for pair in costs if costs[pair] < math.inf), key=costs.__getitem__):
        if not any(old in pair or new in pair for pair in pairs):
            pairs.append((old, new))
    return pairs


def _cost(old: Person, new: Person, differences: NDArray[np.float64]) -> float:
    """A negative log-likelihood, or infinity if they cannot be the same."""
    gap, known = max(new.first.time - old.seen, 0.0), np.abs(differences[np.isfinite(differences)])
    build = float(known.clip(max=_WILDEST_BONE).mean()) if len(known) else _BUILD_ERROR
    x, z = new.first.x - old.x, new.first.z - old.z
    if old.id != new.id and not (math.hypot(x, z) <= 3 * _PLACE_ERROR + _WALKING * gap and build < _OTHER_BUILD):
        return math.inf
    # They may have stopped, or walked on, or anything between.
    before = next((each for each in reversed(old.sightings) if old.seen - each.time >= _COURSE), old.sightings[0])
    scale = gap / max(old.seen - before.time, _COURSE / 2)
    onward_x, onward_z = scale * (old.x - before.x), scale * (old.z - before.z)
    astray = min(math.hypot(x - share * onward_x, z - share * onward_z) for share in (0.25, 0.5, 0.75, 1))
    spread = _PLACE_ERROR + _WANDER * gap
    # A heavy tail, since people do turn round; a clear difference in build then outweighs the place.
    place = 2 * math.log1p((astray / spread) ** 2) if math.isfinite(astray) else 0.0
    return place + 4 * build / _BUILD_ERROR - _SAME_ID * (old.id == new.id)


@cache
def _bones(layout: Layout) -> NDArray[np.int64]:
    """(bones, 2 ends, 2) the layout's joints whose mean is each end, for the bones that every layout has."""
    return joint_map(NITE, layout).sources.take(NITE.bones, axis=0)


def _build(person: Person) -> NDArray[np.float64]:
    """(bones,) the logarithm of each one's median length, or NaN if it was never seen."""
    bones = _bones(person.layout)
    ends = np.array([each.body.positions for each in person.sightings])[:, bones].mean(axis=3)
    seen = np.array([each.body.confidence for each in person.sightings])[:, bones].min(axis=(2, 3)) > 0
    lengths = np.linalg.norm(ends[:, :, 0] - ends[:, :, 1], axis=2)
    seen &= lengths > 0
    ranked = np.sort(np.where(seen, lengths, np.nan), axis=0)
    return np.asarray(np.log(ranked[seen.sum(axis=0) // 2, np.arange(len(bones))]), np.float64)
