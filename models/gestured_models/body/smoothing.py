"""The One Euro filter (Casiez, Roussel and Vogel, CHI 2012): steady when a value rests, and quick when it moves."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_models.body.resampling import FRAME_RATE
from gestured_models.kernels.compilation import inner_kernel

_SPEED_CUTOFF = 1.0  # Hz; the paper's value


class OneEuro(NamedTuple):
    """The state of a filter for each of several values. Each field is (values,)."""

    resting_cutoff: NDArray[np.float64]  # Hz
    beta: NDArray[np.float64]  # the Hz that the cutoff gains for each unit a second of speed
    slack: NDArray[np.float64]  # a value that stays this near the smoothed one counts as resting
    smoothed: NDArray[np.float64]
    speed: NDArray[np.float64]


def new_one_euro(settings: list[tuple[float, float, float]]) -> OneEuro:
    """From each value's resting cutoff, beta and slack."""
    resting_cutoff, beta, slack = np.array(settings).T.copy()
    return OneEuro(resting_cutoff, beta, slack, np.zeros(len(beta)), np.zeros(len(beta)))


@inner_kernel
def _weight(cutoff: float) -> float:
    return 1 / (1 + FRAME_RATE / (2 * math.pi * cutoff))


@inner_kernel
def smooth(state: OneEuro, raw: NDArray[np.float64], afresh: bool) -> None:
    """Takes one step's values, and updates `state.smoothed`."""
    for index in range(len(state.smoothed)):
        if afresh:
            state.smoothed[index], state.speed[index] = raw[index], 0.0
        change = raw[index] - state.smoothed[index]
        state.speed[index] += _weight(_SPEED_CUTOFF) * (change * FRAME_RATE - state.speed[index])
        speed = max(abs(state.speed[index]) - state.slack[index] * FRAME_RATE, 0.0)
        cutoff = state.resting_cutoff[index] + state.beta[index] * speed
        state.smoothed[index] += _weight(cutoff) * change
