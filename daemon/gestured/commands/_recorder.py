"""Writes frames to a `.skel` file as they come, so that a crash or a full disk costs under a second."""

import os
import time
from pathlib import Path

from gestured.commands._overwriting import require_room
from gestured_drivers.errors import InputError
from gestured_drivers.files import skel
from gestured_drivers.files.labels import labels_path
from gestured_drivers.files.saving import replacing
from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import Frame, Layout

_FLUSH_EVERY = 0.5  # seconds
_MOST_HELD = 1000  # frames, for a source that is faster than life


class Recorder:
    """The file is made with the first frame, so a run that sees none leaves an existing file as it was."""

    def __init__(self, path: Path, *, overwrite: bool = False) -> None:
        if path.suffix.lower() != ".skel":
            raise InputError(f"{path} should end in .skel: gestured convert makes a table of it afterwards")
        require_room(path, overwrite)
        self._path = path
        self._held: list[Frame] = []
        self._layout: Layout | None = None
        self._flushed = time.monotonic()
        self.frames = 0

    def add(self, frame: Frame | None) -> None:
        """Call it with None too, when no frame comes, so that the last ones are not held back."""
        if frame is not None:
            if frame.layout is not (self._layout or frame.layout):
                raise InputError(
                    f"the source has changed to {frame.layout.name}: {self._path} ends here; record the rest anew"
                )
            self._layout = frame.layout
            self._held.append(frame)
        if len(self._held) >= _MOST_HELD or time.monotonic() - self._flushed >= _FLUSH_EVERY:
            self.flush()

    def flush(self) -> None:
        held, self._held, self._flushed = self._held, [], time.monotonic()
        if not held:
            return
        chunk = skel.chunk_of(Recording.of_frames(held[0].layout, held))
        try:
            self._append(chunk) if self.frames else self._begin(chunk)
        except OSError as error:
            raise InputError(
                f"cannot write {self._path} ({error.strerror}): it keeps its first {self.frames} frames"
            ) from error
        self.frames += len(held)

    def _begin(self, chunk: bytes) -> None:
        with replacing(self._path) as file:  # a daemon that is replaying the old file reads on undisturbed
            file.write(skel.OPENING + chunk)
        labels_path(self._path).unlink(missing_ok=True)

    def _append(self, chunk: bytes) -> None:
        with self._path.open("ab") as file:
            file.write(chunk)
            file.flush()
            os.fsync(file.fileno())
