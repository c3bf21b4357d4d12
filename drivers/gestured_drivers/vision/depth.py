"""Lifts landmarks by a depth image, for every sensor that has one.

A pixel's depth may belong to something in front of the joint, or to the wall behind a thin arm. So a measurement counts
only as far as it agrees with where the pose model expects the joint.
"""

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats
from gestured_drivers.vision.blazepose import ANKLE, COUNT, ELBOW, HIP, KNEE, SHOULDER, WRIST
from gestured_drivers.vision.shots import Depth

_TRUNK = [SHOULDER, SHOULDER + 1, HIP, HIP + 1]
# Twelve points on the chest and belly, each a mix of those four.
_ON_THE_TRUNK = np.array(
    [np.outer((1 - down, down), (1 - over, over)).ravel() for down in (0.1, 0.3, 0.5, 0.7) for over in (0.2, 0.5, 0.8)],
    np.float32,
)
_LEAST_ON_THE_TRUNK = 3
_WINDOW = np.indices((5, 5)).reshape(2, -1).T * 2 - 4  # pixels around a landmark
_TRUNK_RADIUS, _LIMB_RADIUS = 0.09, 0.04  # metres from the surface that the sensor sees to the joint
# Each joint, with the landmarks that it carries along; and the metres by which the model may be wrong about it.
_LIMBS = [
    (joint + side, slice(joint + side, stop, 2), doubt)
    for joint, stop, doubt in ((ELBOW, HIP, 0.12), (WRIST, HIP, 0.25), (KNEE, COUNT, 0.25), (ANKLE, COUNT, 0.3))
    for side in (0, 1)
]


def _metres_at(depth: Depth, pixels: NDArray[np.floating]) -> NDArray[np.floating]:
    """0 where unknown, or outside the image."""
    columns, rows = np.moveaxis(pixels.astype(np.intp), -1, 0)
    inside = (columns >= 0) & (columns < depth.shape[1]) & (rows >= 0) & (rows < depth.shape[0])
    return np.asarray(depth[rows * inside, columns * inside] * inside / 1000)


def measured_distances(depth: Depth, pixels: Floats, visible: NDArray[np.bool_], guessed: Floats) -> Floats:
    """(landmarks,) metres along the optical axis, in place of those that were `guessed` from the image."""
    surface = _metres_at(depth, _ON_THE_TRUNK @ pixels[_TRUNK])
    known = surface > 0
    if known.sum() < _LEAST_ON_THE_TRUNK:
        return guessed
    # Scaling keeps each joint on its ray, and gives a child a child's size. Arms in front hide part of the trunk, so
    # the farther readings are the true ones.
    scales = np.sort(((surface + _TRUNK_RADIUS) / (_ON_THE_TRUNK @ guessed[_TRUNK]))[known])
    z = guessed * float(scales[len(scales) * 3 // 5])
    around = _metres_at(depth, pixels[:, None] + _WINDOW) + _LIMB_RADIUS
    for joint, carried, doubt in _LIMBS:
        if visible[joint]:
            errors = around[joint] - z[joint]
            agreement = np.exp(-((errors / doubt) ** 4))
            z[carried] += agreement @ errors / (agreement.sum() + 1)  # with few that agree, the guess stands
    return z
