"""Dynamic time warping against many templates at once: over a stream, and between whole sequences."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gestured_drivers.skeleton import Floats
from gestured_models.compiled import inner_kernel, kernel
from gestured_models.recurrence import LANES, advance_scalar_column, advance_vector_column

_CACHE_LINE = 64  # bytes


class Template(NamedTuple):
    channel: int  # the first of its channels, which are neighbours
    values: Floats  # (length, 1 or 3 channels)


class Dictionary(NamedTuple):
    """Templates in blocks of LANES that share a length and a width. A slot is one lane of one block."""

    values: Floats  # flat; a block is (length, width, LANES)
    blocks: NDArray[np.int64]  # (blocks, 2) length and width
    channels: NDArray[np.uint16]  # flat; a block is (width, LANES)
    slots: NDArray[np.int64]  # (templates,) where each went


class Sweep(NamedTuple):
    """One stream's state against a dictionary."""

    columns: Floats  # flat; a block is (length, LANES)
    samples: Floats  # the latest frame's values, laid out like the dictionary's channels
    costs: Floats  # (slots,) of the best match that ends at the latest frame


def aligned(size: int, dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """Zeros that start on a cache line, so that no vector straddles two."""
    length = size * np.dtype(dtype).itemsize
    raw = np.zeros(length + _CACHE_LINE, np.uint8)
    return raw[-raw.ctypes.data % _CACHE_LINE :][:length].view(dtype)


def pack(templates: Sequence[Template]) -> Dictionary:
    by_shape: dict[tuple[int, ...], list[int]] = {}
    for index, template in enumerate(templates):
        by_shape.setdefault(template.values.shape, []).append(index)
    slots = np.zeros(len(templates), np.int64)
    blocks: list[tuple[int, ...]] = []
    values, channels = [], []
    for shape, members in sorted(by_shape.items()):
        slots[members] = len(blocks) * LANES + np.arange(len(members))
        members += members[-1:] * (-len(members) % LANES)
        blocks += [shape] * (len(members) // LANES)
        stacked = np.array([templates[member].values for member in members]).reshape(-1, LANES, *shape)
        values.append(np.moveaxis(stacked, 1, -1).ravel())
        first = np.array([templates[member].channel for member in members]).reshape(-1, 1, LANES)
        channels.append((first + np.arange(shape[1])[:, None]).ravel())
    flat = np.concatenate(values, out=aligned(sum(map(len, values))))
    return Dictionary(flat, np.array(blocks, np.int64), np.concatenate(channels).astype(np.uint16), slots)


def new_sweep(dictionary: Dictionary) -> Sweep:
    columns = aligned(int(dictionary.blocks[:, 0].sum()) * LANES)
    columns[:] = np.inf
    return Sweep(columns, aligned(len(dictionary.channels)), aligned(len(dictionary.blocks) * LANES))


@inner_kernel
def forget(state: Sweep) -> None:
    for cell in range(len(state.columns)):
        state.columns[cell] = np.inf


@inner_kernel
def sweep(dictionary: Dictionary, state: Sweep, channels: Floats) -> None:
    """Subsequence DTW (SSS paper, equations 1 and 2): takes one frame's finite channels, updates `costs`."""
    columns, samples = state.columns, state.samples
    for at in range(len(samples)):
        samples[at] = channels[dictionary.channels[at]]
    values_at = column_at = sample_at = 0
    for block in range(len(dictionary.blocks)):
        rows, width = dictionary.blocks[block, 0], dictionary.blocks[block, 1]
        if width == 1:
            advance_scalar_column(dictionary.values, values_at, columns, column_at, samples, sample_at, rows, 0, 0)
        else:
            advance_vector_column(dictionary.values, values_at, columns, column_at, samples, sample_at, rows, 0, 0)
        values_at += rows * width * LANES
        column_at += rows * LANES
        sample_at += width * LANES
        last_row, costs = columns[column_at - LANES :], state.costs[block * LANES :]
        for lane in range(LANES):
            costs[lane] = last_row[lane]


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


def subsequence_costs(dictionary: Dictionary, channels: Floats, wanted: NDArray[np.int64] | None = None) -> Floats:
    """The SSS features of (frames, channels), as (frames, templates); or only of the rising `wanted` frames."""
    frames = np.arange(len(channels)) if wanted is None else wanted
    return _sweep_frames(dictionary, new_sweep(dictionary), np.ascontiguousarray(channels, np.float32), frames)


@kernel
def _whole_costs(values: Floats, lengths: NDArray[np.int64], series: Floats, edges: NDArray[np.int64]) -> Floats:
    costs = np.empty((len(edges) - 1, len(lengths)), np.float32)
    column, sample = np.empty(len(values), np.float32), np.empty(LANES, np.float32)
    for index in range(len(costs)):
        column[:] = np.inf
        for at in range(edges[index], edges[index + 1]):
            sample[:] = series[at]
            corner = 0 if at == edges[index] else np.inf
            advance_scalar_column(values, 0, column, 0, sample, 0, len(values) // LANES, np.inf, corner)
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
