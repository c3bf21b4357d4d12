"""Recordings on disk. A file's kind is told from its name or its first bytes, never from an option."""

import glob
import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from gestured_drivers.errors import InputError
from gestured_drivers.files import skel
from gestured_drivers.files.datasets import published
from gestured_drivers.files.hints import NO_HINTS, Hints
from gestured_drivers.files.json_frames import read_json
from gestured_drivers.files.labels import SUFFIX, labels_path, read_labels, retimed, write_labels
from gestured_drivers.files.saving import replacing
from gestured_drivers.files.table.reading import read_table
from gestured_drivers.files.table.writing import write_table
from gestured_drivers.recording import Label, Recording, joined
from gestured_drivers.vision import video

__all__ = ["ENDINGS", "Hints", "read_parts", "read_recording", "write_recording"]

log = logging.getLogger(__name__)

# Of copies with one name, the one whose ending comes first here is read.
ENDINGS = (".skel", ".csv", ".tsv", ".txt", ".dat", ".json", ".jsonl", *video.SUFFIXES)
_WRITERS = {".skel": skel.write_skel, ".csv": write_table}


def read_parts(path: Path, hints: Hints = NO_HINTS) -> Iterator[Recording]:
    """A file's frames in one or more consecutive parts, so that a long one need not fit in memory."""
    if path.is_dir():
        raise InputError(f"{path} is a folder: name a recording in it")
    try:
        for part in _parts(path, hints):
            if hints.layout not in (None, part.layout.name):
                raise InputError(f"it names the joints of the layout {part.layout.name}, so it takes no other")
            yield part
    except InputError as error:
        raise type(error)(f"{path}: {error}") from error


def _parts(path: Path, hints: Hints) -> Iterator[Recording]:
    with path.open("rb") as file:
        opening = file.read(256)
    if opening.startswith(skel.MAGIC) or path.suffix.lower() == ".skel":
        return _exact(skel.read_skel(path), hints)
    if video.is_video(opening) or path.suffix.lower() in video.SUFFIXES:
        return _exact(_people_in(path), hints)
    if b"\0" in opening:
        raise InputError("this is no .skel file, video or UTF-8 text; if it is a table, save it as UTF-8 CSV")
    bracketed = opening.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] in (b"[", b"{")
    if path.suffix.lower() in (".json", ".jsonl") or (bracketed and path.suffix.lower() != ".csv"):
        return iter([read_json(path, hints)])
    if known := published(path):
        return _exact(iter([known.read()]), hints)
    return read_table(path, hints)


def _people_in(path: Path) -> Iterator[Recording]:
    recording = video.read_video(path)
    if not recording.tracks:
        log.warning("Nobody was found in %s", path)
    yield recording


def _exact(parts: Iterator[Recording], hints: Hints) -> Iterator[Recording]:
    """For a format that leaves nothing open. Only its frame rate can be overruled."""
    if replace(hints, fps=None, layout=None) != NO_HINTS:
        raise InputError("its format fixes its columns and units: leave out the options for those")
    if hints.fps is None:
        return parts
    whole = joined(parts)
    times = np.arange(len(whole)) / hints.fps
    labels = None if whole.labels is None else retimed(whole.labels, whole.times, times)
    return iter([replace(whole, times=times, labels=labels)])


def read_recording(
    path: str | PathLike[str],
    *,
    layout: str | None = None,
    unit: str | None = None,
    time_unit: str | None = None,
    fps: float | None = None,
    first_column: int | None = None,
    joint_columns: int | None = None,
) -> Recording:
    """The whole of a recording, with the labels beside it. Iterate over it for its frames.

    The keywords are the options of `gestured convert`, for a file that does not say these things itself.
    """
    path, hints = Path(path), Hints(layout, unit, time_unit, fps, first_column, joint_columns)
    recording = replace(joined(read_parts(path, hints)), name=str(path))
    if labels_path(path).exists():
        return replace(recording, labels=_labels_beside(path, hints, recording), clip=False)
    return recording


def _labels_beside(path: Path, hints: Hints, recording: Recording) -> tuple[Label, ...]:
    """When frames are given other times, the labels that fit the file's own times move with them."""
    if hints.fps or hints.time_unit:
        with suppress(InputError):  # the file has no usable times, so the labels can only be in true seconds
            own = joined(read_parts(path, replace(hints, fps=None, time_unit=None)))
            return retimed(read_labels(labels_path(path), own.seconds), own.times, recording.times)
    return read_labels(labels_path(path), recording.seconds)


def write_recording(path: str | PathLike[str], recording: Recording, *, with_labels: bool = True) -> None:
    """As `.skel` or as a table, by the ending. The labels beside it become the recording's, or none."""
    path = Path(path)
    require_writable_name(path)
    with replacing(path) as file:
        _WRITERS[path.suffix.lower()](file, recording)
    if with_labels and recording.labels is not None:
        write_labels(labels_path(path), recording.labels)
    elif with_labels and labels_path(path).exists() and not namesakes(path):
        labels_path(path).unlink()


def require_writable_name(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS or path.name.lower().endswith(SUFFIX):
        raise InputError(f"{path} cannot name a recording: end it in .csv or .skel, without .labels")


def namesakes(path: Path) -> list[Path]:
    """Other recordings that share its labels file, such as take.csv for take.skel."""
    others = (other for other in path.parent.glob(f"{glob.escape(path.stem)}.*") if other.stem == path.stem)
    return sorted(other for other in others if other.suffix.lower() in set(ENDINGS) - {path.suffix.lower()})
