"""From one person's landmarks to a skeleton in the room.

The model is exact about where a landmark lies in the image, and vague about how far away it is. So each joint is put
on the ray through its pixel, and only its distance along that ray comes from the model, or from a depth image.
"""

import math

import numpy as np

from gestured_drivers.skeleton import INFERRED, KINECT1, LOST, TRACKED, Floats
from gestured_drivers.vision.blazepose import (
    ANKLE,
    COUNT,
    EAR,
    ELBOW,
    HIP,
    INDEX,
    KNEE,
    PINKY,
    SHOULDER,
    TOE,
    WRIST,
    Landmarks,
)
from gestured_drivers.vision.depth import measured_distances
from gestured_drivers.vision.shots import Depth, Lens

_SETTLING = 0.3  # seconds over which a person's distance is smoothed: their apparent size trembles by 1 to 3%
_NEAREST = 0.4  # of that distance. A hand that was guessed to be at the lens would shrink to a point there.
_VISIBLE, _HIDDEN = 0.5, 0.2

# The model takes someone who stands upright to lean towards the camera, the shins and the head most. These slopes,
# in metres of depth for a metre of height, undo that.
_BODY_SLOPE, _SHIN_SLOPE, _HEAD_SLOPE = 0.07, 0.3, 0.2
# Against measured depth, it also puts the hands this many metres too near.
_HAND_CORRECTION = np.float32(0.08) * np.isin(np.arange(COUNT), range(WRIST, HIP))


def _mean(*landmarks: int) -> Floats:
    weights = np.zeros(COUNT, np.float32)
    weights[list(landmarks)] = 1 / len(landmarks)
    return weights


def _joint_weights() -> Floats:
    """(joints, landmarks): each of the Kinect v1's joints as a mean of landmarks."""
    head, shoulders, hips = (_mean(left, left + 1) for left in (EAR, SHOULDER, HIP))
    weights = {
        "HipCenter": 0.9 * hips + 0.1 * shoulders,
        "Spine": 0.7 * hips + 0.3 * shoulders,
        "ShoulderCenter": 0.65 * shoulders + 0.35 * head,
        "Head": head,
    }
    parts = {
        "Shoulder": SHOULDER,
        "Elbow": ELBOW,
        "Wrist": WRIST,
        "Hip": HIP,
        "Knee": KNEE,
        "Ankle": ANKLE,
        "Foot": TOE,
    }
    for offset, side in enumerate(("Left", "Right")):
        weights |= {part + side: _mean(landmark + offset) for part, landmark in parts.items()}
        weights["Hand" + side] = _mean(PINKY + offset, INDEX + offset)
    return np.array([weights[joint] for joint in KINECT1.joints], np.float32)


def _lean_correction() -> Floats:
    """(landmarks, landmarks): what to add to each one's z, from everyone's y."""
    correction = -_BODY_SLOPE * np.eye(COUNT, dtype=np.float32)
    correction[:SHOULDER] -= _HEAD_SLOPE * (_mean(EAR, EAR + 1) - _mean(SHOULDER, SHOULDER + 1))
    for side in (0, 1):
        correction[ELBOW + side : HIP : 2] = correction[SHOULDER + side]
        correction[ANKLE + side :: 2] -= _SHIN_SLOPE * (_mean(ANKLE + side) - _mean(KNEE + side))
    return correction


_JOINTS, _LEAN_CORRECTION = _joint_weights(), _lean_correction()
_SOURCES = _JOINTS > 0
_IN_A_LEG = np.arange(COUNT) >= KNEE
# Size is judged by the landmarks that a gesture moves least.
_STEADY = _mean(EAR, EAR + 1) / 4 + 2 * _mean(SHOULDER, SHOULDER + 1, HIP, HIP + 1) + _mean(*range(KNEE, ANKLE + 2))


class Placement:
    """One person's state."""

    def __init__(self) -> None:
        self._time = -math.inf
        self._distance = 0.0  # metres, as judged by their apparent size

    def __call__(
        self, time: float, found: Landmarks, size: tuple[int, int], lens: Lens, depth: Depth | None = None
    ) -> tuple[Floats, Floats]:
        """Positions and confidence in the Kinect v1's layout. `size` is the image's columns and rows."""
        inside = ((found.pixels >= 0) & (found.pixels < size)).all(axis=1)
        visibility = found.visibility * inside
        weights = _STEADY * (visibility + 0.05)
        weights /= weights.sum()
        rate = 1 - math.exp((self._time - time) / _SETTLING)
        self._distance += rate * (lens.focal_length * _metres_a_pixel(found, weights) - self._distance)
        self._time = time

        z = found.metres[:, 2] + _LEAN_CORRECTION @ found.metres[:, 1] + _HAND_CORRECTION
        z = np.maximum(z + (self._distance - weights @ z), _NEAREST * self._distance)
        if depth is not None:
            z = measured_distances(depth, found.pixels, visibility > _VISIBLE, z)
        # A hidden arm is guessed well enough to use. Hidden legs, as under a desk, are guessed wildly.
        trust = np.where(visibility > _VISIBLE, TRACKED, np.where(_IN_A_LEG & (visibility < _HIDDEN), LOST, INFERRED))
        confidence = np.where(_SOURCES, trust, TRACKED).min(axis=1).astype(np.float32)
        return _JOINTS @ lens.points(found.pixels, z), confidence


def _metres_a_pixel(found: Landmarks, weights: Floats) -> float:
    """How the spread of the landmarks in the model's metres compares with their spread in the image."""
    both = np.hstack([found.metres[:, :2], found.pixels])
    x, y, u, v = (weights @ (both - weights @ both) ** 2).tolist()
    return math.sqrt((x + y) / max(u + v, 1.0))
