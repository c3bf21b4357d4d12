"""Checks what a change to the library has achieved, so that the user is told only what is true."""

import hashlib
import time
from collections import Counter
from collections.abc import Iterator, Sequence

from gestured import paths
from gestured.client import SILENCE, Source
from gestured.events import StatusEvent
from gestured.teaching.contents import Contents
from gestured_drivers.errors import as_utf8
from gestured_drivers.files import read_recording
from gestured_drivers.motion.performer import perform
from gestured_drivers.recording import Recording
from gestured_models.evaluation.scoring import span_window
from gestured_models.model import Model
from gestured_models.model_file import STARTER, encode_model, load_model
from gestured_models.recognizer import Recognizer

NO_DAEMON = "no daemon is running: the change takes effect when you start one"
_PICK_UP = 10.0  # seconds within which a daemon that uses the library has loaded its new model, on a busy machine
_COLLISION = 1 / 3  # the share of one gesture's examples that may be taken for another without a warning
_STARTER_TRIES = 3  # synthetic performances of each starter gesture


def runs_library(status: StatusEvent) -> bool:
    """Whether the daemon seems to. Until the library has a model, a daemon that waits for one runs the starter."""
    return status.model == as_utf8(paths.model_in_use(None).absolute())


def own_model_advice(status: StatusEvent) -> str:
    return f"the daemon runs {status.model}, not your library: start it without --model, and with no model configured"


def why_not_in_use(source: Source, model: Model) -> str | None:
    """Waits for the daemon to load the library's new model. None if it has."""
    checksum, deadline = hashlib.sha256(encode_model(model)).hexdigest(), time.monotonic() + _PICK_UP
    candidates = (as_utf8(paths.library_model().absolute()), as_utf8(STARTER))
    with source.subscribe("status", on_notice=lambda _: None) as subscription:
        while subscription.get(SILENCE) and subscription.alive and (status := subscription.status):
            if status.model_checksum == checksum:
                return None
            if status.model not in candidates or time.monotonic() > deadline:
                return own_model_advice(status)
    return NO_DAEMON


def recognizer_like(status: StatusEvent | None, model: Model) -> Recognizer:
    """With the daemon's sensitivities."""
    if status is None:
        return Recognizer(model)
    own = {name: value for name, value in status.sensitivities.items() if name in model.gestures}
    return Recognizer(model, status.sensitivity, own)


def collisions(name: str, takes: Sequence[Recording], old: Recognizer, new: Recognizer, library: Contents) -> list[str]:
    """One for each gesture that the one just taught collides with."""
    fired = Counter(other for take in takes for other in fired_in(old, take) | fired_in(new, take))
    found = {
        other: f"{count} of {len(takes)} takes" for other, count in fired.items() if count > _COLLISION * len(takes)
    }
    for other, examples in _examples(library, [each for each in old.gestures if each not in (name, *found)]):
        taken = sum(name in fired_in(new, example) - fired_in(old, example) for example in examples)
        if taken > _COLLISION * len(examples):
            found[other] = f"it fires in {taken} of {len(examples)} examples of {other}"
    return [
        f"{name} looks like {other} ({evidence}), so one may be taken for the other: "
        f"change it, or run gestured gestures remove {other}"
        for other, evidence in found.items()
        if other != name
    ]


def fired_in(recognizer: Recognizer, take: Recording) -> set[str]:
    """The gestures that fire during its labels."""
    windows = [span_window(label) for label in take.labels or ()]
    events = recognizer.fresh().run(take)
    return {event.gesture for event in events if any(opens <= event.time <= closes for opens, closes in windows)}


def _examples(library: Contents, gestures: Sequence[str]) -> Iterator[tuple[str, list[Recording]]]:
    """The user's own where there are any, and otherwise the synthetic performer's."""
    takes, starter = [take for take in library.takes() if take.labels], load_model().gestures
    for gesture in gestures:
        if own := [read_recording(library.folder / take.path) for take in takes if take.names == {gesture}]:
            yield gesture, own
        elif gesture in starter:
            yield gesture, [perform([gesture], seed=seed) for seed in range(_STARTER_TRIES)]
