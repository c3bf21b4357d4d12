"""Finds the recordings under the paths that a user names, and how each is labelled."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TypeAlias, TypeVar

from gestured_drivers.errors import InputError
from gestured_drivers.files import ENDINGS, labels, read_recording
from gestured_drivers.files.datasets import Published, published
from gestured_drivers.recording import Label, Recording, gesture_name, gesture_name_fault
from gestured_drivers.vision import video

log = logging.getLogger(__name__)

_NO_RECORDING = re.compile(r"(readme|licen[cs]e|notes?|index|actionlabel|excluded_10)\..*|[.~].*|.*\.labels\.csv", re.I)
# In the order of trust: `s2` is as often a session as a subject.
_PERSON = [rf"(?:{words})[_\- ]?([0-9]{{1,6}})" for words in ("p|person|subject|participant|user", "s")]
_GROUPING = re.compile(r"(train(ing)?|test|val(idation)?|data|clips|recordings|takes?|session|day)[_\- ]?\d*", re.I)
_MOST_ACTIONS_A_GESTURE = 3  # a folder with more of a data set's actions is that data set, not one gesture


@dataclass(frozen=True)
class Entry:
    path: Path
    person: int | None
    folders: tuple[str, ...] = ()  # those above it that may name its gesture, or background; one, if that is clear

    @property
    def is_video(self) -> bool:
        """Reading one is slow, and shows its own progress."""
        return self.path.suffix.lower() in video.SUFFIXES

    def gestures(self) -> set[str]:
        """The names that its folder or its labels file gives, without reading its frames."""
        beside = labels.labels_path(self.path)
        return {label.gesture for label in labels.read_labels(beside)} if beside.exists() else set(self.folders)

    def read(self) -> Recording:
        recording = replace(read_recording(self.path), person=self.person)
        if len(self.folders) != 1:
            return recording
        if self.folders[0].lower() == labels.BACKGROUND:
            return replace(recording, labels=(), clip=False)
        if fault := gesture_name_fault(self.folders[0]):
            raise InputError(f"{self.path.parent}: {fault}")
        return replace(recording, labels=(Label(self.folders[0], 0.0, recording.seconds),), clip=True)


People: TypeAlias = str | int | Iterable[int]  # "odd", "even", numbers, or numbers as in "1,3,5-8"
Personal = TypeVar("Personal", Entry, Recording)


def read_recordings(
    paths: str | PathLike[str] | Iterable[str | PathLike[str]],
    people: People | None = None,
    *,
    labelled: bool = False,
    on_progress: Callable[[str, int, int], None] | None = None,
) -> list[Recording]:
    """The recordings in files, folders and folders of clip folders, with their labels and people.

    `people` is "odd", "even", or numbers. `labelled` leaves out files that have no labels.
    """
    named = [Path(paths)] if isinstance(paths, str | PathLike) else list(map(Path, paths))
    entries = find_recordings(named, people, labelled=labelled)
    require_clear_folders(entries)
    recordings, videos = [], any(entry.is_video for entry in entries)
    for index, entry in enumerate(entries):
        if videos:
            log.info("Reading %s (%d of %d)", entry.path, index + 1, len(entries))
        elif on_progress:
            on_progress("Reading recordings", index, len(entries))
        recordings.append(entry.read())
    return recordings


def find_recordings(paths: Iterable[Path], people: People | None = None, *, labelled: bool = False) -> list[Entry]:
    """Files as they are, and what folders hold."""
    entries, paths = [], list(paths)
    for path in [each for each in paths if not each.name.lower().endswith(labels.SUFFIX)] or paths:  # as from take.*
        path.stat()
        found = _once_each(_folder(path, ())) if path.is_dir() else [Entry(path, _person(path, published(path)))]
        if not found:
            raise InputError(f"{path} holds no recordings: expected tables, JSON, .skel files or videos")
        entries += _only_labelled(path, found) if labelled else found
    return of_people(_once_each(entries) if labelled else entries, people)


def of_people(recordings: list[Personal], people: People | None) -> list[Personal]:
    """Those of the chosen people, or all."""
    if people is None:
        return recordings
    text = ",".join(map(str, people)) if isinstance(people, Iterable) and not isinstance(people, str) else str(people)
    chosen = _chooser(text)
    if not (kept := [each for each in recordings if each.person is not None and chosen(each.person)]):
        raise InputError(
            f"no recording is of the people {text}: a file or its folder names its person, as in wave_p03.csv"
        )
    return kept


def require_clear_folders(entries: Iterable[Entry]) -> None:
    for entry in entries:
        if len(entry.folders) > 1:
            raise InputError(
                f"{entry.path}: its gesture could be {' or '.join(entry.folders)}: call people's folders p1, p2 and "
                "so on, or name the folders that hold the gestures' folders"
            )


def _person(path: Path, known: Published | None, depth: int = 0) -> int | None:
    if known:
        return known.person
    folders = path.absolute().parts[-1 - max(depth + 1, 2) : -1][::-1]
    for pattern in _PERSON:
        found = [re.search(rf"(?:^|[_\- ]){pattern}(?=[_\- .])", path.name, re.I)]
        found += [re.fullmatch(pattern, folder, re.I) for folder in folders]
        if first := next(filter(None, found), None):
            return int(first[1])
    return None


def _folder(folder: Path, names: tuple[str, ...]) -> Iterator[Entry]:
    """`names` lead from the folder that the user named down to this one."""
    children = sorted(child for child in folder.iterdir() if not _NO_RECORDING.fullmatch(child.name))
    files = {child: published(child) for child in children if child.suffix.lower() in ENDINGS and child.is_file()}
    actions = {known.action for known in files.values() if known}
    top = folder.absolute().parts[-1 - len(names)]
    background = labels.BACKGROUND in (name.lower() for name in (top, *names))
    named = _gesture_folders(names)
    if named and _is_partly_labelled(list(files), named):
        named = ()
    for path, known in files.items():
        if known and not known.usable:
            continue
        own_clip = not known or (known.clip and len(actions) <= _MOST_ACTIONS_A_GESTURE)
        gestures = (labels.BACKGROUND,) if background else named if own_clip else ()
        yield Entry(path, _person(path, known, len(names)), () if labels.labels_path(path).exists() else gestures)
    for child in children:
        if (
            child.is_dir()
            and child.name != "__MACOSX"
            and child.resolve() not in (folder.resolve(), *folder.resolve().parents)
        ):
            yield from _folder(child, (*names, gesture_name(child.name)))


def _gesture_folders(names: Sequence[str]) -> tuple[str, ...]:
    names = [name for name in names if not any(re.fullmatch(pattern, name, re.I) for pattern in _PERSON)]
    last_resort = [name for name in names[-1:] if name.isalpha()]  # a gesture may be called test, but not session2
    return tuple(dict.fromkeys([name for name in names if not _GROUPING.fullmatch(name)] or last_resort))


def _is_partly_labelled(files: Sequence[Path], names: Sequence[str]) -> bool:
    """Whether its labels show that a folder holds long takes, so that its name is no gesture for the files without.

    A folder of clips may have a clip with another gesture's label, but it has more clips that need none.
    """
    beside, found = list(filter(Path.exists, map(labels.labels_path, files))), []
    for path in beside if len(beside) < len(files) else ():
        with suppress(InputError):  # reported by a command that needs these labels
            found += [label.gesture for label in labels.read_labels(path)]
    return len(found) > len(files) - len(beside) and not set(names) & set(found)


def _once_each(entries: Iterable[Entry]) -> list[Entry]:
    """take.csv beside take.skel is one recording, and would otherwise be cross-validated against itself."""
    copies: dict[Path, list[Entry]] = {}
    for entry in entries:
        copies.setdefault(entry.path.parent.resolve() / entry.path.stem, []).append(entry)
    rank = {ending: index for index, ending in enumerate(ENDINGS)}
    kept = [min(each, key=lambda entry: rank.get(entry.path.suffix.lower(), len(rank))) for each in copies.values()]
    pairs = zip(kept, copies.values(), strict=True)
    if spare := [(each.path, own.path) for own, found in pairs for each in found if each.path.name != own.path.name]:
        log.warning("Leaving out %d as copies, such as %s beside %s", len(spare), spare[0][0], spare[0][1].name)
    return kept


def _only_labelled(path: Path, entries: list[Entry]) -> list[Entry]:
    require_clear_folders(entries)
    kept, bare = [], []
    for entry in entries:
        if entry.folders or published(entry.path) or labels.labels_path(entry.path).exists():
            kept.append(entry)
        else:
            bare.append(entry.path)
    if not kept:
        raise InputError(
            f"{bare[0]} has no labels: add {labels.labels_path(bare[0]).name} with the columns gesture,start,end, "
            "or name a folder that has a folder of clips for each gesture"
        )
    if bare:
        log.warning("%s: leaving out %d without labels, such as %s", path, len(bare), bare[0].name)
    return kept


def _chooser(people: str) -> Callable[[int], bool]:
    if people.lower() in ("odd", "even"):
        return lambda person: person % 2 == (people.lower() == "odd")
    spans = [re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", part.strip()) for part in people.split(",")]
    if not all(spans):
        raise InputError(f"`people` is {people!r}: give odd, even, or numbers such as 1,3,5-8")
    return lambda person: any(span and int(span[1]) <= person <= int(span[2] or span[1]) for span in spans)
