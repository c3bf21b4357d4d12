"""Writes skeleton tables. The body, state and hand columns are there only where they say something."""

import io
from collections.abc import Iterator
from typing import BinaryIO

from gestured_drivers.recording import Recording


def write_table(file: BinaryIO, recording: Recording) -> None:
    text = io.TextIOWrapper(file, encoding="utf-8", newline="")
    text.writelines(",".join(cells) + "\n" for cells in _rows(recording))
    text.detach()


def _rows(recording: Recording) -> Iterator[list[str]]:
    joints, tracks = recording.layout.joints, recording.tracks
    several = [track.body for track in tracks] not in ([], [1])
    graded = any(((track.confidence < 1) & track.positions.any(axis=2)).any() for track in tracks)
    hands = any(track.hand_states.any() for track in tracks)
    header = ["time", *["body"] * several, *(f"{joint}_{axis}" for joint in joints for axis in "xyz")]
    header += [f"{joint}_state" for joint in joints] * graded + ["LeftHandState", "RightHandState"] * hands
    yield header
    coordinates, states = (",".join(["%.7g"] * count * len(joints)) for count in (3, 1))
    for frame in recording:
        time = f"{frame.time:.6f}"
        if not frame.bodies:
            yield [time, *["0"] * (len(header) - 1)]
        for body in frame.bodies:
            cells = [time, *[str(body.id)] * several, coordinates % tuple(body.positions.ravel().tolist())]
            if graded:  # the SDK's 0, 1 and 2, with fractions for a tracker that gives values in between
                cells.append(states % tuple((2 * body.confidence).tolist()))
            yield cells + [state.name.lower() for state in body.hands] * hands
