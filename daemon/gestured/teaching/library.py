"""The user's gesture library: a folder of ordinary recordings and labels, and the model made from them."""

import secrets
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from gestured import paths
from gestured_drivers.errors import InputError
from gestured_drivers.files import read_recording, write_recording
from gestured_drivers.files.labels import BACKGROUND, labels_path, read_labels
from gestured_drivers.files.saving import replacing
from gestured_drivers.recording import Label, Recording, gesture_name_fault
from gestured_models.method import OnProgress, TrainOptions
from gestured_models.model import Model
from gestured_models.model_file import load_model, save_model

_MOST_IGNORED = 60  # corrections of starter gestures that take effect
_COLLISION = 1 / 3  # of a new gesture's takes, recognised as another


class _Choices(msgspec.Struct):
    either_side: set[str] = set()
    removed: set[str] = set()  # starter gestures


@dataclass(frozen=True)
class Outcome:
    model: Model
    warnings: list[str]


def _with_false_events_labelled(recordings: list[Recording], starter: Model) -> list[Recording]:
    """The starter gestures are not trained again, so background alone could not correct them. Each of their
    events in it becomes a gesture of its own instead, which is then kept as a rival that never fires.
    """
    from gestured_models.recognizer import Recognizer

    recognizer, count, relabelled = Recognizer(starter, sensitivity=0.8), 0, []
    for recording in sorted(recordings, key=lambda each: each.name, reverse=True):  # the latest first
        if Path(recording.name).parent.name == BACKGROUND and not recording.labels:
            events = recognizer.fresh().run(recording)[: _MOST_IGNORED - count]
            labels = [
                Label(f"(ignored {count + index})", each.start, min(each.time + 1, recording.seconds))
                for index, each in enumerate(events)
            ]
            recording, count = replace(recording, labels=tuple(labels)), count + len(labels)
        relabelled.append(recording)
    return relabelled


class Library:
    """`recordings/<gesture>/` holds the takes, and `removed/` what was taken out, until the user deletes it."""

    def __init__(self) -> None:
        self.folder = paths.library_folder()
        self._recordings, self._choices_file = self.folder / "recordings", self.folder / "choices.json"

    def model(self) -> Model:
        return load_model(paths.model_in_use(None))

    def recordings(self) -> list[Path]:
        return sorted(self._recordings.glob("*/*.skel"))

    def taught(self) -> Counter[str]:
        """How many examples each gesture has here."""
        beside = filter(Path.exists, map(labels_path, self.recordings()))
        return Counter(label.gesture for path in beside for label in read_labels(path))

    def check_name(self, name: str) -> None:
        if fault := gesture_name_fault(name):
            raise InputError(fault)
        if name.lower() == BACKGROUND:
            raise InputError(f"{name!r} stands for no gesture: choose another name")
        for known in (*self.model().gestures, *self.taught()):
            if known != name and known.casefold() == name.casefold():
                raise InputError(
                    f"there is a gesture {known!r}: spell it like that to add examples, or choose another name"
                )

    def add(self, name: str, takes: Iterable[Recording], *, either_side: bool = False) -> None:
        """`name` is a gesture's, or BACKGROUND."""
        if name != BACKGROUND:
            self.check_name(name)
        (self._recordings / name).mkdir(parents=True, exist_ok=True)
        stem = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
        for number, take in enumerate(filter(len, takes), 1):
            write_recording(self._recordings / name / f"{stem}-{number}.skel", take)
        if either_side:
            choices = self._choices()
            choices.either_side.add(name)
            self._save(choices)

    def remove(self, name: str) -> Path | None:
        """Takes away a gesture's taught examples, and returns where they went. One with none is switched off."""
        choices, kept = self._choices(), None
        if (folder := self._recordings / name).is_dir() and not gesture_name_fault(name):
            (self.folder / "removed").mkdir(exist_ok=True)
            kept = folder.rename(
                self.folder / "removed" / f"{name}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
            )
            choices.either_side.discard(name)
        elif name not in self.model().gestures:
            raise InputError(f"there is no gesture {name!r}: gestured gestures list shows them")
        elif len(self.model().gestures) == 1:
            raise InputError(f"{name} is the only gesture left: teach another first")
        else:
            choices.removed.add(name)
        self._save(choices)
        return kept

    def restore(self, name: str) -> None:
        choices = self._choices()
        if name not in choices.removed:
            raise InputError(f"{name!r} is no starter gesture that was removed")
        choices.removed.remove(name)
        self._save(choices)

    def collisions(self, name: str, takes: Sequence[Recording]) -> list[str]:
        """Ask before retraining: what the model as it is makes of a new gesture's takes."""
        from gestured_models.recognizer import Recognizer

        recognizer = Recognizer(self.model())
        taken_for = Counter(
            other for take in takes for other in {found.gesture for found in recognizer.fresh().run(take)} - {name}
        )
        return [
            f"{name} looks like {other} ({count} of {len(takes)} takes), so one may be taken for the other: "
            f"change it, or run gestured gestures remove {other}"
            for other, count in taken_for.most_common()
            if count > _COLLISION * len(takes)
        ]

    def retrain(self, on_progress: OnProgress) -> Model:
        """Replaces the library's model in one step, so that a running daemon picks it up."""
        from gestured_models.methods.sss.parameters import without
        from gestured_models.training import train

        choices, model = self._choices(), load_model()
        recordings = [
            each for each in map(read_recording, self.recordings()) if each.labels is not None and each.tracks
        ]
        taught = {label.gesture for recording in recordings for label in recording.labels or ()}
        recordings = _with_false_events_labelled(recordings, model)
        labelled = {label.gesture for recording in recordings for label in recording.labels or ()}
        if labelled:
            model = train(
                recordings, TrainOptions(either_side=frozenset(choices.either_side & taught), base=model), on_progress
            )
        removed = (choices.removed | labelled) - taught
        model = without(model, removed) if removed < set(model.gestures) else model
        self.folder.mkdir(parents=True, exist_ok=True)
        save_model(model, paths.library_model())
        return model

    def learn(
        self,
        name: str,
        takes: Sequence[Recording],
        ordinary: Recording | None,
        either_side: bool,
        on_progress: OnProgress,
    ) -> Outcome:
        self.add(name, [*takes, *filter(None, [ordinary])], either_side=either_side)
        warnings = self.collisions(name, takes)
        return Outcome(self.retrain(on_progress), warnings)

    def _choices(self) -> _Choices:
        try:
            return msgspec.json.decode(self._choices_file.read_bytes(), type=_Choices)
        except FileNotFoundError:
            return _Choices()
        except msgspec.DecodeError as error:
            raise InputError(f"{self._choices_file} is damaged ({error}): fix or delete it") from error

    def _save(self, choices: _Choices) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with replacing(self._choices_file) as file:
            file.write(msgspec.json.encode(choices, order="deterministic"))
