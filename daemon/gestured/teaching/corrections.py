"""Corrects one wrong event, and nothing else. A correction that does not work on the marked frames is not saved."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from gestured.events import StatusEvent
from gestured.teaching.checking import recognizer_like
from gestured.teaching.draft import Draft
from gestured.teaching.library import Library
from gestured_drivers.errors import InputError
from gestured_drivers.files.labels import BACKGROUND
from gestured_drivers.recording import Label, Recording
from gestured_models.body.segmentation import performances_in
from gestured_models.detection import Detection
from gestured_models.model import Model

# All in seconds.
_LEAD_IN, _TAIL = 3.0, 2.0  # kept before the movement and after its event
_BESIDE = 10.0  # before the event, in which the others are checked too
_SAME_EVENT = 0.7  # by which the time of an event may move, between the daemon and a replay or between two models
_AT_ONCE = 0.3  # within which two events come from one movement
_FOLLOW_THROUGH = 0.5  # for which a movement goes on after its event


class Marked(NamedTuple):
    """An event that the user says is wrong."""

    frames: Recording  # of its body alone, from well before it to a little after
    gesture: str
    time: float  # on the clock of the frames


class Corrected(NamedTuple):
    model: Model  # the library's new one
    repeats: int  # the events of the same gesture, just before or after, that went with it


class _Rival(Exception):
    """Another gesture fires in place of the one that was ruled out. Its name is the argument."""


def correct(marked: Marked, name: str, library: Library, status: StatusEvent | None) -> Corrected:
    """The movement was really `name`, which may be BACKGROUND."""
    if name == marked.gesture:
        raise InputError(f"that is what was recognised: choose another gesture than {name}")

    def events_of(model: Model) -> list[Detection]:
        return [each for each in recognizer_like(status, model).run(marked.frames) if each.time > marked.time - _BESIDE]

    events = events_of(library.model())
    if not (wrong := _find(events, marked.gesture, marked.time)):
        raise InputError(f"the model that runs now gives no {marked.gesture} there, so there is nothing to correct")
    # A movement that is saved under one name gives up every other that it fired at the same moment.
    own = [wrong] if name == BACKGROUND else [event for event in events if abs(event.time - wrong.time) <= _AT_ONCE]
    others, ruled_out = [event for event in events if event not in own], {wrong.gesture}
    after: list[Detection] = []

    def edit(draft: Draft) -> None:
        at_risk = [event for event in others if name != BACKGROUND or event.gesture in ruled_out]
        draft.add_examples(name, [_take(marked.frames, wrong, at_risk, name)], instead_of=ruled_out)

    def check(model: Model) -> None:
        after[:] = events_of(model)
        _check(after, wrong, others, name, ruled_out)

    what = f"ignoring a {wrong.gesture}" if name == BACKGROUND else f"saving a {wrong.gesture} as {name}"
    while True:
        try:
            model = library.change(what, edit, check).model
        except _Rival as rival:
            ruled_out.update(rival.args)
        else:
            return Corrected(model, len({*others} - {*_earlier(after, events).values()}))


def _find(events: Sequence[Detection], gesture: str, time: float) -> Detection | None:
    near = (event for event in events if event.gesture == gesture and abs(event.time - time) <= _SAME_EVENT)
    return min(near, key=lambda event: abs(event.time - time), default=None)


def _earlier(events: Sequence[Detection], before: Sequence[Detection]) -> dict[Detection, Detection | None]:
    """For each event of the new model, the same event under the old one."""
    return {event: _find(before, event.gesture, event.time) for event in events}


def _take(frames: Recording, wrong: Detection, others: Sequence[Detection], name: str) -> Recording:
    """The marked movement without its neighbours, which must stay as they are."""
    earlier = [event.time + _FOLLOW_THROUGH for event in others if event.time < wrong.time]
    later = [event.start for event in others if event.time >= wrong.time]
    start = min(max([wrong.start - _LEAD_IN, *earlier]), wrong.start)
    end = max(min([wrong.time + _TAIL, *later]), wrong.time)
    take = frames.between(start, end)
    first = float(take.times[0])
    # What is left of the movement after its label would be learnt as background.
    ends = [found.end for found in performances_in(frames) if found.start <= wrong.time <= found.end]
    label = Label(name, max(wrong.start - first, 0), min(max([wrong.time + _FOLLOW_THROUGH, *ends]), end) - first)
    return replace(take, times=take.times - first, labels=() if name == BACKGROUND else (label,))


def _check(
    events: Sequence[Detection], wrong: Detection, others: Sequence[Detection], name: str, ruled_out: set[str]
) -> None:
    """Raises unless these events are what the user asked for. Repeats of the wrong event may go with it."""
    earlier = _earlier(events, [wrong, *others])
    lost = {other.gesture for other in others if other not in earlier.values()} - {wrong.gesture}
    new = (event for event in events if earlier[event] not in others)
    fired = {event.gesture for event in new if wrong.start <= event.time <= wrong.time + _TAIL or earlier[event]}
    if name == BACKGROUND and fired - ruled_out:
        raise _Rival(*fired)
    if lost:
        fault = f"the {min(lost)} beside it would be lost too: it is too like this movement"
    elif fired - {name}:
        fault = f"it would still fire {min(fired - {name})}: lower that gesture's sensitivity, or switch it off"
    elif name != BACKGROUND and not fired and not _find(events, name, wrong.time):
        fault = f"this one example is not enough to recognise {name}: teach it with a lesson"
    else:
        return
    raise InputError(f"nothing was changed, because {fault}")
