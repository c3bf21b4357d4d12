"""Turns a body's frames, however they come, into clean poses of a model's joints at an even rate.

Every method starts here. A step is one step of the even resampler. At the sensor's usual 30 fps each frame is
exactly one step, so nothing is delayed; slower frames are interpolated, and faster ones skipped.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import FARTHEST, INFERRED, Floats, Layout, Seconds
from gestured_models.body.joints import JointMap, joint_map
from gestured_models.kernels.compilation import inner_kernel, kernel

FRAME_RATE = 30.0  # Hz
LONG_GAP = 0.7  # seconds without a usable frame, after which a body starts afresh
_SLACK = 0.75  # steps by which the resampler may lead or lag before a frame counts as other than one step
_SMALLEST = 0.1  # metres, summed over the axes; a body that fits in less is coincident joints
_INFERRED_PULL = 0.4  # the share of the way that a joint moves towards a position that the sensor only guessed


class Resampler(NamedTuple):
    """One body's state."""

    joints: JointMap
    timing: Seconds  # the latest frame's time; the steps owed; steps since the body started afresh
    earlier: Floats  # (joints, 3) metres, at the step before the latest frame
    latest: Floats  # (joints, 3)
    pose: Floats  # (joints, 3) at the current step
    seen: NDArray[np.bool_]  # (joints,) at all, since the body started afresh
    offsets: Floats  # (joints, 3) of each joint from its parent


_TIME, _OWED, _AGE = range(3)


def new_resampler(wanted: Layout, sensor: Layout) -> Resampler:
    joints = joint_map(wanted, sensor)
    earlier, latest, pose, offsets = np.zeros((4, len(joints.order), 3), np.float32)
    timing = np.array([-np.inf, 0.0, 0.0])
    return Resampler(joints, timing, earlier, latest, pose, np.zeros(len(joints.order), np.bool_), offsets)


@inner_kernel
def _trust(positions: Floats, confidence: Floats, joint: int) -> float:
    reach = abs(positions[joint, 0]) + abs(positions[joint, 1]) + abs(positions[joint, 2])
    return float(confidence[joint]) if 0 < reach < FARTHEST and confidence[joint] > 0 else 0.0


@inner_kernel
def _is_a_body(positions: Floats, confidence: Floats) -> bool:
    first = -1
    for joint in range(len(positions)):
        if _trust(positions, confidence, joint) > 0:
            first = joint if first < 0 else first
            size = 0.0
            for axis in range(3):
                size += abs(positions[joint, axis] - positions[first, axis])
            if size > _SMALLEST:
                return True
    return False


@inner_kernel
def receive(resampler: Resampler, time: float, positions: Floats, confidence: Floats) -> int:
    """Takes a frame and says how many steps it makes. Call `step` for each."""
    timing = resampler.timing
    elapsed = time - timing[_TIME]
    if not math.isfinite(time) or -LONG_GAP < elapsed <= 0 or not _is_a_body(positions, confidence):
        return 0
    timing[_TIME] = time
    if abs(elapsed) >= LONG_GAP:
        steps, timing[_OWED], timing[_AGE] = 1, 0.0, 0.0
    else:
        owed = timing[_OWED] + elapsed * FRAME_RATE
        steps = 1 if abs(owed - 1) < _SLACK else int(owed + 0.5)
        timing[_OWED] = owed - steps
    if steps:
        _place_joints(resampler, positions, confidence, timing[_AGE] == 0)
    return steps


@inner_kernel
def _coincide(positions: Floats, ours: NDArray[np.int64], theirs: NDArray[np.int64]) -> bool:
    """A limb that has collapsed into one point was not seen, whatever the sensor says of it."""
    apart = 0.0
    for axis in range(3):
        apart += abs(positions[ours[0], axis] - positions[theirs[0], axis])
        apart += abs(positions[ours[1], axis] - positions[theirs[1], axis])
    return apart == 0


@inner_kernel
def _place_joints(resampler: Resampler, positions: Floats, confidence: Floats, afresh: bool) -> None:
    """A lost joint keeps its place beside its parent; one never seen lies on its parent."""
    for joint in resampler.joints.order:
        one, other = resampler.joints.sources[joint, 0], resampler.joints.sources[joint, 1]
        trust, other_trust = _trust(positions, confidence, one), _trust(positions, confidence, other)
        if trust > other_trust:
            other = one
        elif trust < other_trust:
            one, trust = other, other_trust
        parent = resampler.joints.parents[joint]
        if (
            parent >= 0
            and not afresh
            and _coincide(positions, resampler.joints.sources[joint], resampler.joints.sources[parent])
        ):
            trust = 0.0
        new = afresh or not resampler.seen[joint]
        resampler.seen[joint] = trust > 0 or not new
        pull = 1.0 if trust > INFERRED or new else _INFERRED_PULL
        for axis in range(3):
            base = resampler.latest[parent, axis] if parent >= 0 else 0.0
            offset = 0.0 if new else resampler.offsets[joint, axis]
            if trust > 0:
                offset += pull * ((positions[one, axis] + positions[other, axis]) / 2 - base - offset)
            resampler.offsets[joint, axis] = offset
            resampler.earlier[joint, axis] = base + offset if afresh else resampler.latest[joint, axis]
            resampler.latest[joint, axis] = base + offset


@inner_kernel
def step(resampler: Resampler, index: int, steps: int) -> int:
    """Sets `resampler.pose` to one of the latest frame's steps. Returns the body's age in steps: 0 is afresh."""
    behind = np.float32((steps - 1 - index) / steps)
    for joint in range(len(resampler.pose)):
        for axis in range(3):
            latest = resampler.latest[joint, axis]
            resampler.pose[joint, axis] = latest + behind * (resampler.earlier[joint, axis] - latest)
    resampler.timing[_AGE] += 1
    return int(resampler.timing[_AGE]) - 1


class Segment(NamedTuple):
    """Poses without a long gap."""

    times: Seconds  # (steps,) of the frame that made each
    poses: Floats  # (steps, joints, 3) metres


@kernel
def _all_steps(
    resampler: Resampler, times: Seconds, positions: Floats, confidence: Floats, out: Segment, ages: NDArray[np.int64]
) -> int:
    count = 0
    for row in range(len(times)):
        steps = receive(resampler, times[row], positions[row], confidence[row])
        for index in range(steps):
            if count < len(ages):
                ages[count], out.times[count] = step(resampler, index, steps), times[row]
                for joint in range(len(resampler.pose)):
                    for axis in range(3):
                        out.poses[count, joint, axis] = resampler.pose[joint, axis]
            count += 1
    return count


def segments(recording: Recording, wanted: Layout) -> list[Segment]:
    """The poses that a recogniser would get from the recording's first track."""
    if not recording.tracks:
        return []
    track = recording.tracks[0]
    positions, confidence = np.ascontiguousarray(track.positions), np.ascontiguousarray(track.confidence)
    room, count = 0, 2 * len(track.frames) + 1
    while count > room:  # a second pass, for recordings slower than 15 fps
        room = count
        out = Segment(np.zeros(room), np.zeros((room, len(wanted.joints), 3), np.float32))
        ages = np.zeros(room, np.int64)
        count = _all_steps(
            new_resampler(wanted, recording.layout), recording.times[track.frames], positions, confidence, out, ages
        )
    starts = np.flatnonzero(ages[:count] == 0).tolist()
    return [
        Segment(out.times[start:stop].copy(), out.poses[start:stop].copy())
        for start, stop in zip(starts, [*starts[1:], count], strict=False)
    ]
