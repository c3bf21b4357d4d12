"""The daemon's status: to subscribers every second and on a change, to systemd, and to the log."""

import logging
import math
import os
import time
from collections.abc import Callable
from typing import Any

from gestured.events import StatusEvent
from gestured.service.publisher import Publisher
from gestured.service.systemd import Notifier
from gestured_drivers.driver import Driver

log = logging.getLogger(__name__)

_PERIOD = 1.0  # seconds
_LEAST_PERIOD = 0.02  # however many subscribe


class StatusReporter:
    def __init__(self, publisher: Publisher, driver: Driver, notify: Notifier) -> None:
        self._publisher, self._driver, self._notify = publisher, driver, notify
        self._said: tuple[object, ...] = ()
        self._logged = ""
        self._due = self._sent = self._counting_since = time.monotonic()
        self._fps = 0.0
        self.frames = 0

    def greet(self) -> None:
        """Someone has subscribed."""
        self._due = min(self._due, self._sent + _LEAST_PERIOD)

    def changed(self) -> None:
        self._due = -math.inf

    def report(self, facts: Callable[[], dict[str, Any]], stopped: str = "") -> None:
        """Called from the loop at each turn, so the watchdog is fed only while the loop runs."""
        now, status = time.monotonic(), self._driver.status
        state, detail = ("stopped", stopped) if stopped else (status.state, status.detail)
        if now < self._due and (state, detail) == self._said:
            return
        if now - self._counting_since >= _PERIOD:
            self._fps, self.frames, self._counting_since = self.frames / (now - self._counting_since), 0, now
        self._said, self._sent, self._due = (state, detail), now, self._counting_since + _PERIOD
        fields = facts()
        self._publisher.send(
            StatusEvent,
            state=state,
            detail=detail,
            driver=self._driver.name,
            fps=round(self._fps, 1),
            dropped_frames=status.dropped_frames,
            pid=os.getpid(),
            **fields,
        )
        summary = f"{self._driver.name}: {state}" + (f" ({detail})" if detail else "")
        self._notify(
            "WATCHDOG=1",
            f"STATUS={summary}" + (f", {self._fps:.0f} fps, {fields['bodies']} in view" if state == "running" else ""),
        )
        if summary != self._logged:
            self._logged = summary
            log.log(logging.WARNING if state == "waiting" and detail != "starting" else logging.INFO, "%s", summary)
