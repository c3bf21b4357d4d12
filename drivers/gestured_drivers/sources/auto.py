"""The `auto` driver: tries every sensor whose software is installed, and keeps the first that gives a frame.

It never turns on a webcam, which nobody expects of a program unless they have asked for it.
"""

from collections import deque
from typing import cast

from gestured_drivers.driver import DriverSettings, DriverStatus
from gestured_drivers.errors import DriverUnavailableError, InputError
from gestured_drivers.registry import SENSORS
from gestured_drivers.registry import open_driver as open_named
from gestured_drivers.sensors.supervisor import STARTING, Supervised
from gestured_drivers.skeleton import Frame

_TAKE_TURNS = ("nite", "freenect", "openni")  # each would claim the same USB device
_INSTEAD = "For a webcam, use --driver camera"


class Auto:
    def __init__(self, settings: DriverSettings) -> None:
        self._candidates: list[Supervised] = []
        self._ruled_out: dict[str, str] = {}
        self._found = False
        for name in SENSORS:
            try:
                self._candidates.append(cast(Supervised, open_named(name, settings)))
            except InputError as error:
                self._ruled_out[name] = str(error)
        self._keep(self._candidates)

    @property
    def name(self) -> str:
        return self._candidates[0].name if len(self._candidates) == 1 else "auto"

    @property
    def status(self) -> DriverStatus:
        if self._found:
            return self._candidates[0].status
        causes = {each.name: each.status.detail for each in self._candidates if each.status.detail != STARTING}
        return DriverStatus("waiting", f"{_listed(causes)}. {_INSTEAD}" if causes else STARTING)

    def read(self, timeout: float) -> Frame | None:
        if self._found:
            return self._candidates[0].read(timeout)
        awake = [each for each in self._candidates if each not in self._turns or each is self._turns[0]]
        for driver in awake:
            attempts = driver.attempts
            try:
                frame = driver.read(timeout / len(awake))
            except DriverUnavailableError as error:
                self._ruled_out[driver.name] = str(error)
                self._keep([other for other in self._candidates if other is not driver])
                continue
            if frame is not None:
                self._found = True
                self._keep([driver])
                return frame
            if driver in self._turns and driver.attempts > attempts:
                self._turns.rotate(-1)
        return None

    def _keep(self, kept: list[Supervised]) -> None:
        for driver in self._candidates:
            if driver not in kept:
                driver.close()
        self._candidates, self._turns = kept, deque(each for each in kept if each.name in _TAKE_TURNS)
        if not kept:
            raise DriverUnavailableError(
                f"no sensor can work here ({_listed(self._ruled_out)}). {_INSTEAD}; without one, --driver synthetic"
            )

    def close(self) -> None:
        for driver in self._candidates:
            driver.close()


def _listed(causes: dict[str, str]) -> str:
    """Each cause once, after the drivers that give it, unless it names its driver itself."""
    return "; ".join(
        cause
        if cause.startswith(tuple(causes))
        else f"{', '.join(name for name in causes if causes[name] == cause)}: {cause}"
        for cause in dict.fromkeys(causes.values())
    )


open_driver = Auto
