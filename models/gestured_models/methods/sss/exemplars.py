"""Rejection. An event has to resemble an example of its gesture, and must not resemble a counter-example more.

An exemplar is the encoder's embedding at two moments of one performance. Its similarity to a movement is the mean,
over those moments, of the best cosine that the movement has reached.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats
from gestured_models.kernels.compilation import inner_kernel
from gestured_models.methods.sss.encoder import HISTORY, STRIDE

MOMENTS = (0.78, 1.0)  # shares of the way from a performance's start to its action point
GESTURE, COUNTER = range(2)  # the columns of `Exemplars.table`
_MARGIN = 8  # steps before a movement's start that are looked at too


class Exemplars(NamedTuple):
    embeddings: Floats  # (exemplars, moments, dimensions) unit vectors
    table: NDArray[np.int64]  # (exemplars, 2)
    bounds: Floats  # (gestures,) the least similarity of a taught gesture's event


@inner_kernel
def similarity(exemplars: Exemplars, gesture: int, counter: int, history: Floats, age: int, duration: float) -> float:
    """Of the last `duration` steps to the gesture's nearest example or counter-example; -1 if it has none."""
    nearest, first = -1.0, max(age - min(int(duration) + _MARGIN, HISTORY - 1), 0)
    for index in range(len(exemplars.table)):
        if exemplars.table[index, GESTURE] == gesture and exemplars.table[index, COUNTER] == counter:
            total = 0.0
            for moment in range(len(MOMENTS)):
                wanted, best = exemplars.embeddings[index, moment], np.float32(-1)
                for step in range(age, first - 1, -STRIDE):
                    seen, cosine = history[step % HISTORY], np.float32(0)
                    for dimension in range(len(wanted)):
                        cosine += wanted[dimension] * seen[dimension]
                    best = max(best, cosine)
                total += float(best)
            nearest = max(nearest, total / len(MOMENTS))
    return nearest
