"""Works out the columns of a table that has no header, by trying which reading makes a body."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gestured_drivers.errors import InputError
from gestured_drivers.files.anatomy import Numbers, has_proportions, is_plausible
from gestured_drivers.files.cells import SEPARATORS, Line, is_data, number, split
from gestured_drivers.files.hints import Hints
from gestured_drivers.files.table.header import Columns, JointColumns
from gestured_drivers.files.times import clock_seconds, unit_of, usual_step
from gestured_drivers.skeleton import KINECT1, KINECT2, LAYOUTS, NITE, Layout

_MOST_OTHER_COLUMNS = 8  # beside the joints: time, label and so on
_MOST_JOINT_COLUMNS = 12  # position, state, orientation and pixels
_SAMPLE = 600  # lines
_FEWEST_TO_RISE = 10  # rows; in fewer, any column may rise by chance
_ADD_A_HEADER = "save it as a table with one row a frame and the header time,Head_x,Head_y,Head_z,ShoulderLeft_x,..."
_UNRECOGNISED = f"gestured cannot tell which of its values belong to which joint: {_ADD_A_HEADER}"


class _Reading(NamedTuple):
    layout: Layout
    first: int  # the column of the first joint's x
    stride: int  # columns from one joint to the next
    lines_a_frame: int

    def __str__(self) -> str:
        return f"`layout={self.layout.name!r}, first_column={self.first + 1}, joint_columns={self.stride}`"

    @property
    def coordinates(self) -> list[int]:
        return [
            self.first + joint * self.stride + axis for joint in range(len(self.layout.joints)) for axis in range(3)
        ]


def guess_columns(lines: Sequence[Line], hints: Hints) -> tuple[int, Columns]:
    """The index of the first line of data, and the columns."""
    probes = lines[:: max(1, len(lines) // 20)]
    separator = max(SEPARATORS, key=lambda each: sum(_numbers_in(line, each) for line in probes))
    start = next((index for index, line in enumerate(lines) if _numbers_in(line, separator) >= 3), None)
    if start is None:
        raise InputError(_UNRECOGNISED)
    rows = [split(line.text, separator) for line in lines[start:]]
    width = Counter(map(len, rows)).most_common(1)[0][0]
    start += next(index for index, row in enumerate(rows) if len(row) == width)
    rows = [row for row in rows if len(row) == width]
    occupied = next((index for index, row in enumerate(rows) if len(set(row)) > 3 or width < 9), 0)
    values = np.array([[_value(cell) for cell in row] for row in rows[occupied : occupied + _SAMPLE]])

    readings = list(_readings(width, hints))
    # A reading that the user has spelt out may be of someone who lies down or faces away, but it is of a person.
    forced = len(readings) == 1 and None not in (hints.layout, hints.first_column)
    makes_a_body = has_proportions if forced else is_plausible
    readings = [reading for reading in readings if makes_a_body(reading.layout, _positions(values, reading))]
    if not readings and (hints.layout or hints.first_column or hints.joint_columns):
        raise InputError(f"read as you describe it, its values do not have a body's proportions: {_ADD_A_HEADER}")
    if not readings:
        raise InputError(_UNRECOGNISED)
    if len(readings) > 1:
        raise InputError(f"it can be read in more than one way: choose {' or '.join(map(str, readings[:3]))}")
    return start, _columns(readings[0], values, separator, width)


def _numbers_in(line: Line, separator: str) -> int:
    cells = split(line.text, separator)
    return sum(number(cell) is not None for cell in cells) if is_data(cells) else 0


def _value(cell: str) -> float:
    return next((value for read in (number, clock_seconds) if (value := read(cell)) is not None), np.nan)


def _readings(width: int, hints: Hints) -> Iterator[_Reading]:
    for layout in [LAYOUTS[hints.layout]] if hints.layout else (KINECT1, KINECT2, NITE):
        joints = len(layout.joints)
        shapes = [(width, joints)] if width <= _MOST_JOINT_COLUMNS else []
        shapes += [(stride, 1) for stride in range(3, (hints.joint_columns or _MOST_JOINT_COLUMNS) + 1)]
        for stride, lines in shapes:
            spare = width * lines - (joints - 1) * stride - 3
            tidy = width * lines - joints * stride <= _MOST_OTHER_COLUMNS or hints.first_column
            for first in range(spare + 1 if tidy else 0):
                wanted = ((hints.layout, layout.name), (hints.first_column, first + 1), (hints.joint_columns, stride))
                if all(hint in (None, value) for hint, value in wanted):
                    yield _Reading(layout, first, stride, lines)


def _frames(values: Numbers, reading: _Reading) -> Numbers:
    whole = len(values) // reading.lines_a_frame
    return values[: whole * reading.lines_a_frame].reshape(whole, reading.lines_a_frame * values.shape[1])


def _positions(values: Numbers, reading: _Reading) -> Numbers:
    return _frames(values, reading)[:, reading.coordinates].reshape(-1, len(reading.layout.joints), 3)


def _columns(reading: _Reading, values: Numbers, separator: str, width: int) -> Columns:
    frames, xs = _frames(values, reading), reading.coordinates[::3]
    beside = [[x + offset for x in xs] for offset in (-1, 3)] if reading.stride > 3 else []
    states = [
        columns
        for columns in beside
        if columns[0] >= 0 and columns[-1] < frames.shape[1]
        if np.isin(frames[:, columns], (0, 1, 2)).all() and (frames[:, columns] == 2).any()
    ]
    time = _time_among(frames, [column for column in range(width) if not xs[0] <= column <= xs[-1] + 2])
    joints = JointColumns(reading.coordinates, states[0] if len(states) == 1 else [-1] * len(xs))
    return Columns(separator, width, reading.layout, [joints], time=time, lines_a_frame=reading.lines_a_frame)


def with_time_found(lines: Sequence[Line], columns: Columns) -> Columns:
    """For a header with no column that is named like a time: one that rises as time does is taken for it."""
    others = [column for column in columns.others if column not in (columns.counter, columns.who)]
    rows = [split(line.text, columns.separator) for line in (lines[:_SAMPLE] if others else ())]
    rows = [row for row in rows if is_data(row)]
    if columns.who is not None and rows:
        usual = Counter(tuple(row[columns.who : columns.who + 1]) for row in rows).most_common(1)[0][0]
        rows = [row for row in rows if tuple(row[columns.who : columns.who + 1]) == usual]
    values = np.array([[_value(row[at]) if at < len(row) else np.nan for at in others] for row in rows])
    time = _time_among(values, range(len(others))) if len(rows) >= _FEWEST_TO_RISE else None
    return columns if time is None else replace(columns, time=others[time])


def _time_among(values: Numbers, columns: Iterable[int]) -> int | None:
    rising = [column for column in columns if _rises(values[:, column])]
    timed = [column for column in rising if unit_of(values[:, column])]
    # One that does not count frames but has no clear unit is taken too: reading it says what is unclear.
    return next(iter(timed or [column for column in rising if usual_step(values[:, column]) != 1]), None)


def _rises(values: Numbers) -> bool:
    with np.errstate(invalid="ignore"):
        return len(values) > 1 and float((np.diff(values) > 0).mean()) > 0.9
