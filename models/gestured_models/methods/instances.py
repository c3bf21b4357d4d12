"""Turns labels, which are in seconds, into steps of resampled poses for training."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gestured_drivers.recording import Label, Recording
from gestured_drivers.skeleton import NITE, Floats, Layout, Seconds
from gestured_models.body.bones import bones_of
from gestured_models.body.resampling import FRAME_RATE, segments
from gestured_models.body.segmentation import POINT_SHARE, SHORTEST, active_steps, descriptor
from gestured_models.errors import ModelError
from gestured_models.method import TrainOptions

_LEAST_SEEN = 1 / 3  # of a label without an action point


class Instance(NamedTuple):
    """One performance, in steps of its segment."""

    gesture: str
    start: int
    end: int  # included
    point: int  # the action point; where the label gives none, a little past the middle


class LabelledSegment(NamedTuple):
    times: Seconds
    poses: Floats  # (steps, joints, 3) metres
    instances: list[Instance]


def instance_of(label: Label, times: Seconds) -> Instance | None:
    """The label in steps of the segment with these times. None if it has too little of the label, or not its point."""
    start, stop = int(np.searchsorted(times, label.start)), int(np.searchsorted(times, label.end, side="right"))
    if label.point is None:
        point = int(start + POINT_SHARE * (stop - start))
        seen = stop - start >= max(SHORTEST, _LEAST_SEEN * (label.end - label.start) * FRAME_RATE)
    else:
        point = int(np.searchsorted(times, label.point))
        seen = SHORTEST - 1 <= point < len(times)
    return Instance(label.gesture, max(min(start, stop - SHORTEST), 0), stop - 1, point) if seen else None


def labelled_segments(recording: Recording, layout: Layout, *, trim_clips: bool = True) -> Iterator[LabelledSegment]:
    """`trim_clips` leaves the standing still at both ends of a pre-cut clip out of its instance."""
    labels = _trimmed(recording) if recording.clip and trim_clips else recording.labels or ()
    for times, poses in segments(recording, layout):
        yield LabelledSegment(times, poses, [each for label in labels if (each := instance_of(label, times))])


def _trimmed(clip: Recording) -> list[Label]:
    found = segments(clip, NITE)
    if not found or not clip.labels:
        return []
    times, poses = max(found, key=lambda segment: len(segment.times))
    start, end = active_steps(descriptor(bones_of(poses))) or (0, -1)
    return [Label(clip.labels[0].gesture, float(times[start]), float(times[end]))]


def common_layout(recordings: Sequence[Recording]) -> Layout:
    """The one with the fewest joints, which all the others have too."""
    return min((recording.layout for recording in recordings), key=lambda layout: len(layout.joints))


def refuse_either_side(options: TrainOptions) -> None:
    if options.either_side:
        raise ModelError(f"`either_side` needs `method='sss'`: with {options.method}, give examples of both sides")
