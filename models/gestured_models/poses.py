"""Turns a body's frames, however they come, into clean poses of a model's joints at an even rate.

Every method starts here. A tick is one step of the even clock. At the sensor's usual 30 fps each frame is
exactly one tick, so nothing is delayed; slower frames are interpolated, and faster ones skipped.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import FARTHEST, INFERRED, Floats, Layout, Seconds
from gestured_models.compiled import inner_kernel, kernel
from gestured_models.joints import JointMap, joint_map

FRAME_RATE = 30.0  # Hz
LONG_GAP = 0.7  # seconds without a usable frame, after which a body starts afresh
_SLACK = 0.75  # ticks by which the clock may lead or lag before a frame counts as other than one tick
_SMALLEST = 0.1  # metres, summed over the axes; a body that fits in less is coincident joints
_INFERRED_PULL = 0.4  # the share of the way that a joint moves towards a position that the sensor only guessed


class Clock(NamedTuple):
    """One body's state."""

    joints: JointMap
    timing: Seconds  # the latest frame's time; the ticks owed; ticks since the body started afresh
    earlier: Floats  # (joints, 3) metres, at the tick before the latest frame
    latest: Floats  # (joints, 3)
    pose: Floats  # (joints, 3) at the current tick
    seen: NDArray[np.bool_]  # (joints,) at all, since the body started afresh
    offsets: Floats  # (joints, 3) of each joint from its parent


_TIME, _OWED, _AGE = range(3)


def new_clock(wanted: Layout, sensor: Layout) -> Clock:
    joints = joint_map(wanted, sensor)
    earlier, latest, pose, offsets = np.zeros((4, len(joints.order), 3), np.float32)
    timing = np.array([-np.inf, 0.0, 0.0])
    return Clock(joints, timing, earlier, latest, pose, np.zeros(len(joints.order), np.bool_), offsets)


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
def receive(clock: Clock, time: float, positions: Floats, confidence: Floats) -> int:
    """Takes a frame and says how many ticks it makes. Call `tick` for each."""
    timing = clock.timing
    elapsed = time - timing[_TIME]
    if not math.isfinite(time) or -LONG_GAP < elapsed <= 0 or not _is_a_body(positions, confidence):
        return 0
    timing[_TIME] = time
    if abs(elapsed) >= LONG_GAP:
        ticks, timing[_OWED], timing[_AGE] = 1, 0.0, 0.0
    else:
        owed = timing[_OWED] + elapsed * FRAME_RATE
        ticks = 1 if abs(owed - 1) < _SLACK else int(owed + 0.5)
        timing[_OWED] = owed - ticks
    if ticks:
        _place_joints(clock, positions, confidence, timing[_AGE] == 0)
    return ticks


@inner_kernel
def _coincide(positions: Floats, ours: NDArray[np.int64], theirs: NDArray[np.int64]) -> bool:
    """A limb that has collapsed into one point was not seen, whatever the sensor says of it."""
    apart = 0.0
    for axis in range(3):
        apart += abs(positions[ours[0], axis] - positions[theirs[0], axis])
        apart += abs(positions[ours[1], axis] - positions[theirs[1], axis])
    return apart == 0


@inner_kernel
def _place_joints(clock: Clock, positions: Floats, confidence: Floats, afresh: bool) -> None:
    """A lost joint keeps its place beside its parent; one never seen lies on its parent."""
    for joint in clock.joints.order:
        one, other = clock.joints.sources[joint, 0], clock.joints.sources[joint, 1]
        trust, other_trust = _trust(positions, confidence, one), _trust(positions, confidence, other)
        if trust > other_trust:
            other = one
        elif trust < other_trust:
            one, trust = other, other_trust
        parent = clock.joints.parents[joint]
        if (
            parent >= 0
            and not afresh
            and _coincide(positions, clock.joints.sources[joint], clock.joints.sources[parent])
        ):
            trust = 0.0
        new = afresh or not clock.seen[joint]
        clock.seen[joint] = trust > 0 or not new
        pull = 1.0 if trust > INFERRED or new else _INFERRED_PULL
        for axis in range(3):
            base = clock.latest[parent, axis] if parent >= 0 else 0.0
            offset = 0.0 if new else clock.offsets[joint, axis]
            if trust > 0:
                offset += pull * ((positions[one, axis] + positions[other, axis]) / 2 - base - offset)
            clock.offsets[joint, axis] = offset
            clock.earlier[joint, axis] = base + offset if afresh else clock.latest[joint, axis]
            clock.latest[joint, axis] = base + offset


@inner_kernel
def tick(clock: Clock, index: int, ticks: int) -> int:
    """Sets `clock.pose` to one of the latest frame's ticks. Returns the body's age in ticks: 0 is afresh."""
    behind = np.float32((ticks - 1 - index) / ticks)
    for joint in range(len(clock.pose)):
        for axis in range(3):
            latest = clock.latest[joint, axis]
            clock.pose[joint, axis] = latest + behind * (clock.earlier[joint, axis] - latest)
    clock.timing[_AGE] += 1
    return int(clock.timing[_AGE]) - 1


class Stretch(NamedTuple):
    """Poses without a long gap."""

    times: Seconds  # (ticks,) of the frame that made each
    poses: Floats  # (ticks, joints, 3) metres


@kernel
def _all_ticks(
    clock: Clock, times: Seconds, positions: Floats, confidence: Floats, out: Stretch, ages: NDArray[np.int64]
) -> int:
    count = 0
    for row in range(len(times)):
        ticks = receive(clock, times[row], positions[row], confidence[row])
        for index in range(ticks):
            if count < len(ages):
                ages[count], out.times[count] = tick(clock, index, ticks), times[row]
                for joint in range(len(clock.pose)):
                    for axis in range(3):
                        out.poses[count, joint, axis] = clock.pose[joint, axis]
            count += 1
    return count


def stretches(recording: Recording, wanted: Layout) -> list[Stretch]:
    """The poses that a recogniser would get from the recording's first track."""
    if not recording.tracks:
        return []
    track = recording.tracks[0]
    positions, confidence = np.ascontiguousarray(track.positions), np.ascontiguousarray(track.confidence)
    room, count = 0, 2 * len(track.frames) + 1
    while count > room:  # a second pass, for recordings slower than 15 fps
        room = count
        out = Stretch(np.zeros(room), np.zeros((room, len(wanted.joints), 3), np.float32))
        ages = np.zeros(room, np.int64)
        count = _all_ticks(
            new_clock(wanted, recording.layout), recording.times[track.frames], positions, confidence, out, ages
        )
    starts = np.flatnonzero(ages[:count] == 0).tolist()
    return [
        Stretch(out.times[start:stop].copy(), out.poses[start:stop].copy())
        for start, stop in zip(starts, [*starts[1:], count], strict=False)
    ]
