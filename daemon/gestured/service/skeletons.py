"""Frames as skeleton messages, and back."""

import logging
from collections.abc import Iterator, Mapping

import numpy as np

from gestured.client import Subscription
from gestured.events import Event, Skeleton, SkeletonEvent
from gestured_drivers.driver import StreamClock
from gestured_drivers.errors import InputError
from gestured_drivers.files.rows import MAX_BODIES_AT_ONCE
from gestured_drivers.skeleton import FARTHEST, Body, Frame, HandState, layout_named

log = logging.getLogger(__name__)

_NAMES = [state.name.lower() for state in HandState]
_STATES = dict(zip(_NAMES, HandState, strict=True))


def skeletons_of(frame: Frame, players: Mapping[int, int] | None = None) -> list[Skeleton]:
    """`players` has the number of each body that plays."""
    return [
        Skeleton(
            body.id,
            body.positions.tolist(),
            body.confidence.tolist(),
            (_NAMES[body.hands[0]], _NAMES[body.hands[1]]),
            players.get(body.id) if players else None,
        )
        for body in frame.bodies
    ]


def frame_of(event: SkeletonEvent, time: float) -> Frame | None:
    """None for a message that does not describe bodies of its layout."""
    try:
        layout = layout_named(event.layout)
    except InputError as error:  # one message from a newer daemon must not stop a service, but it must show
        log.error("Dropping a skeleton message: %s", error)
        return None
    if len({each.body for each in event.bodies}) != len(event.bodies) or len(event.bodies) > MAX_BODIES_AT_ONCE:
        return None
    bodies = []
    for skeleton in sorted(event.bodies, key=lambda each: each.body):
        if not len(skeleton.joints) == len(skeleton.confidence) == len(layout.joints) or {
            *map(len, skeleton.joints)
        } != {3}:
            return None
        positions, confidence = np.array(skeleton.joints), np.array(skeleton.confidence)
        known = (np.abs(positions) < FARTHEST).all(axis=1) & (confidence >= 0) & (confidence <= 1)
        left, right = (_STATES.get(name, HandState.UNKNOWN) for name in skeleton.hands)
        positions, confidence = np.where(known[:, None], positions, 0), np.where(known, confidence, 0)
        bodies.append(Body(skeleton.body, positions.astype(np.float32), confidence.astype(np.float32), (left, right)))
    return Frame(time, layout, tuple(bodies))


class FrameStream:
    """Skeleton messages as frames on one clock, which starts at 0 and rises through the daemon's restarts."""

    def __init__(self) -> None:
        self._clock, self._run = StreamClock(), ""

    def frame(self, event: SkeletonEvent) -> Frame | None:
        if not abs(event.time) < 1e12:
            return None
        if event.run != self._run:
            self._run = event.run
            self._clock.restart()
        return frame_of(event, self._clock(event.time))


def frames_from(subscription: Subscription[Event], patience: float = 0.25) -> Iterator[Frame | None]:
    """A subscription's frames, and None whenever none came for `patience` seconds."""
    stream = FrameStream()
    while not subscription.finished:
        event = subscription.get(patience)
        yield stream.frame(event) if isinstance(event, SkeletonEvent) else None
