"""The timeline editor's side of the server: the recordings on offer, their frames by the page, and their labels."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from gestured.paths import model_in_use
from gestured.teaching.library import Library
from gestured_drivers.errors import InputError
from gestured_drivers.files import read_recording
from gestured_drivers.files.labels import label_fault, labels_path, write_labels
from gestured_drivers.recording import Label, Recording
from gestured_models.detection import Detection
from gestured_models.model_file import load_model

PAGE = 5.0  # seconds of frames that the page fetches at once
ACTIVITY_RATE = 10  # values a second, in the curve of how much is moving
_LONGEST = 48 * 3600  # seconds


def _activity(recording: Recording) -> list[int]:
    """Centimetres a second of the joint that moves most."""
    curve = np.zeros(int(recording.times.max(initial=0) * ACTIVITY_RATE) + 1)
    for track in recording.tracks:
        times = recording.times[track.frames]
        moves = np.abs(track.positions[3:] - track.positions[:-3]).sum(axis=2) * (
            track.confidence[3:] * track.confidence[:-3] > 0
        )
        speeds = moves.max(axis=1) / np.maximum(times[3:] - times[:-3], 0.05)
        np.maximum.at(curve, (times[3:].clip(0) * ACTIVITY_RATE).astype(int), speeds)
    return [round(value) for value in (100 * np.nan_to_num(curve)).clip(0, 999).tolist()]


class Editor:
    def __init__(self, recordings: Sequence[Path], model: Path | None) -> None:
        self._paths, self._model = list(recordings), model
        self._given = len(recordings)
        self._read = lru_cache(maxsize=1)(read_recording)

    def listing(self) -> list[dict[str, object]]:
        """A number stays with its file for as long as the monitor runs."""
        self._paths += sorted(set(Library().folder.glob("recordings/*/*.skel")) - set(self._paths))
        return [
            {"number": number, "name": f"{path.parent.name}/{path.name}".lstrip("/"), "library": number >= self._given}
            for number, path in enumerate(self._paths)
            if path.exists()
        ]

    def _path(self, number: int) -> Path:
        if number >= len(self._paths):
            raise InputError("there is no such recording: reload the page")
        return self._paths[number]

    def _version(self, number: int) -> str:
        beside = labels_path(self._path(number))
        return hashlib.sha256(beside.read_bytes()).hexdigest() if beside.exists() else ""

    def open(self, number: int) -> dict[str, object]:
        self._read.cache_clear()
        version, recording = self._version(number), self._read(self._path(number))
        if recording.times.max(initial=0) > _LONGEST:
            raise InputError(f"it spans over {_LONGEST // 3600} hours: check its times, or split it")
        return {
            "seconds": recording.seconds,
            "layout": recording.layout.name,
            "labels": recording.labels or (),
            "version": version,
            "gestures": load_model(model_in_use(self._model)).gestures,
            "page": PAGE,
            "activity": _activity(recording),
            "activity_rate": ACTIVITY_RATE,
        }

    def page(self, number: int, page: int) -> list[dict[str, object]]:
        """The frames, with their bodies as skeleton messages have them."""
        return [
            {
                "time": frame.time,
                "bodies": [
                    {
                        "body": body.id,
                        "joints": body.positions.astype(float).round(3).tolist(),
                        "confidence": body.confidence.tolist(),
                    }
                    for body in frame.bodies
                ],
            }
            for frame in self._read(self._path(number)).between(page * PAGE - 0.5, (page + 1) * PAGE)
        ]

    def detections(self, number: int) -> list[Detection]:
        from gestured_models.recognizer import Recognizer

        return Recognizer(load_model(model_in_use(self._model))).run(self._read(self._path(number)))

    def save(self, number: int, labels: Sequence[Label], version: str) -> dict[str, str]:
        path = self._path(number)
        if version != self._version(number):
            raise InputError(f"{labels_path(path).name} has been changed by something else: reload to see how")
        for label in labels:
            if fault := label_fault(label, self._read(path).seconds):
                raise InputError(f"the label at {label.start:.1f} s: {fault}")
        write_labels(labels_path(path), labels)
        return {"version": self._version(number), "file": labels_path(path).name}
