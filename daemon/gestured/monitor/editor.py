"""The timeline editor's side of the server: the recordings on offer, their frames, labels and detections."""

import hashlib
import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from gestured.evaluation.offline import poses_begun, poses_to_score
from gestured.monitor.frames import ACTIVITY_RATE, activity_of, frames_of, lanes_of
from gestured.paths import model_in_use
from gestured.teaching.contents import RECORDINGS
from gestured.teaching.library import Library
from gestured_drivers.errors import InputError
from gestured_drivers.files.corpus import Entry
from gestured_drivers.files.labels import BACKGROUND, labels_path, update_labels
from gestured_drivers.recording import Label, Recording, label_fault
from gestured_drivers.vision.video import read_video
from gestured_models.body.attribution import attributed
from gestured_models.detection import Detection
from gestured_models.errors import ModelError
from gestured_models.evaluation.scoring import match
from gestured_models.model_file import load_model
from gestured_models.poses.definitions import poses_of
from gestured_models.recognizer import Recognizer

PAGE = 5.0  # seconds of frames that the page fetches at once
_LONGEST = 48 * 3600  # seconds


class Conflict(InputError):
    """The labels or their recording have changed since the page read them."""


def key_of(path: Path) -> str:
    """What the page calls a recording. It depends on the file alone, so a restart cannot give it to another."""
    return hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:16]


def _stamp(path: Path) -> tuple[int, int]:
    stat = path.stat()
    return stat.st_size, stat.st_mtime_ns


@lru_cache(maxsize=2)
def _read(entry: Entry, stamp: tuple[int, int]) -> Recording:
    """For its frames: its labels may be out of date. Reading a video takes long."""
    return entry.read()


@lru_cache(maxsize=2)
def _detect(recording: Recording, model: Path, stamp: tuple[int, int]) -> list[Detection]:
    return Recognizer(load_model(model)).run(recording)


def _shown(path: Path) -> str:
    return os.fsencode(f"{path.parent.name}/{path.name}".lstrip("/")).decode(errors="replace")


def _names_in(entry: Entry) -> list[str]:
    with suppress(InputError, OSError):  # it is reported when that recording is opened
        return sorted(name for name in entry.gestures() if name.lower() != BACKGROUND)
    return []


class Editor:
    """`model` is the one whose detections are shown, or None for the default."""

    def __init__(self, given: Sequence[Entry], model: Path | None) -> None:
        self.given, self.model = {key_of(entry.path): entry for entry in given}, model
        self._library = Library()
        self._saving, self._tracking = threading.Lock(), threading.Lock()
        self.progress: dict[str, float] = {}  # the share that has been read, of each video that is being opened

    def listing(self) -> list[dict[str, object]]:
        """The recordings, each with the names that its labels use."""
        entries = self._in_library() | self.given
        return [
            {"key": key, "name": _shown(entry.path), "library": key not in self.given, "names": _names_in(entry)}
            for key, entry in sorted(entries.items(), key=lambda item: (item[0] not in self.given, item[1].path))
        ]

    def entry(self, key: str) -> Entry:
        if entry := self.given.get(key) or self._in_library().get(key):
            # Once a clip has a labels file, that counts and its folder's name does not.
            return replace(entry, folders=()) if labels_path(entry.path).exists() else entry
        raise InputError("the monitor no longer offers this recording: start gestured monitor with it again")

    def open(self, key: str) -> dict[str, object]:
        entry = self.entry(key)
        _read.cache_clear()
        if entry.is_video:
            with self._tracking:  # a page that is reloaded meanwhile waits for the same work
                read_video(entry.path, lambda share: self.progress.update({key: share}))
                self.progress.pop(key, None)
        version, recording = self._version(entry), self._frames(entry)
        if recording.times.max(initial=0) > _LONGEST:
            raise InputError(f"it spans over {_LONGEST // 3600} hours: check its times, or split it")
        labels = recording.labels or ()
        with suppress(ModelError):  # the page shows which labels have no body, for the user to say
            labels = attributed(recording)
        return {
            "name": _shown(entry.path),
            "seconds": recording.seconds,
            "layout": recording.layout.name,
            "labels": labels,
            "labelled": recording.labels is not None,
            "library": key not in self.given,
            "video": entry.is_video,
            "version": version,
            "lanes": lanes_of(recording),
            "page": PAGE,
            "activity": activity_of(recording),
            "activity_rate": ACTIVITY_RATE,
        }

    def page(self, key: str, page: int) -> list[dict[str, object]]:
        return frames_of(self._frames(self.entry(key)).between(page * PAGE - 0.5, (page + 1) * PAGE))

    def detections(self, key: str) -> dict[str, object]:
        model = model_in_use(self.model)
        return {"name": _shown(Path(model.name)), "gestures": load_model(model).gestures, "events": self._events(key)}

    def errors(self, key: str, labels: Sequence[Label]) -> dict[str, list[int]]:
        """The indices of the missed labels and of the false detections, as `evaluate` counts them."""
        events, model = self._events(key), load_model(model_in_use(self.model))
        poses = poses_to_score(model, poses_of(model), {label.gesture for label in labels})
        pairs = match(labels, events + poses_begun(self._frames(self.entry(key)), poses))
        missed, false = set(range(len(labels))) - set(pairs.values()), set(range(len(events))) - pairs.keys()
        return {"missed": sorted(missed), "false": sorted(false)}

    def save(self, key: str, labels: Sequence[Label], version: str) -> dict[str, str]:
        entry = self.entry(key)
        beside = labels_path(entry.path)
        with self._saving:
            if version != (current := self._version(entry)):
                changed = entry.path if version.partition("/")[0] != current.partition("/")[0] else beside
                raise Conflict(f"{_shown(Path(changed.name))} has changed since you opened it")
            for label in labels:
                if fault := _fault(label, self._frames(entry)):
                    raise InputError(f"the label at {label.start:.1f} s: {fault}")
            if key in (inside := self._in_library()):  # its model has to follow
                take = inside[key].path.relative_to(self._library.folder).as_posix()
                self._library.change(f"editing {_shown(entry.path)}", lambda draft: draft.relabel(take, labels))
            else:
                update_labels(beside, labels)
            return {"version": self._version(entry), "file": _shown(Path(beside.name))}

    def _in_library(self) -> dict[str, Entry]:
        paths = self._library.contents().folder.glob(f"{RECORDINGS}/*/*.skel")
        return {key_of(path): Entry(path, None) for path in paths}

    def _version(self, entry: Entry) -> str:
        """Of the recording, then of its labels."""
        beside = labels_path(entry.path)
        return f"{_stamp(entry.path)}/{hashlib.sha256(beside.read_bytes()).hexdigest() if beside.exists() else ''}"

    def _frames(self, entry: Entry) -> Recording:
        return _read(entry, _stamp(entry.path))

    def _events(self, key: str) -> list[Detection]:
        model = model_in_use(self.model)
        return _detect(self._frames(self.entry(key)), model, _stamp(model))


def _fault(label: Label, recording: Recording) -> str | None:
    if label.gesture.lower() == BACKGROUND:
        return f"{label.gesture!r} stands for no gesture: delete the label"
    if label.body is not None and label.body not in (track.body for track in recording.tracks):
        return f"body {label.body} is not in this recording: choose whose it is"
    return label_fault(label, recording.seconds)
