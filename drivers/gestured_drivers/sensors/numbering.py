"""The number of a sensor; and small body ids in place of its own, which can be 64 bits long."""

from collections.abc import Hashable

from gestured_drivers.driver import DriverSettings
from gestured_drivers.errors import InputError

MAX_BODY_ID = 255


def sensor_number(driver: str, settings: DriverSettings) -> int:
    source = settings.sources[0] if settings.sources else "0"
    if not (source.isdecimal() and len(source) < 3):
        raise InputError(f"{driver}'s source is a sensor's number, counted from 0, not {source!r}")
    return int(source)


class BodyNumbers:
    """Counts from 1 and wraps round, so a number returns only long after its last owner has gone."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}  # the longest unseen comes first

    def __getitem__(self, key: Hashable) -> int:
        number = self._numbers.pop(key, None)
        if number is None:
            full = len(self._numbers) == MAX_BODY_ID
            number = self._numbers.pop(next(iter(self._numbers))) if full else len(self._numbers) + 1
        self._numbers[key] = number
        return number

    def forget(self, key: Hashable) -> None:
        """The sensor may now give this id to someone else, who gets a new number."""
        if key in self._numbers:
            self._numbers[object()] = self._numbers.pop(key)

    def forget_all(self) -> None:
        self._numbers = {object(): number for number in self._numbers.values()}
