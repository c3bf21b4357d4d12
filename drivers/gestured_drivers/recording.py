"""A sequence of frames held as arrays, with its labels."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gestured_drivers.errors import InputError
from gestured_drivers.skeleton import (
    FARTHEST,
    LAYOUTS,
    LOST,
    TRACKED,
    Body,
    Floats,
    Frame,
    HandState,
    Layout,
    Seconds,
    layout_named,
)

BACKGROUND = "background"  # as a label or a folder's name: no gesture
_BATCH = 256  # frames that are made at once; one by one at a live pace, with cold caches, each costs far more
_HANDS = tuple(HandState)


@dataclass(frozen=True, slots=True)
class Label:
    """One performance, in seconds from the first frame. `point` is when a game should react."""

    gesture: str
    start: float
    end: float
    point: float | None = None
    body: int | None = None  # who performs it, where several people are in the recording

    def __post_init__(self) -> None:
        object.__setattr__(self, "gesture", gesture_name(self.gesture))


@dataclass(frozen=True, eq=False)
class Track:
    """The frames in which one body is seen."""

    body: int
    frames: NDArray[np.int64]  # (rows,) rising indices into the recording's `times`
    positions: Floats  # (rows, joints, 3) metres
    confidence: Floats  # (rows, joints)
    hands: NDArray[np.uint8] | None = None  # (rows, 2) HandState, left and right

    @property
    def hand_states(self) -> NDArray[np.uint8]:
        """`hands`, or UNKNOWN throughout."""
        return np.zeros((len(self.frames), 2), np.uint8) if self.hands is None else self.hands


@dataclass(frozen=True, eq=False, repr=False)
class Recording:
    """Iterating gives its frames, each with its bodies in the order of their ids."""

    layout: Layout
    times: Seconds  # (frames,) since the stream's first frame
    tracks: tuple[Track, ...]  # in the order of their body ids
    labels: tuple[Label, ...] | None = None  # None: not labelled; empty: all background
    name: str = ""  # where it came from, for messages and reports
    person: int | None = None  # who performs, where that is known
    clip: bool = False  # one label covers the whole file, with any amount of standing still in it

    @classmethod
    def from_array(
        cls,
        joints: ArrayLike,
        layout: str | Layout = "kinect2",
        fps: float = 30.0,
        *,
        confidence: ArrayLike | None = None,
        gesture: str | None = None,
        labels: Iterable[Label] | None = None,
        person: int | None = None,
        name: str = "",
    ) -> Self:
        """One body from (frames, joints, 3) metres in the SDK's axes, and optionally (frames, joints) confidence.

        With `gesture`, it is a clip of one performance, or of none for "background". Zero or NaN joints are lost.
        """
        layout = layout if isinstance(layout, Layout) else layout_named(layout)
        positions = _checked_positions(joints, layout)
        if not 0 < fps < np.inf:
            raise InputError(f"`fps` is {fps}: give the frames a second, such as 30")
        trust = None if confidence is None else np.asarray(confidence, np.float32)
        if trust is not None and (trust.shape != positions.shape[:2] or not ((trust >= 0) & (trust <= 1)).all()):
            raise InputError(f"`confidence` needs the shape {positions.shape[:2]} and values from 0 to 1")
        recording = cls.of_one_body(layout, np.arange(len(positions)) / fps, positions, trust)
        if gesture is not None and labels is not None:
            raise InputError("give `gesture` for a clip or `labels` for a longer recording, not both")
        labels = labels if gesture is None else [Label(gesture, 0.0, recording.seconds)]
        own = None if labels is None else _checked_labels(labels, recording.seconds)
        return replace(recording, labels=own, name=name, person=person, clip=bool(gesture and own))

    @classmethod
    def of_one_body(cls, layout: Layout, times: Seconds, positions: Floats, confidence: Floats | None = None) -> Self:
        """Body 1 from (frames, joints, 3) metres. Zero or NaN joints are lost; a frame of those is empty."""
        frames = np.arange(len(times))
        return cls.of_rows(layout, times, frames, np.ones_like(frames), positions, confidence)

    @classmethod
    def of_rows(
        cls,
        layout: Layout,
        times: Seconds,
        frames: NDArray[np.int64],
        bodies: NDArray[np.int64],
        positions: Floats,
        confidence: Floats | None = None,
        hands: NDArray[np.uint8] | None = None,
    ) -> Self:
        """From one row for each body in each frame. `frames` indexes `times`, and rises for each body."""
        x, y, z = np.moveaxis(positions, 2, 0)
        reach = np.abs(x) + np.abs(y) + np.abs(z)
        known = (reach > 0) & (reach < FARTHEST)
        confidence = np.where(known, TRACKED if confidence is None else confidence, LOST).astype(np.float32)
        positions = np.where(known[..., None], positions, 0).astype(np.float32, order="C", copy=False)
        seen = np.flatnonzero(known.any(axis=1))
        seen = seen[np.argsort(bodies[seen], kind="stable")]
        ids, firsts = np.unique(bodies[seen], return_index=True)
        tracks = tuple(
            Track(body, frames[rows], positions[rows], confidence[rows], None if hands is None else hands[rows])
            for body, rows in zip(ids.tolist(), np.split(seen, firsts[1:]), strict=False)
        )
        return cls(layout, np.asarray(times, np.float64), tracks)

    @classmethod
    def of_frames(cls, layout: Layout, frames: Iterable[Frame]) -> Self:
        """Gathers frames, keeping their times."""
        times: list[float] = []
        sightings: dict[int, dict[int, Body]] = {}
        for index, frame in enumerate(frames):
            times.append(frame.time)
            for body in frame.bodies:
                sightings.setdefault(body.id, {})[index] = body
        tracks = tuple(
            Track(
                number,
                np.array(list(seen), np.int64),
                np.array([body.positions for body in seen.values()], np.float32),
                np.array([body.confidence for body in seen.values()], np.float32),
                np.array([body.hands for body in seen.values()], np.uint8),
            )
            for number, seen in sorted(sightings.items())
        )
        return cls(layout, np.array(times, np.float64), tracks)

    @property
    def seconds(self) -> float:
        """From the earliest frame to the latest."""
        return float(np.ptp(self.times)) if len(self.times) else 0.0

    def between(self, start: float, end: float) -> Self:
        """The frames from `start` to `end` seconds, both included, with times kept and no labels."""
        if self._times_rise:
            first, stop = int(self.times.searchsorted(start)), int(self.times.searchsorted(end, "right"))
            return self.cut(first, max(first, stop))
        inside = np.flatnonzero((self.times >= start) & (self.times <= end))
        return self.cut(int(inside[0]), int(inside[-1]) + 1) if len(inside) else self.cut(0, 0)

    @cached_property
    def _times_rise(self) -> bool:
        return bool((np.diff(self.times) >= 0).all())

    @cached_property
    def _spans(self) -> NDArray[np.int64]:
        """(2, tracks) the first and last frame of each. A day's recording has thousands of tracks."""
        spans = [(track.frames[0], track.frames[-1]) if len(track.frames) else (0, -1) for track in self.tracks]
        return np.array(spans, np.int64).reshape(-1, 2).T

    def cut(self, first: int, stop: int) -> Self:
        """The frames with these indices, with times kept and no labels."""
        tracks, (firsts, lasts) = [], self._spans
        for index in np.flatnonzero((firsts < stop) & (lasts >= first)):
            track = self.tracks[index]
            rows = slice(*np.searchsorted(track.frames, (first, stop)))
            if rows.stop > rows.start:
                hands = None if track.hands is None else track.hands[rows]
                frames = track.frames[rows] - first
                tracks.append(Track(track.body, frames, track.positions[rows], track.confidence[rows], hands))
        return replace(self, times=self.times[first:stop], tracks=tuple(tracks), labels=None)

    def __repr__(self) -> str:
        labels = "no labels" if self.labels is None else f"{len(self.labels)} labels"
        bodies = [track.body for track in self.tracks[:10]]
        return f"<Recording {self.name!r}: {self.layout.name}, {self.seconds:.1f} s, bodies {bodies}, {labels}>"

    def __len__(self) -> int:
        return len(self.times)

    def __iter__(self) -> Iterator[Frame]:
        for first in range(0, len(self), _BATCH):
            part = self.cut(first, first + _BATCH)
            bodies: list[list[Body]] = [[] for _ in range(len(part))]
            for track in part.tracks:
                rows = track.frames.tolist(), track.positions, track.confidence, track.hand_states.tolist()
                for frame, positions, confidence, (left, right) in zip(*rows, strict=True):
                    bodies[frame].append(Body(track.body, positions, confidence, (_HANDS[left], _HANDS[right])))
            for time, seen in zip(part.times.tolist(), bodies, strict=True):
                yield Frame(time, self.layout, tuple(seen))


