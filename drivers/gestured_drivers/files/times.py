"""Time as people write it: numbers in some unit, clock times and durations."""

import math
import re
from collections.abc import Sequence

import numpy as np

from gestured_drivers.errors import InputError
from gestured_drivers.files.cells import number
from gestured_drivers.files.hints import SECONDS_PER_UNIT
from gestured_drivers.skeleton import Seconds

_CLOCK = re.compile(
    r"(?:(?P<days>\d{1,5}) days?,? +)?(?<![\d:])(?:(?P<hours>\d{1,4}):)?(?P<minutes>\d{1,4}):(?P<seconds>\d\d?)"
    r"(?:[.,:](?P<fraction>\d{1,12}))?(?!\d)\s*(?P<half>[ap]\.?m)?",
    re.I,
)
_ISO_DURATION = re.compile(r"P(?:(\d{1,5})D)?T(?:(\d{1,5})H)?(?:(\d{1,5})M)?(?:(\d{1,9}(?:\.\d+)?)S)?")
_DAY = 86400.0
# The step between frames, in each unit, that makes it the only reading. Microseconds and ticks are only a
# factor of ten apart, so they get the narrow range of 7 to 70 frames a second.
_STEPS = {
    "days": (1e-7, 2e-6),
    "s": (2e-3, 0.9),
    "ms": (4.5, 1000),
    "us": (14_000, 140_000),
    "ticks": (140_000, 1_400_000),
    "ns": (4e6, 1e9),
}


def clock_seconds(cell: str) -> float | None:
    """`1:02.5`, `14:01:02,5`, `2024-05-01T14:01:02.5Z` or `0 days 00:01:02.5`. The date plays no part."""
    if duration := _ISO_DURATION.fullmatch(cell):
        return sum(float(part or 0) * unit for part, unit in zip(duration.groups(), (_DAY, 3600, 60, 1), strict=True))
    if not (clock := _CLOCK.search(cell)):
        return None
    hours = int(clock["hours"] or 0)
    if clock["half"]:
        hours = hours % 12 + 12 * (clock["half"][0] in "pP")
    whole = int(clock["days"] or 0) * _DAY + hours * 3600 + int(clock["minutes"]) * 60 + int(clock["seconds"])
    return whole + float(f"0.{clock['fraction'] or 0}")


def usual_step(values: Seconds) -> float:
    """The median of the steps forward, or 0 if there are none."""
    steps = np.diff(values)
    return float(np.median(steps[steps > 0])) if (steps > 0).any() else 0.0


def unit_of(values: Seconds) -> str | None:
    """The one unit in which these are the times of a sensor's frames."""
    step = usual_step(values)
    return next((unit for unit, (least, most) in _STEPS.items() if least <= step < most), None if step else "s")


class TimeColumn:
    """Reads a column part by part, as seconds since its first value."""

    def __init__(self, unit: str | None) -> None:
        self._unit = unit
        self._first: float | None = None
        self._latest = 0.0

    def seconds(self, cells: Sequence[str], lines: Sequence[int]) -> Seconds:
        if not cells:
            return np.zeros(0)
        clock = number(cells[0]) is None
        try:
            values = np.array(cells, np.float64)
        except ValueError:
            read = clock_seconds if clock else number
            values = np.array([math.nan if (value := read(cell)) is None else value for cell in cells])
        if len(bad := np.flatnonzero(~(np.abs(values) < 1e20))):
            raise InputError(
                f"line {lines[bad[0]]} has {cells[bad[0]][:40]!r} for its time: "
                "give a number or a clock time like those above it, or delete the line"
            )
        if clock:
            self._unit = self._unit if self._first is not None else "s"
            values = self._past_midnight(values, _DAY if cells[0].count(":") > 1 else 3600.0)
        return self.from_numbers(values)

    def from_numbers(self, values: Seconds) -> Seconds:
        if self._first is None:
            self._first = float(values[0])
            self._unit = self._unit or unit_of(values)
            coarse = self._unit and usual_step(values) * SECONDS_PER_UNIT[self._unit] > 0.9
            if self._unit is None or (coarse and len(np.unique(values)) < len(values) / 8):
                raise InputError(
                    f"its times go up by {usual_step(values):g}, which tells no frame rate: "
                    "run gestured convert with --fps or --time-unit"
                )
        return np.multiply(values - self._first, SECONDS_PER_UNIT[self._unit or "s"])

    def _past_midnight(self, values: Seconds, period: float) -> Seconds:
        previous = values[0] if self._first is None else self._latest
        wraps = np.round(-np.diff(values, prepend=previous) / period).clip(0)
        values += period * np.cumsum(wraps)
        self._latest = float(values[-1])
        return values
