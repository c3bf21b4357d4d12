"""The pitch of a sensor that has found no floor, judged by how a person stands before it.

A recogniser's `vertical` follows the body within seconds. This does not, so that a held bow stays a bow.
"""

import math

import numpy as np
from numpy.typing import NDArray

from gestured_models.body.vectors import Vector, clipped, dot, length
from gestured_models.kernels.compilation import inner_kernel

_MEMORY = 1800.0  # steps of standing over which the estimate is averaged
_STRAIGHT_LEGS = 0.9  # leg lengths from the hips to the feet, at least
_STRAIGHT_BODY = math.cos(math.radians(20))  # between the legs and the spine; trackers bend a straight body a little
_SIDEWAYS = math.sin(math.radians(8))  # the most by which the spine of someone who stands leans across the view
_SLOUCH = math.radians(15)  # of the pitch of someone who does not stand straight, this much is their own
_SLOUCH_WEIGHT = 0.02  # of such a step
_ENOUGH = 10.0  # the weight of evidence, beyond which only standing counts
_STEEPEST = math.radians(60)  # beyond this the person is lying down


def new_tilt() -> NDArray[np.float64]:
    """The estimate in radians, and the weight of its evidence."""
    return np.zeros(2)


@inner_kernel
def estimate_tilt(state: NDArray[np.float64], legs: Vector, spine: Vector, leg_length: float, afresh: bool) -> float:
    """From the lines up from the feet to the hips, and on to the shoulders. Upwards leans away by the result."""
    if afresh:
        state[0] = state[1] = 0.0
    on_legs = length(legs) > _STRAIGHT_LEGS * leg_length
    straight = dot(legs, spine) > _STRAIGHT_BODY * length(legs) * length(spine)
    standing = on_legs and straight and abs(spine[0]) < _SIDEWAYS * length(spine)
    pitch = math.atan2(legs[2] + spine[2], legs[1] + spine[1])
    if not standing:  # in a crouch the whole body is upright, in a bow the legs, and on a chair the spine
        part = math.atan2(legs[2], legs[1]) if on_legs else math.atan2(spine[2], spine[1])
        pitch = part if abs(part) < abs(pitch) else pitch
    if abs(pitch) < _STEEPEST and (standing or state[1] < _ENOUGH):
        weight = 1.0 if standing else _SLOUCH_WEIGHT
        pitch -= 0.0 if standing else clipped(pitch, -_SLOUCH, _SLOUCH)
        state[1] = clipped(state[1] + weight, 0.0, _MEMORY)
        state[0] += weight / state[1] * (pitch - state[0])
    return float(state[0])
