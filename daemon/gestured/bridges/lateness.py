"""Telling a message that has waited, as after a pause of the bridge or of the network, from one that is current."""

import math
import time

from gestured.events import Event, StatusEvent

STALE = 1.0  # seconds; a key pressed later than this would do something that the player no longer means
_CLOCK_WAS_SET = 2.0  # seconds of nothing but late messages; a backlog is read much faster


class Lateness:
    """The daemon's clock may differ from this one, so a message's age is compared with the least age seen."""

    def __init__(self) -> None:
        self._least_age = math.inf
        self._late_since: float | None = None

    def is_late(self, event: Event) -> bool:
        """Give it every message, the statuses too, in order."""
        if isinstance(event, StatusEvent) and event.state != "running":
            return False  # it carries the time of the last frame, however long ago that was
        age = time.time() - event.received
        if self._late_since is not None and time.monotonic() - self._late_since > _CLOCK_WAS_SET:
            self._least_age = age
        self._least_age = min(self._least_age, age)
        if age - self._least_age <= STALE:
            self._late_since = None
        elif self._late_since is None:
            self._late_since = time.monotonic()
        return self._late_since is not None
