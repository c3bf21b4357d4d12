"""Labels files: `NAME.labels.csv` beside `NAME.<ext>`."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from gestured_drivers.errors import InputError
from gestured_drivers.files.cells import MAX_TITLE_LINES, SEPARATORS, TOTAL, Line, lines_of, number, split
from gestured_drivers.files.saving import replacing
from gestured_drivers.files.times import clock_seconds
from gestured_drivers.recording import BACKGROUND as BACKGROUND
from gestured_drivers.recording import Label, label_fault
from gestured_drivers.skeleton import Seconds

SUFFIX = ".labels.csv"
_COLUMNS = {
    "gesture": "gesture(name)?|label|name|action|class",
    "start": "start|begin|from|onset",
    "end": "end|stop|to|offset",
    "point": "(action)?point",
    "body": "body(id)?",
}
_TIMES = ("start", "end", "point")
_UNIT = "(time)?(in)?(?P<unit>s|secs?|seconds|ms|milliseconds)?"
_ONLY_A_UNIT = re.compile(r"\W*(m?s|secs?|seconds)?\W*")  # as in a row below the header
_DECIMALS = 6  # of a second, as in tables


@dataclass(frozen=True)
class _Header:
    line: Line
    separator: str
    width: int
    columns: dict[str, int]  # of each field of a label that the file has
    units: dict[str, float]  # seconds

    def cell(self, cells: Sequence[str], field: str) -> str:
        return cells[self.columns[field]] if self.columns.get(field, len(cells)) < len(cells) else ""


def labels_path(recording: Path) -> Path:
    return recording.with_suffix(SUFFIX)


def read_labels(path: Path, seconds: float = math.inf) -> tuple[Label, ...]:
    """In the order of time. `seconds` is the recording's length, which they have to fit."""
    return tuple(sorted(_read(path, seconds)[1].values(), key=lambda label: label.start))


def _read(path: Path, seconds: float) -> tuple[_Header, dict[int, Label], int | None]:
    """With each label by the number of its line, and the line of a spreadsheet's total."""
    try:
        lines = list(lines_of(path))
        header = _header(lines[:MAX_TITLE_LINES])
        below = (line for line in lines if line.number > header.line.number and line.text != header.line.text)
        rows = {line.number: split(line.text, header.separator) for line in below if line.text.lstrip()[:1] != "#"}
        if rows and all(map(_ONLY_A_UNIT.fullmatch, rows[min(rows)])):
            del rows[min(rows)]
        total = max(rows) if rows and _is_total(list(rows.values()), header) else None
        labels = {at: _label(at, cells, header, seconds) for at, cells in rows.items() if at != total}
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return header, {at: label for at, label in labels.items() if label.gesture.lower() != BACKGROUND}, total


def _header(lines: list[Line]) -> _Header:
    for line in lines:
        for separator in SEPARATORS:
            names = [re.sub(r"[\W_]", "", cell.lower()) for cell in split(line.text, separator)]
            columns, units = {}, {}
            for field, spelt in _COLUMNS.items():
                for column, name in reversed(list(enumerate(names))):
                    if (found := re.fullmatch(f"({spelt}){_UNIT}", name)) and (field not in names or name == field):
                        columns[field], units[field] = column, 1e-3 if (found["unit"] or "").startswith("m") else 1.0
            if {"gesture", "start", "end"} <= set(columns):
                return _Header(line, separator, len(names), columns, units)
    raise InputError("its columns are not recognised: save it as UTF-8 CSV with the first line gesture,start,end")


def _is_total(rows: list[list[str]], header: _Header) -> bool:
    """Whether the last row is a spreadsheet's. A gesture may be called `sum` too, but it has times of its own."""
    if not (rows[-1] and TOTAL.fullmatch(name := rows[-1][0])):
        return False
    times = np.array([[_seconds(header.cell(cells, field), 1.0) for field in _TIMES[:2]] for cells in rows], float)
    if np.isnan(times[-1]).any() or header.columns["gesture"] != 0:
        return bool(np.isnan(times[-1]).any()) or not header.cell(rows[-1], "gesture")
    total = times[:-1].sum(axis=0) / (max(len(rows) - 1, 1) if name.lower() in ("mean", "average") else 1)
    return not name.islower() and bool(np.allclose(times[-1], total, atol=0.01))


def _seconds(cell: str, unit: float) -> float | None:
    """NaN for an empty cell; None for one that holds no time."""
    value = number(cell.removesuffix("s").strip())
    return clock_seconds(cell) if value is None else value * unit


