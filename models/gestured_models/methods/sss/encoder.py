"""The pretrained encoder: a dense layer and an LSTM over the channels, and an embedding of the movement so far.

It has two views of a body, which share its weights. One reads the even steps as they are, and the other reads the odd
steps in a mirror. They err differently, so together they give fewer false events, and neither hand is favoured.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats
from gestured_models.body.channels import VECTORS
from gestured_models.kernels.compilation import inner_kernel
from gestured_models.kernels.dtw import aligned
from gestured_models.kernels.linear import Tiled, apply

STRIDE = VIEWS = 2  # each view reads every second step, and so runs at 15 Hz
UNIT = 1024  # activations are int16 multiples of one over this
LIMIT = 7.9  # of a channel and of the dense layer's output, so that sums of their products fit 32 bits
HISTORY = 128  # steps for which embeddings are kept


class Encoder(NamedTuple):
    dense: tuple[Tiled, Tiled]  # from the channels, for each view
    gates: Tiled  # from the dense layer's output and a view's state, in PyTorch's order: input, forget, cell, output
    embedding: Tiled  # from a view's state

    @property
    def size(self) -> int:
        """Of the state of both views. It is 0 in a model of version 1, which has no encoder."""
        return VIEWS * self.gates.outputs // 4

    @property
    def dimensions(self) -> int:
        """Of the embedding of both views."""
        return VIEWS * self.embedding.outputs


class Memory(NamedTuple):
    """One body's state."""

    channels: NDArray[np.int16]
    inputs: NDArray[np.int16]  # scratch for the dense layer's output, then a view's state
    values: Floats  # scratch
    state: NDArray[np.int16]  # of one view, then of the other
    cells: Floats  # (VIEWS, units)
    embeddings: Floats  # (HISTORY, dimensions) unit vectors, each at its step modulo HISTORY


def new_memory(encoder: Encoder) -> Memory:
    dense, units = encoder.dense[0].outputs, encoder.size // VIEWS
    return Memory(
        aligned(3 * VECTORS, np.int16),
        aligned(dense + units, np.int16),
        aligned(max(encoder.gates.outputs, dense)),
        aligned(encoder.size, np.int16),
        aligned(encoder.size).reshape(VIEWS, units),
        np.zeros((HISTORY, encoder.dimensions), np.float32),
    )


@inner_kernel
def _tanh(value: np.float32) -> np.float32:
    """A Padé approximant, within 0.0001. Unlike the C library's, it runs on whole vectors."""
    x = min(max(value, np.float32(-4.97)), np.float32(4.97))
    square = x * x
    above = x * (np.float32(135135) + square * (np.float32(17325) + square * (np.float32(378) + square)))
    return above / (
        np.float32(135135) + square * (np.float32(62370) + square * (np.float32(3150) + square * np.float32(28)))
    )


@inner_kernel
def _sigmoid(value: np.float32) -> np.float32:
    half = np.float32(0.5)
    return half + half * _tanh(half * value)


@inner_kernel
def _as_integers(values: Floats, least: float, out: NDArray[np.int16]) -> None:
    for index in range(len(out)):
        out[index] = np.int32(np.rint(min(max(values[index], np.float32(least)), np.float32(LIMIT)) * np.float32(UNIT)))


@inner_kernel
def _advance(encoder: Encoder, memory: Memory, view: int, age: int) -> None:
    values, cells, dense = memory.values, memory.cells[view], encoder.dense[view]
    units, dimensions = len(cells), encoder.embedding.outputs
    state, before = memory.state[view * units : (view + 1) * units], memory.inputs[dense.outputs :]
    for unit in range(units if age == 0 else 0):
        cells[unit] = state[unit] = 0
    apply(dense, memory.channels, values)
    _as_integers(values, 0.0, memory.inputs[: dense.outputs])
    for unit in range(units):
        before[unit] = state[unit]
    apply(encoder.gates, memory.inputs, values)
    forget, new, shown = values[units:], values[2 * units :], values[3 * units :]
    for unit in range(units):
        cells[unit] = _sigmoid(forget[unit]) * cells[unit] + _sigmoid(values[unit]) * _tanh(new[unit])
    for unit in range(units):
        shown[unit] = _sigmoid(shown[unit]) * _tanh(cells[unit])
    _as_integers(shown, -LIMIT, state)

    embedding = memory.embeddings[age % HISTORY][view * dimensions : (view + 1) * dimensions]
    apply(encoder.embedding, state, embedding)
    squares = np.float32(1e-12)
    for index in range(dimensions):
        squares += embedding[index] * embedding[index]
    for index in range(dimensions):
        embedding[index] /= np.float32(math.sqrt(VIEWS * squares))


@inner_kernel
def encode(encoder: Encoder, memory: Memory, channels: Floats, age: int) -> None:
    """Takes one step's channels. Both views start afresh at an `age` of 0, and then they take turns."""
    _as_integers(channels, -LIMIT, memory.channels)
    now, before = memory.embeddings[age % HISTORY], memory.embeddings[(age - 1) % HISTORY]
    for index in range(len(now)):
        now[index] = before[index]
    for view in range(VIEWS):
        if age == 0 or age % VIEWS == view:
            _advance(encoder, memory, view, age)
