"""What the daemon asks of a source of frames."""

import time
from dataclasses import dataclass
from typing import Literal, Protocol

from gestured_drivers.skeleton import Frame


class EndOfStream(Exception):
    """A finite source has given its last frame."""


@dataclass(frozen=True)
class DriverSettings:
    """Each driver reads the settings that concern it."""

    sources: tuple[str, ...] = ()  # files, an address or a sensor's number
    speed: float = 1.0  # replay and synthetic: times the true pace; infinity for no waiting
    loop: bool = False  # replay: start again at the end
    seated: bool = False  # kinect1: track the upper body only
    near: bool = False  # kinect1: near mode
    mirror: bool = False  # the source has left and right swapped
    scale: tuple[float, float, float] = (1.0, 1.0, 1.0)  # osceleton: its -mx, -my and -mz
    millimetres: bool = False  # osceleton: it was started with -xr
    key: str | None = None  # relay: this machine's secret key file
    server_key: str | None = None  # relay: the other daemon's public key file
    insecure: bool = False  # a network source may listen beyond loopback
    field_of_view: float = 65.0  # camera: degrees across the image's longer side, as on most webcams and phones
    name: str = "auto"  # of the driver


@dataclass(frozen=True)
class DriverStatus:
    """`waiting` means that no frames come and the driver is trying again; `detail` says why."""

    state: Literal["waiting", "running"]
    detail: str = ""
    dropped_frames: int = 0


class StreamClock:
    """Makes one rising clock, from 0, out of a source's own, which starts anew whenever the source does."""

    _LEAST_BREAK = 1.0  # seconds; enough for a recogniser to start afresh

    def __init__(self) -> None:
        self._offset: float | None = None
        self._latest: tuple[float, float] | None = None  # on this clock, and on the machine's

    def restart(self) -> None:
        self._offset = None

    def __call__(self, source_time: float) -> float:
        now = time.monotonic()
        if self._latest is None:
            self._offset = -source_time
        elif self._offset is None or source_time + self._offset < self._latest[0]:
            self._offset = self._latest[0] + max(now - self._latest[1], self._LEAST_BREAK) - source_time
        self._latest = source_time + self._offset, now
        return self._latest[0]


class Driver(Protocol):
    """A driver's module offers `open_driver(settings: DriverSettings) -> Driver`."""

    @property
    def name(self) -> str: ...

    @property
    def status(self) -> DriverStatus: ...

    def read(self, timeout: float) -> Frame | None:
        """The next frame, or None after `timeout` seconds. Raises EndOfStream after the last one.

        Times start at 0 and go on rising across unplugs, files and loops.
        """

    def close(self) -> None: ...
