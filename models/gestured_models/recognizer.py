"""Frames in, gestures out, with one stream for each body. Live, replay and `detect` all go through here."""

import math
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Self

import numpy as np

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import KINECT2, Floats, Frame, Layout
from gestured_models.body.resampling import LONG_GAP
from gestured_models.detection import Detection, Progress
from gestured_models.errors import ModelError
from gestured_models.method import Firing, Stream, runtime_of
from gestured_models.model import Model

DEFAULT_SENSITIVITY = 0.5
_SENSITIVITY_RANGE = 7.0  # how far the log-odds of a threshold move from sensitivity 0 to 1
_PROGRESS_STEP = 0.04  # a smaller rise is not worth a message


def thresholds_for(model: Model, sensitivity: float, per_gesture: Mapping[str, float]) -> Floats:
    """(gestures,) the confidence at which each fires."""
    for name in per_gesture.keys() - set(model.gestures):
        near = get_close_matches(name, model.gestures, 1)
        fix = f"did you mean {near[0]}?" if near else f"it has {', '.join(model.gestures)}"
        raise ModelError(f"a sensitivity is set for {name!r}, which the model lacks: {fix}")
    thresholds = []
    for gesture in model.description.gestures:
        if not 0 <= (chosen := per_gesture.get(gesture.name, sensitivity)) <= 1:
            raise ModelError(f"the sensitivity is {chosen:g}: give a number from 0 (strict) to 1 (eager)")
        against = (1 / gesture.threshold - 1) * math.exp(_SENSITIVITY_RANGE * (chosen - DEFAULT_SENSITIVITY))
        thresholds.append(1 / (1 + against))
    return np.array(thresholds, np.float32)


@dataclass(slots=True)
class _Tracked:
    stream: Stream
    seen: float = 0.0  # the time of its latest frame
    reported: dict[int, float] = field(default_factory=dict)  # the progress of each gesture under way


class Recognizer:
    """`sensitivity` goes from 0, for the fewest false events, to 1, for the fewest misses."""

    def __init__(
        self, model: Model, sensitivity: float = DEFAULT_SENSITIVITY, per_gesture: Mapping[str, float] | None = None
    ) -> None:
        self.model = model
        self.gestures = model.gestures
        thresholds = thresholds_for(model, sensitivity, per_gesture or {})
        self.thresholds = dict(zip(self.gestures, thresholds.tolist(), strict=True))
        self._new_stream = runtime_of(model.description.method).prepare(model, thresholds)
        self._start()
        joints = len(KINECT2.joints)  # one empty frame, so that compiled code is loaded before a real one comes
        self._new_stream(KINECT2).advance(
            self._time, np.zeros((1, joints, 3), np.float32), np.zeros((1, joints), np.float32)
        )

    def fresh(self) -> Self:
        """One with the same model and settings that has seen nobody, for another stream or thread."""
        other = copy(self)
        other._start()
        return other

    def _start(self) -> None:
        self._time = np.zeros(1)
        self._layout = KINECT2
        self._bodies: dict[int, _Tracked] = {}
        self._ended: dict[tuple[int, int], Progress] = {}

    def step(self, frame: Frame) -> list[Detection]:
        """The gestures that this frame completes."""
        detections = []
        time = self._time[0] = frame.time
        for body in frame.bodies:
            tracked = self._tracked(body.id, frame.layout, time)
            for firing in tracked.stream.advance(self._time, body.positions[None], body.confidence[None]):
                detections.append(self._detection(firing, body.id, time))
        if len(self._bodies) != len(frame.bodies):
            self._forget_absent(time)
        return detections

    def run(self, recording: Recording) -> list[Detection]:
        """What `step` gives for each frame in turn, sooner. The next call carries on from this one."""
        found = []
        for track in recording.tracks:
            times = recording.times[track.frames]
            stream = self._tracked(track.body, recording.layout, float(times[-1])).stream
            for firing in stream.advance(times, track.positions, track.confidence):
                found.append((track.frames[firing.row], self._detection(firing, track.body, float(times[firing.row]))))
            if recording.times[-1] - times[-1] >= LONG_GAP:  # now, since a recording can hold thousands of bodies
                self._forget(track.body)
        if len(recording):
            self._forget_absent(float(recording.times[-1]))
        return [detection for _, detection in sorted(found, key=lambda item: item[0])]

    def scores(self) -> dict[int, dict[str, float]]:
        """Each body's confidence in each gesture, as of its latest frame."""
        return {
            body: dict(zip(self.gestures, tracked.stream.scores.tolist(), strict=True))
            for body, tracked in self._bodies.items()
        }

    def progress(self) -> list[Progress]:
        """What has changed since the last call. Each gesture's progress rises to 1, or ends as cancelled."""
        updates = list(self._ended.values())
        for body, tracked in self._bodies.items():
            for gesture, progress in enumerate(tracked.stream.progress.tolist()):
                if progress >= tracked.reported.get(gesture, 0) + _PROGRESS_STEP:
                    tracked.reported[gesture] = progress
                    updates.append(Progress(self.gestures[gesture], body, progress, cancelled=False))
                elif not progress and gesture in tracked.reported:
                    updates.append(
                        Progress(self.gestures[gesture], body, tracked.reported.pop(gesture), cancelled=True)
                    )
        self._ended.clear()
        return updates

    def cancel_all(self) -> None:
        """Everyone has gone, though no frame says so."""
        self._forget_absent(math.inf)

    def _tracked(self, body: int, layout: Layout, time: float) -> _Tracked:
        if layout is not self._layout:
            self._layout = layout
            self.cancel_all()
        tracked = self._bodies.get(body)
        if tracked is None:
            tracked = self._bodies[body] = _Tracked(self._new_stream(layout))
        tracked.seen = time
        return tracked

    def _detection(self, firing: Firing, body: int, time: float) -> Detection:
        name = self.gestures[firing.gesture]
        if self._bodies[body].reported.pop(firing.gesture, None):
            self._ended[body, firing.gesture] = Progress(name, body, 1.0, cancelled=False)
        return Detection(name, body, firing.confidence, firing.side, firing.start, time)

    def _forget_absent(self, time: float) -> None:
        for body in [body for body, tracked in self._bodies.items() if abs(time - tracked.seen) >= LONG_GAP]:
            self._forget(body)

    def _forget(self, body: int) -> None:
        for gesture, progress in self._bodies.pop(body).reported.items():
            self._ended[body, gesture] = Progress(self.gestures[gesture], body, progress, cancelled=True)
