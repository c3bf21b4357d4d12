"""Finds a table's header, and what its columns mean, however the names are spelt."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass

from gestured_drivers.errors import InputError
from gestured_drivers.files.cells import SEPARATORS, Line, split
from gestured_drivers.skeleton import LAYOUTS, Layout

log = logging.getLogger(__name__)

_ENOUGH_TO_BE_A_HEADER = 6  # columns that name a joint
_FIELD = "(?P<field>[xyz]|(?:tracking)?(?:state|status)|tracked|conf(?:idence)?)"
_FILLER = "(?:joints?|jointtype|skeleton|skel|kinect|pos|position|camera|cameraspace|world|real|coord)*"
_BODY = r"(?:(?:body|user|person|player|skeleton|bodies)(?P<body>\d{1,3}))?"
_UNIT = "(?:in)?(?P<unit>mm|cm|m|(?:milli|centi)?met(?:er|re)s)?"
_TIME = re.compile(
    r"(?:relative|record|frame|sensor|kinect|unix|elapsed|date|epoch|capture)?"
    r"(?P<word>timestamp|time|elapsed|clock|stamp|ts|t|)(?:in)?"
    r"(?P<unit>s|secs?|seconds|ms|msec|millis|milliseconds|us|μs|micros|microseconds|ticks|100ns|ns|nanoseconds)?"
)
_TIME_UNITS = {"ms": "ms|msec|millis.*", "us": "us|μs|micros.*", "ticks": "100ns", "ns": "ns|nano.*", "s": "s|sec.*"}
_WHO = re.compile("(?:body|user|person|player|skeleton|tracking)(?:id|index|number)?")
_COUNTER = re.compile("frames?(?:id|index|idx|number|no|num|nr|count)?")
_HANDS = (
    re.compile("(?:lefthand|handleft)gesture|lefthandstate"),
    re.compile("(?:righthand|handright)gesture|righthandstate"),
)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _spellings(joint: str) -> set[str]:
    """The first in order is the same for a joint in every layout."""
    words = [word.lower() for word in re.findall("[A-Z][a-z]+", joint)]
    sides = [word for word in words if word in ("left", "right")]
    if not sides:
        found = {"".join(words), "".join(reversed(words))}
        return found | {spelling.replace("center", "centre") for spelling in found}
    part = "".join(word for word in words if word != sides[0])
    return {spelling for side in (sides[0], sides[0][0]) for spelling in (side + part, part + side)}


def joint_key(joint: str) -> str:
    return min(_spellings(joint))


_KEYS = {
    spelling: joint_key(joint) for each in LAYOUTS.values() for joint in each.joints for spelling in _spellings(joint)
}
_JOINT = f"(?P<joint>{'|'.join(_KEYS)})"
_JOINT_COLUMNS = (
    re.compile(_BODY + _FILLER + _JOINT + _FILLER + _FIELD + _UNIT),
    re.compile(_BODY + _FILLER + _FIELD + _FILLER + _JOINT + _UNIT),
)


@dataclass(frozen=True)
class JointColumns:
    """One body's columns, in the layout's order, with -1 for none."""

    coordinates: list[int]  # x, y and z of each joint
    states: list[int]  # of each joint
    graded: bool = False  # the states are confidences from 0 to 1, not the SDK's 0, 1 and 2


@dataclass(frozen=True)
class Columns:
    """How to read the rows of a table."""

    separator: str
    width: int
    layout: Layout
    bodies: list[JointColumns]  # several if they stand side by side
    unit: str | None = None
    time: int | None = None
    time_unit: str | None = None
    counter: int | None = None  # the frame's number
    who: int | None = None  # the body's id
    hands: tuple[int, int] | None = None
    lines_a_frame: int = 1  # more where each joint has a line


def _joint_column(name: str) -> re.Match[str] | None:
    plain = _plain(name)[:80]
    return next(filter(None, (pattern.fullmatch(plain) for pattern in _JOINT_COLUMNS)), None)


def mentions_joints(line: Line) -> bool:
    return len(re.findall("shoulder|elbow|hand|knee", line.text, re.I)) >= _ENOUGH_TO_BE_A_HEADER


def find_header(lines: Sequence[Line]) -> tuple[int, Columns] | None:
    """The index of the first line after the header, and the columns."""
    for index, line in enumerate(lines):
        if not mentions_joints(line):
            continue
        for separator in SEPARATORS:
            names = split(re.sub(r" +(?=[(\[])", "", line.text), separator)
            readings = [(1, names)]
            if index + 1 < len(lines):  # a spreadsheet's merged cells: joints in one row, axes in the next
                readings.append((2, _stacked(names, split(lines[index + 1].text, separator))))
            for rows, reading in readings:
                if sum(_joint_column(name) is not None for name in reading) >= _ENOUGH_TO_BE_A_HEADER:
                    return index + rows, _columns(reading, separator)
    return None


def _stacked(upper: list[str], lower: list[str]) -> list[str]:
    names, above = [], ""
    for index, name in enumerate(lower):
        own = upper[index] if index < len(upper) else ""
        above = own or above
        names.append((above if _plain(name) in ("x", "y", "z", "state") else own) + name)
    return names


def _columns(names: list[str], separator: str) -> Columns:
    if separator == " " and names[0] == "#":
        names = names[1:]
    plain = [_plain(name) for name in names]
    hands = [_first(plain, pattern) for pattern in _HANDS]
    fields: dict[str, dict[tuple[str, str], int]] = {}
    units = set()
    for column, name in enumerate(names):
        if column not in hands and (found := _joint_column(name)):
            field = found["field"] if len(found["field"]) == 1 else "conf" if "conf" in found["field"] else "state"
            other = fields.setdefault(found["body"] or "", {}).setdefault((_KEYS[found["joint"]], field), column)
            if other != column:
                raise InputError(f"the columns {names[other]!r} and {name!r} mean the same: delete or rename one")
            units.add({"mi": "mm", "ce": "cm", "me": "m"}.get((found["unit"] or "")[:2], found["unit"]))
    if len(units := units - {None}) > 1:
        raise InputError("the header gives the joints in different units: convert them to one")
    layout = layout_of({joint for found in fields.values() for joint, _ in found})
    time, time_unit = _time_column(plain)
    return Columns(
        separator,
        len(names),
        layout,
        [_joint_columns(layout, found) for found in fields.values()],
        next(iter(units), None),
        time,
        time_unit,
        _first(plain, _COUNTER),
        _first(plain, _WHO),
        None if hands[0] is None or hands[1] is None else (hands[0], hands[1]),
    )


def _first(names: list[str], pattern: re.Pattern[str]) -> int | None:
    return next((column for column, name in enumerate(names) if pattern.fullmatch(name)), None)


def _time_column(names: list[str]) -> tuple[int | None, str | None]:
    for column, name in enumerate(names):
        if (found := _TIME.fullmatch(name)) and (found["word"] or found["unit"]):
            given = (unit for unit, spelt in _TIME_UNITS.items() if re.fullmatch(spelt, found["unit"] or ""))
            return column, None if name in ("times", "timestamps") else next(given, None)
    return next((column for column, name in enumerate(names) if "time" in name or name == "date"), None), None


def key_of_spelling(name: str) -> str | None:
    return _KEYS.get(_plain(name))


def layout_of(keys: set[str]) -> Layout:
    """The layout that has most of these joints, and the fewest others."""
    layout = min(LAYOUTS.values(), key=lambda each: (len(keys - set(map(joint_key, each.joints))), len(each.joints)))
    missing = [joint for joint in layout.joints if joint_key(joint) not in keys]
    if needed := [joint for joint in missing if re.fullmatch("(Left|Right)?(Shoulder|Elbow|Hand)(Left|Right)?", joint)]:
        raise InputError(f"it has no {', '.join(needed)}: gestures need the shoulders, elbows and hands")
    if missing:
        log.warning("These joints are not in the file, so they count as untracked: %s", ", ".join(missing))
    return layout


def _joint_columns(layout: Layout, found: dict[tuple[str, str], int]) -> JointColumns:
    graded = any(field == "conf" for _, field in found)
    coordinates, states = [], []
    for joint in layout.joints:
        columns = [found.get((joint_key(joint), axis), -1) for axis in "xyz"]
        if min(columns) < 0 <= max(columns):
            raise InputError(
                f"the header has no column {joint}_{'xyz'[columns.index(-1)]}: each joint needs x, y and z"
            )
        coordinates += columns
        states.append(found.get((joint_key(joint), "conf" if graded else "state"), -1))
    return JointColumns(coordinates, states, graded)
