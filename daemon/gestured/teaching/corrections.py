"""Corrects one wrong event, and nothing else. A correction that does not work on the marked frames is not saved."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from gestured.events import StatusEvent
from gestured.teaching.checking import recognizer_like
from gestured.teaching.library import Library
from gestured_drivers.errors import InputError
from gestured_drivers.files.labels import BACKGROUND
from gestured_drivers.recording import Label, Recording
from gestured_models.detection import Detection
from gestured_models.model import Model

# All in seconds.
_LEAD_IN, _TAIL = 3.0, 1.5  # kept before the movement and after its event
_SAME_EVENT = 0.7  # by which the time of an event may move, between the daemon and a replay or between two models
_FOLLOW_THROUGH = 0.5  # for which a movement goes on after its event


class Marked(NamedTuple):
    """An event that the user says is wrong."""

    frames: Recording  # of its body alone, from well before it to a little after
    gesture: str
    time: float  # on the clock of the frames


def correct(marked: Marked, name: str, library: Library, status: StatusEvent | None) -> Model:
    """The movement was really `name`, which may be BACKGROUND. Returns the library's new model."""
    if name == marked.gesture:
        raise InputError(f"that is what was recognised: choose another gesture than {name}")
    events = recognizer_like(status, library.model()).run(marked.frames)
    if not (wrong := _find(events, marked.gesture, marked.time)):
        raise InputError(f"the model that runs now gives no {marked.gesture} there, so there is nothing to correct")
    others = [event for event in events if event is not wrong]
    take = _take(marked.frames, wrong, others, name)

    def check(model: Model) -> None:
        if fault := _fault(recognizer_like(status, model).run(marked.frames), wrong, others, name):
            raise InputError(f"nothing was changed, because {fault}")

    what = f"ignoring a {wrong.gesture}" if name == BACKGROUND else f"saving a {wrong.gesture} as {name}"
    return library.change(what, lambda draft: draft.add_examples(name, [take], instead_of=wrong.gesture), check).model


def _find(events: Sequence[Detection], gesture: str, time: float) -> Detection | None:
    near = (event for event in events if event.gesture == gesture and abs(event.time - time) <= _SAME_EVENT)
    return min(near, key=lambda event: abs(event.time - time), default=None)


def _take(frames: Recording, wrong: Detection, others: Sequence[Detection], name: str) -> Recording:
    """The marked movement without its neighbours, which must stay as they are."""
    earlier = [event.time + _FOLLOW_THROUGH for event in others if event.time < wrong.time]
    later = [event.start for event in others if event.time >= wrong.time]
    start = min(max([wrong.start - _LEAD_IN, *earlier]), wrong.start)
    end = max(min([wrong.time + _TAIL, *later]), wrong.time)
    take = frames.between(start, end)
    first = float(take.times[0])
    label = Label(name, max(wrong.start - first, 0), min(wrong.time + _FOLLOW_THROUGH, end) - first)
    return replace(take, times=take.times - first, labels=() if name == BACKGROUND else (label,))


def _fault(events: Sequence[Detection], wrong: Detection, others: Sequence[Detection], name: str) -> str | None:
    """Why these events are not what the user asked for, or None if they are."""
    kept = [_find(events, other.gesture, other.time) for other in others]
    if None in kept:
        return f"the {others[kept.index(None)].gesture} beside it would be lost too: it is too like this movement"
    fired = [event.gesture for event in events if event not in kept and wrong.start <= event.time <= wrong.time + _TAIL]
    if unwanted := [gesture for gesture in fired if gesture != name]:
        return f"it would still fire {unwanted[0]}: lower that gesture's sensitivity, or switch it off"
    if name != BACKGROUND and not fired and not _find(events, name, wrong.time):
        return f"this one example is not enough to recognise {name}: teach it with a lesson"
    return None
