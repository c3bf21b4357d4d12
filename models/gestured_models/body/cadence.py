"""Steps a second, from a signal that swings one way as the left knee comes up and the other way for the right.

A sensor's guesses at hidden legs swing too. Real footsteps mirror each other, and in a run the whole body bounces.
"""

import math

import numpy as np
from numpy.typing import NDArray

from gestured_models.body.resampling import FRAME_RATE
from gestured_models.kernels.compilation import inner_kernel

_LEAST_SWING = 0.09  # leg lengths by which the signal must turn back; a shuffle swings twice as far
_SMOOTHING = 0.5  # the weight of a new value, which takes out the jitter of single frames
_QUICKEST, _SLOWEST = 3, 36  # steps of the resampler a footstep; anything quicker is a sensor's noise
_OVERDUE = 7  # steps by which a footstep is late when the person has stopped
_IN_RHYTHM = 3  # footsteps; a single kick or lunge makes at most two
_LEAST_BOUNCE = 0.02  # leg lengths that the shoulders rise and fall in each footstep of a jog
_ALIKE_IF_BOUNCING, _ALIKE = 0.75, 0.93  # the correlation of the signal with the opposite of the footstep before
_LEAST_WINDOW = 22  # steps over which that is taken, since noise is alike for a moment by chance
_HISTORY = 128  # steps, which hold three of the slowest footsteps

# The state follows a ring of the signal's latest values.
_EXTREME, _HEADING, _SINCE, _LAST, _USUAL, _FOOTSTEPS, _BOUNCES, _HEIGHT, _UP, _DOWN, _RATE = range(
    _HISTORY, _HISTORY + 11
)


def new_cadence() -> NDArray[np.float64]:
    return np.zeros(_RATE + 1)


@inner_kernel
def _likeness(state: NDArray[np.float64], age: int, footstep: int) -> float:
    window = max(2 * footstep, _LEAST_WINDOW)
    now = then = now_now = then_then = now_then = 0.0
    for back in range(window):
        one, other = state[(age - back) % _HISTORY], state[(age - back - footstep) % _HISTORY]
        now, then = now + one, then + other
        now_now, then_then, now_then = now_now + one * one, then_then + other * other, now_then + one * other
    spread = (window * now_now - now * now) * (window * then_then - then * then)
    return float(now * then - window * now_then) / math.sqrt(abs(spread) + 1e-12)


@inner_kernel
def cadence(state: NDArray[np.float64], swing: float, height: float, age: int, legs_clear: bool) -> float:
    """Takes one step's signal, and the shoulders' height in leg lengths. Each turning point is a footstep."""
    if age == 0:
        for index in range(_EXTREME + 1):
            state[index] = swing
        state[_HEADING], state[_SINCE], state[_HEIGHT] = 0.0, _SLOWEST, height
    signal = state[age % _HISTORY] = _SMOOTHING * swing + (1 - _SMOOTHING) * state[(age - 1) % _HISTORY]
    state[_UP if height > state[_HEIGHT] else _DOWN] += abs(height - state[_HEIGHT])
    state[_HEIGHT] = height
    state[_SINCE] += 1
    if not legs_clear or state[_SINCE] >= (state[_USUAL] + _OVERDUE if state[_RATE] else _SLOWEST):
        state[_FOOTSTEPS] = state[_RATE] = 0.0
    beyond = signal - state[_EXTREME]
    if beyond * state[_HEADING] > 0:
        state[_EXTREME] = signal
    elif abs(beyond) > _LEAST_SWING:
        interval = state[_SINCE]
        state[_FOOTSTEPS] = state[_FOOTSTEPS] + 1 if _QUICKEST < interval < _SLOWEST else 0.0
        state[_BOUNCES] = state[_BOUNCES] + 1 if min(state[_UP], state[_DOWN]) > _LEAST_BOUNCE else 0.0
        state[_USUAL] = (interval + state[_LAST]) / 2  # a left and a right footstep, since the two often differ
        state[_EXTREME], state[_HEADING], state[_LAST] = signal, beyond, interval
        state[_SINCE] = state[_UP] = state[_DOWN] = 0.0
        least = _ALIKE_IF_BOUNCING if state[_BOUNCES] >= _IN_RHYTHM else _ALIKE
        if state[_RATE] or (
            state[_FOOTSTEPS] >= _IN_RHYTHM and _likeness(state, age, int(state[_USUAL] + 0.5)) > least
        ):
            state[_RATE] = FRAME_RATE / state[_USUAL]
    return float(state[_RATE])
