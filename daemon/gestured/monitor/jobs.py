"""Long work for the page, such as a lesson or training: one job at a time, in a thread, with a state to show."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from gestured.commands._flags import with_flags
from gestured.teaching.library import SAVING
from gestured.teaching.prompt import Prompt
from gestured.teaching.session import Report
from gestured_drivers.errors import InputError
from gestured_models.errors import ModelError


class Cancelled(Exception):
    pass


@dataclass(frozen=True)
class State:
    busy: bool = False
    text: str = ""  # what is being done, or what came of it
    prompt: Prompt | None = None  # of a lesson
    progress: float | None = None  # 0..1
    saved: bool = False  # it is too late to cancel
    undo: str | None = None  # the change to the library that the page may offer to undo
    failed: bool = False
    warnings: Sequence[str] = ()


class Jobs:
    """A job calls `show` and `on_progress`, which raise Cancelled once the user has cancelled it."""

    def __init__(self) -> None:
        self.state = State()
        self._cancelled = False

    def start(self, text: str, job: Callable[[], Report], undo: Callable[[], str | None] = lambda: None) -> None:
        """`undo` names the change that the job has made to the library."""
        if self.state.busy:
            raise InputError("another change is under way: wait for it, or cancel it")

        def run() -> None:
            ended = State(text="It failed: the monitor's log says why.", failed=True)
            try:
                report = job()
                ended = State(text=report.text, warnings=report.warnings, saved=True, undo=undo())
            except Cancelled:
                ended = State(text="Cancelled. Nothing was saved.")
            except (InputError, ModelError, OSError) as error:
                ended = State(text=with_flags(str(error)), failed=True)
            finally:
                self.state = ended

        self._cancelled, self.state = False, State(busy=True, text=text)
        threading.Thread(target=run, daemon=True).start()

    def cancel(self) -> None:
        self._cancelled = True

    def show(self, prompt: Prompt) -> None:
        self._update(replace(self.state, prompt=prompt))

    def on_progress(self, stage: str, done: int, total: int) -> None:
        self._update(replace(self.state, text=stage, progress=done / max(total, 1), saved=stage == SAVING))

    def _update(self, state: State) -> None:
        if self._cancelled:
            raise Cancelled
        self.state = state