def _checked_positions(joints: ArrayLike, layout: Layout) -> Floats:
    try:
        positions = np.asarray(joints, np.float32)
    except (ValueError, TypeError) as error:
        raise InputError(f"`joints` is no array of numbers ({error}): give (frames, joints, 3) metres") from error
    if positions.shape[1:] != (len(layout.joints), 3):
        counts = ", ".join(f"{len(each.joints)} for {each.name}" for each in LAYOUTS.values())
        raise InputError(
            f"`joints` has the shape {positions.shape}, not (frames, {len(layout.joints)}, 3): "
            f"give the `layout` that has its number of joints ({counts})"
        )
    reach = np.abs(positions).sum(axis=2)
    if (reach >= FARTHEST).sum() > ((reach > 0) & (reach < FARTHEST)).sum():
        raise InputError(f"most of `joints` are over {FARTHEST:g} from the sensor: give them in metres")
    return positions


def _checked_labels(labels: Iterable[Label], seconds: float) -> tuple[Label, ...]:
    """In the order of time, without those of background."""
    kept = []
    for label in labels:
        if not isinstance(label, Label):
            raise InputError(f"`labels` holds a {type(label).__name__}: make each with Label(gesture, start, end)")
        if fault := label_fault(label, seconds):
            raise InputError(f"the label {label.gesture!r} is wrong: {fault}")
        if label.gesture.lower() != BACKGROUND:
            kept.append(label)
    return tuple(sorted(kept, key=lambda label: label.start))


