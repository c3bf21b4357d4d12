"""The daemon's latest frames, kept so that an event can be corrected afterwards."""

import time
from collections import deque
from dataclasses import replace

import msgspec

from gestured.client import SILENCE, Source
from gestured.events import SkeletonEvent, StatusEvent
from gestured.service.skeletons import frame_of
from gestured.teaching.corrections import Marked
from gestured_drivers.errors import InputError
from gestured_drivers.recording import Recording

_KEPT = 120  # seconds, at 30 frames a second
_BEFORE, _AFTER = 30.0, 2.0  # seconds around an event that are replayed; the estimate of the vertical settles slowly
_SLACK = 0.2  # seconds of the movement's beginning that may be missing


class Mark(msgspec.Struct):
    """The fields of a gesture event that identify it."""

    run: str
    gesture: str
    body: int
    start: float
    time: float


class Memory:
    def __init__(self, source: Source) -> None:
        self._source = source
        # The run, the time and the message. Encoded, they take a tenth of the room.
        self._recent: deque[tuple[str, float, bytes]] = deque(maxlen=30 * _KEPT)
        self._status: StatusEvent | None = None
        self._heard = 0.0

    @property
    def status(self) -> StatusEvent | None:
        """The daemon's, if one is running."""
        fresh = time.monotonic() - self._heard < SILENCE
        return self._status if fresh and self._status and self._status.state != "stopped" else None

    async def remember(self) -> None:
        with self._source.subscribe("skeleton", "status", on_notice=lambda _: None) as subscription:
            async for event in subscription:
                self._status, self._heard = subscription.status, time.monotonic()
                if isinstance(event, SkeletonEvent):
                    self._recent.append((event.run, event.time, msgspec.msgpack.encode(event)))

    def marked(self, mark: Mark) -> Marked:
        """Call it from a thread: it waits for the end of a movement that has only just been recognised."""
        deadline = time.monotonic() + _AFTER
        while time.monotonic() < deadline and self._is_before(mark.run, mark.time + _AFTER):
            time.sleep(0.1)
        events = [
            msgspec.msgpack.decode(data, type=SkeletonEvent)
            for run, at, data in self._recent.copy()
            if run == mark.run and mark.start - _BEFORE <= at <= mark.time + _AFTER
        ]
        frames = [
            replace(frame, bodies=own)
            for event in events
            if (frame := frame_of(event, event.time))
            and (own := tuple(body for body in frame.bodies if body.id == mark.body))
        ]
        if not frames or frames[0].time > mark.start + _SLACK or frames[-1].time < mark.time - _SLACK:
            raise InputError(f"those frames are gone: the monitor keeps the last {_KEPT} seconds that it has seen")
        recording = Recording.of_frames(
            frames[-1].layout, (each for each in frames if each.layout is frames[-1].layout)
        )
        return Marked(recording, mark.gesture, mark.time)

    def _is_before(self, run: str, moment: float) -> bool:
        return bool(self._recent) and self._recent[-1][0] == run and self._recent[-1][1] < moment
