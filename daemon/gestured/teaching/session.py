"""One lesson against a running daemon, from the first prompt to the model being in use."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gestured.client import SILENCE, Source, Subscription
from gestured.events import Event, SkeletonEvent
from gestured.service.skeletons import FrameStream
from gestured.teaching import checking
from gestured.teaching.draft import checked_name
from gestured.teaching.lesson import TAKES, Lesson
from gestured.teaching.library import Library
from gestured.teaching.pose_lesson import PoseLesson
from gestured.teaching.prompt import Prompt
from gestured_drivers.errors import InputError
from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import Frame
from gestured_models.model import Model
from gestured_models.poses.definitions import poses_of
from gestured_models.poses.detector import detect_poses
from gestured_models.recognizer import Recognizer

_NAP = 0.25  # seconds; the longest wait for a frame, so that silence and cancelling are noticed


class Syllabus(NamedTuple):
    name: str
    takes: int = TAKES
    either_side: bool = False
    pose: bool = False

    def checked_name(self, library: Library) -> str:
        """The name as it is stored. Raises InputError if this cannot be taught."""
        if self.pose and self.either_side:
            raise InputError("a taught pose keeps its side: teach its mirror image under a name of its own")
        return checked_name(library.contents(), self.name, pose=self.pose)


class Report(NamedTuple):
    """What a change to the library has achieved."""

    text: str
    warnings: Sequence[str] = ()


def teach(syllabus: Syllabus, source: Source, library: Library, show: Callable[[Prompt], None]) -> Report:
    """`show` is called several times a second. It, or the library's `on_progress`, may raise to cancel."""
    name = syllabus.checked_name(library)
    lesson = (PoseLesson if syllabus.pose else Lesson)(name, syllabus.takes)
    with source.subscribe("skeleton", on_notice=lambda _: None, until_stopped=True) as subscription:
        _lead(lesson, subscription, show)
    if syllabus.pose:
        model, warnings = learn_held_pose(library, name, lesson.takes)
    else:
        model, warnings = learn_gesture(library, name, lesson.takes, lesson.ordinary, syllabus.either_side)
    if why_not := checking.why_not_in_use(source, model):
        return Report(f"Saved {name} in your library.", [why_not, *warnings])
    return Report(f"Learnt {name}.", warnings)


def learn_held_pose(library: Library, name: str, takes: Sequence[Recording]) -> tuple[Model, list[str]]:
    """The library's new model, and warnings about it."""
    model = library.change(f"teaching {name}", lambda draft: draft.add_pose(name, takes)).model
    held = [{change.pose for change in detect_poses(take, poses_of(model))} for take in takes]
    twins = sorted(set.intersection(*held) & model.description.poses.keys() - {name})
    warnings = [f"{name} looks like {twin}, so both will be held at once" for twin in twins]
    return model, warnings + _misses(name, held)


def learn_gesture(
    library: Library, name: str, takes: Sequence[Recording], ordinary: Recording | None, either_side: bool = False
) -> tuple[Model, list[str]]:
    """The library's new model, and warnings about it."""
    before, recordings = library.model(), [*takes, *filter(None, [ordinary])]
    model = library.change(
        f"teaching {name}", lambda draft: draft.add_examples(name, recordings, either_side=either_side)
    ).model
    recognizer = Recognizer(model)
    warnings = checking.collisions(name, takes, before, model, library.contents())
    return model, warnings + _misses(name, [checking.fired_in(recognizer, take) for take in takes])


def _misses(name: str, found: Sequence[set[str]]) -> list[str]:
    """From what the new model finds in each take."""
    missed = sum(name not in names for names in found)
    return [f"{name} is missed in {missed} of your {len(found)} takes: teach it again, to add examples"] * bool(missed)


def _lead(lesson: Lesson, subscription: Subscription[Event], show: Callable[[Prompt], None]) -> None:
    began, stream, outside = time.monotonic(), FrameStream(), False
    while lesson.prompt.stage != "done":
        event = subscription.get(_NAP)
        if subscription.finished:
            raise InputError("the daemon stopped before the lesson was over: start it, and try again")
        if not subscription.alive and time.monotonic() - began > SILENCE:
            raise InputError(f"no daemon answers at {subscription.endpoint}: start one with gestured run")
        if isinstance(event, SkeletonEvent) and (frame := stream.frame(event)):
            players = {each.body for each in event.bodies if each.player is not None}
            outside = bool(event.bodies) and not players
            lesson.step(Frame(frame.time, frame.layout, tuple(body for body in frame.bodies if body.id in players)))
        prompt = lesson.prompt
        if subscription.status and subscription.status.state == "waiting":
            prompt = Prompt("waiting", "…", f"Waiting for the sensor: {subscription.status.detail}", prompt.taken)
        elif outside and prompt.stage == "waiting":
            prompt = Prompt("waiting", "…", "Nobody is playing: step into the play zone, and join", prompt.taken)
        show(prompt)
        if prompt.stage == "failed":
            raise InputError(prompt.text)
