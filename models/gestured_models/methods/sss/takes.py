"""Labelled recordings as training needs them: segments of bones, with each performance's bounds in ticks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.recording import Label, Recording
from gestured_drivers.skeleton import NITE, Floats, Seconds
from gestured_models.body import channels
from gestured_models.body.bones import AT_REST, at_steps, bones_of, facing_the_sensor, poses_of, smoothed
from gestured_models.body.resampling import FRAME_RATE, segments

SHORTEST = 4  # ticks; a performance seen for less than this teaches nothing
_STILL = 0.012  # arm lengths a tick, summed over the body; slower is sensor noise
_SETTLING = 15  # ticks of stillness after a move that still belong to it, so a held pose has to be held
POINT_SHARE = 0.6  # how far through a performance its point is, if none is given
LEAD_IN = 20  # ticks of standing put before a clip that starts abruptly

# The vectors that say what a gesture looks like, left and right in turn, and their weights.
_OUTLINE = {
    channels.REACH: 1.0,
    channels.REACH + 1: 1.0,
    channels.FOREARM: 0.4,
    channels.FOREARM + 1: 0.4,
    channels.STRIDE: 1.6,
    channels.STRIDE + 1: 1.6,
    channels.SPINE: 1.2,
    channels.TRAVEL: 1.0,
}


@dataclass(frozen=True, eq=False)
class Performance:
    """`start`, `point` and `end` are ticks of its take."""

    gesture: str
    start: float
    point: float
    end: float
    pointed: bool  # the point was given, not worked out
    chain: int = 0  # its gesture and side, as the classifier's index


@dataclass(frozen=True, eq=False)
class Take:
    bones: Floats  # (ticks, 15, 3)
    performances: tuple[Performance, ...]
    recording: int = 0  # the index of the one that it came from
    labels: tuple[Label, ...] = ()  # as given, in seconds from the take's first tick


def outline(bones: Floats, upper_only: bool) -> Floats:
    """(ticks, 8, 3) what the limbs and trunk do, smoothed."""
    vectors = channels.channels_of(poses_of(bones)).reshape(len(bones), -1, 3)[:, list(_OUTLINE)]
    weights = [0 if upper_only and name in channels.LOWER_BODY else weight for name, weight in _OUTLINE.items()]
    return smoothed(vectors * np.array(weights, np.float32)[:, None], 5)


def speed_of(shape: Floats) -> Floats:
    steps = np.linalg.norm(np.gradient(smoothed(shape, 5), axis=0), axis=2)
    return np.asarray(np.sqrt((steps**2).sum(axis=1)))


def active_steps(shape: Floats) -> tuple[int, int] | None:
    """The first and last tick of the movement in an outline, or None if there is only standing still."""
    if len(shape) < SHORTEST:
        return None
    speed = speed_of(shape)
    brisk = float(np.sort(speed)[-min(len(speed), SHORTEST)])
    if brisk < 1.5 * _STILL:
        return None
    strong = np.flatnonzero(speed > 0.4 * brisk)
    calm = np.flatnonzero(speed < max(_STILL, 0.15 * brisk))
    return int(calm[calm < strong[0]].max(initial=0)), int(calm[calm > strong[-1]].min(initial=len(speed) - 1))


def _point(shape: Floats, start: int, end: int) -> float:
    """A little past the middle of what happens. Time counts too, but not the time for which a pose is held."""
    speed = speed_of(shape[start : end + 1])
    ticks = np.arange(len(speed))
    moved = np.maximum.accumulate(np.where(speed > max(1.5 * _STILL, 0.2 * speed.max()), ticks, 0))
    fresh = ticks - moved <= _SETTLING
    weight = np.cumsum(np.where(fresh, speed + 2 * speed[fresh].mean() + 1e-6, 0))
    point = float(np.interp(POINT_SHARE * weight[-1], weight, ticks))
    if not fresh.all():  # a pose is held: it counts only once it has been reached
        point = max(point, float(ticks[~fresh][0]) - _SETTLING / 2)
    return start + max(point, 2.0)


def takes_of(recordings: Sequence[Recording], upper_only: bool) -> list[Take]:
    return [
        replace(take, recording=index) for index, each in enumerate(recordings) for take in _takes(each, upper_only)
    ]


def _takes(recording: Recording, upper_only: bool) -> Iterator[Take]:
    labels = recording.labels or ()
    found = [segment for segment in segments(recording, NITE) if len(segment.times) >= SHORTEST]
    if recording.clip and labels and found:
        bones = bones_of(max(found, key=lambda segment: len(segment.times)).poses)
        yield clip_take(facing_the_sensor(bones), labels[0].gesture, upper_only)
        return
    for segment in found:
        bones = facing_the_sensor(bones_of(segment.poses))
        shape = outline(bones, upper_only)
        seen = [each for label in labels if (each := _seen(label, segment.times, shape))]
        seen.sort(key=lambda each: each[0].point)
        yield Take(bones, tuple(each for each, _ in seen), labels=tuple(label for _, label in seen))


def _seen(label: Label, times: Seconds, shape: Floats) -> tuple[Performance, Label] | None:
    """A label in ticks of a segment, and in seconds from its start. None if too little of it lies in there."""
    start, end = _ticks(times, [label.start, label.end]).round().astype(int).tolist()
    given = Label(label.gesture, start / FRAME_RATE, end / FRAME_RATE)
    if label.point is not None and times[SHORTEST - 1] <= label.point <= times[-1]:
        point = float(_ticks(times, [label.point])[0])
        pointed = Performance(label.gesture, max(0, min(start, int(point) - SHORTEST)), point, max(end, point), True)
        return pointed, replace(given, point=point / FRAME_RATE)
    if end - start + 1 < max(SHORTEST, (label.end - label.start) * FRAME_RATE / 3):
        return None
    if (active := active_steps(shape[start : end + 1])) and np.ptp(active) > SHORTEST:
        start += active[0]
    point = _point(shape, start, end)
    return Performance(label.gesture, max(0, min(start, int(point) - SHORTEST)), point, max(end, point), False), given


def _ticks(times: Seconds, moments: list[float]) -> NDArray[np.float64]:
    return np.interp(moments, times, np.arange(len(times)))


def clip_take(bones: Floats, gesture: str, upper_only: bool) -> Take:
    if active_steps(outline(bones, upper_only)) is None:  # a pose, held throughout: come to it from rest
        rest = AT_REST.copy()
        rest[channels.TORSO] = bones[0, channels.TORSO]
        bones = np.concatenate([at_steps(np.stack([rest, bones[0]]), np.linspace(0, 1, LEAD_IN)), bones])
    bones = np.concatenate([bones[:1].repeat(LEAD_IN, axis=0), bones, bones[-1:].repeat(SHORTEST, axis=0)])
    shape = outline(bones, upper_only)
    start, end = active_steps(shape) or (LEAD_IN, len(bones) - 1)
    away = np.linalg.norm((shape[:, :-1] - shape[start, :-1]).reshape(len(shape), -1), axis=1)
    if away[end] > 0.6 * away.max():  # it ends in another pose than it began, which is then held
        end = len(bones) - 1
    performance = Performance(gesture, start, _point(shape, start, end), end, pointed=False)
    return Take(bones, (performance,), labels=(Label(gesture, 0.0, len(bones) / FRAME_RATE),))
