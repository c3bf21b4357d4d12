"""Linear maps from features to scores, in floats or with int8 weights."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats
from gestured_models.kernels.compilation import inner_kernel
from gestured_models.kernels.dtw import Dictionary, aligned
from gestured_models.kernels.products import COLUMNS, ROWS, multiply_rows


class Linear(NamedTuple):
    weights: NDArray[np.int8]  # (outputs, inputs)
    scales: Floats  # (outputs,) of each row of weights
    bias: Floats


class Tiled(NamedTuple):
    """A linear map as `apply` reads it, filled up with zeros to whole tiles."""

    tiles: NDArray[np.int8]  # (blocks of rows, blocks of columns, ROWS, COLUMNS)
    scales: Floats
    bias: Floats
    outputs: int


def tiled(linear: Linear) -> Tiled:
    """Its inputs have to be a multiple of COLUMNS."""
    outputs, inputs = linear.weights.shape
    padding = 0, -outputs % ROWS
    weights = np.pad(linear.weights, (padding, (0, 0)))
    tiles = aligned(weights.size, np.int8).reshape(len(weights) // ROWS, inputs // COLUMNS, ROWS, COLUMNS)
    tiles[:] = weights.reshape(len(tiles), ROWS, inputs // COLUMNS, COLUMNS).swapaxes(1, 2)
    return Tiled(tiles, np.pad(linear.scales, padding), np.pad(linear.bias, padding), outputs)


def by_slot(dictionary: Dictionary, per_template: NDArray[Any]) -> NDArray[Any]:
    """(rows, templates) as (rows, slots), with zeros in the lanes that only pad a block."""
    slots = len(dictionary.channels)
    placed = aligned(len(per_template) * slots, per_template.dtype).reshape(len(per_template), slots)
    placed[:, dictionary.slots] = per_template
    return placed


@inner_kernel
def score(weights: Floats, features: Floats, out: Floats) -> None:
    """`weights` is (scores, slots). Four rows share each load of a feature."""
    last = len(out) - 1
    for row in range(0, len(out), 4):
        second, third, fourth = min(row + 1, last), min(row + 2, last), min(row + 3, last)
        one, two, three, four = weights[row], weights[second], weights[third], weights[fourth]
        a = b = c = d = np.float32(0)
        for slot in range(len(features)):
            a += one[slot] * features[slot]
            b += two[slot] * features[slot]
            c += three[slot] * features[slot]
            d += four[slot] * features[slot]
        out[row], out[second], out[third], out[fourth] = a, b, c, d


@inner_kernel
def apply(linear: Tiled, inputs: NDArray[np.int16], out: Floats) -> None:
    """Fills the start of `out`. What follows the outputs may become 0."""
    for block in range(len(linear.tiles)):
        multiply_rows(linear.tiles, inputs, linear.scales, linear.bias, out, block)


def quantised(prefix: str, weights: Floats, bias: Floats, mean: Floats | None = None) -> dict[str, NDArray[Any]]:
    """A linear map as a model's arrays. Weights of int8 keep it in the processor's cache.

    The bias absorbs the rounding at the `mean` input.
    """
    scales = (np.abs(weights).max(axis=1, initial=0) / 127 + 1e-12).astype(np.float32)
    rounded = (weights / scales[:, None]).round().astype(np.int8)
    error = 0 if mean is None else (weights - rounded * scales[:, None]) @ mean
    return {f"{prefix}weights": rounded, f"{prefix}scales": scales, f"{prefix}bias": (bias + error).astype(np.float32)}
