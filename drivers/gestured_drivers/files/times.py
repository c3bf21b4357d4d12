"""Time as people write it: numbers in some unit, clock times and durations."""

import logging
import math
import re
from collections.abc import Sequence

import numpy as np

from gestured_drivers.errors import InputError
from gestured_drivers.files.cells import number
from gestured_drivers.files.hints import SECONDS_PER_UNIT
from gestured_drivers.skeleton import Seconds

log = logging.getLogger(__name__)

_CLOCK = re.compile(
    r"(?:(?P<days>\d{1,5}) days?,? +)?(?<![\d:])(?:(?P<hours>\d{1,4}):)?(?P<minutes>\d{1,4}):(?P<seconds>\d\d?)"
    r"(?:[.,:](?P<fraction>\d{1,12}))?(?!\d)\s*(?P<half>[ap]\.?m)?",
    re.I,
)
_ISO_DURATION = re.compile(r"P(?:(\d{1,5})D)?T(?:(\d{1,5})H)?(?:(\d{1,5})M)?(?:(\d{1,9}(?:\.\d+)?)S)?")
_TIMECODE = re.compile(r"^(\d\d?:\d\d:\d\d)[:;](\d\d)$")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[.,']\d{3})*|0")
_DAY = 86400.0
_WILD = 1.0  # seconds from two neighbours that are no further apart than this themselves
_WILD_AT_AN_END = 3600.0  # seconds; with one neighbour only, less could be a true pause
_MOST_WILD = 5  # times in a row
_COARSEST = 0.15  # seconds; times that are rounded further than this lose too many frames
_MOST_REPEATS = 16  # frames with one time, from a logger that polls faster than its sensor delivers
_FEWEST_TO_JUDGE = 10  # frames, for their order and their rate
_MOST_BACK = 0.25  # of the steps; frames that are shuffled have twice as many
_FASTEST, _SLOWEST = 5e-4, 2.0  # seconds between frames; a wrong unit is off by a factor of a thousand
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


def require_usable(times: Seconds) -> None:
    """Refuses frames that are out of order, at no sensor's rate, or rounded together as a spreadsheet does."""
    distinct, steps = len(np.unique(times)), np.diff(times)
    coarse = not 0 < usual_step(times) <= _COARSEST
    if len(times) > distinct * (2 if coarse else _MOST_REPEATS):
        raise InputError(
            f"its time column tells only {distinct} of {len(times)} frames apart: put each frame's time in it with all "
            "its digits, or give the frame rate with `fps=30`"
        )
    if len(times) < _FEWEST_TO_JUDGE:
        return
    if (back := int((steps < 0).sum())) > _MOST_BACK * len(steps):
        raise InputError(
            f"its times go back in {back} of {len(times)} frames: sort them by time or, if they are in order, "
            "give the frame rate with `fps=30`"
        )
    step = float(np.abs(steps).mean())
    if step < _FASTEST or usual_step(times) > _SLOWEST:
        raise InputError(
            f"its frames come {step:.3g} s apart, which is no sensor's rate: give the unit of its times with "
            "`time_unit`, or the rate with `fps=30`"
        )


def _without_wild(values: Seconds, unit: float) -> Seconds:
    """A few times in a row that are far from their neighbours are put between those. `unit` is in seconds."""
    firsts = np.flatnonzero(np.diff(values, prepend=np.nan))  # the bodies of a frame share a time
    if len(firsts) < 4:
        return values
    times = values[firsts]
    tamed = times.copy()
    for before in np.flatnonzero(np.abs(np.diff(times)) > 2 * _WILD / unit):
        ahead = times[before + 1 : before + 2 + _MOST_WILD] - tamed[before]
        after = before + 1 + int(((ahead >= 0) & (ahead <= _WILD / unit)).argmax())
        tamed[before : after + 1] = np.linspace(tamed[before], times[after], after + 1 - before)
    for end, near, far in ((0, 1, 2), (-1, -2, -3)):
        step = tamed[near] - tamed[far]
        if abs(tamed[end] - tamed[near]) > _WILD_AT_AN_END / unit and abs(step) < _WILD / unit:
            tamed[end] = tamed[near] + np.sign(step) * usual_step(times)
    return np.repeat(tamed, np.diff(firsts, append=len(values)))


def _has_thousands(cells: Sequence[str]) -> bool:
    """Whether 1,033 is a thousand and 33. It is if the times rise that way, and do not as decimals."""
    if not all(map(_THOUSANDS.fullmatch, cells)):
        return False
    whole, decimal = (np.array(list(map(number, each)), np.float64) for each in (_ungrouped(cells), cells))
    return bool((np.diff(whole) >= 0).sum() > (np.diff(decimal) >= 0).sum())


def _ungrouped(cells: Sequence[str]) -> list[str]:
    return [re.sub("[.,']", "", cell) for cell in cells]


def _with_padded_milliseconds(cells: Sequence[str]) -> Sequence[str]:
    """Beside 14:01:02:500, the time 14:01:02:33 has 33 milliseconds."""
    if not any(re.search(r"(:\d\d?){2}:\d{3}$", cell) for cell in cells):
        return cells
    return [re.sub(r"((?::\d\d?){2}:)(\d+)$", lambda found: found[1] + found[2].zfill(3), cell) for cell in cells]


def _timecode_rate(cells: Sequence[str]) -> int | None:
    """The frames a second, if the last field of 00:00:01:15 counts those. Hundredths would get beyond 59."""
    if not all(map(_TIMECODE.match, cells)):
        return None
    counts = np.array([int(cell[-2:]) for cell in cells])
    return int(counts.max()) + 1 if (np.diff(counts) < 0).any() and counts.max() < 60 else None


def _as_clock(cell: str, rate: int) -> str:
    return _TIMECODE.sub(lambda found: f"{found[1]}.{round(1e6 * int(found[2]) / rate):06}", cell)


class TimeColumn:
    """Reads a column part by part, as seconds since its first value."""

    def __init__(self, unit: str | None, place: str = "line") -> None:
        self._unit = unit
        self._place = place  # what the numbers in messages count
        self._first: float | None = None
        self._latest = 0.0
        self._thousands = False
        self._timecode: int | None = None
        self._skipped = 0.0

    def seconds(self, cells: Sequence[str], lines: Sequence[int]) -> Seconds:
        if not cells:
            return np.zeros(0)
        if self._first is None:
            self._thousands, self._timecode = _has_thousands(cells), _timecode_rate(cells)
        cells = [_as_clock(cell, self._timecode) for cell in cells] if self._timecode else cells
        cells = _ungrouped(cells) if self._thousands else cells
        clock = number(cells[0]) is None
        cells = _with_padded_milliseconds(cells) if clock else cells
        try:
            values = np.array(cells, np.float64)
        except ValueError:
            read = clock_seconds if clock else number
            values = np.array([math.nan if (value := read(cell)) is None else value for cell in cells])
        if len(bad := np.flatnonzero(~(np.abs(values) < 1e20))):
            raise InputError(
                f"{self._place} {lines[bad[0]]} has {cells[bad[0]][:40]!r} for its time: "
                "give a number or a clock time like those above it, or delete it"
            )
        if clock:
            self._unit = self._unit if self._first is not None else "s"
            values = self._past_midnight(values, _DAY if cells[0].count(":") > 1 else 3600.0)
        if not (unit := self._unit or unit_of(values)):
            fix = "`fps=30`" if len(np.unique(values)) < len(values) / 2 else "`fps=30`, or their unit with `time_unit`"
            raise InputError(f"its times go up by {usual_step(values):g}, in no clear unit: give the rate with {fix}")
        values = values if clock else self._past_full_minutes(values, 1 / SECONDS_PER_UNIT[unit])
        self._unit, tamed = unit, _without_wild(values, SECONDS_PER_UNIT[unit])
        if len(wild := np.flatnonzero(tamed != values)):
            place, cell = f"{self._place} {lines[wild[0]]}", cells[wild[0]][:40]
            log.warning("The time %s at %s is far from its neighbours, so that frame is put beside them", cell, place)
        self._first = float(tamed[0]) if self._first is None else self._first
        return np.multiply(tamed - self._first, SECONDS_PER_UNIT[unit])

    def _past_full_minutes(self, values: Seconds, second: float) -> Seconds:
        """A clock without colons goes from 140159.9 straight to 140200.0, which is no pause."""
        before = np.append(values[0] if self._first is None else self._latest, values[:-1]) / second
        gaps = np.floor(values / second) - np.floor(before) - 1
        skips = np.where((before % 100 // 1 == 59) & np.isin(gaps, (40, 4040, -235960)), gaps, 0)
        skipped = self._skipped + second * np.cumsum(skips)
        self._latest, self._skipped = float(values[-1]), float(skipped[-1])
        return np.asarray(values - skipped)

    def _past_midnight(self, values: Seconds, period: float) -> Seconds:
        previous = values[0] if self._first is None else self._latest
        wraps = np.round(-np.diff(values, prepend=previous) / period).clip(0)
        values += period * np.cumsum(wraps)
        self._latest = float(values[-1])
        return values
