"""Writes frames to a `.skel` file as they come, so that a crash or a full disk costs under a second."""

import os
import time
from pathlib import Path

from gestured_drivers.errors import InputError
from gestured_drivers.files import skel
from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import Frame, Layout

_FLUSH_EVERY = 0.5  # seconds
_MOST_HELD = 1000  # frames, for a source that is faster than life


class Recorder:
    """The file is made with the first frame, so a run that sees none leaves an existing file as it was."""

    def __init__(self, path: Path, *, overwrite: bool = False) -> None:
        if path.suffix.lower() != ".skel":
            raise InputError(f"{path} should end in .skel: gestured convert makes a table of it afterwards")
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists: choose another name, or add --force")
        path.absolute().parent.stat()
        self._path, self._mode = path, "wb" if overwrite else "xb"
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
        try:
            with self._path.open("ab" if self.frames else self._mode) as file:
                file.write(
                    (b"" if self.frames else skel.OPENING) + skel.chunk_of(Recording.of_frames(held[0].layout, held))
                )
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise InputError(
                f"cannot write {self._path} ({error.strerror}): it keeps its first {self.frames} frames"
            ) from error
        self.frames += len(held)
