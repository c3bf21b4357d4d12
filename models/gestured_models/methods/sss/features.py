"""SSS features as the classifier sees them: the log of each template's cost, as a small integer."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats
from gestured_models.body.channels import channels_of
from gestured_models.kernels.compilation import inner_kernel, kernel
from gestured_models.kernels.dtw import Dictionary, Sweep, new_sweep, sweep

Features = NDArray[np.int16]

_ONE = 127 << 5  # the bits of 1.0, after the shift


class Extractor(NamedTuple):
    dictionary: Dictionary
    floors: Floats  # (slots,) added to a cost, so that a perfect match is no outlier


@inner_kernel
def compress(costs: Floats, floors: Floats, out: Features) -> None:
    """A float's bits, read as an integer, are its log to base 2, give or take 0.04. These count in 32nds."""
    for slot in range(len(out)):
        out[slot] = (np.float32(costs[slot] + floors[slot]).view(np.int32) >> 18) - _ONE


@kernel
def _extract(extractor: Extractor, state: Sweep, channels: Floats, wanted: NDArray[np.int64], out: Features) -> None:
    frame = 0
    for row in range(len(wanted)):
        while frame <= wanted[row]:
            sweep(extractor.dictionary, state, channels[frame])
            frame += 1
        compress(state.costs, extractor.floors, out[row])


def features_of(extractor: Extractor, poses: Floats, wanted: NDArray[np.int64] | None = None) -> Features:
    """(ticks, slots) from (ticks, 15, 3), or only those of the rising ticks `wanted`."""
    wanted = np.arange(len(poses)) if wanted is None else wanted
    out = np.empty((len(wanted), len(extractor.floors)), np.int16)
    _extract(extractor, new_sweep(extractor.dictionary), channels_of(poses), wanted, out)
    return out
