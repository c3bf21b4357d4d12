"""Reads skeleton tables, part by part."""

import logging
import math
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.errors import InputError
from gestured_drivers.files import anatomy
from gestured_drivers.files.anatomy import Numbers
from gestured_drivers.files.cells import MAX_TITLE_LINES, Line, lines_of, number, read_cells
from gestured_drivers.files.hints import USUAL_FPS, Hints
from gestured_drivers.files.joint_names import mention_missing, plain
from gestured_drivers.files.rows import SET_BACK, body_ids, checked, confidence_of, frames_of
from gestured_drivers.files.table.header import Columns, find_header
from gestured_drivers.files.table.headerless import guess_columns, with_time_found
from gestured_drivers.files.times import TimeColumn
from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import Floats, HandState, Seconds

log = logging.getLogger(__name__)

_PART = 6000  # lines; a multiple of 15, 20 and 25, for files that give each joint a line
_HAND_STATES: dict[object, HandState] = {key: state for state in HandState for key in (state.value, plain(state.name))}


class _Rows(NamedTuple):
    times: Seconds
    who: list[str]
    positions: Floats  # (rows, bodies side by side, joints, 3) metres
    confidence: Floats  # (rows, bodies side by side, joints)
    hands: NDArray[np.uint8]  # (rows, 2)


def read_table(path: Path, hints: Hints) -> Iterator[Recording]:
    lines = lines_of(path)
    if not (opening := list(islice(lines, _PART))):
        raise InputError("it is empty: record it again")
    header = find_header(opening[:MAX_TITLE_LINES])
    start, columns = header or guess_columns(opening, hints)
    if header and (hints.first_column or hints.joint_columns):
        raise InputError("its header says where the joints are: leave out the options for their columns")
    if header and columns.time is None:
        columns = with_time_found(opening[start:], columns)
    parts = _Reader(columns, hints).parts(chain(opening[start:], lines))
    recordings: Iterable[Recording]
    if columns.who is None:
        recordings = (_side_by_side(columns, rows) for rows in parts)
    else:  # the rows may be sorted by body, so they are all needed at once
        recordings = [_one_below_another(columns, list(parts), hints)]
    for index, recording in enumerate(checked(recordings, "a column named body")):
        if not index:
            if len(opening) > start + 1 and not len(recording):
                raise InputError(f"line {opening[start + 1].number} and the rest do not read as numbers, like -1234.5")
            mention_missing(columns.layout, [column >= 0 for column in columns.bodies[0].coordinates[::3]])
        yield recording


