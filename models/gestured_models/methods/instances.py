"""Labelled performances as steps of a sensor's own joints, for the two published methods."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gestured_drivers.recording import Label, Recording
from gestured_drivers.skeleton import NITE, Floats, Layout, Seconds
from gestured_models.body.bones import bones_of
from gestured_models.body.resampling import segments
from gestured_models.errors import ModelError
from gestured_models.method import TrainOptions
from gestured_models.methods.sss.takes import POINT_SHARE, SHORTEST, active_steps, outline


class Instance(NamedTuple):
    gesture: str
    start: int
    end: int  # included
    point: int  # where none is given, a little past the middle


class Labelled(NamedTuple):
    """A segment of poses."""

    times: Seconds
    poses: Floats  # (steps, joints, 3)
    instances: list[Instance]


def common_layout(recordings: Sequence[Recording]) -> Layout:
    """The one with the fewest joints, which all the others have too."""
    return min((recording.layout for recording in recordings), key=lambda layout: len(layout.joints))


def refuse_mirrors(options: TrainOptions) -> None:
    if options.either_side:
        raise ModelError(f"--either-side needs the method sss: with {options.method}, give examples of both sides")


def labelled_segments(recording: Recording, layout: Layout, *, trim_clips: bool = True) -> Iterator[Labelled]:
    labels = _trimmed(recording) if recording.clip and trim_clips else recording.labels or ()
    for times, poses in segments(recording, layout):
        instances = []
        for label in labels:
            start, stop = np.searchsorted(times, label.start), np.searchsorted(times, label.end, side="right")
            point = int(
                start + POINT_SHARE * (stop - start) if label.point is None else np.searchsorted(times, label.point)
            )
            if stop - start >= SHORTEST and (label.point is None or times[0] < label.point <= times[-1]):
                instances.append(Instance(label.gesture, int(start), int(stop) - 1, point))
        yield Labelled(times, poses, instances)


def _trimmed(clip: Recording) -> list[Label]:
    found = segments(clip, NITE)
    if not found or not clip.labels:
        return []
    times, poses = max(found, key=lambda segment: len(segment.times))
    start, end = active_steps(outline(bones_of(poses), upper_only=False)) or (0, -1)
    return [Label(clip.labels[0].gesture, float(times[start]), float(times[end]))]
