"""The user's library: their examples and choices, and the model made from them, which always change together.

Beside its contents, the folder has `library.model`, `undo/` with what reverses each recent change, and `removed/`
with the recordings that were taken out, which stay until the user deletes them.
"""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import msgspec
from filelock import FileLock, Timeout

from gestured import paths
from gestured.teaching import journal
from gestured.teaching.building import build, made_from
from gestured.teaching.contents import CHOICES, Contents, fingerprint
from gestured.teaching.draft import Draft, unique_stem
from gestured.teaching.journal import Changes
from gestured_drivers.errors import InputError
from gestured_models.errors import ModelError
from gestured_models.method import OnProgress
from gestured_models.model import Model
from gestured_models.model_file import encode_model, load_model

SAVING = "Saving"  # the last stage of progress, after which a change cannot be cancelled
_MOST_UNDONE = 50  # changes that can be undone
_LOCK_POLL = 0.2  # seconds between reports of progress while another process changes the library


class _Undo(msgspec.Struct):
    what: str
    changes: Changes


@dataclass(frozen=True)
class Outcome:
    model: Model
    removed: list[Path]  # the folders that now hold the recordings that were taken out


class Library:
    """`on_progress` may raise to cancel a change. It is called for the last time just before the change is saved."""

    def __init__(self, on_progress: OnProgress = lambda *_: None) -> None:
        self.folder = paths.library_folder()
        self._on_progress = on_progress

    def contents(self) -> Contents:
        """To read, not to change."""
        if journal.is_unfinished(self.folder):
            with self._locked():
                pass
        return Contents(self.folder)

    def model(self) -> Model:
        self.contents()
        return load_model(paths.model_in_use(None))

    def is_outdated(self) -> bool:
        """Whether the model was made from other contents or on another starter model, or has been lost."""
        files, model = Contents(self.folder).files(), paths.library_model()
        return journal.is_unfinished(self.folder) or (
            (bool(files) or model.exists()) and made_from(model) != fingerprint(files)
        )

    def change(
        self, what: str, edit: Callable[[Draft], object], check: Callable[[Model], object] = lambda _: None
    ) -> Outcome:
        """Edits the contents and replaces the model. If anything raises, `check` included, nothing has changed.

        `what` names the change for undoing it, as in "teaching salute".
        """
        with self._locked():
            model, changes, reverse = self._prepare(edit)
            check(model)
            records = self._undo_records()
            if reverse:
                number = int(records[-1].name) + 1 if records else 1
                changes[f"undo/{number:09}"] = msgspec.msgpack.encode(_Undo(what, reverse))
                changes |= {f"undo/{path.name}": None for path in records[: 1 - _MOST_UNDONE]}
            return self._commit(model, changes, reverse)

    def rebuild(self) -> Model:
        """After an upgrade or an edit by hand. The old model stays in use until the new one is saved."""
        return self.change("", lambda _: None).model

    def last_change(self) -> str | None:
        """What `undo` would reverse."""
        records = self._undo_records()
        return journal.read_stored(records[-1], _Undo).what if records else None

    def undo(self) -> str:
        """Reverses the last change, and says what it was."""
        with self._locked():
            if not (records := self._undo_records()):
                raise InputError("there is nothing to undo")
            undo = journal.read_stored(records[-1], _Undo)
            model, changes, reverse = self._prepare(lambda draft: journal.apply(draft.folder, undo.changes))
            self._commit(model, {**changes, f"undo/{records[-1].name}": None}, reverse)
            return undo.what

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self.folder.mkdir(parents=True, exist_ok=True)
        self.folder.chmod(journal.PRIVATE_FOLDER)  # recordings of a person's movements are personal data
        lock = FileLock(self.folder / "lock", mode=journal.PRIVATE_FILE)
        while not lock.is_locked:
            try:
                lock.acquire(_LOCK_POLL)
            except Timeout:
                self._on_progress("Waiting for another change to the library", 0, 1)
        try:
            journal.finish(self.folder)
            yield
        finally:
            lock.release()

    def _prepare(self, edit: Callable[[Draft], object]) -> tuple[Model, Changes, Changes]:
        """The model after an edit, the changes to the contents, and the changes that reverse those."""
        before, draft = Contents(self.folder).files(), Draft(self.folder / "draft")
        shutil.rmtree(draft.folder, ignore_errors=True)  # of a process that was killed
        try:
            draft.folder.mkdir()
            for name, data in before.items():
                (draft.folder / name).parent.mkdir(parents=True, exist_ok=True)
                (draft.folder / name).write_bytes(data)
            edit(draft)
            model, after = build(draft, self.folder / "trained.cache", self._on_progress), draft.files()
        except (InputError, ModelError) as error:
            raise type(error)(str(error).replace(str(draft.folder), str(self.folder))) from error
        finally:
            shutil.rmtree(draft.folder, ignore_errors=True)
        changed = sorted(name for name in before.keys() | after.keys() if before.get(name) != after.get(name))
        return model, {name: after.get(name) for name in changed}, {name: before.get(name) for name in changed}

    def _commit(self, model: Model, changes: Changes, reverse: Changes) -> Outcome:
        stem = unique_stem()
        gone = {
            PurePosixPath(name): data for name, data in reverse.items() if changes[name] is None and name != CHOICES
        }
        kept = {f"removed/{path.parent.name}-{stem}/{path.name}": data for path, data in gone.items()}
        self._on_progress(SAVING, 1, 1)
        journal.commit(self.folder, {**kept, **changes, paths.library_model().name: encode_model(model)})
        return Outcome(model, sorted({(self.folder / name).parent for name in kept}))

    def _undo_records(self) -> list[Path]:
        return sorted(self.folder.glob("undo/" + "[0-9]" * 9))


def is_outdated() -> bool:
    """Quick, and it imports no training code."""
    return Library().is_outdated()