class _Reader:
    """Keeps what the first rows settle for the rest: the unit of length, and the origin and unit of time."""

    def __init__(self, columns: Columns, hints: Hints) -> None:
        self._columns, self._hints = columns, hints
        self._time = TimeColumn(hints.time_unit or columns.time_unit)
        self._first_count: float | None = None
        self._factors: Numbers | None = None
        self._rows = 0
        self._warned = False

    def parts(self, lines: Iterator[Line]) -> Iterator[_Rows]:
        yield self._read(list(islice(lines, _PART)))
        while part := list(islice(lines, _PART)):
            yield self._read(part)

    def _read(self, lines: list[Line]) -> _Rows:
        columns, step = self._columns, self._columns.lines_a_frame
        wanted = np.array([[*body.coordinates, *body.states] for body in columns.bodies])
        in_line = sorted(set((wanted[wanted >= 0] % columns.width).tolist()))
        named = {"time": columns.time, "counter": columns.counter, "who": columns.who}
        named |= dict(zip(("left", "right"), columns.hands, strict=True))
        present = {name: column for name, column in named.items() if column is not None}
        cells = read_cells(lines, columns.separator, columns.width, in_line, list(present.values()))
        rows = len(cells.lines) // step
        texts = {name: column[: rows * step : step] for name, column in zip(present, cells.texts, strict=True)}

        numbers = cells.numbers[: rows * step].reshape(rows, step * len(in_line))
        at = wanted // columns.width * len(in_line) + np.searchsorted(in_line, wanted % columns.width)
        values = np.take(numbers, np.where(wanted >= 0, at, 0), axis=1)
        values[:, wanted < 0] = np.nan
        joints = len(columns.layout.joints)
        positions = values[..., : 3 * joints].reshape(rows, len(wanted), joints, 3)
        hands = np.zeros((rows, 2), np.uint8)
        for hand, side in enumerate(("left", "right")):
            if side in texts:
                state_of = {cell: self._hand_state(cell) for cell in dict.fromkeys(texts[side])}
                hands[:, hand] = [state_of[cell] for cell in texts[side]]
        return _Rows(
            self._times(texts, [line.number for line in cells.lines[: rows * step : step]]),
            texts.get("who", []),
            self._metres(positions),
            confidence_of(values[..., 3 * joints :], columns.bodies[0].graded),
            hands,
        )

    def _hand_state(self, cell: str) -> HandState:
        value = number(cell)
        state = _HAND_STATES.get(plain(cell), _HAND_STATES.get(value))
        if state is None and not (value is not None and math.isnan(value)) and not self._warned:
            self._warned, states = True, ", ".join(each.name.lower() for each in HandState)
            log.warning("%r is no hand state (%s), so it and its like count as unknown", cell[:40], states)
        return state or HandState.UNKNOWN

    def _times(self, texts: dict[str, list[str]], lines: list[int]) -> Seconds:
        if "time" in texts and self._hints.fps is None:
            return self._time.seconds(texts["time"], lines)
        counts = np.array([number(cell) for cell in texts.get("counter", [])], np.float64)
        if not len(counts) or not (np.abs(counts) < 1e15).all():
            counts = self._rows + np.arange(len(lines), dtype=np.float64)
        if self._first_count is None and len(counts):
            self._first_count = float(counts[0])
        self._rows += len(lines)
        return (counts - (self._first_count or 0)) / (self._hints.fps or USUAL_FPS)

    def _metres(self, positions: Numbers) -> Floats:
        if self._factors is None:
            self._factors = self._factors_of(np.concatenate(list(np.moveaxis(positions, 1, 0))))
        with np.errstate(over="ignore"):
            if self._factors is not None and (self._factors != 1).any():
                positions = positions * self._factors
            return positions.astype(np.float32)

    def _factors_of(self, sample: Numbers) -> Numbers | None:
        """None until someone is there."""
        layout = self._columns.layout
        if not anatomy.upper_arm(layout, sample) > 0:
            return None
        return anatomy.to_sdk_axes(layout, sample, self._hints.unit or self._columns.unit)


def _side_by_side(columns: Columns, rows: _Rows) -> Recording:
    count, bodies = len(rows.times), len(columns.bodies)
    return Recording.of_rows(
        columns.layout,
        rows.times,
        np.arange(count).repeat(bodies),
        np.tile(np.arange(bodies) + 1, count),
        rows.positions.reshape(-1, *rows.positions.shape[2:]),
        rows.confidence.reshape(-1, rows.confidence.shape[2]),
        rows.hands.repeat(bodies, axis=0),
    )


def _one_below_another(columns: Columns, parts: list[_Rows], hints: Hints) -> Recording:
    if len(columns.bodies) > 1:
        raise InputError("it has both a body column and columns for several bodies: keep one of the two")
    bodies = body_ids([name for part in parts for name in part.who])
    times = np.concatenate([part.times for part in parts])
    timed = (columns.time is not None and hints.fps is None) or columns.counter is not None
    # The rows may be sorted by body. But where one body's own times go back, the clock was set back.
    by_body = np.argsort(bodies, kind="stable")
    set_back = (np.diff(times[by_body]) < -SET_BACK) & (np.diff(bodies[by_body]) == 0)
    order = np.arange(len(times)) if set_back.any() else np.argsort(times, kind="stable")
    frames = np.zeros_like(bodies)
    frames[order] = frames_of(times[order] if timed else None, bodies[order])
    frame_times = np.arange(frames.max(initial=-1) + 1) / (hints.fps or USUAL_FPS)
    if timed and len(times):
        frame_times[frames] = times - times[order[0]]
    return Recording.of_rows(
        columns.layout,
        frame_times,
        frames,
        bodies,
        np.concatenate([part.positions[:, 0] for part in parts]),
        np.concatenate([part.confidence[:, 0] for part in parts]),
        np.concatenate([part.hands for part in parts]),
    )
