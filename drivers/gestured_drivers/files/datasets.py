"""Readers for the published data sets, which are known by the names and the first rows of their files."""

import re
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.errors import InputError
from gestured_drivers.files.cells import MAX_LINE
from gestured_drivers.recording import Label, Recording
from gestured_drivers.skeleton import INFERRED, KINECT1, NITE, TRACKED, Floats, Layout

# fmt: off
MSRC12_GESTURES = (
    "lift_arms", "duck", "push_right", "goggles", "wind_it_up", "shoot", "bow", "throw", "had_enough",
    "change_weapon", "beat_both", "kick",
)
PRECOG_GESTURES = (
    "right_punch", "left_punch", "front_right_kick", "front_left_kick", "side_right_kick", "side_left_kick",
    "back_fist", "elbow_strike",
)
KARD_GESTURES = (
    "horizontal_arm_wave", "high_arm_wave", "two_hand_wave", "catch_cap", "high_throw", "draw_x", "draw_tick",
    "toss_paper", "forward_kick", "side_kick", "take_umbrella", "bend", "hand_clap", "walk", "phone_call",
    "drink", "sit_down", "stand_up",
)
ACTION3D_GESTURES = (
    "high_arm_wave", "horizontal_arm_wave", "hammer", "hand_catch", "forward_punch", "high_throw", "draw_x",
    "draw_tick", "draw_circle", "hand_clap", "two_hand_wave", "side_boxing", "bend", "forward_kick",
    "side_kick", "jogging", "tennis_swing", "tennis_serve", "golf_swing", "pick_up_throw",
)
# The clips that the literature leaves out of MSR-Action3D, for missing or wild skeletons.
ACTION3D_UNUSABLE = frozenset((
    "a02_s03_e02", "a04_s03_e01", "a07_s04_e01", "a13_s09_e01", "a13_s09_e02", "a13_s09_e03", "a14_s03_e01",
    "a20_s07_e01", "a20_s07_e03", "a20_s10_e03",
))
# fmt: on
DAILY_GESTURES = (8, 10)  # cheering and tossing paper are gestures, so they are no background
_KARD_TO_NITE = [0, 1, 5, 2, 6, 3, 7, 4, 8, 12, 9, 13, 10, 14, 11]
_ACTION3D_TO_KINECT1 = [6, 3, 2, 19, 0, 7, 9, 11, 1, 8, 10, 12, 4, 13, 15, 17, 5, 14, 16, 18]
_GARBAGE = 1e15
_MSRC12_TICKS_PER_MS = 49875
_MSRC12_ROWS_BEFORE_POINT = 34  # the span of a performance that has only its action point
_UTKINECT_SLIPS = {("s03_e01", "push", "2556"): "3556"}


@dataclass(frozen=True)
class Published:
    """One file of a published data set."""

    person: int
    action: str  # as the name gives it, or empty
    clip: bool  # it holds one performance
    usable: bool  # False: a folder's listing leaves it out
    read: Callable[[], Recording]


def published(path: Path) -> Published | None:
    """What `path` is, if it has the name and the rows of a data set's file."""
    for pattern, reader, width in _READERS:
        if (name := re.fullmatch(pattern, path.name)) and _has_rows_of(path, width):
            action = name.groupdict().get("action", "")
            left_out = (reader is _action3d and path.name[:11] in ACTION3D_UNUSABLE) or (
                reader is _daily_activity and int(action) in DAILY_GESTURES
            )
            clip = reader in (_kard, _action3d)
            return Published(int(name["person"]), action, clip, not left_out, partial(_read, reader, path, name))
    return None


