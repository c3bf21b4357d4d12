"""Poses as bones, the form in which training turns, mirrors, segments and mixes them.

Bones are (steps, 15, 3) metres: each joint's offset from its parent, and the torso's own position.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from gestured_drivers.skeleton import NITE, Floats
from gestured_models.body.channels import ELBOW, FOOT, HAND, HEAD, HIP, KNEE, NECK, SHOULDER, TORSO
from gestured_models.body.joints import ancestors

ARMS = ([ELBOW, HAND], [ELBOW + 1, HAND + 1])
LEGS = ([KNEE, FOOT], [KNEE + 1, FOOT + 1])
TRUNK = [HEAD, NECK, SHOULDER, SHOULDER + 1, HIP, HIP + 1]
LIMBS = (*ARMS, *LEGS)

_JOINTS = range(len(NITE.joints))
_SUM_TO_ROOT = np.array([[other in ancestors(NITE, joint) for other in _JOINTS] for joint in _JOINTS], np.float32)

AT_REST = np.zeros((len(NITE.joints), 3), np.float32)  # an adult who stands and faces the sensor
AT_REST[[HEAD, NECK, TORSO]] = (0, 0.27, 0), (0, 0.21, 0), (0, 0.1, 2.5)
for _joint, _bone in (
    *((SHOULDER, (-0.17, 0, 0)), (ELBOW, (-0.05, -0.26, 0.01)), (HAND, (-0.01, -0.25, -0.07))),
    *((HIP, (-0.09, -0.21, 0)), (KNEE, (-0.02, -0.45, 0)), (FOOT, (-0.01, -0.39, 0.04))),
):
    AT_REST[_joint], AT_REST[_joint + 1] = _bone, np.multiply(_bone, (-1, 1, 1))


def bones_of(poses: Floats) -> Floats:
    bones = poses - poses[:, NITE.parents]
    bones[:, TORSO] = poses[:, TORSO]
    return bones


def poses_of(bones: Floats) -> Floats:
    return _SUM_TO_ROOT @ bones


def mirrored(bones: Floats) -> Floats:
    return bones[:, NITE.opposites] * np.array([-1, 1, 1], np.float32)


def at_steps(values: Floats, steps: NDArray[np.floating]) -> Floats:
    """Linear interpolation along the first axis."""
    steps = np.clip(steps, 0, len(values) - 1)
    before = steps.astype(np.int64)
    share = (steps - before).astype(np.float32).reshape(-1, *[1] * (values.ndim - 1))
    return np.asarray(values[before] * (1 - share) + values[np.minimum(before + 1, len(values) - 1)] * share)


def smoothed(values: Floats, steps: int) -> Floats:
    """The mean of the `steps` around each, along the first axis."""
    padded = values[np.arange(-(steps // 2) - 1, len(values) + (steps - 1) // 2).clip(0, len(values) - 1)]
    sums = np.cumsum(padded, axis=0, dtype=np.float64)
    return ((sums[steps:] - sums[:-steps]) / steps).astype(np.float32)


def wander(rng: Generator, steps: int, period: float, *shape: int) -> Floats:
    """Smooth noise of about unit size that changes over `period` steps."""
    keys = rng.standard_normal((int(steps / period) + 2, *shape), np.float32)
    position = np.arange(steps) / period
    return at_steps(keys, position - np.sin(2 * np.pi * position) / 12) * np.float32(0.92)


def turned(vectors: Floats, angles: NDArray[np.floating] | float) -> Floats:
    """(steps, n, 3) about the vertical, by radians a step: from x towards z."""
    cos, sin = (np.asarray(function(angles), np.float32).reshape(-1, 1) for function in (np.cos, np.sin))
    x, y, z = np.moveaxis(vectors, -1, 0)
    return np.stack([x * cos - z * sin, y, z * cos + x * sin], axis=-1)


def facing_the_sensor(bones: Floats) -> Floats:
    """Turned as a whole, so that bones of different recordings can be mixed."""
    x, _, z = (bones[:, SHOULDER + 1] - bones[:, SHOULDER]).mean(axis=0)
    return turned(bones, -np.arctan2(z, x))
