"""What the page can ask of the library. Each is a job that ends by checking that the daemon has the new model."""

from collections.abc import Callable
from functools import partial

from gestured.client import Source
from gestured.monitor.jobs import Jobs
from gestured.monitor.memory import Mark, Memory
from gestured.teaching import checking
from gestured.teaching.corrections import correct
from gestured.teaching.draft import Draft, checked_name
from gestured.teaching.library import Library
from gestured.teaching.session import Report, Syllabus, teach
from gestured_drivers.errors import InputError
from gestured_drivers.files.labels import BACKGROUND
from gestured_models.model import Model


class Tutor:
    def __init__(self, source: Source, memory: Memory, jobs: Jobs) -> None:
        self._source, self._memory, self._jobs = source, memory, jobs
        self._library = Library(jobs.on_progress)

    def teach(self, syllabus: Syllabus) -> None:
        name = syllabus.checked_name(self._library)
        job = partial(teach, syllabus, self._source, self._library, self._jobs.show)
        self._jobs.start(f"Teaching {name}", job, self._library.last_change)

    def correct(self, mark: Mark, text: str) -> None:
        """The marked event was really the gesture `text`, which may be BACKGROUND."""
        name = text if text == BACKGROUND else checked_name(self._library.contents(), text)
        status = self._memory.status
        if status and not checking.runs_library(status):
            raise InputError(f"nothing was changed, because {checking.own_model_advice(status)}")
        checked = f"no longer fires {mark.gesture}" if name == BACKGROUND else f"now fires {name}"

        def job() -> Report:
            model, repeats = correct(self._memory.marked(mark), name, self._library, status)
            also = f" The same goes for {repeats} more like it, just before or after."
            report = self._report(model, f"Checked: that movement {checked}." + also * bool(repeats))
            return report._replace(text="Saved in your library.") if report.warnings else report

        self._jobs.start(f"Correcting {mark.gesture}", job, self._library.last_change)

    def change(self, what: str, edit: Callable[[Draft], object], on_saved: Callable[[], None] = lambda: None) -> None:
        def job() -> Report:
            model = self._library.change(what, edit).model
            on_saved()
            return self._report(model, f"Done: {what}.")

        self._jobs.start(what, job, lambda: what)

    def undo(self, what: str) -> None:
        """Another page or a command may have changed the library since this page offered to undo `what`."""

        def job() -> Report:
            if (last := self._library.last_change()) not in (what, None):
                raise InputError(f"nothing was undone, because the library's last change is {last}")
            undone = self._library.undo()
            return self._report(self._library.model(), f"Undid {undone}.")

        self._jobs.start("Undoing", job)

    def _report(self, model: Model, done: str) -> Report:
        why_not = checking.why_not_in_use(self._source, model) if self._memory.status else checking.NO_DAEMON
        return Report(done, [why_not] if why_not else [])
