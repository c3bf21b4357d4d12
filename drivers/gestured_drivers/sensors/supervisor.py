"""Runs a sensor's child process, and replaces it when it fails, hangs or crashes."""

import logging
import subprocess
import sys
import threading
import time
from collections import deque
from dataclasses import replace

import msgspec
import numpy as np

from gestured_drivers.driver import DriverSettings, DriverStatus, EndOfStream, StreamClock
from gestured_drivers.errors import DriverUnavailableError
from gestured_drivers.sensors.numbering import BodyNumbers
from gestured_drivers.sensors.reports import Ended, Report, Seen, Unavailable, received
from gestured_drivers.sensors.spawning import spawn
from gestured_drivers.skeleton import Body, Frame, Layout

log = logging.getLogger(__name__)

_STDERR = 2
_FLOAT = np.dtype(np.float32)

# All in seconds.
_START_LIMIT = 20.0  # for Python and the library to load, and the sensor to open
_SILENCE_LIMIT = 2.0  # a child reports several times a second, frame or not
_FIRST_RETRY, _SLOWEST_RETRY = 0.1, 2.0
_SHUTDOWN = 0.5
_BACKLOG = 4  # frames; older ones are stale


class Supervised:
    """A driver. One thread tends the child and takes its frames; another kills it if it falls silent."""

    def __init__(self, name: str, layout: Layout, settings: DriverSettings) -> None:
        self.name, self._layout = name, layout
        self._settings = msgspec.json.encode(replace(settings, speed=1.0)).decode()
        self._frames: deque[Frame] = deque(maxlen=_BACKLOG)
        self._news = threading.Condition()
        self._closing = threading.Event()
        self._clock, self._numbers = StreamClock(), BodyNumbers()
        self._present: set[int] = set()
        self._waiting: str | None = "starting"
        self._outcome: Exception | None = None
        self._dropped = 0
        self._deadline = float("inf")
        self._hung_starts = 0
        self._child: subprocess.Popen[bytes] | None = None
        self._threads = [threading.Thread(target=job, daemon=True) for job in (self._tend, self._watch)]
        for thread in self._threads:
            thread.start()

    @property
    def status(self) -> DriverStatus:
        cause = self._waiting
        return DriverStatus("running" if cause is None else "waiting", cause or "", self._dropped)

    def read(self, timeout: float) -> Frame | None:
        with self._news:
            if not self._frames and not self._outcome:
                self._news.wait(timeout)
            if self._frames:
                return self._frames.popleft()
            if self._outcome:
                raise self._outcome
        return None

    def close(self) -> None:
        with self._news:
            self._closing.set()
            child = self._child
        if child and child.stdin:
            child.stdin.close()
            self._threads[0].join(_SHUTDOWN)
            child.kill()
        for thread in self._threads:
            thread.join(_SHUTDOWN)

    def _tend(self) -> None:
        retry = 0.0
        while not self._outcome and not self._closing.wait(retry):
            try:
                gave_frames = self._run_child()
            except OSError as error:
                self._waiting, gave_frames = f"its process cannot start: {error.strerror}", False
            retry = _FIRST_RETRY if gave_frames else min(max(2 * retry, _FIRST_RETRY), _SLOWEST_RETRY)

    def _run_child(self) -> bool:
        command = [sys.executable, "-P", "-m", f"{__package__}.child", self.name, self._settings]
        chatter = _STDERR if log.isEnabledFor(logging.DEBUG) else subprocess.DEVNULL  # it would repeat at each retry
        with self._news:
            if self._closing.is_set():
                return False
            self._deadline = time.monotonic() + _START_LIMIT
            child, reports = spawn(command, chatter)
            self._child = child
        gave_frames = False
        with child, reports:
            for report in received(reports):
                gave_frames = gave_frames or isinstance(report, Seen)
                # A sensor that is slow to give its first frame gets more time at each further attempt.
                patience = 1 if gave_frames else 2 ** min(max(self._hung_starts - 1, 0), 3)
                self._deadline = time.monotonic() + _SILENCE_LIMIT * patience
                self._take(report)
            hung = time.monotonic() > self._deadline
        self._deadline = float("inf")
        self._hung_starts = 0 if gave_frames else self._hung_starts + hung
        if hung:
            self._pause("the sensor stopped answering; is it unplugged?")
        elif child.returncode or self._waiting is None:
            self._pause(f"the sensor's library crashed (status {child.returncode}); --verbose shows its output")
        return gave_frames

    def _take(self, report: Report) -> None:
        with self._news:
            if isinstance(report, Seen):
                self._dropped += len(self._frames) == _BACKLOG
                self._frames.append(self._frame(report))
                self._waiting = None
            elif isinstance(report, Ended):
                self._outcome = EndOfStream()
            elif isinstance(report, Unavailable):
                self._outcome = DriverUnavailableError(report.cause)
            elif report.cause:
                self._pause(report.cause)
            self._news.notify()

    def _pause(self, cause: str) -> None:
        self._waiting = cause
        self._clock.restart()
        self._see(set())

    def _see(self, present: set[int]) -> None:
        for gone in self._present - present:
            self._numbers.forget(gone)
        self._present = present

    def _frame(self, seen: Seen) -> Frame:
        self._see({body[0] for body in seen.bodies})
        joints = len(self._layout.joints)
        bodies = [
            Body(
                self._numbers[key], np.ndarray((joints, 3), _FLOAT, positions), np.ndarray(joints, _FLOAT, trust), hands
            )
            for key, positions, trust, hands in seen.bodies
        ]
        return Frame(self._clock(seen.time), self._layout, tuple(sorted(bodies, key=lambda body: body.id)))

    def _watch(self) -> None:
        while not self._closing.wait(0.25):
            if self._child and time.monotonic() > self._deadline:
                self._child.kill()
