"""Section 4.3: a pre-cut clip is one sample, and its features are its whole DTW distances to the templates."""

from collections.abc import Callable, Sequence

import numpy as np

from gestured_drivers.skeleton import Floats, Layout
from gestured_models.kernels.dtw import Template, pack, subsequence_costs
from gestured_models.methods.sss_paper.distances import Pairs, distances_of
from gestured_models.methods.whole_clips import facing_the_sensor

# The weight of the body's forward axis. Depth is a sensor's noisiest axis, and with unequal weights a pair's distance
# also says something of its direction.
DEPTH_WEIGHT = 0.5
# Two sequences that both begin with this value can only be matched from their starts, since no real match costs as
# much. That makes the sweep's subsequence DTW a DTW of whole sequences.
_ANCHOR = 1000.0


def clip_series(poses: Floats, layout: Layout, pairs: Pairs, length: int, depth_weight: float = DEPTH_WEIGHT) -> Floats:
    """(length, pairs) distances at evenly spaced steps, so that a long clip costs no more than a short one."""
    chosen = poses[np.linspace(0, len(poses) - 1, length).round().astype(np.int64)]
    return distances_of(pairs, facing_the_sensor(chosen, layout, chosen) * np.array([1, 1, depth_weight], np.float32))


def whole_costs(templates: Sequence[Template]) -> Callable[[Floats], Floats]:
    """A function from a (steps, channels) series to its (templates,) DTW distances."""
    dictionary = pack([Template(channel, np.insert(values, 0, _ANCHOR)) for channel, values in templates])

    def costs(series: Floats) -> Floats:
        return np.ravel(subsequence_costs(dictionary, np.insert(series, 0, _ANCHOR, axis=0), np.array([len(series)])))

    return costs