def recordings_in(given: Iterable[Recording], argument: str = "recordings") -> list[Recording]:
    """What a caller passed as recordings, checked. One alone counts as a list of one."""
    recordings = [given] if isinstance(given, Recording) or not isinstance(given, Iterable) else list(given)
    for each in recordings:
        if not isinstance(each, Recording):
            raise InputError(
                f"`{argument}` holds a {type(each).__name__}: make recordings with read_recordings or "
                "Recording.from_array"
            )
    return recordings


def joined(parts: Iterable[Recording]) -> Recording:
    """One or more consecutive parts of a stream, as one.

    A bytearray grows in place, so parts that are read one by one take no more memory than the result.
    """
    parts = iter(parts)
    first, second = next(parts), next(parts, None)
    if second is None:
        return first
    joints, count = len(first.layout.joints), 0
    rows = (np.dtype(np.int64), np.dtype((np.float32, (joints, 3))), np.dtype((np.float32, joints)), np.dtype("2u1"))
    times, buffers_of = bytearray(), defaultdict[int, list[bytearray]](lambda: [bytearray() for _ in rows])
    for part in chain((first, second), parts):
        times += np.ascontiguousarray(part.times, np.float64).data
        for track in part.tracks:
            arrays = (count + track.frames, track.positions, track.confidence, track.hand_states)
            for buffer, array, row in zip(buffers_of[track.body], arrays, rows, strict=True):
                buffer += np.ascontiguousarray(array, row.base).data
        count += len(part)
    tracks = tuple(Track(body, *map(np.frombuffer, buffers, rows)) for body, buffers in sorted(buffers_of.items()))
    return replace(first, times=np.frombuffer(times), tracks=tracks)


MAX_NAME_LENGTH = 64  # characters; a name has to fit a topic, a folder name and a table's column
_GRACE = 1.0  # seconds by which a label may overshoot its recording


def label_fault(label: Label, seconds: float) -> str | None:
    """Why a recording of this length cannot have this label, or None if it can."""
    if "\ufffd" in label.gesture:
        return "the name is not UTF-8 text: save the file as UTF-8"
    if label.end < label.start:
        return f"it ends at {label.end:g}, before it starts at {label.start:g}: swap them"
    if not all(-_GRACE <= moment <= seconds + _GRACE for moment in (label.start, label.point or 0)):
        return f"it lies outside the recording's {seconds:.1f} s: give seconds from the first frame"
    return gesture_name_fault(label.gesture)


def gesture_name(text: str) -> str:
    """The one spelling of a name that is stored and compared: `é` can be typed as one character or as two."""
    return unicodedata.normalize("NFC", text)


def gesture_name_fault(name: str) -> str | None:
    """Why `name` cannot name a gesture, or None if it can. Names end up in topics, paths and spreadsheets."""
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        return f"a gesture's name has 1 to {MAX_NAME_LENGTH} characters"
    if name[0] in "-. " or name[-1] in ". " or not all(_fits_a_name(letter) for letter in name):
        return f"{name!r} cannot name a gesture: use letters and digits, with _ - . or spaces between them"
    return None


def _fits_a_name(letter: str) -> bool:
    return letter.isalnum() or letter in "_-. " or (not letter.isascii() and letter.isprintable())
