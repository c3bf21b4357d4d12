"""The JSON that Kinectron and node-kinect2 save: bodies or frames of bodies, in an array or one to a line."""

from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np

from gestured_drivers.errors import InputError
from gestured_drivers.files import anatomy
from gestured_drivers.files.header import joint_key, key_of_spelling, layout_of
from gestured_drivers.files.hints import USUAL_FPS, Hints
from gestured_drivers.files.rows import body_ids, confidence_of, frames_of
from gestured_drivers.files.times import TimeColumn
from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import KINECT2, LAYOUTS, HandState, Layout

MAX_BYTES = 2_000_000_000  # over two hours of one body; JSON has to be read whole


class _Joint(msgspec.Struct, rename="camel", gc=False):
    camera_x: float | None = None
    camera_y: float | None = None
    camera_z: float | None = None
    x: float | None = None
    y: float | None = None
    z: float | None = None
    tracking_state: float | None = None
    joint_type: int | None = None


class _Item(msgspec.Struct, rename="camel", gc=False):
    """A body, or something that holds bodies."""

    joints: list[_Joint] | dict[str, _Joint] | None = None
    tracked: bool = True
    tracking_id: str | int | float | None = None
    body_index: int = 0
    left_hand_state: int | None = None
    right_hand_state: int | None = None
    bodies: "list[_Item] | None" = None
    frames: "list[_Item | list[_Item]] | None" = None
    record_timestamp: float | str | None = msgspec.field(default=None, name="record_timestamp")
    timestamp: float | str | None = None
    time: float | str | None = None
    relative_time: float | str | None = None

    @property
    def stamp(self) -> str | None:
        stamps = (self.record_timestamp, self.relative_time, self.timestamp, self.time)
        return next((str(stamp) for stamp in stamps if stamp is not None), None)


_DECODER = msgspec.json.Decoder(_Item | list[_Item | list[_Item]])


def _entries(path: Path) -> list[_Item | list[_Item]]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"JSON of over {MAX_BYTES / 1e9:g} GB is too large to read: split it")
    try:
        documents = _DECODER.decode_lines(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
        raise InputError(
            f"it is not the JSON of Kinectron or node-kinect2 ({error}): fix it, or save it as a table"
        ) from error
    if len(documents) == 1:
        return documents[0] if isinstance(documents[0], list) else documents[0].frames or [documents[0]]
    return [
        document if isinstance(document, _Item) else [item for item in document if isinstance(item, _Item)]
        for document in documents
    ]


def _sightings(entries: list[_Item | list[_Item]]) -> Iterator[tuple[int | None, str | None, _Item]]:
    """Each body with its frame, if the file groups them, and its time. An empty frame gives a jointless one."""
    for index, entry in enumerate(entries):
        if isinstance(entry, _Item) and entry.bodies is None:
            yield None, entry.stamp, entry
            continue
        bodies = entry if isinstance(entry, list) else entry.bodies or []
        stamps = (item.stamp for item in (bodies if isinstance(entry, list) else [entry, *bodies]))
        stamp = next(filter(None, stamps), None)
        yield from (
            (index, stamp, body) for body in [body for body in bodies if body.tracked and body.joints] or [_Item()]
        )


def _layout(joints: list[_Joint] | dict[str, _Joint]) -> Layout:
    if isinstance(joints, dict) and not all(name.isdecimal() for name in joints):
        return layout_of(set(filter(None, map(key_of_spelling, joints))))
    for layout in LAYOUTS.values():
        if len(layout.joints) == len(joints):
            return layout
    raise InputError(f"its bodies have {len(joints)} joints, where a Kinect v2 has 25, a v1 20 and NiTE 15")


def _values(body: _Item, places: dict[str | None, int]) -> list[list[float | None]]:
    """(joints, 4) x, y, z and state."""
    values: list[list[float | None]] = [[None] * 4] * (max(places.values()) + 1)
    named = body.joints.items() if isinstance(body.joints, dict) else enumerate(body.joints or [])
    for name, joint in named if body.tracked else ():
        place = places.get(str(name if joint.joint_type is None else joint.joint_type))
        place = places.get(key_of_spelling(str(name))) if place is None else place
        if place is not None:
            camera = [joint.camera_x, joint.camera_y, joint.camera_z]
            values[place] = [*([joint.x, joint.y, joint.z] if joint.camera_z is None else camera), joint.tracking_state]
    return values


def read_json(path: Path, hints: Hints) -> Recording:
    sightings = list(_sightings(_entries(path)))
    first = next((body.joints for _, _, body in sightings if body.joints and body.tracked), None)
    if first is None and any(index is None for index, _, _ in sightings):
        raise InputError("its JSON holds no bodies with `joints`: expected what Kinectron or node-kinect2 saves")
    joints = first.values() if isinstance(first, dict) else first or []
    if first and all(
        joint.camera_z is None and all(not (at or 0) % 1 for at in (joint.x, joint.y)) and (joint.z or 0) < 400
        for joint in joints
    ):
        raise InputError(
            "its joints are pixels on a screen, not positions in the room: save cameraX, cameraY and cameraZ"
        )
    layout = _layout(first) if first else KINECT2
    places: dict[str | None, int] = {
        key: at for at, name in enumerate(layout.joints) for key in (str(at), joint_key(name))
    }
    values = np.array([_values(body, places) for _, _, body in sightings], np.float64).reshape(
        -1, len(layout.joints), 4
    )

    seen = np.array([bool(body.joints and body.tracked) for _, _, body in sightings], np.bool_)
    bodies = np.zeros(len(sightings), np.int64)
    bodies[seen] = body_ids(
        [str(body.tracking_id or body.body_index) for _, _, body in sightings if body.joints and body.tracked]
    )
    stamps = [stamp for _, stamp, _ in sightings if stamp is not None]
    times = None
    if len(stamps) == len(sightings) and hints.fps is None:
        times = TimeColumn(hints.time_unit).seconds(stamps, range(1, len(stamps) + 1))
    grouped = np.array([index for index, _, _ in sightings], np.float64)
    frames = frames_of(times if np.isnan(grouped).any() else grouped, bodies)
    frame_times = np.arange(frames.max(initial=-1) + 1) / (hints.fps or USUAL_FPS)
    if times is not None:
        frame_times[frames] = times
    states = [(body.left_hand_state, body.right_hand_state) for _, _, body in sightings]
    hands = np.array([[state if state in range(len(HandState)) else 0 for state in pair] for pair in states], np.uint8)
    with np.errstate(over="ignore"):
        positions = (values[..., :3] * anatomy.to_sdk_axes(layout, values[..., :3], hints.unit)).astype(np.float32)
    confidence = confidence_of(values[..., 3], graded=False)
    return Recording.of_rows(layout, frame_times, frames, bodies, positions, confidence, hands.reshape(-1, 2))
