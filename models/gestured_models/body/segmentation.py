"""Finds performances in a stream that has no labels, for teaching: each leaves the rest pose and comes back."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import NITE, Floats, Seconds
from gestured_models.body.bones import AT_REST, bones_of
from gestured_models.body.resampling import segments
from gestured_models.methods.sss.chains import mirrored_shape, shape_of, unlikeness
from gestured_models.methods.sss.takes import Performance, outline, speed_of

# Distances are between outlines, in which an arm raised to the shoulder is about 1.5 from rest.
_UNDER_WAY = 0.42
_AT_REST = 0.17
_BACK, _NEARLY_BACK = 0.22, 0.5  # the share of the way out within which a performance is over
_STILL = 0.012  # a tick
_HELD = 60  # ticks of stillness away from rest that end a held pose
_SHORTEST, _LONG = 9, 190  # ticks
_FIDGET = 0.3  # a movement that is smaller than this share of the largest is no performance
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
    for times, poses in segments(recording, NITE):
        if len(times) > _SHORTEST:
            found = list(_performances(times, outline(bones_of(poses), upper_only=False)))
            sizes = [float(np.linalg.norm(np.ptp(each.shape, axis=0))) for each in found]
            yield from (each for each, size in zip(found, sizes, strict=True) if size > _FIDGET * max(sizes))


def _performances(times: Seconds, outlined: Floats) -> Iterator[Found]:
    for start, end, complete in _bounds(outlined, _BACK):
        # Someone who repeats it without quite coming back has a rest pose of their own within the run.
        first = start + _SHORTEST
        inner = list(_bounds(outlined[first : end + 1], _NEARLY_BACK)) if end - start > _LONG else []
        parts = (
            [(first + a, first + b, whole or complete) for a, b, whole in inner]
            if len(inner) > 2
            else [(start, end, complete)]
        )
        for a, b, whole in parts:
            yield Found(
                float(times[a]),
                float(times[b]),
                whole,
                shape_of(outlined, Performance("", a, a + 0.75 * (b - a), b, pointed=False)),
            )


def _bounds(outlined: Floats, back: float) -> Iterator[tuple[int, int, bool]]:
    """The first and last tick of each performance, and whether it is complete."""
    limbs, speed = _limbs(outlined), speed_of(outlined)
    # Rest is the calm pose most like standing, which serves someone who sits or keeps a guard up as well.
    standing = _limbs(outline(AT_REST[None], upper_only=False))
    restful = np.argsort(np.linalg.norm(limbs - standing, axis=1) + 6 * speed)[: max(5, len(limbs) // 10)]
    away = np.linalg.norm(limbs - np.median(limbs[restful], axis=0), axis=1)
    change = np.diff(away, append=-np.inf)
    start, peak, still = None, 0.0, 0
    for tick, distance in enumerate(away.tolist()):
        still = still + 1 if speed[tick] < _STILL else 0
        is_back = distance < max(_AT_REST, back * peak)
        if start is None:  # waiting for rest
            start = tick if distance < _UNDER_WAY else None
        elif peak < _UNDER_WAY:
            resting = distance < _UNDER_WAY and change[tick - 1] <= _STILL / 2 and (is_back or speed[tick] < 2 * _STILL)
            start, peak = (tick, 0.0) if resting else (start, max(peak, distance))
        elif (is_back and change[tick] > -_STILL) or still >= _HELD:
            if tick - start >= _SHORTEST:
                yield start, tick, True
            start, peak = tick if is_back else None, 0.0
        else:
            peak = max(peak, distance)
    if start is not None and peak >= _UNDER_WAY:
        yield start, len(away) - 1, False


def are_alike(one: Found, other: Found) -> bool:
    """Whether they could be the same gesture, on either side."""
    return bool(min(unlikeness(one.shape, shape) for shape in (other.shape, mirrored_shape(other.shape))) < _ALIKE)


def most_alike(found: Sequence[Found]) -> list[int]:
    """The indices of the largest group that is like one of its members; of equal groups, the latest."""
    return max(
        ([index for index, other in enumerate(found) if are_alike(one, other)] for one in reversed(found)),
        key=len,
        default=[],
    )
