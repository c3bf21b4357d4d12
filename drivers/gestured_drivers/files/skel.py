"""The native recording. It is only ever appended to, in checked chunks, so a crash costs the last one at most."""

import logging
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import msgspec
import numpy as np

from gestured_drivers.errors import InputError
from gestured_drivers.recording import Recording, Track, joined
from gestured_drivers.skeleton import KINECT2, LAYOUTS, HandState

log = logging.getLogger(__name__)

MAGIC = b"\x89gestured-skel\n"
VERSION = 1
OPENING = MAGIC + bytes([VERSION])
_CHUNK_HEAD = struct.Struct("<III")  # the payload's length, that length's CRC-32, the payload's CRC-32
_PART = 1500  # frames; a replay holds a few parts at a time


class _Track(msgspec.Struct, array_like=True):
    body: int
    frames: bytes  # uint32
    positions: bytes  # float32
    confidence: bytes  # float32
    hands: bytes  # uint8


class _Chunk(msgspec.Struct, array_like=True):
    layout: str
    times: bytes  # float64
    tracks: list[_Track]


def chunk_of(part: Recording) -> bytes:
    """What to append to a file for these frames."""
    tracks = [
        _Track(
            track.body,
            track.frames.astype("<u4").tobytes(),
            track.positions.astype("<f4").tobytes(),
            track.confidence.astype("<f4").tobytes(),
            track.hand_states.tobytes(),
        )
        for track in part.tracks
    ]
    payload = msgspec.msgpack.encode(_Chunk(part.layout.name, part.times.astype("<f8").tobytes(), tracks))
    return _CHUNK_HEAD.pack(len(payload), _length_check(len(payload)), zlib.crc32(payload)) + payload


def _length_check(length: int) -> int:
    return zlib.crc32(length.to_bytes(4, "little"))


def write_skel(file: BinaryIO, recording: Recording) -> None:
    file.write(OPENING)
    for first in range(0, max(len(recording), 1), _PART):
        file.write(chunk_of(recording.cut(first, first + _PART)))


def read_skel(path: Path) -> Iterator[Recording]:
    parts: list[Recording] = []
    frames, layout = 0, None
    for chunk in _chunks(path):
        parts.append(chunk)
        if chunk.layout is not (layout := layout or chunk.layout):
            raise InputError("its layout changes partway: record each sensor to a file of its own")
        frames += len(chunk)
        if frames >= _PART:
            yield joined(parts)
            parts, frames = [], 0
    if parts or layout is None:
        yield joined(parts or [Recording(KINECT2, np.zeros(0), ())])


def _chunks(path: Path) -> Iterator[Recording]:
    size, reached = path.stat().st_size, 0.0
    with path.open("rb") as file:
        opening = file.read(len(OPENING))
        if not OPENING.startswith(opening):
            newer = opening.startswith(MAGIC)
            raise InputError(
                "a newer gestured wrote it: upgrade"
                if newer
                else "it does not begin as a .skel recording does: give it its proper ending, or restore it"
            )
        while head := file.read(_CHUNK_HEAD.size):
            at = file.tell() - len(head)
            length, length_check, check = _CHUNK_HEAD.unpack(head.ljust(_CHUNK_HEAD.size, b"\0"))
            sound = length_check == _length_check(length)
            payload = file.read(min(length, size)) if sound else b""
            if sound and length and zlib.crc32(payload) == check:
                yield (chunk := _decoded(payload))
                reached = float(chunk.times.max(initial=reached))
            elif _was_cut_off(payload, length, file):
                lost = f"its last {size - at:,} bytes, from {reached:.1f} s on, are left out"
                log.warning("%s ends in an unfinished chunk, so %s", path, lost)
            else:
                keep = f", or keep its first {reached:.1f} s by cutting it to {at} bytes" if reached else ""
                raise InputError(f"it is damaged in the chunk at byte {at:,} of {size:,}: restore it{keep}")


def _was_cut_off(payload: bytes, length: int, rest: BinaryIO) -> bool:
    """A crash leaves a chunk short, and a power cut may fill it up with zeros. Anything else is damage."""
    if any(block.strip(b"\0") for block in iter(lambda: rest.read(1 << 20), b"")):
        return False
    if len(payload) < length or not length:
        return True
    try:  # a whole chunk may well end in zeros, but one that is filled up with them has lost its structure
        msgspec.msgpack.decode(payload, type=_Chunk)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return payload.endswith(b"\0")
    return False


def _decoded(payload: bytes) -> Recording:
    try:
        chunk = msgspec.msgpack.decode(payload, type=_Chunk)
        layout, times = LAYOUTS[chunk.layout], np.frombuffer(chunk.times, "<f8").copy()
        tracks = []
        for track in chunk.tracks:
            frames = np.frombuffer(track.frames, "<u4").astype(np.int64)
            shape = len(frames), len(layout.joints)
            positions = np.frombuffer(track.positions, "<f4").reshape(*shape, 3).copy()
            confidence = np.frombuffer(track.confidence, "<f4").reshape(shape).copy()
            hands = np.frombuffer(track.hands, np.uint8).reshape(len(frames), 2)
            if frames[-1] >= len(times) or (np.diff(frames) <= 0).any() or hands.max() >= len(HandState):
                raise ValueError("a track does not fit its frames")
            tracks.append(Track(track.body, frames, positions, confidence, hands))
        if (ids := [track.body for track in tracks]) != sorted(set(ids)) or not np.isfinite(times).all():
            raise ValueError("its bodies or times are out of order")
    except (ValueError, KeyError, IndexError, RecursionError, msgspec.DecodeError) as error:
        raise InputError(f"it holds a chunk that gestured did not write ({error}): restore it") from error
    return Recording(layout, times, tuple(tracks))
