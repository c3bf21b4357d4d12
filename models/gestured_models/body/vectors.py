"""Three-dimensional vectors as tuples, which compiled code keeps in registers."""

import math
from typing import TypeAlias

from gestured_drivers.skeleton import Floats
from gestured_models.kernels.compilation import inner_kernel

Vector: TypeAlias = tuple[float, float, float]

SHORTEST_BONE = 0.02  # metres; a shorter one was never seen


@inner_kernel
def joint_at(pose: Floats, joint: int) -> Vector:
    return float(pose[joint, 0]) + 0.0, float(pose[joint, 1]) + 0.0, float(pose[joint, 2]) + 0.0


@inner_kernel
def minus(one: Vector, other: Vector) -> Vector:
    return one[0] - other[0], one[1] - other[1], one[2] - other[2]


@inner_kernel
def midway(one: Vector, other: Vector) -> Vector:
    return (one[0] + other[0]) / 2, (one[1] + other[1]) / 2, (one[2] + other[2]) / 2


@inner_kernel
def dot(one: Vector, other: Vector) -> float:
    return one[0] * other[0] + one[1] * other[1] + one[2] * other[2]


@inner_kernel
def length(vector: Vector) -> float:
    return math.sqrt(dot(vector, vector))


@inner_kernel
def direction(bone: Vector, at_rest: float) -> Vector:
    """A unit vector. A bone that was never seen points up if `at_rest` is 1, and down if it is -1."""
    size = length(bone)
    return (bone[0] / size, bone[1] / size, bone[2] / size) if size > SHORTEST_BONE else (0.0, at_rest, 0.0)


@inner_kernel
def degrees_between(one: Vector, other: Vector) -> float:
    """Of two unit vectors."""
    return math.degrees(math.acos(clipped(dot(one, other), -1.0, 1.0)))


@inner_kernel
def clipped(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value
