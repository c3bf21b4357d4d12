"""The Gestures tab's side of the server: every gesture and pose, with its takes and an animation."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from gestured.monitor.editor import key_of
from gestured.monitor.frames import frames_of
from gestured.teaching.contents import Choices, Take
from gestured.teaching.draft import gestures_of
from gestured.teaching.library import Library
from gestured_drivers.errors import InputError
from gestured_drivers.files import read_recording
from gestured_drivers.files.labels import BACKGROUND
from gestured_drivers.motion.performer import perform
from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import HandState
from gestured_models.model_file import load_model
from gestured_models.poses.definitions import BUILT_IN
from gestured_models.recognizer import DEFAULT_SENSITIVITY

_LONGEST = 20.0  # seconds of a take that are played; a long one opens in the editor
_LEAD_IN = 3.0  # seconds that are played before its first label


def catalogue(library: Library) -> dict[str, object]:
    contents, starter = library.contents(), load_model().gestures
    choices, takes, taught_poses = contents.choices(), contents.takes(), contents.poses()

    def entry(name: str, kind: str, origin: str, own: list[Take]) -> dict[str, object]:
        described = [_described(take, name, choices, library.folder) for take in own]
        return {"name": name, "kind": kind, "origin": origin, "takes": described}

    entries, gestures = [], gestures_of(contents)
    concerned = {take: take.names | choices.corrections.get(take.path, set()) for take in takes}
    for name in gestures:
        own = [take for take in takes if not take.is_pose and name in concerned[take]]
        settings = {
            "on": name not in choices.removed,
            "sensitivity": choices.sensitivity.get(name, DEFAULT_SENSITIVITY),
        }
        entries.append(entry(name, "gesture", "starter" if name in starter else "taught", own) | settings)
    for name in dict.fromkeys([*BUILT_IN, *taught_poses]):
        own = [take for take in takes if take.is_pose and name in take.names]
        entries.append(entry(name, "pose", "taught" if own else "built in", own))
    if rest := [take for take in takes if not take.is_pose and concerned[take].isdisjoint(gestures)]:
        entries.append(entry(BACKGROUND, "other", "ignored", rest))
    return {"entries": entries, "undo": library.last_change()}


def _described(take: Take, name: str, choices: Choices, folder: Path) -> dict[str, object]:
    instead_of, names = choices.corrections.get(take.path, set()), ", ".join(sorted(take.names))
    if name in instead_of:
        text = f"Correction: this is {names if take.labels else 'no gesture'}"
    elif instead_of:
        text = f"Correction: this is not {' or '.join(sorted(instead_of))}"
    else:
        text = "Example" if take.labels or take.is_pose else "Ordinary movement"
    return {
        "path": take.path,
        "text": text,
        "example": take.is_pose or any(label.gesture == name for label in take.labels or ()),
        "saved": (folder / take.path).stat().st_mtime,
        "key": None if take.is_pose else key_of(folder / take.path),
    }


def take_animation(library: Library, path: str) -> dict[str, object]:
    if path not in (take.path for take in library.contents().takes()):
        raise InputError(f"{path} is no longer in the library: reload the page")
    recording = read_recording(library.folder / path)
    start = recording.labels[0].start - _LEAD_IN if recording.labels else 0
    return animation(recording.between(start, start + _LONGEST))


def shipped_animation(kind: str, name: str) -> dict[str, object]:
    """Of a starter gesture or a built-in pose."""
    if name not in (BUILT_IN if kind == "pose" else load_model().gestures):
        raise InputError(f"there is no animation of {name!r}")
    if name != "grip":
        return animation(perform([name], pause=1))
    raised = perform(["raise_hand"], pause=1)
    hands = np.full((len(raised), 2), HandState.OPEN, np.uint8)
    hands[len(raised) * 9 // 20 : len(raised) * 13 // 20, 1] = HandState.CLOSED  # while the right hand is up
    return animation(replace(raised, tracks=(replace(raised.tracks[0], hands=hands),)))


def animation(recording: Recording) -> dict[str, object]:
    return {"layout": recording.layout.name, "frames": frames_of(recording)}
