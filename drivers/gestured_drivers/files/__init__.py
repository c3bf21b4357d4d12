"""Recordings on disk. A file's kind is told from its name or its first bytes, never from an option."""

from collections.abc import Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path

from gestured_drivers.errors import InputError
from gestured_drivers.files import skel
from gestured_drivers.files.datasets import published
from gestured_drivers.files.hints import NO_HINTS, Hints
from gestured_drivers.files.json_frames import read_json
from gestured_drivers.files.labels import labels_path, read_labels, write_labels
from gestured_drivers.files.saving import replacing
from gestured_drivers.files.table import read_table, write_table
from gestured_drivers.recording import Recording, joined

__all__ = ["Hints", "read_parts", "read_recording", "write_recording"]


def read_parts(path: Path, hints: Hints = NO_HINTS) -> Iterator[Recording]:
    """A file's frames in one or more consecutive parts, so that a long one need not fit in memory."""
    if path.is_dir():
        raise InputError(f"{path} is a folder: name a recording in it")
    with path.open("rb") as file:
        opening = file.read(256)
    try:
        if opening.startswith(skel.MAGIC) or path.suffix.lower() == ".skel":
            yield from skel.read_skel(path)
        elif b"\0" in opening:
            raise InputError("this is neither a .skel file nor UTF-8 text; if it is a table, save it as UTF-8 CSV")
        elif opening.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] in (b"[", b"{") and path.suffix.lower() != ".csv":
            yield read_json(path, hints)
        elif known := published(path):
            yield known.read()
        else:
            yield from read_table(path, hints)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def read_recording(path: str | PathLike[str], hints: Hints = NO_HINTS) -> Recording:
    """The whole of a recording, with the labels beside it. Iterate over it for its frames."""
    path = Path(path)
    recording = replace(joined(list(read_parts(path, hints))), name=str(path))
    if (beside := labels_path(path)).exists():
        return replace(recording, labels=read_labels(beside, recording.seconds), clip=False)
    return recording


def write_recording(path: Path, recording: Recording, *, with_labels: bool = True) -> None:
    """As `.skel` or as a table, by the ending; and its labels, if it has any, beside it."""
    writer = {".skel": skel.write_skel, ".csv": write_table}.get(path.suffix.lower())
    if writer is None:
        raise InputError(f"{path} should end in .csv or .skel")
    with replacing(path) as file:
        writer(file, recording)
    if with_labels and recording.labels is not None:
        write_labels(labels_path(path), recording.labels)
