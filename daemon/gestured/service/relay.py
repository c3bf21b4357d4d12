"""The `relay` driver: the skeletons of another gestured. It lives here because it is a subscriber."""

from collections import deque

from gestured.client import Subscription
from gestured.events import SkeletonEvent
from gestured.service.skeletons import FrameStream
from gestured_drivers.driver import DriverSettings, DriverStatus
from gestured_drivers.errors import InputError
from gestured_drivers.skeleton import Frame

_STALE = 0.15  # seconds by which a message may have left the other daemon before the newest that has come


class Relay:
    name = "relay"

    def __init__(self, settings: DriverSettings) -> None:
        if not settings.sources:
            raise InputError("the relay driver needs the other daemon's address: give --source tcp://HOST:7557")
        self._subscription = Subscription[SkeletonEvent](
            settings.sources[0],
            topics="skeleton",
            key=settings.key,
            server_key=settings.server_key,
            on_notice=lambda _: None,
        )
        self._stream, self._mirror = FrameStream(), settings.mirror
        self._backlog: deque[SkeletonEvent] = deque()
        self._dropped = 0
        self._silence = f"no daemon answers at {settings.sources[0]}" + (", or it refuses the key" * bool(settings.key))

    @property
    def status(self) -> DriverStatus:
        theirs, dropped = self._subscription.status, self._dropped + self._subscription.missed
        if theirs is None or not self._subscription.alive:
            return DriverStatus("waiting", self._silence, dropped)
        return DriverStatus("running" if theirs.state == "running" else "waiting", theirs.detail, dropped)

    def read(self, timeout: float) -> Frame | None:
        if not self._backlog and (event := self._subscription.get(timeout)):
            self._backlog.append(event)
        self._backlog.extend(self._subscription.poll())
        while self._backlog:
            event = self._backlog.popleft()
            stale = self._backlog and self._backlog[-1].received - event.received > _STALE
            if not stale and (frame := self._stream.frame(event)):
                return frame.mirrored() if self._mirror else frame
            self._dropped += 1
        return None

    def close(self) -> None:
        self._subscription.close()


open_driver = Relay
