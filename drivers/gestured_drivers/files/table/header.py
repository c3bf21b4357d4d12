"""Finds a table's header, and what its columns mean, however the names are spelt."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gestured_drivers.errors import InputError
from gestured_drivers.files.cells import SEPARATORS, Line, split
from gestured_drivers.files.joint_names import KEYS, joint_key, layout_of, plain
from gestured_drivers.skeleton import AZURE, Layout

_ENOUGH_TO_BE_A_HEADER = 6  # columns that name a joint
_FIELD = "(?P<field>[xyz]|(?:tracking)?(?:state|status)|tracked|conf(?:idence)?(?:level)?|c(?!m))"
_FILLER = "(?:k4abt|joints?|jointtype|skeleton|skel|kinect|pos|position|camera|cameraspace|world|real|coord)*"
_BODY = r"(?:(?:body|user|person|player|skeleton|bodies)(?P<body>\d{1,3}))?"
_UNIT = "(?:in)?(?P<unit>mm|cm|m|(?:milli|centi)?met(?:er|re)s)?"
_TIME = re.compile(
    r"(?:relative|record|frame|sensor|kinect|device|unix|utc|elapsed|date|epoch|capture)?"
    r"(?P<word>timestamp|time|elapsed|clock|stamp|ts|t|)(?:in)?"
    r"(?P<unit>s|secs?|(?:milli|micro|nano)?seconds|[mun]sec|millis|micros|[muμn]s|ticks|100ns)?(?:since\w+)?"
)
_TIME_UNITS = {
    "ms": "ms|msec|millis.*",
    "us": "us|usec|μs|micros.*",
    "ticks": "100ns",
    "ns": "ns|nsec|nano.*",
    "s": "s|sec.*",
}
# In the order of trust: beside a tracker's id, `person` or `user` is the one whose session it is.
_WHO = [
    re.compile(f"(?:{words})(?:id|idx|index|number)?") for words in ("body", "skeleton|tracking", "user|person|player")
]
_COUNTER = re.compile("frames?(?:id|index|idx|number|no|num|nr|count)?")
_NO_TIME = re.compile("[xyzw](?:mm|cm|m)?$|angle|^frame|id$")  # these may rise for a while too
_HANDS = [re.compile(f"(?:{side}hand|hand{side})gesture|{side}handstate") for side in ("left", "right")]
_JOINT = f"(?P<joint>{'|'.join(KEYS)})"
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
    hands: tuple[int | None, ...] = (None, None)  # the left one's state and the right one's
    others: tuple[int, ...] = ()  # those with a name that means nothing here
    lines_a_frame: int = 1  # more where each joint has a line


def _joint_column(name: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(plain(name)[:80]) for pattern in _JOINT_COLUMNS)), None)


def _mentions_joints(line: Line) -> bool:
    return len(re.findall("shoulder|elbow|hand|knee", line.text, re.I)) >= _ENOUGH_TO_BE_A_HEADER


def find_header(lines: Sequence[Line]) -> tuple[int, Columns] | None:
    """The index of the first line after the header, and the columns."""
    for index, line in enumerate(lines):
        if not _mentions_joints(line):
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
        names.append((above if plain(name) in ("x", "y", "z", "state") else own) + name)
    return names


def _columns(names: list[str], separator: str) -> Columns:
    if separator == " " and names[0] == "#":
        names = names[1:]
    bare = [plain(name) for name in names]
    hands = _hand_columns(names, bare)
    others = [column for column, name in enumerate(bare) if not _NO_TIME.search(name) and not _joint_column(name)]
    fields: dict[str, dict[tuple[str, str], int]] = {}
    units = set()
    for column, name in enumerate(names):
        if column not in hands and (found := _joint_column(name)):
            field = found["field"] if found["field"] in "xyz" else "conf" if found["field"][0] == "c" else "state"
            other = fields.setdefault(found["body"] or "", {}).setdefault((KEYS[found["joint"]], field), column)
            if other != column:
                raise InputError(f"the columns {names[other]!r} and {name!r} mean the same: delete or rename one")
            units.add({"mi": "mm", "ce": "cm", "me": "m"}.get((found["unit"] or "")[:2], found["unit"]))
    if len(units := units - {None}) > 1:
        raise InputError("the header gives the joints in different units: convert them to one")
    layout = layout_of({joint for found in fields.values() for joint, _ in found})
    time, time_unit = _time_column(bare)
    return Columns(
        separator,
        len(names),
        layout,
        [_joint_columns(layout, found) for found in fields.values()],
        next(iter(units), None),
        time,
        time_unit,
        _first(bare, _COUNTER),
        _first(bare, *_WHO),
        hands,
        tuple(others),
    )


def _hand_columns(names: list[str], bare: list[str]) -> tuple[int | None, ...]:
    """`LeftHandState` is open or closed. In NiTE's spelling, `LeftHand_state` beside `Head_state` is a joint's."""
    found = [[column for column, name in enumerate(bare) if pattern.fullmatch(name)] for pattern in _HANDS]
    if any(re.fullmatch("(left|right)elbowstate", name) for name in bare):
        for columns in found:
            if states := [column for column in columns if bare[column].endswith("state")]:
                columns.remove(min(states, key=lambda column: names[column].isalpha()))
    return tuple(next(iter(columns), None) for columns in found)


def _first(names: list[str], *patterns: re.Pattern[str]) -> int | None:
    return next((column for each in patterns for column, name in enumerate(names) if each.fullmatch(name)), None)


def _time_column(names: list[str]) -> tuple[int | None, str | None]:
    for column, name in enumerate(names):
        if (found := _TIME.fullmatch(name)) and (found["word"] or found["unit"]):
            given = (unit for unit, spelt in _TIME_UNITS.items() if re.fullmatch(spelt, found["unit"] or ""))
            return column, None if name in ("times", "timestamps") else next(given, None)
    return next((column for column, name in enumerate(names) if "time" in name or name == "date"), None), None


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
    return JointColumns(coordinates, states, graded and layout is not AZURE)  # whose levels go from 0 to 3
