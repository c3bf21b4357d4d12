"""What the page can ask of the library. Each is a job that ends by checking that the daemon has the new model."""

from collections.abc import Callable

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
        self._jobs.start(f"Teaching {name}", lambda: teach(syllabus, self._source, self._library, self._jobs.show))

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

        self._jobs.start(f"Correcting {mark.gesture}", job)

    def change(self, what: str, edit: Callable[[Draft], object]) -> None:
        self._jobs.start(what, lambda: self._report(self._library.change(what, edit).model, f"Done: {what}."))

    def undo(self) -> None:
        def job() -> Report:
            what = self._library.undo()
            return self._report(self._library.model(), f"Undid {what}.")

        self._jobs.start("Undoing", job, undoable=False)

    def _report(self, model: Model, done: str) -> Report:
        why_not = checking.why_not_in_use(self._source, model) if self._memory.status else checking.NO_DAEMON
        return Report(done, [why_not] if why_not else [])
