"""Linear maps from features to scores, in floats or with int8 weights."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats
from gestured_models.kernels.compilation import inner_kernel
from gestured_models.kernels.dtw import Dictionary, aligned


class Linear(NamedTuple):
    weights: NDArray[np.int8]  # (outputs, inputs)
    scales: Floats  # (outputs,) of each row of weights
    bias: Floats


def by_slot(dictionary: Dictionary, per_template: NDArray[Any]) -> NDArray[Any]:
    """(rows, templates) as (rows, slots), with zeros in the lanes that only pad a block."""
    slots = len(dictionary.channels)
    placed = aligned(len(per_template) * slots, per_template.dtype).reshape(len(per_template), slots)
    placed[:, dictionary.slots] = per_template
    return placed


@inner_kernel
def score(weights: NDArray[Any], features: NDArray[Any], out: NDArray[Any]) -> None:
    """`weights` is (scores, slots). It adds up in the type of `out`. Four rows share each load of a feature."""
    last, kind = len(out) - 1, out.dtype.type
    for row in range(0, len(out), 4):
        second, third, fourth = min(row + 1, last), min(row + 2, last), min(row + 3, last)
        one, two, three, four = weights[row], weights[second], weights[third], weights[fourth]
        a = b = c = d = kind(0)
        for slot in range(len(features)):
            a = kind(a + one[slot] * features[slot])
            b = kind(b + two[slot] * features[slot])
            c = kind(c + three[slot] * features[slot])
            d = kind(d + four[slot] * features[slot])
        out[row], out[second], out[third], out[fourth] = a, b, c, d


@inner_kernel
def apply(linear: Linear, inputs: NDArray[np.int16], sums: NDArray[np.int32], out: Floats) -> None:
    """Fills the start of `out`. `sums` is scratch, and at least as long."""
    score(linear.weights, inputs, sums[: len(linear.bias)])
    for row in range(len(linear.bias)):
        out[row] = np.float32(sums[row]) * linear.scales[row] + linear.bias[row]


def quantised(prefix: str, weights: Floats, bias: Floats, mean: Floats | None = None) -> dict[str, NDArray[Any]]:
    """A linear map as a model's arrays. Weights of int8 keep it in the processor's cache.

    The bias absorbs the rounding at the `mean` input.
    """
    scales = (np.abs(weights).max(axis=1, initial=0) / 127 + 1e-12).astype(np.float32)
    rounded = (weights / scales[:, None]).round().astype(np.int8)
    error = 0 if mean is None else (weights - rounded * scales[:, None]) @ mean
    return {f"{prefix}weights": rounded, f"{prefix}scales": scales, f"{prefix}bias": (bias + error).astype(np.float32)}
