"""Turns poses upright by what the person's own body says of the vertical, for a sensor that is tilted."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import NITE, Floats
from gestured_models.body.channels import FOOT, HIP, KNEE, NECK, TORSO
from gestured_models.kernels.compilation import inner_kernel, kernel

_MEMORY = 300  # steps over which the estimate is averaged, so that a bow or a lean is not taken for a tilt
_STRAIGHT = 0.95  # the distance from neck to feet, as a share of the path along the body, of someone standing
_SPINE_WEIGHT = 0.03  # of a step in which the person is not standing straight, and only the spine tells
_LEVEL_WEIGHT = 0.1  # of the first guess, that the sensor is level
_STEEPEST = 0.5  # the cosine of a tilt beyond which the person is lying down


class Vertical(NamedTuple):
    """One body's state."""

    up: NDArray[np.float64]  # (2,) the weighted sum of y and z of the body's long axis
    torso: NDArray[np.float64]  # (2, 3) where it last was, as seen and upright
    pose: Floats  # (15, 3) the result


def new_vertical() -> Vertical:
    return Vertical(np.zeros(2), np.zeros((2, 3)), np.zeros((len(NITE.joints), 3), np.float32))


@inner_kernel
def _between(pose: Floats, upper: int, lower: int) -> tuple[float, float, float]:
    """The y, z and length of the line up from the middle of a pair of joints to the neck, or to another pair."""
    other = upper + (upper != NECK)
    x = (pose[upper, 0] + pose[other, 0] - pose[lower, 0] - pose[lower + 1, 0]) / 2
    y = (pose[upper, 1] + pose[other, 1] - pose[lower, 1] - pose[lower + 1, 1]) / 2
    z = (pose[upper, 2] + pose[other, 2] - pose[lower, 2] - pose[lower + 1, 2]) / 2
    return y, z, math.sqrt(x * x + y * y + z * z) + 1e-6


@inner_kernel
def level(state: Vertical, pose: Floats, age: int) -> None:
    """Takes a (15, 3) pose and fills `state.pose`. A change of the estimate turns the body and does not move it."""
    up, torso, spine, weight = state.up, state.torso, _between(pose, NECK, HIP), 1.0
    y, z, length = _between(pose, NECK, FOOT)
    if length < _STRAIGHT * (spine[2] + _between(pose, HIP, KNEE)[2] + _between(pose, KNEE, FOOT)[2]):
        (y, z, length), weight = spine, _SPINE_WEIGHT
    if age == 0:
        up[0], up[1] = _LEVEL_WEIGHT, 0
        for axis in range(3):
            torso[0, axis] = torso[1, axis] = 0
    if y > _STEEPEST * length:
        up[0] += weight * y / length - up[0] / _MEMORY
        up[1] += weight * z / length - up[1] / _MEMORY
    size = math.sqrt(up[0] * up[0] + up[1] * up[1])
    cos, sin = up[0] / size, up[1] / size
    for joint in range(len(pose)):
        x, y, z = pose[joint, 0] - torso[0, 0], pose[joint, 1] - torso[0, 1], pose[joint, 2] - torso[0, 2]
        state.pose[joint, 0] = torso[1, 0] + x
        state.pose[joint, 1] = torso[1, 1] + y * cos + z * sin
        state.pose[joint, 2] = torso[1, 2] + z * cos - y * sin
    for axis in range(3):
        torso[0, axis], torso[1, axis] = pose[TORSO, axis], state.pose[TORSO, axis]


@kernel
def _level_all(state: Vertical, poses: Floats) -> None:
    for age in range(len(poses)):
        level(state, poses[age], age)
        for joint in range(poses.shape[1]):
            for axis in range(3):
                poses[age, joint, axis] = state.pose[joint, axis]


def upright(poses: Floats) -> Floats:
    """(steps, 15, 3) as `level` gives them one by one."""
    levelled = np.array(poses, np.float32, order="C")
    _level_all(new_vertical(), levelled)
    return levelled
