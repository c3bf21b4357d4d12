"""Finds the recordings under the paths that a user names, and how each is labelled."""

import logging
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from gestured_drivers.errors import InputError
from gestured_drivers.files import labels, read_recording
from gestured_drivers.files.datasets import published
from gestured_drivers.recording import Label, Recording, gesture_name_fault

log = logging.getLogger(__name__)

_ENDINGS = {".csv", ".tsv", ".txt", ".dat", ".skel", ".json", ".jsonl"}
_NO_RECORDING = re.compile(r"(readme|licen[cs]e|notes?|index|actionlabel|excluded_10)\..*|[.~].*|.*\.labels\.csv", re.I)
_PERSON = re.compile(r"(?:^|[_\- ])(?:p|s|person|subject)_?(\d{1,6})(?=[_\- .])", re.I)
_MOST_ACTIONS_A_GESTURE = 3  # a folder with more of a data set's actions is that data set, not one gesture


@dataclass(frozen=True)
class Entry:
    path: Path
    person: int | None
    folder: str | None = None  # the gesture, or background, that its clip folder names

    def read(self) -> Recording:
        recording = replace(read_recording(self.path), person=self.person)
        if self.folder is None:
            return recording
        if self.folder.lower() == labels.BACKGROUND:
            return replace(recording, labels=(), clip=False)
        if fault := gesture_name_fault(self.folder):
            raise InputError(f"{self.path.parent}: {fault}")
        return replace(recording, labels=(Label(self.folder, 0.0, recording.seconds),), clip=True)


def find_recordings(paths: Iterable[Path], people: str | None = None, *, labelled: bool = False) -> list[Entry]:
    """Files as they are, and what folders hold. `people` is `odd`, `even`, or numbers such as `1,3,5-8`."""
    entries = []
    for path in paths:
        path.stat()
        found = list(_folder(path, top=True)) if path.is_dir() else [Entry(path, _person(path))]
        if labelled:
            found = _only_labelled(path, found)
        if not found:
            raise InputError(f"{path} holds no recordings: expected files that end in {', '.join(sorted(_ENDINGS))}")
        entries += found
    if people is not None:
        chosen = _chooser(people)
        entries = [entry for entry in entries if entry.person is not None and chosen(entry.person)]
        if not entries:
            raise InputError(
                f"no recording is of the people {people}: a file's name gives its person, as in wave_p03.csv"
            )
    return entries


def _person(path: Path) -> int | None:
    if known := published(path):
        return known.person
    return int(found[1]) if (found := _PERSON.search(path.name)) else None


def _folder(folder: Path, top: bool) -> Iterator[Entry]:
    children = sorted(child for child in folder.iterdir() if not _NO_RECORDING.fullmatch(child.name))
    files = {child: published(child) for child in children if child.suffix.lower() in _ENDINGS and child.is_file()}
    name = unicodedata.normalize("NFC", folder.absolute().name)
    actions = {known.action for known in files.values() if known}
    for path, known in files.items():
        if known and not known.usable:
            continue
        own_clip = not known or (
            ("skeleton3D" in path.name or "realworld" in path.name) and len(actions) <= _MOST_ACTIONS_A_GESTURE
        )
        named = name.lower() == labels.BACKGROUND or (own_clip and not top)
        yield Entry(path, _person(path), name if named and not labels.labels_path(path).exists() else None)
    for child in children:
        if (
            child.is_dir()
            and child.name != "__MACOSX"
            and child.resolve() not in (folder.resolve(), *folder.resolve().parents)
        ):
            yield from _folder(child, top=False)


def _only_labelled(path: Path, entries: list[Entry]) -> list[Entry]:
    bare = [
        entry.path
        for entry in entries
        if not (entry.folder or published(entry.path) or labels.labels_path(entry.path).exists())
    ]
    if bare and len(bare) == len(entries):
        raise InputError(
            f"{bare[0]} has no labels: add {labels.labels_path(bare[0]).name} with the columns gesture,start,end, "
            "or name a folder that has a folder of clips for each gesture"
        )
    if bare:
        log.warning("%s: leaving out %d without labels, such as %s", path, len(bare), bare[0].name)
    return [entry for entry in entries if entry.path not in set(bare)]


def _chooser(people: str) -> Callable[[int], bool]:
    if people.lower() in ("odd", "even"):
        return lambda person: person % 2 == (people.lower() == "odd")
    spans = [re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", part.strip()) for part in people.split(",")]
    if not all(spans):
        raise InputError(f"{people!r} names no people: give odd, even, or numbers such as 1,3,5-8")
    return lambda person: any(span and int(span[1]) <= person <= int(span[2] or span[1]) for span in spans)
