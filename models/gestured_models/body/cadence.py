"""Steps a second, from a signal that swings one way as the left knee comes up and the other way for the right."""

import numpy as np
from numpy.typing import NDArray

from gestured_models.body.resampling import FRAME_RATE
from gestured_models.kernels.compilation import inner_kernel

_LEAST_SWING = 0.09  # leg lengths by which the signal must turn back; a shuffle swings twice as far
_SMOOTHING = 0.5  # the weight of a new value, which takes out the jitter of single frames
_QUICKEST, _SLOWEST = 0.11, 1.2  # seconds a footstep; anything quicker is a sensor's noise
_UNEVEN = 2.2  # the most by which one footstep outlasts the next in a steady rhythm
_OVERDUE = 0.27  # seconds by which a footstep is late when the person has stopped
_IN_RHYTHM = 3  # intervals; a single kick or lunge makes at most two

_SIGNAL, _EXTREME, _HEADING, _SINCE, _LAST, _USUAL, _COUNT = range(7)


def new_cadence() -> NDArray[np.float64]:
    return np.zeros(_COUNT + 1)


@inner_kernel
def cadence(state: NDArray[np.float64], swing: float, afresh: bool) -> float:
    """Takes one step's signal. Each turning point of it is a footstep."""
    if afresh:
        state[_SIGNAL] = state[_EXTREME] = swing
        state[_HEADING], state[_SINCE], state[_COUNT] = 0.0, _SLOWEST, 0.0
    state[_SIGNAL] += _SMOOTHING * (swing - state[_SIGNAL])
    state[_SINCE] += 1 / FRAME_RATE
    beyond = state[_SIGNAL] - state[_EXTREME]
    if beyond * state[_HEADING] > 0:
        state[_EXTREME] = state[_SIGNAL]
    elif abs(beyond) > _LEAST_SWING:
        interval, last = state[_SINCE], state[_LAST]
        in_turn = state[_EXTREME] * state[_HEADING] > 0  # each knee gets ahead of the other; a glitch moves only one
        steady = state[_COUNT] >= _IN_RHYTHM or (in_turn and last / _UNEVEN < interval < last * _UNEVEN)
        state[_COUNT] = (state[_COUNT] + 1 if steady else 1.0) if _QUICKEST < interval < _SLOWEST else 0.0
        state[_USUAL] = (interval + last) / 2  # a left and a right footstep, since the two often differ
        state[_EXTREME], state[_HEADING], state[_SINCE], state[_LAST] = state[_SIGNAL], beyond, 0.0, interval
    if state[_COUNT] >= _IN_RHYTHM and state[_SINCE] > state[_USUAL] + _OVERDUE:
        state[_COUNT] = 0.0
    return float(1 / state[_USUAL]) if state[_COUNT] >= _IN_RHYTHM else 0.0
