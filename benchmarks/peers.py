"""What gestured is timed against, and how. A figure is a ratio to a peer in the same run."""

import statistics
import time

import numba
import numpy as np

TEMPLATES, LENGTH, CHANNELS = 3420, 35, 171  # the SSS paper's dictionary


def seconds(job, repeats=5):
    """The median, after a first run that warms up."""
    job()
    spans = []
    for _ in range(repeats):
        began = time.perf_counter()
        job()
        spans.append(time.perf_counter() - began)
    return statistics.median(spans)


@numba.njit(cache=True)
def plain_sweep(templates, channel_of, columns, frames):
    """Template by template, as anyone would first write it."""
    for frame in frames:
        for index in range(len(templates)):
            value, above, diagonal = frame[channel_of[index]], 0.0, 0.0
            for row in range(templates.shape[1]):
                before = columns[index, row]
                above = columns[index, row] = abs(value - templates[index, row]) + min(above, before, diagonal)
                diagonal = before


def plain_sweep_seconds():
    """For one frame."""
    rng = np.random.default_rng(0)
    templates, frames = rng.random((TEMPLATES, LENGTH)), rng.random((500, CHANNELS))
    channel_of, columns = np.arange(TEMPLATES) % CHANNELS, np.zeros_like(templates)
    return seconds(lambda: plain_sweep(templates, channel_of, columns, frames)) / len(frames)


def times(ratio):
    return f"{ratio:.2f}×" if ratio < 3 else f"{ratio:.1f}×" if ratio < 30 else f"{ratio:.0f}×"
