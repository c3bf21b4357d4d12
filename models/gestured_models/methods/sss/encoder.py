"""The pretrained encoder: a dense layer and an LSTM over the channels, and an embedding of the movement so far."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats
from gestured_models.body.channels import VECTORS
from gestured_models.kernels.compilation import inner_kernel
from gestured_models.kernels.dtw import aligned
from gestured_models.kernels.linear import Tiled, apply

STRIDE = 2  # steps of the stream for each of the encoder's, which so runs at 15 Hz
UNIT = 1024  # activations are int16 multiples of one over this
LIMIT = 7.9  # of a channel and of the dense layer's output, so that sums of their products fit 32 bits
HISTORY = 64  # of the encoder's steps for which embeddings are kept


class Encoder(NamedTuple):
    dense: Tiled  # from the channels
    gates: Tiled  # from the dense layer's output and the state, in PyTorch's order: input, forget, cell, output
    embedding: Tiled  # from the state

    @property
    def size(self) -> int:
        """Of the state. It is 0 in a model of version 1, which has no encoder."""
        return self.gates.outputs // 4


class Memory(NamedTuple):
    """One body's state."""

    channels: NDArray[np.int16]
    inputs: NDArray[np.int16]  # the dense layer's output, then the state
    state: NDArray[np.int16]  # the same memory as the end of `inputs`
    cells: Floats
    values: Floats  # scratch
    embeddings: Floats  # (HISTORY, dimensions) unit vectors, each at its step modulo HISTORY


def new_memory(encoder: Encoder) -> Memory:
    dense = encoder.dense.outputs
    channels, inputs = aligned(3 * VECTORS, np.int16), aligned(dense + encoder.size, np.int16)
    values = aligned(max(encoder.gates.outputs, dense))
    embeddings = np.zeros((HISTORY, encoder.embedding.outputs), np.float32)
    return Memory(channels, inputs, inputs[dense:], aligned(encoder.size), values, embeddings)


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
def encode(encoder: Encoder, memory: Memory, channels: Floats, step: int) -> None:
    """Takes the channels at one of the encoder's steps, of which 0 starts afresh."""
    size, values, cells = len(memory.cells), memory.values, memory.cells
    for unit in range(size if step == 0 else 0):
        cells[unit] = memory.state[unit] = 0
    _as_integers(channels, -LIMIT, memory.channels)
    apply(encoder.dense, memory.channels, values)
    _as_integers(values, 0.0, memory.inputs[: encoder.dense.outputs])
    apply(encoder.gates, memory.inputs, values)
    forget, new, shown = values[size:], values[2 * size :], values[3 * size :]
    for unit in range(size):
        cells[unit] = _sigmoid(forget[unit]) * cells[unit] + _sigmoid(values[unit]) * _tanh(new[unit])
    for unit in range(size):
        shown[unit] = _sigmoid(shown[unit]) * _tanh(cells[unit])
    _as_integers(shown, -LIMIT, memory.state)

    embedding, squares = memory.embeddings[step % HISTORY], np.float32(1e-12)
    apply(encoder.embedding, memory.state, embedding)
    for index in range(len(embedding)):
        squares += embedding[index] * embedding[index]
    for index in range(len(embedding)):
        embedding[index] /= np.float32(math.sqrt(squares))
