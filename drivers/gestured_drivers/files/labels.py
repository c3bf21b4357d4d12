"""Labels files: `NAME.labels.csv` beside `NAME.<ext>`."""

import math
import re
from collections.abc import Iterable
from pathlib import Path

from gestured_drivers.errors import InputError
from gestured_drivers.files.cells import MAX_TITLE_LINES, SEPARATORS, TOTAL, Line, lines_of, number, split
from gestured_drivers.files.saving import replacing
from gestured_drivers.files.times import clock_seconds
from gestured_drivers.recording import Label, gesture_name_fault

BACKGROUND = "background"  # as a label or a folder's name: no gesture
SUFFIX = ".labels.csv"
_COLUMNS = {
    "gesture": "gesture(name)?|label|name|action|class",
    "start": "start|begin|from|onset",
    "end": "end|stop|to|offset",
    "point": "(action)?point",
    "body": "body(id)?",
}
_UNIT = "(time)?(in)?(?P<unit>s|secs?|seconds|ms|milliseconds)?"
_GRACE = 1.0  # seconds by which a label may overshoot its recording


def labels_path(recording: Path) -> Path:
    return recording.with_suffix(SUFFIX)


def read_labels(path: Path, seconds: float = math.inf) -> tuple[Label, ...]:
    """In the order of time. `seconds` is the recording's length, which they have to fit."""
    try:
        lines = list(lines_of(path))
        first, separator, columns = _header(lines[:MAX_TITLE_LINES])
        rows = (
            line
            for line in lines[first:]
            if line.text != lines[first - 1].text and not line.text.lstrip().startswith("#")
        )
        labels = [_label(line, separator, columns, seconds) for line in _without_margins(list(rows), separator)]
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return tuple(
        sorted((label for label in labels if label.gesture.lower() != BACKGROUND), key=lambda label: label.start)
    )


def _without_margins(rows: list[Line], separator: str) -> list[Line]:
    """A row of units below the header, and one of totals at the end, are no labels."""
    first = bool(rows) and all(
        re.fullmatch(r"\W*(m?s|secs?|seconds)?\W*", cell) for cell in split(rows[0].text, separator)
    )
    last = bool(rows) and any(map(TOTAL.fullmatch, split(rows[-1].text, separator)[:1]))
    return rows[first : len(rows) - last]


def _header(lines: list[Line]) -> tuple[int, str, dict[str, tuple[int, float]]]:
    """The first line of labels, the separator, and each column's index and seconds per unit."""
    for index, line in enumerate(lines):
        for separator in SEPARATORS:
            names = [re.sub(r"[\W_]", "", cell.lower()) for cell in split(line.text, separator)]
            columns = {}
            for field, spelt in _COLUMNS.items():
                for column, name in reversed(list(enumerate(names))):
                    if (found := re.fullmatch(f"({spelt}){_UNIT}", name)) and (field not in names or name == field):
                        columns[field] = column, 1e-3 if (found["unit"] or "").startswith("m") else 1.0
            if {"gesture", "start", "end"} <= set(columns):
                return index + 1, separator, {**columns, "": (len(names), 0.0)}
    raise InputError(
        "it has no header: save it as UTF-8 CSV with the first line gesture,start,end and optionally ,point"
    )


def _label(line: Line, separator: str, columns: dict[str, tuple[int, float]], seconds: float) -> Label:
    cells = split(line.text, separator)
    if len(cells) > (width := columns[""][0]):
        raise InputError(f"line {line.number} has {len(cells)} cells for {width} columns: write times like 1.5")
    cells += [""] * width

    def moment(field: str) -> float:
        column, unit = columns.get(field, (width, 1.0))
        if unit != 1 and re.fullmatch(r"\d{1,3}[.,]\d{3}", cells[column]):
            raise InputError(
                f"line {line.number} has {cells[column]} ms, which may be thousands: leave out the separator"
            )
        value = number(cells[column].removesuffix("s").strip())
        value = clock_seconds(cells[column]) if value is None else value * unit
        if value is None or math.isinf(value) or (math.isnan(value) and field != "point"):
            raise InputError(f"line {line.number} has {cells[column][:40]!r} as its {field}: give seconds, like 1.5")
        return value

    body = cells[columns.get("body", (width, 0))[0]].removesuffix(".0")
    if not re.fullmatch("[0-9]{0,9}", body):
        raise InputError(f"line {line.number} has {body[:40]!r} as its body: give an id that gestured info lists")
    start, end, point = moment("start"), moment("end"), moment("point")
    label = Label(
        cells[columns["gesture"][0]], start, end, None if math.isnan(point) else point, int(body) if body else None
    )
    if fault := label_fault(label, seconds):
        raise InputError(f"line {line.number}: {fault}")
    return label


def label_fault(label: Label, seconds: float) -> str | None:
    """Why a recording of this length cannot have this label, or None if it can."""
    if "\ufffd" in label.gesture:
        return "the name is not UTF-8 text: save the file as UTF-8"
    if label.end < label.start:
        return f"it ends at {label.end:g}, before it starts at {label.start:g}: swap them"
    if not all(-_GRACE <= moment <= seconds + _GRACE for moment in (label.start, label.point or 0)):
        return f"it lies outside the recording's {seconds:.1f} s: give seconds from the first frame"
    return gesture_name_fault(label.gesture)


def write_labels(path: Path, labels: Iterable[Label]) -> None:
    labels = sorted(labels, key=lambda label: label.start)
    bodies = any(label.body is not None for label in labels)
    rows = ["gesture,start,end,point" + ",body" * bodies]
    for label in labels:
        times = ("" if moment is None else str(round(moment, 6)) for moment in (label.start, label.end, label.point))
        body = ["" if label.body is None else str(label.body)] * bodies
        rows.append(",".join([label.gesture, *times, *body]))  # a gesture's name holds nothing that needs quoting
    with replacing(path) as file:
        file.write("".join(row + "\n" for row in rows).encode())
