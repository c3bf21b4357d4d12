"""The incremental feature extractor: the log of each template's SSS cost, then the encoder's state, as integers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats
from gestured_models.body.channels import Posture, measure, new_posture
from gestured_models.body.vertical import Vertical, level, new_vertical
from gestured_models.kernels.compilation import inner_kernel, kernel
from gestured_models.kernels.dtw import Dictionary, Sweep, aligned, forget, new_sweep, sweep
from gestured_models.methods.sss.encoder import HISTORY, Encoder, Memory, encode, new_memory

Features = NDArray[np.int16]

_ONE = 127 << 5  # the bits of 1.0, after the shift
STATE_SHIFT = 3  # brings the state to about the spread of the costs, so that one row of int8 weights suits both


class Extractor(NamedTuple):
    dictionary: Dictionary
    floors: Floats  # (slots,) added to a cost, so that a perfect match is no outlier
    encoder: Encoder
    levels: bool  # turns poses upright, which needs the legs

    @property
    def columns(self) -> NDArray[np.int64]:
        """Where the templates' costs and the state are among the features, which also have lanes that only pad."""
        return np.append(self.dictionary.slots, len(self.floors) + np.arange(self.encoder.size))


class Extraction(NamedTuple):
    """One body's state."""

    vertical: Vertical
    posture: Posture
    sweep: Sweep
    memory: Memory
    features: Features  # the result


def new_extraction(extractor: Extractor) -> Extraction:
    features = aligned(len(extractor.floors) + extractor.encoder.size, np.int16)
    return Extraction(
        new_vertical(), new_posture(), new_sweep(extractor.dictionary), new_memory(extractor.encoder), features
    )


@inner_kernel
def compress(costs: Floats, floors: Floats, out: Features) -> None:
    """A float's bits, read as an integer, are its log to base 2, give or take 0.04. These count in 32nds."""
    for slot in range(len(costs)):
        out[slot] = (np.float32(costs[slot] + floors[slot]).view(np.int32) >> 18) - _ONE


@inner_kernel
def extract(extractor: Extractor, state: Extraction, pose: Floats, age: int) -> None:
    """Takes a (15, 3) pose, `age` steps after the body started afresh, and fills `state.features`."""
    encoded = state.features[len(extractor.floors) :]
    if extractor.levels:
        level(state.vertical, pose, age)
        pose = state.vertical.pose
    measure(state.posture, pose, age)
    if age == 0:
        forget(state.sweep)
    sweep(extractor.dictionary, state.sweep, state.posture.channels)
    compress(state.sweep.costs, extractor.floors, state.features)
    if len(encoded):
        encode(extractor.encoder, state.memory, state.posture.channels, age)
        for unit in range(len(encoded)):
            encoded[unit] = state.memory.state[unit] >> STATE_SHIFT


class Extracted(NamedTuple):
    features: Features  # (steps, features)
    embeddings: Floats  # (steps, dimensions)


@kernel
def _extract_all(
    extractor: Extractor, state: Extraction, poses: Floats, wanted: NDArray[np.int64], out: Extracted
) -> None:
    age = 0
    for row in range(len(wanted)):
        while age <= wanted[row]:
            extract(extractor, state, poses[age], age)
            age += 1
        features, embedding = out.features[row], state.memory.embeddings[(age - 1) % HISTORY]
        for index in range(len(features)):
            features[index] = state.features[index]
        for index in range(len(embedding)):
            out.embeddings[row, index] = embedding[index]


def extracted(extractor: Extractor, poses: Floats, wanted: NDArray[np.int64] | None = None) -> Extracted:
    """From (steps, 15, 3) poses, at every step or only at the rising steps `wanted`."""
    wanted, state = np.arange(len(poses)) if wanted is None else wanted, new_extraction(extractor)
    out = Extracted(
        np.empty((len(wanted), len(state.features)), np.int16),
        np.empty((len(wanted), state.memory.embeddings.shape[1]), np.float32),
    )
    _extract_all(extractor, state, np.ascontiguousarray(poses, np.float32), wanted, out)
    return out