def _has_rows_of(path: Path, width: int) -> bool:
    """A table that was converted under the same name has other rows. Only PRECOG has a header, of joints alone."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        first, second = (file.readline(MAX_LINE).replace(";", " ").split() for _ in range(2))
    if any(re.search("[_.][xyz]$", cell, re.I) for cell in first):
        return False
    return not first or width in (len(first), len(second))


def _read(reader: Callable[[Path, re.Match[str]], Recording], path: Path, name: re.Match[str]) -> Recording:
    try:
        return replace(reader(path, name), name=str(path), person=int(name["person"]))
    except (ValueError, IndexError, KeyError, OverflowError) as error:
        data_set = reader.__name__.strip("_").replace("_", " ")
        raise InputError(
            f"it begins like a file of the {data_set} data set but does not read as one ({error}): "
            "restore it, or rename it"
        ) from error


def _numbers(lines: Iterable[str], columns: int) -> NDArray[np.float64]:
    """(rows, columns). A last line that is cut short is left out."""
    rows = [line for line in lines if line.strip()]
    if rows and len(rows[-1].split()) < columns:
        rows.pop()
    with warnings.catch_warnings(action="ignore"):  # an empty file is a recording with no frames
        numbers = np.loadtxt(rows, ndmin=2).reshape(len(rows), columns)
    return np.where(np.abs(numbers) < _GARBAGE, numbers, _GARBAGE)  # NaN too; such a joint counts as lost


def _lines(path: Path) -> list[str]:
    return path.read_text("utf-8-sig").splitlines()


def _joint_a_line(path: Path, layout: Layout, columns: int) -> Floats:
    """(frames, joints, columns)."""
    rows, joints = _numbers(_lines(path), columns), len(layout.joints)
    return rows[: len(rows) // joints * joints].reshape(-1, joints, columns).astype(np.float32)


def _at_rate(layout: Layout, positions: Floats, hertz: float, confidence: Floats | None = None) -> Recording:
    return Recording.of_one_body(layout, np.arange(len(positions)) / hertz, positions, confidence)


def _as_clip(recording: Recording, gesture: str) -> Recording:
    return replace(recording, labels=(Label(gesture, 0.0, recording.seconds),), clip=True)


def _kard(path: Path, name: re.Match[str]) -> Recording:
    positions = _joint_a_line(path, NITE, 3)[:, _KARD_TO_NITE] * np.array([-1e-3, 1e-3, 1e-3], np.float32)
    return _as_clip(_at_rate(NITE, positions, 30), KARD_GESTURES[int(name["action"]) - 1])


def _action3d(path: Path, name: re.Match[str]) -> Recording:
    joints = _joint_a_line(path, KINECT1, 4)[:, _ACTION3D_TO_KINECT1]
    # This set gives a confidence of 0 to joints that are plainly there.
    confidence = np.where(joints[..., 3] > 0, TRACKED, INFERRED).astype(np.float32)
    recording = _at_rate(KINECT1, joints[..., :3], 15, confidence)
    return _as_clip(recording, ACTION3D_GESTURES[int(name["action"]) - 1])


def _daily_activity(path: Path, name: re.Match[str]) -> Recording:
    recording = _at_rate(KINECT1, _joint_a_line(path, KINECT1, 5)[..., 2:], 30)
    return recording if int(name["action"]) in DAILY_GESTURES else replace(recording, labels=())


def _precog(path: Path, _: re.Match[str]) -> Recording:
    rows = _numbers((line.replace(";", " ") for line in _lines(path)[1:]), 61)
    recording = _at_rate(KINECT1, rows[:, :60].reshape(-1, 20, 3).astype(np.float32), 30)
    labels = []
    for number, run in groupby(zip(rows[:, 60], recording.times.tolist(), strict=True), lambda row: row[0]):
        if number:
            times = [time for _, time in run]
            labels.append(Label(PRECOG_GESTURES[int(number) - 1], times[0], times[-1]))
    return replace(recording, labels=tuple(labels))


def _utkinect(path: Path, name: re.Match[str]) -> Recording:
    rows = _numbers(_lines(path), 61)
    first = float(rows[0, 0]) if len(rows) else 0.0
    positions = rows[:, 1:].reshape(-1, 20, 3).astype(np.float32)
    recording = Recording.of_one_body(KINECT1, (rows[:, 0] - first) / 60, positions)
    if not (index := path.with_name("actionLabel.txt")).exists():
        return recording
    labels, take = [], ""
    for line in _lines(index):
        match line.replace(":", " ").split():
            case [heading]:
                take = heading
            case [action, start, end] if take == name["take"] and start != "NaN":
                start = _UTKINECT_SLIPS.get((take, action, start), start)
                gesture = re.sub("([A-Z])", r"_\1", action).lower()
                labels.append(Label(gesture, (int(start) - first) / 60, (int(end) - first) / 60))
    return replace(recording, labels=tuple(sorted(labels, key=lambda label: label.start)))


def _msrc12(path: Path, name: re.Match[str]) -> Recording:
    rows = _numbers(_lines(path), 81)
    microseconds = rows[:, 0]
    times = (microseconds - microseconds[:1]) / 1e6
    positions = rows[:, 1:].reshape(-1, 20, 4)[..., :3].astype(np.float32)
    recording = Recording.of_one_body(KINECT1, times, positions)
    if not (tagstream := path.with_suffix(".tagstream")).exists():
        return recording
    if not recording.tracks:
        return replace(recording, labels=())
    first_seen = int(recording.tracks[0].frames[0])
    ticks = [int(line.split(";")[0]) for line in _lines(tagstream)[1:] if line.strip()]
    tagged = [(tick * 1000 + _MSRC12_TICKS_PER_MS / 2) / _MSRC12_TICKS_PER_MS for tick in ticks]
    nearest = [int(np.abs(microseconds - tag).argmin()) for tag in tagged if tag < microseconds[-1] + 1e6]
    points = [row for row in nearest if row >= first_seen]
    spans = _msrc12_spans(path, points, first_seen).clip(0, len(times) - 1)
    gesture = MSRC12_GESTURES[int(name["action"]) - 1]
    labels = (Label(gesture, *times[[*span, point]].tolist()) for span, point in zip(spans, points, strict=True))
    return replace(recording, labels=tuple(labels))


def _msrc12_spans(path: Path, points: list[int], first_seen: int) -> NDArray[np.int64]:
    """(points, 2) first and last rows, from the `.sep` file where there is one."""
    spans = np.array([(point - _MSRC12_ROWS_BEFORE_POINT, point) for point in points], np.int64).reshape(-1, 2)
    name = path.with_suffix(".sep").name
    for file in filter(Path.exists, (path.with_name(name), path.absolute().parent.parent / "sep" / name)):
        given = _numbers(_lines(file), 2).astype(np.int64) - 1 + first_seen
        if len(given) == len(points):
            return given
        for index, point in enumerate(points):
            if len(around := given[(given[:, 0] <= point) & (point <= given[:, 1])]):
                spans[index] = around[0]
    return spans


_CLIP = r"a(?P<action>\d\d)_s(?P<person>\d\d)_e\d\d_"
_READERS = (  # a name, its reader, and the numbers on a line
    (r"P\d_\d_(?P<action>\d+)A?_p(?P<person>\d+)\.csv", _msrc12, 81),
    (r"Seq\d+_(?P<person>\d+)\.csv", _precog, 61),
    (r"joints_(?P<take>s(?P<person>\d\d)_e\d\d)\.txt", _utkinect, 61),
    (_CLIP + r"realworld\.txt", _kard, 3),
    (_CLIP + r"skeleton3D\.txt", _action3d, 4),
    (_CLIP + r"skeleton_proj\.txt", _daily_activity, 5),
)
