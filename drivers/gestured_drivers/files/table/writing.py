"""Writes skeleton tables. The body, state and hand columns are there only where they say something."""

from collections.abc import Iterator
from typing import BinaryIO

import msgspec
import numpy as np
from numpy.typing import NDArray

from gestured_drivers.recording import Recording, Track
from gestured_drivers.skeleton import HandState

_PART = 3000  # frames
_DECIMALS = 6  # of a metre
_HAND_STATES = [b"," + state.name.lower().encode() for state in HandState]


def write_table(file: BinaryIO, recording: Recording) -> None:
    joints, tracks = recording.layout.joints, recording.tracks
    several = [track.body for track in tracks] not in ([], [1])
    graded = any(((track.confidence < 1) & track.positions.any(axis=2)).any() for track in tracks)
    hands = any(track.hand_states.any() for track in tracks)
    header = ["time", *["body"] * several, *(f"{joint}_{axis}" for joint in joints for axis in "xyz")]
    header += [f"{joint}_state" for joint in joints] * graded + ["LeftHandState", "RightHandState"] * hands
    file.write(",".join(header).encode() + b"\n")
    for first in range(0, len(recording), _PART):
        part = recording.cut(first, first + _PART)
        frames: list[list[bytes]] = [[] for _ in part.times]
        for track in part.tracks:
            for frame, row in zip(track.frames.tolist(), _rows(track, several, graded, hands), strict=True):
                frames[frame].append(row)
        nobody = [b",".join([b"0"] * (len(header) - 1))]
        for time, rows in zip(part.times.tolist(), frames, strict=True):
            file.writelines(b"%.6f,%s\n" % (time, row) for row in rows or nobody)


def _rows(track: Track, several: bool, graded: bool, hands: bool) -> Iterator[bytes]:
    """Without their times. The states are the SDK's 0, 1 and 2, with fractions where a tracker gives them."""
    body = b"%d," % track.body if several else b""
    numbers = np.hstack([track.positions.reshape(len(track.frames), -1), *[2 * track.confidence] * graded], dtype=float)
    for line, (left, right) in zip(_lines(numbers.round(_DECIMALS)), track.hand_states.tolist(), strict=True):
        yield body + line + (_HAND_STATES[left] + _HAND_STATES[right] if hands else b"")


def _lines(numbers: NDArray[np.float64]) -> list[bytes]:
    """Each row, separated by commas. A JSON encoder spells numbers several times as fast as string formatting."""
    text = np.frombuffer(msgspec.json.encode(numbers.ravel().tolist()), np.uint8)[1:-1].copy()
    text[np.flatnonzero(text == ord(","))[numbers.shape[1] - 1 :: numbers.shape[1]]] = ord("\n")
    return text.tobytes().split(b"\n")
