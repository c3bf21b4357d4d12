"""Finds performances in a stream that has no labels, for teaching: each leaves the rest pose and comes back."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import NITE, Floats, Seconds
from gestured_models.poses import stretches
from gestured_models.sss.chains import mirrored_shape, shape_of, unlikeness
from gestured_models.sss.motion import AT_REST, bones_of
from gestured_models.sss.takes import Performance, outline, speed_of

# Distances are between outlines, in which an arm raised to the shoulder is about 1.5 from rest.
_UNDER_WAY = 0.42
_AT_REST = 0.17
_BACK = 0.22  # the share of the way out within which a performance is over
_STILL = 0.012  # a tick
_HELD = 60  # ticks of stillness away from rest that end a held pose
_SHORTEST = 9  # ticks
_ALIKE = 1.0  # as `unlikeness` has it


class Found(NamedTuple):
    start: float  # seconds
    end: float
    complete: bool  # False: it is still under way at the recording's end
    shape: Floats


def _limbs(outlined: Floats) -> Floats:
    """(ticks, values). Travel across the floor is left out: it takes seconds to fade after someone walks in."""
    limbs = outlined.copy()
    limbs[:, -1, ::2] *= 0.4
    return limbs.reshape(len(limbs), -1)


def performances_in(recording: Recording) -> Iterator[Found]:
    for times, poses in stretches(recording, NITE):
        if len(times) > _SHORTEST:
            yield from _performances(times, outline(bones_of(poses), upper_only=False))


def _performances(times: Seconds, outlined: Floats) -> Iterator[Found]:
    limbs, speed = _limbs(outlined), speed_of(outlined)
    # Rest is the calm pose most like standing, which serves someone who sits or keeps a guard up as well.
    standing = _limbs(outline(AT_REST[None], upper_only=False))
    restful = np.argsort(np.linalg.norm(limbs - standing, axis=1) + 6 * speed)[: max(5, len(limbs) // 10)]
    away = np.linalg.norm(limbs - np.median(limbs[restful], axis=0), axis=1)
    start, peak, still = None, 0.0, 0
    for tick, distance in enumerate(away.tolist()):
        still = still + 1 if speed[tick] < _STILL else 0
        back = distance < max(_AT_REST, _BACK * peak)
        settled = back and (peak < _UNDER_WAY or tick + 1 < len(away) and away[tick + 1] > distance - _STILL)
        if start is not None and peak >= _UNDER_WAY and (settled or still >= _HELD):
            if tick - start >= _SHORTEST:
                middle = (start + tick) / 2
                yield Found(times[start], times[tick], True, shape_of(outlined, Performance("", start, middle + (tick - start) / 4, tick, False)))
            start, peak = tick if settled else None, 0.0
        elif start is None:
            start = tick if distance < _UNDER_WAY else None
        elif peak < _UNDER_WAY and distance < _UNDER_WAY and (distance <= away[tick - 1] + _STILL / 2 and (back or speed[tick] < 2 * _STILL)):
            start, peak = tick, 0.0
        else:
            peak = max(peak, distance)
    if start is not None and peak >= _UNDER_WAY:
        yield Found(times[start], times[-1], False, shape_of(outlined, Performance("", start, len(times) - 1, len(times) - 1, False)))


def are_alike(one: Found, other: Found) -> bool:
    """Whether they could be the same gesture, on either side."""
    return bool(min(unlikeness(one.shape, shape) for shape in (other.shape, mirrored_shape(other.shape))) < _ALIKE)


def odd_one_out(found: Sequence[Found]) -> int | None:
    """The index of a performance that is like none of the others, if those are like one another."""
    for index, one in enumerate(found):
        others = [other for other in found if other is not one]
        if len(others) > 1 and are_alike(*others[:2]) and not any(are_alike(one, other) for other in others):
            return index
    return None
