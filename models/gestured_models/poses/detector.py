"""Frames in, the beginnings and ends of poses out. The daemon and `detect` both go through here."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import NITE, Body, Floats, Frame
from gestured_models.body.measure_names import MEASURES
from gestured_models.body.measures import Values
from gestured_models.method import Side
from gestured_models.poses.definitions import BUILT_IN, Pose
from gestured_models.poses.holding import PoseStream, rules_of

GRACE = 0.5  # seconds for which someone may go unseen without having left


class Hold(NamedTuple):
    """A pose that someone is in."""

    pose: str
    body: int
    side: Side | None
    start: float  # when it was reached, in seconds since the stream's first frame


@dataclass(frozen=True, slots=True)
class PoseChange:
    pose: str
    body: int
    state: Literal["began", "ended"]
    side: Side | None
    start: float  # when the pose was reached
    time: float  # of the frame that caused the change


class PoseDetector:
    """`held` has the poses that have begun and not ended. Without `poses`, it looks for the built-in ones."""

    def __init__(self, poses: Mapping[str, Pose] | None = None) -> None:
        self.poses = dict(BUILT_IN if poses is None else poses)
        self._rules, self._slots = rules_of(self.poses)
        self._bodies: dict[int, PoseStream] = {}
        self.held: list[Hold] = []
        # One frame of nobody, so that compiled code is loaded before a real one comes.
        joints = len(NITE.joints)
        nobody = Body(0, np.zeros((joints, 3), np.float32), np.zeros(joints, np.float32))
        PoseStream(self._rules, NITE).advance(0.0, nobody)

    def step(self, frame: Frame) -> list[PoseChange]:
        """The poses that end with this frame, then those that begin."""
        time, changed = frame.time, False
        for number, stream in tuple(self._bodies.items()):
            if not -GRACE < time - stream.seen < GRACE or stream.layout is not frame.layout:
                del self._bodies[number]
                changed = True
        for body in frame.bodies:
            stream = self._bodies.get(body.id) or PoseStream(self._rules, frame.layout)
            changed |= stream.advance(time, body)
            if stream.seen == time:
                self._bodies[body.id] = stream
        return self._changes(time) if changed else []

    def finish(self, time: float) -> list[PoseChange]:
        """Everyone has gone, though no frame says so."""
        self._bodies.clear()
        return self._changes(time)

    def values(self, body: int) -> Values | None:
        """(measures,) as of the body's latest frame, in the order of MEASURES. The next step overwrites them."""
        stream = self._bodies.get(body)
        return stream.values if stream else None

    def _changes(self, time: float) -> list[PoseChange]:
        before = self.held
        self.held = [
            Hold(self._slots[slot][0], body, self._slots[slot][1], start)
            for body, stream in self._bodies.items()
            for slot, start in stream.starts().items()
        ]
        ended = [PoseChange(h.pose, h.body, "ended", h.side, h.start, time) for h in before if h not in self.held]
        began = [PoseChange(h.pose, h.body, "began", h.side, h.start, time) for h in self.held if h not in before]
        return ended + began


def detect_poses(recording: Recording, poses: Mapping[str, Pose] | None = None) -> list[PoseChange]:
    """In the order of time. Whatever is held in the last frame ends there."""
    detector = PoseDetector(poses)
    changes = [change for frame in recording for change in detector.step(frame)]
    return changes + (detector.finish(float(recording.times[-1])) if len(recording) else [])


def measures_of(recording: Recording) -> Floats:
    """(rows, measures) for each frame in which the recording's first track is seen, in the order of MEASURES."""
    stream, rows = PoseStream(rules_of({})[0], recording.layout), []
    for frame in replace(recording, tracks=recording.tracks[:1]):
        for body in frame.bodies:
            stream.advance(frame.time, body)
            rows.append(stream.values.copy())
    return np.array(rows, np.float32).reshape(-1, len(MEASURES))
