"""Dynamic time warping against many templates at once: over a stream, and between whole sequences."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gestured_drivers.skeleton import Floats
from gestured_models.kernels.compilation import inner_kernel, kernel
from gestured_models.kernels.recurrence import LANES, advance_columns

_CACHE_LINE = 64  # bytes


class Template(NamedTuple):
    channel: int
    values: Floats  # (length,)


class Dictionary(NamedTuple):
    """Templates in blocks of LANES that share a length. A slot is one lane of one block."""

    values: Floats  # (rows of all blocks * LANES,)
    rows: NDArray[np.int64]  # (blocks + 1,) where each block's begin
    channels: NDArray[np.uint16]  # (slots,)
    slots: NDArray[np.int64]  # (templates,) where each went


class Sweep(NamedTuple):
    """One stream's state against a dictionary."""

    columns: Floats  # laid out like the dictionary's values
    costs: Floats  # (slots,) of the best match that ends at the latest frame


def aligned(size: int, dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """Zeros that start on a cache line, so that no vector straddles two."""
    length = size * np.dtype(dtype).itemsize
    raw = np.zeros(length + _CACHE_LINE, np.uint8)
    return raw[-raw.ctypes.data % _CACHE_LINE :][:length].view(dtype)


def pack(templates: Sequence[Template]) -> Dictionary:
    by_length: dict[int, list[int]] = {}
    for index, template in enumerate(templates):
        by_length.setdefault(len(template.values), []).append(index)
    slots = np.zeros(len(templates), np.int64)
    lengths: list[int] = []
    values, channels = [np.zeros(0, np.float32)], []
    for length, members in sorted(by_length.items()):
        slots[members] = len(lengths) * LANES + np.arange(len(members))
        members += members[-1:] * (-len(members) % LANES)
        lengths += [length] * (len(members) // LANES)
        values.append(np.array([templates[member].values for member in members]).reshape(-1, LANES, length).mT.ravel())
        channels += [templates[member].channel for member in members]
    flat = np.concatenate(values, out=aligned(sum(map(len, values))))
    return Dictionary(flat, np.cumsum([0, *lengths]), np.array(channels, np.uint16), slots)


def new_sweep(dictionary: Dictionary) -> Sweep:
    columns = aligned(len(dictionary.values))
    columns[:] = np.inf
    return Sweep(columns, aligned(len(dictionary.channels)))


@inner_kernel
def forget(state: Sweep) -> None:
    for cell in range(len(state.columns)):
        state.columns[cell] = np.inf


@inner_kernel
def sweep(dictionary: Dictionary, state: Sweep, channels: Floats) -> None:
    """Subsequence DTW (SSS paper, equations 1 and 2): takes one frame's finite channels, updates `costs`."""
    costs, rows = state.costs, dictionary.rows
    for slot in range(len(costs)):  # each slot holds its channel's value until its cost takes that place
        costs[slot] = channels[dictionary.channels[slot]]
    for block in range(len(rows) - 1):
        advance_columns(dictionary.values, state.columns, costs, rows[block], rows[block + 1], block, 0, 0)
        last_row, own = state.columns[(rows[block + 1] - 1) * LANES :], costs[block * LANES :]
        for lane in range(LANES):
            own[lane] = last_row[lane]


@kernel
def _sweep_frames(dictionary: Dictionary, state: Sweep, channels: Floats, wanted: NDArray[np.int64]) -> Floats:
    costs = np.empty((len(wanted), len(dictionary.slots)), np.float32)
    frame = 0
    for row in range(len(wanted)):
        while frame <= wanted[row]:
            sweep(dictionary, state, channels[frame])
            frame += 1
        for template in range(len(dictionary.slots)):
            costs[row, template] = state.costs[np.uint64(dictionary.slots[template])]
    return costs


def subsequence_costs(
    dictionary: Dictionary, channels: Floats, wanted: NDArray[np.int64] | None = None, state: Sweep | None = None
) -> Floats:
    """The SSS features of (frames, channels) as (frames, templates), or only those of the rising `wanted`.

    With a `state`, the frames carry on from those of the last call.
    """
    frames = np.arange(len(channels)) if wanted is None else wanted
    return _sweep_frames(dictionary, state or new_sweep(dictionary), np.ascontiguousarray(channels, np.float32), frames)


@kernel
def _whole_costs(values: Floats, lengths: NDArray[np.int64], series: Floats, edges: NDArray[np.int64]) -> Floats:
    costs = np.empty((len(edges) - 1, len(lengths)), np.float32)
    column, sample = np.empty(len(values), np.float32), np.empty(LANES, np.float32)
    for index in range(len(costs)):
        column[:] = np.inf
        for at in range(edges[index], edges[index + 1]):
            sample[:] = series[at]
            corner = 0 if at == edges[index] else np.inf
            advance_columns(values, column, sample, 0, len(values) // LANES, 0, np.inf, corner)
        for lane in range(len(lengths)):
            costs[index, lane] = column[(lengths[lane] - 1) * LANES + lane]
    return costs


def pairwise_costs(series: Sequence[Floats], others: Sequence[Floats] | None = None) -> Floats:
    """(series, others) DTW distances between whole one-channel sequences; without `others`, among `series`."""
    templates = series if others is None else others
    flat = np.concatenate(series).astype(np.float32)
    edges = np.cumsum([0, *map(len, series)])
    costs = np.zeros((len(series), len(templates)), np.float32)
    for first in range(0, len(templates), LANES):
        members = templates[first : first + LANES]
        lengths = np.array([len(member) for member in members], np.int64)
        values = aligned(lengths.max() * LANES)
        for lane, member in enumerate(members):
            values[lane::LANES][: len(member)] = member
        known = first if others is None else 0  # the distance is symmetric
        costs[known:, first : first + LANES] = _whole_costs(values, lengths, flat, edges[known:])
    return costs if others is not None else np.maximum(costs, costs.T)
