"""Dropping the messages that have waited, as after a pause of the bridge or of the network."""

import math
import time

from gestured.client import Subscription
from gestured.events import Event, StatusEvent

STALE = 1.0  # seconds; a key pressed later than this would do something that the player no longer means
_CLOCK_WAS_SET = 2.0  # seconds of nothing but late messages; a backlog is read much faster


class Timely:
    """The daemon's clock may differ from this one, so a message's age is compared with the least age seen."""

    def __init__(self, events: Subscription[Event]) -> None:
        self._events = events
        self._least_age = math.inf
        self._looked = time.monotonic()
        self._behind_since: float | None = None

    @property
    def behind(self) -> bool:
        """Whether the subscription's poses and measures may be those of the past."""
        return self._behind_since is not None

    def get(self, timeout: float) -> Event | None:
        """The next event, or None if there is none in time or it is late. Call it without a break."""
        event, now = self._events.get(timeout), time.monotonic()
        if now - self._looked > timeout + STALE:  # this process was suspended
            self._behind_since = now
            if math.isinf(self._least_age):
                self._least_age = 0
        self._looked = now
        if event is None or (isinstance(event, StatusEvent) and event.state != "running"):
            return event  # such a status carries the time of the last frame, however long ago that was
        age = time.time() - event.received
        clock_was_set = self._behind_since is not None and now - self._behind_since > _CLOCK_WAS_SET
        self._least_age = age if clock_was_set else min(self._least_age, age)
        if age - self._least_age <= STALE:
            self._behind_since = None
            return event
        self._behind_since = self._behind_since or now
        return None
