"""Runs a sensor's child process, and replaces it when it fails, hangs or crashes."""

import json
import logging
import socket
import subprocess
import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from operator import attrgetter

from gestured_drivers.driver import DriverSettings, DriverStatus, EndOfStream, StreamClock
from gestured_drivers.errors import DriverUnavailableError, InputError
from gestured_drivers.sensors.numbering import BodyNumbers
from gestured_drivers.sensors.reports import SILENCE, WARM_UP, Ended, Patience, Report, Seen, Unavailable, decoded
from gestured_drivers.sensors.spawning import spawn
from gestured_drivers.skeleton import Frame, Layout

log = logging.getLogger(__name__)

STARTING = "starting"
_STDERR = 2
_FIRST_RETRY, _SLOWEST_RETRY = 0.1, 2.0  # seconds
_SHUTDOWN = 0.5  # seconds
_BACKLOG = 4  # frames; older ones are stale
_ALL_THAT_WAITS = 1 << 18  # bytes; more than the socket holds


class Supervised:
    """A driver. `read` does all the work, since a thread between the child and the loop would delay each frame.

    The child starts at the first `read`, with `variables` added to its environment. With `reuses_ids`, a body that
    misses a frame is taken for someone else when its id comes back. A child that `plays_a_file` is not replaced, since
    the next one would repeat the same frames and fail in the same place.
    """

    def __init__(
        self,
        name: str,
        layout: Layout,
        settings: DriverSettings,
        variables: Mapping[str, str] = {},
        reuses_ids: bool = True,
        plays_a_file: bool = False,
    ) -> None:
        self._file = settings.sources[0] if plays_a_file else None
        self.name, self._layout, self._variables, self._reuses_ids = name, layout, variables, reuses_ids
        self.attempts = 0  # children that have come to an end
        self._settings = json.dumps(asdict(settings))  # which, unlike msgspec, takes a name that is not UTF-8
        self._frames: deque[Frame] = deque(maxlen=_BACKLOG)
        self._clock, self._numbers = StreamClock(), BodyNumbers()
        self._present: set[int] = set()
        self._waiting: str | None = STARTING
        self._outcome: Exception | None = None
        self._dropped = 0
        self._child: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._unread = b""
        self._patience = Patience(WARM_UP)
        self._due = 0.0  # when to start the next child
        self._retry = _FIRST_RETRY

    @property
    def status(self) -> DriverStatus:
        return DriverStatus("running" if self._waiting is None else "waiting", self._waiting or "", self._dropped)

    def read(self, timeout: float) -> Frame | None:
        deadline = time.monotonic() + timeout
        self._tend(0 if self._frames else timeout)
        while not self._frames and self._child and (left := deadline - time.monotonic()) > 0:
            self._tend(left)
        if self._frames:
            return self._frames.popleft()
        if self._outcome:
            raise self._outcome
        return None

    def close(self) -> None:
        self._outcome = EndOfStream()
        self._end_child(_SHUTDOWN)

    def _tend(self, timeout: float) -> None:
        if self._child:
            self._listen(self._child[1], timeout)
        elif not self._outcome:
            time.sleep(max(min(self._due - time.monotonic(), timeout), 0))
            if time.monotonic() >= self._due:
                self._start_child()

    def _start_child(self) -> None:
        command = ["-P", "-m", f"{__package__}.child", self.name, self._settings]
        chatter = _STDERR if log.isEnabledFor(logging.DEBUG) else subprocess.DEVNULL  # it would repeat at each retry
        try:
            self._child = spawn(command, self._variables, chatter)
            self._unread, self._patience = b"", Patience(WARM_UP)
        except OSError as error:
            self._try_again(f"its process cannot start: {error.strerror}")

    def _listen(self, child: socket.socket, timeout: float) -> None:
        try:
            child.settimeout(timeout)
            received = child.recv(_ALL_THAT_WAITS)
        except (TimeoutError, BlockingIOError):
            if self._patience.has_run_out():
                self._end_child(0)
                self._try_again("the sensor stopped answering; is it unplugged?")
            return
        except ConnectionError:  # how Windows says that the child has gone
            received = b""
        if received:
            reports, self._unread = decoded(self._unread + received)
            for report in reports:
                self._take(report)
            # A running child reports several times a second, frame or not. A file is only late on a busy machine.
            self._patience = Patience(WARM_UP if self._waiting or self._file else SILENCE)
        elif (status := self._end_child(_SHUTDOWN)) or not self._waiting:
            self._try_again(f"the sensor's library crashed (status {status}); --verbose shows its output")
        else:
            self._try_again(self._waiting)

    def _end_child(self, grace: float) -> int | None:
        """Returns its exit status."""
        if not self._child:
            return None
        (process, connection), self._child = self._child, None
        with connection, suppress(subprocess.TimeoutExpired):  # one that is stuck in a USB call may not die at once
            if process.stdin:
                process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(grace)
            process.kill()
            process.wait(_SHUTDOWN)
        return process.returncode

    def _try_again(self, cause: str) -> None:
        self._pause(cause)
        self.attempts += 1
        if self._file:
            self._outcome = InputError(f"the reader of {self._file} crashed or hung: is it damaged? See --verbose")
        self._due, self._retry = time.monotonic() + self._retry, min(2 * self._retry, _SLOWEST_RETRY)

    def _take(self, report: Report) -> None:
        if isinstance(report, Seen):
            self._dropped += report.skipped + (len(self._frames) == _BACKLOG)
            self._frames.append(self._frame(report))
            self._waiting, self._retry = None, _FIRST_RETRY
        elif isinstance(report, Ended):
            self._outcome = EndOfStream()
            self._end_child(_SHUTDOWN)
        elif isinstance(report, Unavailable):
            self._outcome = DriverUnavailableError(report.cause)
            self._end_child(_SHUTDOWN)
        elif report.cause:
            self._pause(report.cause)

    def _pause(self, cause: str) -> None:
        self._waiting = cause
        self._clock.restart()
        self._numbers.forget_all()

    def _frame(self, seen: Seen) -> Frame:
        if self._reuses_ids:
            present = {body.key for body in seen.bodies}
            for gone in self._present - present:
                self._numbers.forget(gone)
            self._present = present
        bodies = [body.unpacked(self._numbers[body.key]) for body in seen.bodies]
        bodies.sort(key=attrgetter("id"))
        return Frame(self._clock(seen.time), self._layout, tuple(bodies))
