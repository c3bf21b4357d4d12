"""Noticing the messages that have waited, as after a pause of the bridge or of the network."""

import math
import time

from gestured.client import Subscription
from gestured.events import Event, HeldPose, StatusEvent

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
        """Whether the last event was late, or none has come since this process was suspended."""
        return self._behind_since is not None

    @property
    def poses(self) -> list[HeldPose]:
        """Those that are known to be held now."""
        return [] if self.behind else self._events.poses

    def get(self, timeout: float) -> Event | None:
        """As the subscription's. Call it without a break, since a break is taken for a suspension."""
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
        elif self._behind_since is None:
            self._behind_since = now
        return event
