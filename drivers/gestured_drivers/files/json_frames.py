"""The JSON that Kinectron, node-kinect2 and the Azure Kinect's tools save: bodies, or frames of bodies."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

import msgspec
import numpy as np

from gestured_drivers.errors import InputError
from gestured_drivers.files import anatomy
from gestured_drivers.files.hints import USUAL_FPS, Hints
from gestured_drivers.files.joint_names import KEYS, joint_key, layout_of, mention_missing, plain
from gestured_drivers.files.rows import body_ids, checked, confidence_of, frames_of
from gestured_drivers.files.times import TimeColumn
from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import AZURE, KINECT2, LAYOUTS, HandState, Layout, Seconds

MAX_BYTES = 2_000_000_000  # over two hours of one body; JSON has to be read whole
_EXPECTED = "the JSON of Kinectron, node-kinect2 or the Azure Kinect's offline_processor"
_AS_A_TABLE = "save it as a table with the header time,Head_x,Head_y,Head_z,..."
_KEY_LIKE_A_TIME = re.compile(rb'"(\w{0,30}(?:time|stamp|seconds|millis)\w{0,30}|ts?)"\s*:\s*"?\d', re.I)
_RATE = re.compile(rb'"(?:fps|frame_?rate|frames_?per_?second)"\s*:\s*"?([1-9]\d{0,2}(?:\.\d+)?)\b', re.I)


_Value: TypeAlias = float | None


class _Joint(msgspec.Struct, rename="camel", gc=False):
    camera_x: float | None = None
    camera_y: float | None = None
    camera_z: float | None = None
    x: float | None = None
    y: float | None = None
    z: float | None = None
    tracking_state: float | None = None
    confidence: float | None = None
    joint_type: int | None = None


_Joints: TypeAlias = list[_Joint] | dict[str, _Joint]


class _Item(msgspec.Struct, rename="camel", gc=False):
    """A body, or something that holds bodies."""

    joints: _Joints | None = None
    skeleton: "_Item | None" = None
    joint_positions: list[tuple[_Value, _Value, _Value]] | None = msgspec.field(default=None, name="joint_positions")
    tracked: bool = True
    tracking_id: str | int | float | None = None
    body_id: int | None = msgspec.field(default=None, name="body_id")
    id: str | int | None = None
    body_index: int = 0
    left_hand_state: int | None = None
    right_hand_state: int | None = None
    bodies: "list[_Item] | None" = None
    frames: "list[_Item | list[_Item]] | None" = None
    record_timestamp: float | str | None = msgspec.field(default=None, name="record_timestamp")
    timestamp_usec: float | None = msgspec.field(default=None, name="timestamp_usec")
    timestamp: float | str | None = None
    time: float | str | None = None
    relative_time: float | str | None = None

    def __post_init__(self) -> None:
        if self.skeleton:  # Kinectron's Azure bodies
            self.joints = self.joints or self.skeleton.joints
            self.body_id = self.id if isinstance(self.id, int) else None
        if self.joint_positions:
            self.joints, self.joint_positions = [_Joint(*position) for position in self.joint_positions], None

    @property
    def stamp(self) -> str | None:
        seconds = None if self.timestamp_usec is None else self.timestamp_usec / 1e6
        stamps = (self.record_timestamp, seconds, self.relative_time, self.timestamp, self.time)
        return next((str(stamp) for stamp in stamps if stamp is not None), None)


class _Sighting(NamedTuple):
    frame: int | None  # if the file groups bodies into frames
    stamp: str | None
    body: _Item | None  # None for an empty frame


_DECODER = msgspec.json.Decoder(_Item | list[_Item | list[_Item]], strict=False)  # so that "1.5" is a number


def _entries(text: bytes) -> list[_Item | list[_Item]]:
    try:
        documents = _DECODER.decode_lines(text)
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
        raise InputError(f"it does not read as {_EXPECTED} ({error}): fix it, or {_AS_A_TABLE}") from error
    if len(documents) == 1:
        return documents[0] if isinstance(documents[0], list) else documents[0].frames or [documents[0]]
    return [
        document if isinstance(document, _Item) else [item for item in document if isinstance(item, _Item)]
        for document in documents
    ]


def _sightings(entries: list[_Item | list[_Item]]) -> Iterator[_Sighting]:
    unrecognised = not entries
    seen = False
    for index, entry in enumerate(entries):
        items = entry if isinstance(entry, list) else [entry] if entry.bodies is None else entry.bodies
        stamps = (item.stamp for item in (items if isinstance(entry, list) else [entry, *items]))
        stamp = next(filter(None, stamps), None)
        bodies = [item for item in items if item.tracked and item.joints]
        unrecognised |= any(item.tracked and item.joints is None for item in items)
        seen |= bool(bodies)
        frame = None if isinstance(entry, _Item) and entry.bodies is None else index
        yield from [_Sighting(frame, stamp, body) for body in bodies] or [_Sighting(frame, stamp, None)]
    if unrecognised and not seen:
        raise InputError(f"it has no bodies with joints as in {_EXPECTED}: {_AS_A_TABLE}")


def _each(joints: _Joints) -> Iterable[_Joint]:
    return joints.values() if isinstance(joints, dict) else joints


def _first_with_positions(bodies: Iterable[_Item]) -> _Joints:
    """A tracker may give nothing but zeros or nulls until it has found someone."""
    for joints in (body.joints or [] for body in bodies):
        if any(joint.camera_z or joint.x for joint in _each(joints)):
            return joints
    raise InputError(f"none of its joints has a position in cameraX, cameraY and cameraZ: add those, or {_AS_A_TABLE}")


def _layout(joints: _Joints) -> Layout:
    each = _each(joints)
    if all(joint.camera_z is None for joint in each):
        if all(joint.z is None for joint in each):
            raise InputError("its joints have no z, so they may be pixels: save cameraX, cameraY and cameraZ")
        if all(not (joint.x or 0) % 1 and not (joint.y or 0) % 1 and (joint.z or 0) < 400 for joint in each):
            raise InputError("its joints are whole numbers, as pixels are: save cameraX, cameraY and cameraZ")
    if isinstance(joints, dict) and not all(name.isdecimal() for name in joints):
        return layout_of({KEYS[name] for name in map(plain, joints) if name in KEYS})
    for layout in LAYOUTS.values():
        if len(layout.joints) == len(joints):
            return layout
    counts = ", ".join(f"{layout.name} {len(layout.joints)}" for layout in LAYOUTS.values())
    raise InputError(f"its bodies have {len(joints)} joints, which no layout has ({counts}): {_AS_A_TABLE}")


def _values(body: _Item | None, places: dict[str, int], layout: Layout) -> list[list[float | None]]:
    """(joints, 4) x, y, z and state."""
    values: list[list[float | None]] = [[None] * 4] * len(layout.joints)
    joints = (body and body.joints) or []
    for name, joint in joints.items() if isinstance(joints, dict) else enumerate(joints):
        place = places.get(str(name if joint.joint_type is None else joint.joint_type))
        place = places.get(KEYS.get(plain(str(name)), "")) if place is None else place
        if place is not None:
            camera = [joint.camera_x, joint.camera_y, joint.camera_z]
            state = joint.confidence if layout is AZURE else joint.tracking_state
            values[place] = [*([joint.x, joint.y, joint.z] if joint.camera_z is None else camera), state]
    return values


def _times(sightings: Sequence[_Sighting], text: bytes, hints: Hints) -> Seconds | None:
    """Of each sighting. One without a time, such as an empty frame, falls between its neighbours."""
    stamps = {index: each.stamp for index, each in enumerate(sightings) if each.stamp is not None}
    if hints.fps is not None:
        return None
    if len(stamps) < min(2, len(sightings)):
        if not stamps and (key := _KEY_LIKE_A_TIME.search(text, 0, 100_000)):
            raise InputError(f"{key[1].decode()} may be its times: rename that key to timestamp, or use `fps=30`")
        return None
    given = TimeColumn(hints.time_unit, "body").seconds(list(stamps.values()), [index + 1 for index in stamps])
    every, at = np.arange(len(sightings)), list(stamps)
    beyond = (every - every.clip(at[0], at[-1]) + at[0]) / USUAL_FPS
    return np.asarray(np.interp(every, at, given) + beyond)


def read_json(path: Path, hints: Hints) -> Recording:
    if hints.first_column or hints.joint_columns:
        raise InputError("JSON has no columns: leave out the options for them")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"JSON of over {MAX_BYTES / 1e9:g} GB is too large to read: split it")
    text = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    for word in (b"NaN", b"-Infinity", b"Infinity"):  # no JSON, but what Python writes for a lost joint
        text = text.replace(word, b"null")
    sightings = list(_sightings(_entries(text)))
    seen = [each.body for each in sightings if each.body]
    joints = _first_with_positions(seen) if seen else []
    layout = _layout(joints) if seen else KINECT2
    places = {key: at for at, name in enumerate(layout.joints) for key in (str(at), joint_key(name))}
    values = np.array([_values(each.body, places, layout) for each in sightings], np.float64)
    # No sensor's tool writes such a list, so nothing but the body's shape shows that it is in a sensor's order.
    unnamed = isinstance(joints, list) and any(joint.x is not None and joint.joint_type is None for joint in joints)
    if unnamed and not anatomy.has_proportions(layout, values[..., :3]):
        raise InputError(f"in the order of {layout.name}, its joints do not have a body's proportions: {_AS_A_TABLE}")
    with np.errstate(over="ignore"):
        positions = (values[..., :3] * anatomy.to_sdk_axes(layout, values[..., :3], hints.unit)).astype(np.float32)

    present = np.array([each.body is not None for each in sightings], np.bool_)
    bodies, hands = np.zeros(len(sightings), np.int64), np.zeros((len(sightings), 2), np.uint8)
    bodies[present] = body_ids([str(body.tracking_id or body.body_id or body.body_index) for body in seen])
    states = [state for body in seen for state in (body.left_hand_state, body.right_hand_state)]
    hands[present] = np.reshape([state if state in range(len(HandState)) else 0 for state in states], (-1, 2))

    times = _times(sightings, text, hints)
    grouped = np.array([each.frame for each in sightings], np.float64)
    frames = frames_of(times if np.isnan(grouped).any() else grouped, bodies)
    stated = times is None and _RATE.search(text)
    frame_times = np.arange(frames[-1] + 1) / (hints.fps or (float(stated[1]) if stated else USUAL_FPS))
    if times is not None:
        frame_times[frames] = times
    if seen:
        mention_missing(layout, [bool(joint.any()) for joint in np.isfinite(values[..., 0]).T])
    confidence = confidence_of(values[..., 3], graded=False)
    recording = Recording.of_rows(layout, frame_times, frames, bodies, positions, confidence, hands)
    return next(checked([recording], "the key trackingId"))
