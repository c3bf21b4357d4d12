"""One lesson against a running daemon, from the first prompt to the model being in use."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gestured.client import SILENCE, Source, Subscription
from gestured.events import Event, SkeletonEvent, StatusEvent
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


class Learnt(NamedTuple):
    model: Model  # the library's new one
    collisions: list[str]
    missed: int  # the takes in which that model does not find what was taught


def teach(syllabus: Syllabus, source: Source, library: Library, show: Callable[[Prompt], None]) -> Report:
    """`show` is called several times a second. It, or the library's `on_progress`, may raise to cancel."""
    name = syllabus.checked_name(library)
    lesson = (PoseLesson if syllabus.pose else Lesson)(name, syllabus.takes)
    with source.subscribe("skeleton", on_notice=lambda _: None, until_stopped=True) as subscription:
        _lead(lesson, subscription, show)
    if syllabus.pose:
        learnt = learn_held_pose(library, name, lesson.takes)
    else:
        learnt = learn_gesture(library, name, lesson.takes, lesson.ordinary, syllabus.either_side, subscription.status)
    faults = list(filter(None, [checking.why_not_in_use(source, learnt.model)]))
    if learnt.missed:
        faults.append(f"{name} is missed in {learnt.missed} of your {len(lesson.takes)} takes: teach it again")
    return Report(f"Saved {name} in your library." if faults else f"Learnt {name}.", faults + learnt.collisions)


def learn_held_pose(library: Library, name: str, takes: Sequence[Recording]) -> Learnt:
    model = library.change(f"teaching {name}", lambda draft: draft.add_pose(name, takes)).model
    held = [{change.pose for change in detect_poses(take, poses_of(model))} for take in takes]
    twins = sorted(set.intersection(*held) & model.description.poses.keys() - {name})
    collisions = [f"{name} looks like {twin}, so both will be held at once" for twin in twins]
    return Learnt(model, collisions, sum(name not in poses for poses in held))


def learn_gesture(
    library: Library,
    name: str,
    takes: Sequence[Recording],
    ordinary: Recording | None = None,
    either_side: bool = False,
    status: StatusEvent | None = None,
) -> Learnt:
    """`status` is the daemon's, with whose sensitivities the result is checked."""
    before, recordings = checking.recognizer_like(status, library.model()), [*takes, *filter(None, [ordinary])]
    model = library.change(
        f"teaching {name}", lambda draft: draft.add_examples(name, recordings, either_side=either_side)
    ).model
    after = checking.recognizer_like(status, model)
    missed = sum(name not in checking.fired_in(after, take) for take in takes)
    return Learnt(model, checking.collisions(name, takes, before, after, library.contents()), missed)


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