def _label(line: int, cells: list[str], header: _Header, seconds: float) -> Label:
    if len(cells) > header.width:
        raise InputError(f"line {line} has {len(cells)} cells for {header.width} columns: write times like 1.5")

    def moment(field: str) -> float:
        cell, unit = header.cell(cells, field), header.units.get(field, 1.0)
        if unit != 1 and re.fullmatch(r"\d{1,3}[.,]\d{3}", cell):
            raise InputError(f"line {line} has {cell} ms, which may be thousands: leave out the separator")
        value = _seconds(cell, unit)
        if value is None or math.isinf(value) or (math.isnan(value) and field != "point"):
            raise InputError(f"line {line} has {cell[:40]!r} as its {field}: give seconds, like 1.5")
        return value

    body = number(cell := header.cell(cells, "body"))
    if body is None or not (math.isnan(body) or (body.is_integer() and 0 <= body < 2**31)):
        raise InputError(f"line {line} has {cell[:40]!r} as its body: give an id that gestured info lists")
    start, end, point = map(moment, _TIMES)
    label = Label(
        header.cell(cells, "gesture"),
        start,
        end,
        None if math.isnan(point) else point,
        None if math.isnan(body) else int(body),
    )
    if fault := label_fault(label, seconds):
        raise InputError(f"line {line}: {fault}")
    return label


def retimed(labels: Iterable[Label], old: Seconds, new: Seconds) -> tuple[Label, ...]:
    """The labels of the same frames, after those have had their times changed."""
    if not len(old) or not len(new):
        return tuple(labels)
    if len(old) != len(new):  # rows were grouped into frames otherwise
        old, new = old[[0, -1]], new[[0, -1]]
    rising = np.maximum.accumulate(old)

    def moved(time: float) -> float:
        return round(float(np.interp(time, rising, new)), _DECIMALS)

    return tuple(
        replace(each, start=moved(each.start), end=moved(each.end), point=each.point and moved(each.point))
        for each in labels
    )


def write_labels(path: Path, labels: Iterable[Label]) -> None:
    line = Line(1, "gesture,start,end,point")
    _write(path, [line.text + "\n"], _header([line]), {}, labels)


def update_labels(path: Path, labels: Iterable[Label]) -> None:
    """As `write_labels`, but keeps what a person has added to the file: comments, other columns, background rows."""
    if not path.exists():
        write_labels(path, labels)
        return
    header, old, total = _read(path, math.inf)
    _write(path, _lines(path, total), header, old, labels)


def carry_labels(source: Path, target: Path, labels: Sequence[Label]) -> None:
    """Copies a labels file with all that a person has added. `labels` are its own, in order, at their new times."""
    header, old, total = _read(source, math.inf)
    lines, rows = _lines(source, total), sorted(old, key=lambda at: old[at].start)
    for at, label in zip(rows, labels, strict=True):
        if label != old[at]:
            lines[at - 1] = _row(label, split(lines[at - 1].rstrip("\r\n"), header.separator), header)
    _write(target, lines, header, {}, ())


def _lines(path: Path, total: int | None) -> list[str]:
    """Without the line of a total, which would read as a label once it is stale."""
    with path.open(encoding="utf-8", errors="surrogateescape", newline="") as file:
        return [text for at, text in enumerate(file, 1) if at != total]


def _write(path: Path, lines: list[str], header: _Header, old: dict[int, Label], labels: Iterable[Label]) -> None:
    """`old` has the labels that are in `lines`. A changed label takes the row of the one that it overlaps most."""
    ending = "\r\n" if lines[0].endswith("\r\n") else "\n"
    rows = {at: text.rstrip("\r\n") for at, text in enumerate(lines, 1)}
    end = max(old, default=header.line.number)  # new rows go here, above any closing comment
    unclaimed, new = {label: at for at, label in old.items()}, []
    for label in sorted(labels, key=lambda label: label.start):
        if label in unclaimed:
            del old[unclaimed.pop(label)]
        else:
            new.append(label)
    for field in ("point", "body"):
        if field not in header.columns and any(getattr(label, field) is not None for label in new):
            rows[header.line.number] = rows[header.line.number].rstrip(header.separator) + header.separator + field
            header = replace(header, width=header.width + 1, columns=header.columns | {field: header.width})
    added = []
    for label in new:
        overlaps = {at: min(label.end, each.end) - max(label.start, each.start) for at, each in old.items()}
        at = max(overlaps, key=overlaps.__getitem__, default=0)
        if overlaps.get(at, -1) >= 0:
            del old[at]
            rows[at] = _row(label, split(rows[at], header.separator), header)
        else:
            added.append(_row(label, [], header))
    kept = [(at, text) for at, text in rows.items() if at not in old]
    texts = [*(text for at, text in kept if at <= end), *added, *(text for at, text in kept if at > end)]
    with replacing(path) as file:
        file.write("".join(text + ending for text in texts).encode(errors="surrogateescape"))


def _row(label: Label, cells: list[str], header: _Header) -> str:
    cells = cells + [""] * (header.width - len(cells))
    for field, column in header.columns.items():
        value = getattr(label, field)
        if field in _TIMES and value is not None:
            unit = header.units.get(field, 1.0)
            value = round(float(value), _DECIMALS) if unit == 1 else round(value / unit)
        cells[column] = "" if value is None else str(value)
    text = io.StringIO()
    csv.writer(text, delimiter=header.separator, lineterminator="").writerow(cells)
    return text.getvalue()
