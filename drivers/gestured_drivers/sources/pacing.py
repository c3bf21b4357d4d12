"""Hands out frames that exist already, at the pace of their times."""

import time
from collections.abc import Generator

from gestured_drivers.driver import DriverStatus, EndOfStream
from gestured_drivers.errors import InputError
from gestured_drivers.skeleton import Frame

_LONGEST_WAIT = 5.0  # seconds between two frames; more is a pause in the recording, or a wrong time


class Paced:
    """A driver that never drops a frame. Its clock starts at the first read."""

    status = DriverStatus("running")

    def __init__(self, name: str, frames: Generator[Frame, None, None], speed: float) -> None:
        if not speed > 0:
            raise InputError(f"the speed is {speed:g}: give a number above 0, or max")
        self.name, self._frames, self._speed = name, frames, speed
        self._next = next(frames, None)  # so that a bad file is refused before the daemon starts
        self._due: float | None = None
        self._time = 0.0

    def read(self, timeout: float) -> Frame | None:
        frame = self._next = self._next or next(self._frames, None)
        if frame is None:
            raise EndOfStream
        now = time.monotonic()
        # Deadlines add up, so lateness does not; but a long stall, such as a suspend, is not made up for.
        wait = min(max(frame.time - self._time, 0), _LONGEST_WAIT) / self._speed
        due = now if self._due is None else self._due + wait
        if due > now:
            time.sleep(min(due - now, timeout))
            if due - now > timeout:
                return None
        self._due, self._time, self._next = max(due, now - 1), frame.time, None
        return frame

    def close(self) -> None:
        self._frames.close()
