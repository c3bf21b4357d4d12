"""Labelled recordings as training needs them: segments of upright bones, with each performance's bounds in steps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gestured_drivers.recording import Label, Recording
from gestured_drivers.skeleton import NITE, Floats, Seconds
from gestured_models.body.bones import bones_of, facing_the_sensor
from gestured_models.body.resampling import FRAME_RATE, segments
from gestured_models.body.segmentation import SHORTEST, action_point, active_steps, descriptor
from gestured_models.body.vertical import upright
from gestured_models.methods.instances import instance_of
from gestured_models.methods.sss.clips import padded


@dataclass(frozen=True, eq=False)
class Performance:
    """`start`, `point` and `end` are steps of its take."""

    gesture: str
    start: float
    point: float
    end: float
    pointed: bool  # the point was given, not worked out
    chain: int = 0  # its gesture and side, as the classifier's index


@dataclass(frozen=True, eq=False)
class Take:
    bones: Floats  # (steps, 15, 3)
    performances: tuple[Performance, ...]
    labels: tuple[Label, ...]  # one for each of those, in seconds from the take's first step
    recording: int  # the index of the one that it came from


def takes_of(recordings: Sequence[Recording], upper_only: bool) -> list[Take]:
    return [take for index, each in enumerate(recordings) for take in _takes(each, index, upper_only)]


def _takes(recording: Recording, index: int, upper_only: bool) -> Iterator[Take]:
    labels = recording.labels or ()
    found = [
        (times, facing_the_sensor(bones_of(poses if upper_only else upright(poses))))
        for times, poses in segments(recording, NITE)
        if len(times) >= SHORTEST
    ]
    if recording.clip and labels and found:
        bones, start, end = padded(max((bones for _, bones in found), key=len), upper_only)
        point = action_point(descriptor(bones, upper_only), start, end)
        performance = Performance(labels[0].gesture, start, point, end, pointed=False)
        yield Take(bones, (performance,), (Label(labels[0].gesture, 0.0, len(bones) / FRAME_RATE),), index)
        return
    for times, bones in found:
        described = descriptor(bones, upper_only)
        seen = [each for label in labels if (each := _seen(label, times, described))]
        seen.sort(key=lambda each: each[0].point)
        yield Take(bones, tuple(each for each, _ in seen), tuple(label for _, label in seen), index)


def _seen(label: Label, times: Seconds, described: Floats) -> tuple[Performance, Label] | None:
    """A label in steps of a segment, and in seconds from its start. None if too little of it lies in there."""
    if not (instance := instance_of(label, times)):  # the body may have been lost just at the point
        return None if label.point is None else _seen(replace(label, point=None), times, described)
    start, end, point = instance.start, instance.end, float(instance.point)
    given = Label(label.gesture, start / FRAME_RATE, end / FRAME_RATE)
    if label.point is not None:
        given = replace(given, point=point / FRAME_RATE)
    else:
        if (active := active_steps(described[start : end + 1])) and np.ptp(active) > SHORTEST:
            start += active[0]
        point = action_point(described, start, end)
    start = max(0, min(start, int(point) - SHORTEST))
    return Performance(label.gesture, start, point, max(end, point), given.point is not None), given
