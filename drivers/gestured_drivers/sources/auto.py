"""The `auto` driver: tries every sensor whose software is installed, and keeps the first that gives a frame."""

from gestured_drivers.driver import Driver, DriverSettings, DriverStatus
from gestured_drivers.errors import DriverUnavailableError
from gestured_drivers.registry import SENSORS
from gestured_drivers.registry import open_driver as open_named
from gestured_drivers.skeleton import Frame


class Auto:
    def __init__(self, settings: DriverSettings) -> None:
        self._candidates: list[Driver] = []
        self._ruled_out: list[str] = []
        for name in SENSORS:
            try:
                self._candidates.append(open_named(name, settings))
            except DriverUnavailableError as error:
                self._ruled_out.append(str(error))
        self._check()

    def _check(self) -> None:
        if not self._candidates:
            raise DriverUnavailableError(
                f"no sensor can work here ({'; '.join(self._ruled_out)}). Without a sensor, use --driver synthetic"
            )

    @property
    def name(self) -> str:
        return self._candidates[0].name if len(self._candidates) == 1 else "auto"

    @property
    def status(self) -> DriverStatus:
        if len(self._candidates) == 1:
            return self._candidates[0].status
        return DriverStatus("waiting", "; ".join(f"{each.name}: {each.status.detail}" for each in self._candidates))

    def read(self, timeout: float) -> Frame | None:
        for driver in list(self._candidates):
            try:
                frame = driver.read(timeout / len(self._candidates))
            except DriverUnavailableError as error:
                self._ruled_out.append(str(error))
                self._keep([other for other in self._candidates if other is not driver])
                self._check()
                continue
            if frame is not None:
                self._keep([driver])
                return frame
        return None

    def _keep(self, kept: list[Driver]) -> None:
        for driver in self._candidates:
            if driver not in kept:
                driver.close()
        self._candidates = kept

    def close(self) -> None:
        for driver in self._candidates:
            driver.close()


open_driver = Auto
