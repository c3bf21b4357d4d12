"""What a library holds. Its model depends on these files and on the starter model, and on nothing else.

recordings/<gesture>/    examples and ordinary movement, each a `.skel` file with its labels beside it
recordings/background/   movements that were marked as no gesture
poses/<pose>/            takes of a held pose
choices.json             see `Choices`
"""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec

from gestured_drivers.errors import InputError
from gestured_drivers.files.labels import labels_path, read_labels
from gestured_drivers.recording import Label, gesture_name
from gestured_models.model_file import STARTER

RECORDINGS, POSES, CHOICES = "recordings", "poses", "choices.json"
_PATTERNS = (f"{RECORDINGS}/*/*.skel", f"{RECORDINGS}/*/*.labels.csv", f"{POSES}/*/*.skel", CHOICES)
_VERSION = 2


class Choices(msgspec.Struct):
    """A name that the library no longer has is ignored."""

    version: int = 1
    either_side: set[str] = set()
    removed: set[str] = set()  # gestures that are switched off
    sensitivity: dict[str, Annotated[float, msgspec.Meta(ge=0, le=1)]] = {}
    corrections: dict[str, set[str]] = {}  # a take's path: the gestures that must not fire in it


@dataclass(frozen=True)
class Take:
    """One recording of the library."""

    path: str  # within the library, with forward slashes
    labels: tuple[Label, ...] | None  # None: it has no labels file

    @property
    def is_pose(self) -> bool:
        return self.path.startswith(f"{POSES}/")

    @property
    def names(self) -> set[str]:
        """What it belongs to: the gestures that its labels name or, without any, its folder."""
        return {label.gesture for label in self.labels or ()} or {gesture_name(self.path.split("/")[1])}


class Contents:
    """A library's folder, or a draft of it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def files(self) -> dict[str, bytes]:
        found = sorted(path for pattern in _PATTERNS for path in self.folder.glob(pattern))
        return {path.relative_to(self.folder).as_posix(): path.read_bytes() for path in found}

    def takes(self) -> list[Take]:
        takes = []
        for path in sorted([*self.folder.glob(f"{RECORDINGS}/*/*.skel"), *self.folder.glob(f"{POSES}/*/*.skel")]):
            labels = read_labels(labels_path(path)) if labels_path(path).exists() else None
            takes.append(Take(path.relative_to(self.folder).as_posix(), labels))
        return takes

    def examples(self) -> Counter[str]:
        """How many each gesture has."""
        return Counter(label.gesture for take in self.takes() if not take.is_pose for label in take.labels or ())

    def poses(self) -> Counter[str]:
        """How many takes each taught pose has."""
        return Counter(name for take in self.takes() if take.is_pose for name in take.names)

    def choices(self) -> Choices:
        path = self.folder / CHOICES
        try:
            choices = msgspec.json.decode(path.read_bytes(), type=Choices)
        except FileNotFoundError:
            return Choices(_VERSION)
        except msgspec.DecodeError as error:
            raise InputError(f"{path} is damaged ({error}): fix or delete it") from error
        either_side, removed = ({*map(gesture_name, names)} for names in (choices.either_side, choices.removed))
        if choices.version == 1:  # in which teaching a gesture that was switched off left its name in the list
            removed -= self.examples().keys()
        return msgspec.structs.replace(choices, version=_VERSION, either_side=either_side, removed=removed)

    def save_choices(self, choices: Choices) -> None:
        (self.folder / CHOICES).write_bytes(msgspec.json.format(msgspec.json.encode(choices, order="deterministic")))


def fingerprint(files: Mapping[str, bytes]) -> str:
    """Of these files and the starter model. A model stores it, to show what it was made from."""
    digests = {name: hashlib.sha256(data).digest() for name, data in {**files, "": STARTER.read_bytes()}.items()}
    return hashlib.sha256(msgspec.msgpack.encode(digests, order="deterministic")).hexdigest()
