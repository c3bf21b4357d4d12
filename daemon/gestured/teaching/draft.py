"""The edits that can be made to a library. They are made to a copy, which replaces it once its model is ready."""

import secrets
import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from gestured.teaching.contents import POSES, RECORDINGS, Contents, Take
from gestured_drivers.errors import InputError
from gestured_drivers.files import write_recording
from gestured_drivers.files.labels import BACKGROUND, labels_path, update_labels
from gestured_drivers.recording import Label, Recording, gesture_name, gesture_name_fault
from gestured_models.model_file import load_model


def unique_stem() -> str:
    """For a file's name. They sort by time."""
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"


def gestures_of(contents: Contents) -> list[str]:
    """The starter's and the taught ones, whether or not they are switched on."""
    return list(dict.fromkeys([*load_model().gestures, *sorted(contents.examples())]))


def checked_name(contents: Contents, text: str, *, pose: bool = False) -> str:
    """The name as it is stored, if a gesture, or a pose, may be taught under it."""
    name, gestures, poses = gesture_name(text), gestures_of(contents), list(contents.poses())
    if fault := gesture_name_fault(name):
        raise InputError(fault)
    if name.lower() == BACKGROUND:
        raise InputError(f"{name!r} stands for no gesture: choose another name")
    for kind, names in (("gesture", gestures), ("pose", poses)):
        for known in (known for known in names if known.casefold() == name.casefold()):
            if pose != (kind == "pose"):
                raise InputError(f"there is a {kind} {known!r}: choose another name")
            if known != name:
                raise InputError(
                    f"there is a {kind} {known!r}: spell it like that to add examples, or choose another name"
                )
    return name


class Draft(Contents):
    def add_examples(
        self, name: str, takes: Iterable[Recording], *, either_side: bool = False, instead_of: Collection[str] = ()
    ) -> None:
        """`name` is a gesture's, or BACKGROUND. `instead_of` are the gestures that fire in them by mistake."""
        name = name if name == BACKGROUND else checked_name(self, name)
        choices, takes = self.choices(), list(takes)
        paths = self._write(f"{RECORDINGS}/{name}", takes)
        choices.removed -= {name}
        choices.either_side |= {name} if either_side else set()
        choices.corrections |= {path: set(instead_of) for path in paths if instead_of}
        self.save_choices(choices)

    def add_pose(self, name: str, takes: Iterable[Recording]) -> None:
        self._write(f"{POSES}/{checked_name(self, name, pose=True)}", (replace(take, labels=None) for take in takes))

    def add_copy(self, key: str, takes: Sequence[Recording]) -> None:
        """The labelled tracks of a recording from elsewhere. They replace an earlier copy that has the same key."""
        for earlier in (take for take in self.takes() if PurePosixPath(take.path).name.startswith(f"copy-{key}-")):
            self._unlink(earlier)
        names = {checked_name(self, label.gesture) for take in takes for label in take.labels or ()}
        self._write(f"{RECORDINGS}/{min(names, default=BACKGROUND)}", takes, f"copy-{key}")

    def remove(self, name: str) -> None:
        """Everything that was taught under a name or, if nothing was, switches the gesture off."""
        name = gesture_name(name)
        if name not in self.examples() and name not in self.poses():
            self.switch(name, on=False)
            return
        for take in (take for take in self.takes() if name in take.names):
            if len(take.names) > 1:
                self.relabel(take.path, [label for label in take.labels or () if label.gesture != name])
            else:
                self._unlink(take)
        self._forget(name)

    def delete(self, path: str) -> None:
        """One take. A gesture's last example takes its ordinary movement with it."""
        self._unlink(deleted := self._take(path))
        for name in {label.gesture for label in deleted.labels or ()} - self.examples().keys():
            for take in (take for take in self.takes() if take.names == {name} and not take.is_pose):
                self._unlink(take)
            self._forget(name)

    def relabel(self, path: str, labels: Iterable[Label]) -> None:
        update_labels(labels_path(self.folder / self._take(path).path), labels)

    def switch(self, name: str, *, on: bool) -> None:
        name, choices = self._known(name), self.choices()
        if on != (name in choices.removed):
            raise InputError(f"{name} is switched {'on' if on else 'off'} already: gestured gestures list shows them")
        choices.removed ^= {name}
        self.save_choices(choices)

    def set_sensitivity(self, name: str, sensitivity: float) -> None:
        if not 0 <= sensitivity <= 1:
            raise InputError(f"the sensitivity is {sensitivity:g}: give a number from 0 (strict) to 1 (eager)")
        choices = self.choices()
        choices.sensitivity[self._known(name)] = sensitivity
        self.save_choices(choices)

    def _known(self, name: str) -> str:
        if gesture_name(name) not in gestures_of(self):
            raise InputError(f"there is no gesture {name!r}: gestured gestures list shows them")
        return gesture_name(name)

    def _take(self, path: str) -> Take:
        for take in self.takes():
            if take.path == path:
                return take
        raise InputError(f"{path} is no longer in the library: reload the page")

    def _write(self, folder: str, takes: Iterable[Recording], stem: str | None = None) -> list[str]:
        (self.folder / folder).mkdir(parents=True, exist_ok=True)
        stem, paths = stem or unique_stem(), []
        for number, take in enumerate(filter(len, takes), 1):
            paths.append(f"{folder}/{stem}-{number}.skel")
            write_recording(self.folder / paths[-1], take)
        return paths

    def _unlink(self, take: Take) -> None:
        choices = self.choices()
        choices.corrections.pop(take.path, None)
        self.save_choices(choices)
        (self.folder / take.path).unlink()
        labels_path(self.folder / take.path).unlink(missing_ok=True)

    def _forget(self, name: str) -> None:
        """Drops the choices and corrections that went with a gesture's examples."""
        gone, corrections = name not in gestures_of(self), self.choices().corrections
        for take in self.takes():
            if gone and not take.labels and corrections.get(take.path) == {name}:
                self._unlink(take)
        choices = self.choices()
        choices.either_side.discard(name)
        if gone:
            choices.removed.discard(name)
            choices.sensitivity.pop(name, None)
        self.save_choices(choices)
