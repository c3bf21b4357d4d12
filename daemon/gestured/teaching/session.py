"""One lesson against a running daemon, from the first prompt to the model being in use."""

import threading
import time
from collections.abc import Callable

from gestured.client import SILENCE, Source, Subscription
from gestured.events import Event
from gestured.paths import library_model
from gestured.service.skeletons import frames_from
from gestured.teaching.lesson import Lesson
from gestured.teaching.library import Library
from gestured.teaching.prompt import Prompt
from gestured_drivers.errors import InputError
from gestured_models.method import OnProgress

_PICK_UP = 2.0  # seconds within which a daemon that uses the library has the new model


def teach(
    name: str,
    source: Source,
    takes: int,
    either_side: bool,
    show: Callable[[Prompt], None],
    on_progress: OnProgress,
    stop: threading.Event,
) -> list[str] | None:
    """Returns warnings, or None if `stop` was set before anything was saved."""
    library = Library()
    library.check_name(name)
    lesson = Lesson(name, takes)
    with source.subscribe("skeleton", on_notice=lambda _: None, until_stopped=True) as subscription:
        _lead(lesson, subscription, show, stop)
    if stop.is_set():
        return None
    if lesson.prompt.stage != "done":
        raise InputError(
            lesson.prompt.text
            if lesson.prompt.stage == "failed"
            else "the daemon stopped before the lesson was over: start it, and try again"
        )
    warnings = library.learn(name, lesson.takes, lesson.ordinary, either_side, on_progress).warnings
    if _runs_another_model(source, name):
        warnings.append(f"the daemon runs a model of its own: start it with --model {library_model()}")
    return warnings


def _lead(
    lesson: Lesson, subscription: Subscription[Event], show: Callable[[Prompt], None], stop: threading.Event
) -> None:
    shown, began = None, time.monotonic()
    for frame in frames_from(subscription):
        prompt = lesson.step(frame) if frame else lesson.prompt
        if not subscription.alive and not subscription.finished and time.monotonic() - began > SILENCE:
            raise InputError(f"no daemon answers at {subscription.endpoint}: start one with gestured run")
        if subscription.status and subscription.status.state == "waiting":
            prompt = Prompt("waiting", "…", f"Waiting for the sensor: {subscription.status.detail}", prompt.taken)
        if prompt != shown:
            show(shown := prompt)
        if stop.is_set() or prompt.stage in ("done", "failed"):
            return


def _runs_another_model(source: Source, name: str) -> bool:
    with source.subscribe("status", on_notice=lambda _: None) as subscription:
        deadline = time.monotonic() + _PICK_UP
        while (
            subscription.get(max(deadline - time.monotonic(), 0.01))
            and subscription.status
            and time.monotonic() < deadline
        ):
            if name in subscription.status.gestures:
                return False
        return subscription.alive
