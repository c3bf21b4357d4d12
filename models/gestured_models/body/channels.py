"""From a pose to signed channels in the body's own frame: x to its right, y up, z behind it.

Limbs enter as directions, so neither a person's size nor a sensor's idea of bone lengths matters.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import NITE, Floats
from gestured_models.kernels.compilation import inner_kernel, kernel

# The model's joints are NiTE's 15, which every sensor has. The right one follows the left.
HEAD, NECK, SHOULDER, ELBOW, HAND, TORSO, HIP, KNEE, FOOT = (
    NITE.joints.index(name)
    for name in (
        *("Head", "Neck", "LeftShoulder", "LeftElbow", "LeftHand"),
        *("Torso", "LeftHip", "LeftKnee", "LeftFoot"),
    )
)

# Vectors of three channels each. Those up to STROKE come as left, then right.
UPPER_ARM, FOREARM, REACH, HAND_VELOCITY, HAND_FROM_HEAD, THIGH, SHIN, STRIDE, FOOT_VELOCITY = range(0, 18, 2)
HAND_COURSE, STROKE = 18, 20  # where a hand is heading, and where it is from where it lately was, at any size
SPINE, NOD, SHOULDER_LINE, HAND_GAP, FOOT_GAP, TRAVEL, VELOCITY = range(22, 29)
HAND_DISTANCES, SPEEDS, GAIT = range(29, 32)  # three lengths each, which have no sign
VECTORS = 32
LOWER_BODY = frozenset((*range(THIGH, HAND_COURSE), SPINE, FOOT_GAP, GAIT))

_TURN_RATE = 1 / 40  # a step, at which the frame follows the shoulders: a punch's twist stays visible
_DRIFT_RATE = 1 / 45  # a step, at which the body's usual place follows it
_STROKE_RATE = 0.12  # a step, at which a hand's recent place follows it
_SLOW, _SMALL = 0.2, 0.15  # below these a hand's course and stroke fade to 0, so that noise has no direction
_SHORTEST_BONE = 0.02  # metres; a shorter one was never seen, and is taken to be at rest
_ARM = 0.52  # metres; the unit of travel, for someone whose shoulders and arms are of the usual size
_SHOULDER_WIDTH, _HEAD_HEIGHT, _HIP_WIDTH = 0.65, 0.5, 0.22  # in arm lengths; hips in leg lengths
_VELOCITY_GAIN = 3.0  # brings a brisk move's change over two steps to about 1


class Posture(NamedTuple):
    """One body's state."""

    vectors: Floats  # (VECTORS, 3) the result
    channels: Floats  # (3 * VECTORS,) the same memory
    slow: Floats  # (5, 3) the heading of the shoulders, the body's usual place, its size, each hand's recent place
    recent: Floats  # (2, 5, 3) hands, feet and neck at the last two steps


def mirrored_channels(channels: NDArray[Any]) -> NDArray[Any]:
    """(rows, 3 * VECTORS) as the body's mirror image would give them."""
    vectors = channels.reshape(len(channels), VECTORS, 3)
    vectors = vectors[:, [vector ^ 1 if vector < SPINE else vector for vector in range(VECTORS)]]
    vectors[:, :HAND_DISTANCES, 0] *= -1
    vectors[:, [SHOULDER_LINE, HAND_GAP, FOOT_GAP]] *= -1  # they go from left to right
    vectors[:, HAND_DISTANCES:GAIT] = vectors[:, HAND_DISTANCES:GAIT, [1, 0, 2]]
    return vectors.reshape(channels.shape)


def new_posture() -> Posture:
    vectors = np.zeros((VECTORS, 3), np.float32)
    return Posture(vectors, vectors.reshape(-1), np.zeros((5, 3), np.float32), np.zeros((2, 5, 3), np.float32))


@inner_kernel
def _length(x: float, y: float, z: float) -> float:
    return math.sqrt(x * x + y * y + z * z)


@inner_kernel
def _direction(out: Floats, x: float, y: float, z: float, cos: float, sin: float, at_rest: float) -> float:
    length = _length(x, y, z)
    if length < _SHORTEST_BONE:
        out[0], out[1], out[2] = 0, at_rest, 0
    else:
        out[0], out[1], out[2] = (x * cos + z * sin) / length, y / length, (z * cos - x * sin) / length
    return length


@inner_kernel
def _bone(out: Floats, pose: Floats, joint: int, parent: int, cos: float, sin: float, at_rest: float) -> float:
    x, y, z = pose[joint, 0] - pose[parent, 0], pose[joint, 1] - pose[parent, 1], pose[joint, 2] - pose[parent, 2]
    return _direction(out, x, y, z, cos, sin, at_rest)


@inner_kernel
def _heading(slow: Floats, pose: Floats, age: int) -> tuple[float, float]:
    rate = max(_TURN_RATE, 1 / (age + 1))
    for axis in range(3):
        slow[0, axis] += rate * (pose[SHOULDER + 1, axis] - pose[SHOULDER, axis] - slow[0, axis])
    length = _length(slow[0, 0], 0.0, slow[0, 2])
    return (slow[0, 0] / length, slow[0, 2] / length) if length > _SHORTEST_BONE else (1.0, 0.0)


@inner_kernel
def _change(out: Floats, recent: Floats, which: int, now: Floats, age: int) -> None:
    for axis in range(3):
        if age == 0:
            recent[0, which, axis] = recent[1, which, axis] = now[axis]
        out[axis] = _VELOCITY_GAIN * (now[axis] - recent[age & 1, which, axis])
        recent[age & 1, which, axis] = now[axis]


