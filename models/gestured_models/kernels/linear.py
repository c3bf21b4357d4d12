"""The one linear map from a frame's SSS features to its scores, in floats or in small integers."""

from typing import Any

from numpy.typing import NDArray

from gestured_models.kernels.compilation import inner_kernel
from gestured_models.kernels.dtw import Dictionary, aligned


def by_slot(dictionary: Dictionary, per_template: NDArray[Any]) -> NDArray[Any]:
    """(rows, templates) as (rows, slots), with zeros in the lanes that only pad a block."""
    slots = len(dictionary.channels)
    placed = aligned(len(per_template) * slots, per_template.dtype).reshape(-1, slots)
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
