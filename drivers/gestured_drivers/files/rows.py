"""From a file's rows, one for each body in each frame, to a recording. Tables and JSON share this."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.errors import InputError
from gestured_drivers.files.anatomy import Numbers, jumps_about
from gestured_drivers.files.times import require_usable, usual_step
from gestured_drivers.recording import Recording
from gestured_drivers.sensors.numbering import BodyNumbers
from gestured_drivers.skeleton import INFERRED, TRACKED, Floats, Seconds

log = logging.getLogger(__name__)

MAX_BODIES_AT_ONCE = 64
_SMALL_ID = 65535
SET_BACK = 0.5  # seconds; a smaller step back is a frame that was written late


def checked(parts: Iterable[Recording], ids: str) -> Iterator[Recording]:
    """A file's parts, with their times running on where its clock was set back. `ids` is where bodies' ids belong."""
    latest, shift = 0.0, 0.0
    for index, part in enumerate(parts):
        if not index:
            require_usable(part.times)
        if any(jumps_about(part.layout, track.positions) for track in part.tracks):
            raise InputError(
                f"a body jumps to and fro, as if it were several people in turn: give each an id of their own in {ids}"
            )
        times = part.times + shift
        steps = np.diff(times, prepend=latest)
        if (back := steps < -SET_BACK).any():
            if not shift:
                at = float((times - steps)[back][0])
                log.warning("The times go back after %.1f s, so the frames from there on are moved to follow", at)
            shifts = np.cumsum(np.where(back, usual_step(times) - steps, 0))
            times, shift = times + shifts, shift + shifts[-1]
        latest = times[-1] if len(times) else latest
        yield replace(part, times=times)


def body_ids(names: Sequence[str]) -> NDArray[np.int64]:
    """A file's own ids where they are small; otherwise 1, 2, ... in the order of appearance."""
    whole = {name: name.removesuffix(".0") or "0" for name in set(names)}
    if all(name.isdecimal() and len(name) < 6 and int(name) <= _SMALL_ID for name in whole.values()):
        return np.array([int(whole[name]) for name in names], np.int64)
    numbers = BodyNumbers()
    return np.array([numbers[name] for name in names], np.int64)


def frames_of(times: Seconds | None, bodies: NDArray[np.int64]) -> NDArray[np.int64]:
    """Each row's frame. A new one begins when the time changes or a body comes up again."""
    frames = np.zeros(len(bodies), np.int64)
    changed = [False] * len(bodies) if times is None else (np.diff(times, prepend=times[:1]) != 0).tolist()
    frame, present = 0, set[int]()
    for row, (body, later) in enumerate(zip(bodies.tolist(), changed, strict=True)):
        if later or body in present:
            frame += 1
            present.clear()
        present.add(body)
        if len(present) > MAX_BODIES_AT_ONCE:
            raise InputError(
                f"a frame has over {MAX_BODIES_AT_ONCE} bodies: check that the body column holds people's ids"
            )
        frames[row] = frame
    return frames


def confidence_of(states: Numbers, graded: bool) -> Floats:
    """From the SDK's tracking states, or from confidences. NaN, for none given, counts as tracked."""
    states = np.nan_to_num(states, nan=2.0)
    # A joint that has a position was at least guessed at, whatever number comes with it.
    return np.asarray(
        np.where(states >= (0.75 if graded else 2), TRACKED, INFERRED if graded else states.clip(0) / 2), np.float32
    )