@inner_kernel
def measure(state: Posture, pose: Floats, age: int) -> None:
    """Takes a (15, 3) pose, `age` steps after the body started afresh, and fills `state.vectors`."""
    v, slow = state.vectors, state.slow
    for row in range(len(slow) if age == 0 else 0):  # or whoever was here before would leave a rounding error
        slow[row, 0] = slow[row, 1] = slow[row, 2] = 0
    cos, sin = _heading(slow, pose, age)
    size = _bone(v[SHOULDER_LINE], pose, SHOULDER + 1, SHOULDER, cos, sin, 0.0)
    _bone(v[NOD], pose, HEAD, NECK, cos, sin, 1.0)
    for axis in range(3):
        v[SPINE, axis] = pose[NECK, axis] - (pose[HIP, axis] + pose[HIP + 1, axis]) / 2
    _direction(v[SPINE], v[SPINE, 0], v[SPINE, 1], v[SPINE, 2], cos, sin, 1.0)
    for side in range(2):
        size += _bone(v[UPPER_ARM + side], pose, ELBOW + side, SHOULDER + side, cos, sin, -1.0)
        size += _bone(v[FOREARM + side], pose, HAND + side, ELBOW + side, cos, sin, -1.0)
        _bone(v[THIGH + side], pose, KNEE + side, HIP + side, cos, sin, -1.0)
        _bone(v[SHIN + side], pose, FOOT + side, KNEE + side, cos, sin, -1.0)
        for axis in range(3):
            reach = v[REACH + side, axis] = (v[UPPER_ARM + side, axis] + v[FOREARM + side, axis]) / 2
            shoulder = (side - 0.5) * _SHOULDER_WIDTH * v[SHOULDER_LINE, axis]
            v[HAND_FROM_HEAD + side, axis] = shoulder + reach - _HEAD_HEIGHT * v[NOD, axis]
            v[STRIDE + side, axis] = (v[THIGH + side, axis] + v[SHIN + side, axis]) / 2
        _change(v[HAND_VELOCITY + side], state.recent, side, v[REACH + side], age)
        _change(v[FOOT_VELOCITY + side], state.recent, 2 + side, v[STRIDE + side], age)
    _travel(state, pose, age, cos, sin, size / (2 + _SHOULDER_WIDTH))
    _derive(v, slow, age)


@inner_kernel
def _derive(v: Floats, slow: Floats, age: int) -> None:
    """The vectors that follow from the others."""
    for axis in range(3):
        v[HAND_GAP, axis] = v[HAND_FROM_HEAD + 1, axis] - v[HAND_FROM_HEAD, axis]
        v[FOOT_GAP, axis] = v[STRIDE + 1, axis] - v[STRIDE, axis] + _HIP_WIDTH * v[SHOULDER_LINE, axis]
    for axis in range(3):
        apart = HAND_FROM_HEAD + axis if axis < 2 else HAND_GAP
        v[HAND_DISTANCES, axis] = _length(v[apart, 0], v[apart, 1], v[apart, 2])
        moving = HAND_VELOCITY + axis if axis < 2 else VELOCITY
        v[SPEEDS, axis] = _length(v[moving, 0], v[moving, 1], v[moving, 2])
    for side in range(2):
        for axis in range(3):
            v[HAND_COURSE + side, axis] = v[HAND_VELOCITY + side, axis] / (v[SPEEDS, side] + _SLOW)
            slow[3 + side, axis] += (_STROKE_RATE if age else 1.0) * (v[REACH + side, axis] - slow[3 + side, axis])
            v[STROKE + side, axis] = v[REACH + side, axis] - slow[3 + side, axis]
        size = _length(v[STROKE + side, 0], v[STROKE + side, 1], v[STROKE + side, 2]) + _SMALL
        for axis in range(3):
            v[STROKE + side, axis] /= size
    v[GAIT, 0] = _length(v[TRAVEL, 0], 0.0, v[TRAVEL, 2])
    v[GAIT, 1] = _length(v[FOOT_GAP, 0], 0.0, v[FOOT_GAP, 2])
    v[GAIT, 2] = _length(v[SPINE, 0], 0.0, v[SPINE, 2])


@inner_kernel
def _travel(state: Posture, pose: Floats, age: int, cos: float, sin: float, arm: float) -> None:
    """Where the neck is against its usual place, and how fast it moves: jumps, ducks and steps."""
    v, slow = state.vectors, state.slow
    rate = max(_DRIFT_RATE, 1 / (age + 1))
    slow[2, 0] += rate * (max(arm, _ARM / 4) - slow[2, 0])
    _change(v[VELOCITY], state.recent, 4, pose[NECK], age)
    for axis in range(3):
        slow[1, axis] += (_DRIFT_RATE if age else 1.0) * (pose[NECK, axis] - slow[1, axis])
        v[TRAVEL, axis] = pose[NECK, axis] - slow[1, axis]
    for vector in range(TRAVEL, VELOCITY + 1):
        x, y, z = v[vector, 0] / slow[2, 0], v[vector, 1] / slow[2, 0], v[vector, 2] / slow[2, 0]
        v[vector, 0], v[vector, 1], v[vector, 2] = x * cos + z * sin, y, z * cos - x * sin


@kernel
def _measure_all(state: Posture, poses: Floats, out: Floats) -> None:
    for age in range(len(poses)):
        measure(state, poses[age], age)
        for channel in range(3 * VECTORS):
            out[age, channel] = state.channels[channel]


def channels_of(poses: Floats) -> Floats:
    """(steps, 3 * VECTORS) from (steps, 15, 3) metres."""
    out = np.empty((len(poses), 3 * VECTORS), np.float32)
    _measure_all(new_posture(), np.ascontiguousarray(poses, np.float32), out)
    return out
