"""Motion segmentation: where a movement begins and ends, its action point, and how far it is from another.

All of it works on the descriptor, (steps, 8, 3): what each limb and the trunk do, in the body's own frame.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.ndimage import median_filter
from scipy.spatial.distance import cdist

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import NITE, Floats, Seconds
from gestured_models.body import channels
from gestured_models.body.bones import AT_REST, at_steps, bones_of, poses_of, smoothed
from gestured_models.body.resampling import segments

SHORTEST = 4  # steps; a performance seen for less than this teaches nothing
POINT_SHARE = 0.6  # how far through a performance its action point is, if none is given

# The vectors of the descriptor, left and right in turn, and their weights.
_WEIGHTS = {
    channels.REACH: 1.0,
    channels.REACH + 1: 1.0,
    channels.FOREARM: 0.4,
    channels.FOREARM + 1: 0.4,
    channels.STRIDE: 1.6,
    channels.STRIDE + 1: 1.6,
    channels.SPINE: 1.2,
    channels.TRAVEL: 1.0,
}
_OPPOSITE = [1, 0, 3, 2, 5, 4, 6, 7]  # each vector's mirror image
_STILL = 0.012  # arm lengths a step, summed over the body; slower is sensor noise
_SETTLING = 15  # steps of stillness after a move that still belong to it, so a held pose has to be held
_MOMENTS = 12  # to which a trajectory is resampled
_WARP = 1 / 3  # the share of a performance by which its timing may differ from another's

# For streams without labels. An arm raised to the shoulder is about 1.5 from rest.
_UNDER_WAY = 0.42
_AT_REST = 0.17
_BACK, _NEARLY_BACK = 0.22, 0.5  # the share of the way out within which a performance is over
_HELD = 60  # steps of stillness away from rest that end a held pose
_BRIEF, _LONG = 9, 190  # steps
_FIDGET = 0.3  # a movement that is smaller than this share of the largest is no performance
_USUAL_HEIGHT = 151  # steps over which the height that someone stands at is the median
_RISE, _CLIMB = 4.0, 12.0  # weights of a metre above that, and of a metre a step up or down: 20 cm is like a raised arm
# Of two performances by one person, nine in ten of the same gesture are nearer than this, and one in ten of different
# gestures (odd-numbered subjects of MSRC-12, MSR-Action3D and KARD, and Kinder-Gator).
_ALIKE = 0.74
_COMPARED = 32  # moments of each
_UP_AND_DOWN = 4.0  # the weight of vertical travel when they are compared: jumps agree in little else

Item = TypeVar("Item")


def descriptor(bones: Floats, upper_only: bool = False) -> Floats:
    """(steps, 8, 3), smoothed, from (steps, 15, 3) bones."""
    vectors = channels.channels_of(poses_of(bones)).reshape(len(bones), -1, 3)[:, list(_WEIGHTS)]
    weights = [0 if upper_only and name in channels.LOWER_BODY else weight for name, weight in _WEIGHTS.items()]
    return smoothed(vectors * np.array(weights, np.float32)[:, None], 5)


def mirrored_descriptor(described: Floats) -> Floats:
    """The mirror image of a descriptor or a trajectory, (..., 8, 3)."""
    return described[..., _OPPOSITE, :] * np.array([-1, 1, 1], np.float32)


def speed_of(described: Floats) -> Floats:
    """(steps,) arm lengths a step, over the whole body."""
    steps = np.linalg.norm(np.gradient(smoothed(described, 5), axis=0), axis=2)
    return np.asarray(np.sqrt((steps**2).sum(axis=1)))


def active_steps(described: Floats) -> tuple[int, int] | None:
    """The first and last step of the movement in a descriptor, or None if there is only standing still."""
    if len(described) < SHORTEST:
        return None
    speed = speed_of(described)
    brisk = float(np.sort(speed)[-min(len(speed), SHORTEST)])
    if brisk < 1.5 * _STILL:
        return None
    strong = np.flatnonzero(speed > 0.4 * brisk)
    calm = np.flatnonzero(speed < max(_STILL, 0.15 * brisk))
    return int(calm[calm < strong[0]].max(initial=0)), int(calm[calm > strong[-1]].min(initial=len(speed) - 1))


def action_point(described: Floats, start: int, end: int) -> float:
    """The step at which to react to a label that gives none: a little past the middle of what happens.

    Time counts as well as movement, but not the time for which a pose is held.
    """
    speed = speed_of(described[start : end + 1])
    steps = np.arange(len(speed))
    moved = np.maximum.accumulate(np.where(speed > max(1.5 * _STILL, 0.2 * speed.max()), steps, 0))
    fresh = steps - moved <= _SETTLING
    weight = np.cumsum(np.where(fresh, speed + 2 * speed[fresh].mean() + 1e-6, 0))
    point = float(np.interp(POINT_SHARE * weight[-1], weight, steps))
    if not fresh.all():  # a pose is held: it counts only once it has been reached
        point = max(point, float(steps[~fresh][0]) - _SETTLING / 2)
    return start + max(point, 2.0)


def trajectory(described: Floats, start: float, end: float, moments: int = _MOMENTS) -> Floats:
    """(moments, 8, 3) a descriptor from one step to another, resampled so that tempo does not matter."""
    return at_steps(described, np.linspace(start, end, moments))


def distance(trajectories: Floats, other: Floats) -> Floats:
    """How far apart two movements are, as a share of their size: 0 for the same, 1.4 for one arm against the other.

    Each is a trajectory, or a stack of them.
    """
    ours, theirs = _movement(trajectories), _movement(other)
    return np.asarray(_size(ours - theirs) / ((_size(ours) + _size(theirs)) / 2 + 1e-3), np.float32)


def _size(trajectories: Floats) -> Floats:
    return np.asarray(np.sqrt((trajectories**2).sum(axis=(-3, -2, -1))))


def _movement(trajectories: Floats) -> Floats:
    """Without the stance; and with how far each part strays, which holds when the timing differs."""
    moving = trajectories - trajectories.mean(axis=-3, keepdims=True)
    return np.concatenate([moving, np.sqrt((moving**2).sum(axis=-3, keepdims=True))], axis=-3)


class Performance(NamedTuple):
    """One that was found in a stream without labels."""

    start: float  # seconds
    end: float
    complete: bool  # False: it is still under way at the recording's end
    trajectory: Floats


def performances_in(recording: Recording) -> Iterator[Performance]:
    """Those of the first track. Each leaves the rest pose and comes back to it."""
    for times, poses in segments(recording, NITE):
        if len(times) > _BRIEF:
            found = list(_performances(times, descriptor(bones_of(poses)), _flight(poses)))
            sizes = [float(np.linalg.norm(np.ptp(each.trajectory, axis=0))) for each in found]
            yield from (each for each, size in zip(found, sizes, strict=True) if size > _FIDGET * max(sizes))


def _flight(poses: Floats) -> Floats:
    """(steps, 2) how far the body is above its usual height, and how fast it rises: a jump hardly moves the limbs."""
    height = smoothed(poses[:, channels.TORSO, 1], 3)
    rise = (height - median_filter(height, _USUAL_HEIGHT)).clip(0)
    return np.stack([_RISE * rise, _CLIMB * np.gradient(height)], axis=1)


def _limbs(described: Floats) -> Floats:
    """(steps, values). Travel across the floor counts for less: it takes seconds to fade after someone walks in."""
    limbs = described.copy()
    limbs[:, -1, ::2] *= 0.4
    return limbs.reshape(len(limbs), -1)


def _performances(times: Seconds, described: Floats, flight: Floats) -> Iterator[Performance]:
    for start, end, complete in _bounds(described, flight, _BACK):
        # Someone who repeats it without quite coming back has a rest pose of their own within the run.
        run = slice(start + _BRIEF, end + 1)
        inner = list(_bounds(described[run], flight[run], _NEARLY_BACK)) if end - start > _LONG else []
        parts = [(run.start + a, run.start + b, whole or complete) for a, b, whole in inner]
        for a, b, whole in parts if len(parts) > 2 else [(start, end, complete)]:
            yield Performance(float(times[a]), float(times[b]), whole, trajectory(described, a, b, _COMPARED))


def _bounds(described: Floats, flight: Floats, back: float) -> Iterator[tuple[int, int, bool]]:
    """The first and last step of each performance, and whether it is complete."""
    limbs, speed = _limbs(described), speed_of(described)
    # Rest is the calm pose most like standing, which serves someone who sits or keeps a guard up as well.
    standing = _limbs(descriptor(AT_REST[None]))
    restful = np.argsort(np.linalg.norm(limbs - standing, axis=1) + 6 * speed)[: max(5, len(limbs) // 10)]
    away = np.linalg.norm(np.hstack([limbs - np.median(limbs[restful], axis=0), flight]), axis=1)
    change = np.diff(away, append=-np.inf)
    start, peak, still = None, 0.0, 0
    for step, out in enumerate(away.tolist()):
        still = still + 1 if speed[step] < _STILL else 0
        is_back = out < max(_AT_REST, back * peak)
        if start is None:  # waiting for rest
            start = step if out < _UNDER_WAY else None
        elif peak < _UNDER_WAY:
            resting = out < _UNDER_WAY and change[step - 1] <= _STILL / 2 and (is_back or speed[step] < 2 * _STILL)
            start, peak = (step, 0.0) if resting else (start, max(peak, out))
        elif (is_back and change[step] > -_STILL) or still >= _HELD:
            if step - start >= _BRIEF:
                yield start, step, True
            start, peak = step if is_back else None, 0.0
        else:
            peak = max(peak, out)
    if start is not None and peak >= _UNDER_WAY:
        yield start, len(away) - 1, False


def _warped_distance(one: Floats, other: Floats) -> float:
    """As a share of their size, after dynamic time warping: people vary the timing within a gesture."""
    weights = np.ones(one.shape[1:], np.float32)
    weights[-1, 1] = _UP_AND_DOWN
    ours, theirs = ((weights * (each - each.mean(axis=0))).reshape(len(each), -1) for each in (one, other))
    costs, band = cdist(ours, theirs, "sqeuclidean"), int(_WARP * len(ours))
    total = np.full((len(ours) + 1, len(theirs) + 1), np.inf)
    total[0, 0] = 0
    for row, column in np.ndindex(costs.shape):
        if abs(row - column) < band:
            best = min(total[row, column], total[row, column + 1], total[row + 1, column])
            total[row + 1, column + 1] = costs[row, column] + best
    return float(np.sqrt(total[-1, -1]) / ((np.linalg.norm(ours) + np.linalg.norm(theirs)) / 2 + 1e-3))


def are_alike(one: Performance, other: Performance) -> bool:
    """Whether they could be the same gesture, on either side."""
    sides = (other.trajectory, mirrored_descriptor(other.trajectory))
    return any(_warped_distance(one.trajectory, side) < _ALIKE for side in sides)


def most_alike(found: Sequence[Item], are_alike: Callable[[Item, Item], bool]) -> list[int]:
    """The indices of a largest group in which each is like every other; of equal groups, the latest."""
    alike = {(one, other) for other in range(len(found)) for one in range(other) if are_alike(found[one], found[other])}
    groups = []
    for last in reversed(range(len(found))):
        group = [last]
        for earlier in reversed(range(last)):
            if all((earlier, member) in alike for member in group):
                group.insert(0, earlier)
        groups.append(group)
    return max(groups, key=len, default=[])
