"""From the editor's labels to a model."""

from itertools import count
from pathlib import Path

from gestured.model_files import save_model
from gestured.monitor.editor import Editor
from gestured.teaching.draft import Draft
from gestured.teaching.library import SAVING
from gestured.teaching.session import Report
from gestured_drivers.errors import InputError
from gestured_drivers.files.corpus import require_clear_folders
from gestured_drivers.files.labels import labels_path
from gestured_models.body.attribution import performers
from gestured_models.method import OnProgress, TrainOptions


class Trainer:
    """Writes one new model file beside the first recording, and replaces it each time."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._out: Path | None = None

    def train(self, held_out: str | None, on_progress: OnProgress) -> Report:
        """On every labelled recording that the monitor was given, but for one. The editor then shows this model."""
        from gestured_models.training import train

        entries, recordings = [self._editor.entry(key) for key in self._editor.given if key != held_out], []
        require_clear_folders(entries)
        for done, entry in enumerate(entries):
            on_progress("Reading recordings", done, len(entries))
            if not entry.is_video or entry.folders or labels_path(entry.path).exists():  # a video is slow to read
                recordings += [each for each in [entry.read()] if each.labels is not None]
        if not any(recording.labels for recording in recordings):
            other = "another recording" if held_out else "a recording that you named to gestured monitor"
            raise InputError(f"there is nothing to train on: label {other}, and save it")
        model = train(recordings, TrainOptions(), on_progress)
        on_progress(SAVING, 1, 1)
        out = self._out = self._out or _unused_name(Path(recordings[0].name).absolute().parent)
        save_model(model, out)
        self._editor.model = out
        return Report(f"Trained {', '.join(model.gestures)}. Use it with: gestured run --model {out}")

    def copy(self, key: str, draft: Draft) -> None:
        """One recording's performers, into the library."""
        recording = self._editor.entry(key).read()
        if recording.labels is None or not recording.tracks:
            raise InputError("there is nothing to learn from: label the recording, and save it")
        draft.add_copy(key, performers(recording))

    def show_library(self) -> None:
        self._editor.model = None


def _unused_name(folder: Path) -> Path:
    names = (folder / ("trained.model" if number == 1 else f"trained-{number}.model") for number in count(1))
    return next(path for path in names if not path.exists())
