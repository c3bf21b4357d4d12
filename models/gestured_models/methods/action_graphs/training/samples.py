"""The performances that graphs are learnt from. A model keeps them, so that a gesture can be added to it later."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import Floats, Layout
from gestured_models.methods.action_graphs.graphs import STRIDE
from gestured_models.methods.instances import labelled_segments
from gestured_models.model import Arrays, Model

_LAG_SPACING = 5  # frames between two time scales
_LONGEST_LAG = 20  # frames; this many are kept from before a performance
_MILLIMETRES = 1000  # in a metre


class Sample(NamedTuple):
    """One performance, at 15 frames a second."""

    gesture: int
    poses: Floats  # (frames, joints, 3) metres, with what came before it where that is known
    first: int  # the frame at which it begins

    @property
    def length(self) -> int:
        return len(self.poses) - self.first


def samples_of(recording: Recording, layout: Layout, gestures: list[str], *, trim_clips: bool) -> Iterator[Sample]:
    for segment in labelled_segments(recording, layout, trim_clips=trim_clips):
        for instance in segment.instances:
            lead = min(_LONGEST_LAG, instance.start // STRIDE)
            poses = segment.poses[instance.start - lead * STRIDE : instance.end + 1 : STRIDE]
            yield Sample(gestures.index(instance.gesture), poses, lead)


def time_scales(samples: Sequence[Sample]) -> list[int]:
    """Section 4.3.2: 1, 5, 10, ... frames, up to the median standard deviation of a gesture's lengths."""
    gestures = {sample.gesture for sample in samples}
    spread = np.median([np.std([each.length for each in samples if each.gesture == gesture]) for gesture in gestures])
    longest = int(np.clip(_LAG_SPACING * np.ceil(spread / _LAG_SPACING), _LAG_SPACING, _LONGEST_LAG))
    return [1, *range(_LAG_SPACING, longest + 1, _LAG_SPACING)]


def as_arrays(samples: Sequence[Sample]) -> Arrays:
    poses = np.concatenate([each.poses - each.poses[0, 0] for each in samples]) * _MILLIMETRES
    limits = np.iinfo(np.int16)
    return {
        "samples": poses.round().clip(limits.min, limits.max).astype(np.int16),
        "sample_index": np.array([(each.gesture, len(each.poses), each.first) for each in samples], np.int64),
    }


def samples_in(model: Model) -> list[Sample]:
    index = model.array("sample_index", "<i8", None, 3)
    stored = model.array("samples", "<i2", int(index[:, 1].sum()), len(model.arrays["parts"]), 3)
    poses = np.split(stored / np.float32(_MILLIMETRES), np.cumsum(index[:-1, 1]))
    return [Sample(gesture, each, first) for (gesture, _, first), each in zip(index.tolist(), poses, strict=True)]
