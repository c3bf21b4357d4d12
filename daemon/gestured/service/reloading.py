"""Loads the model again, off the loop's thread, when its file is replaced or on SIGHUP."""

import logging
import subprocess
import sys
import threading

from gestured import paths
from gestured.config import Config
from gestured.service.loading import Loaded, load
from gestured_drivers.errors import InputError
from gestured_models.errors import ModelError

log = logging.getLogger(__name__)

_LOOK_EVERY = 0.3  # seconds


def _first_model(config: Config) -> Loaded:
    """A library's model that does not load is made again, since the library has all that it takes."""
    try:
        return load(config)
    except ModelError:
        from gestured.teaching.library import Library, is_outdated

        if config.model or not is_outdated():
            raise
        Library().rebuild()
    log.warning("The library's model did not load, so it has been made again.")
    return load(config)


class ModelWatcher:
    """`loaded` is always ready to use. A file that does not load leaves it as it was."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._watched = paths.model_in_use(config.model) if config.model else paths.library_model()
        self._stamp = self._look()
        self.loaded = _first_model(config)
        self._asked = False
        self._closing = threading.Event()
        self._rebuilding: subprocess.Popen[str] | None = None
        threading.Thread(target=self._watch, daemon=True).start()
        if not config.model and paths.library_folder().exists():
            threading.Thread(target=self._rebuild_library, daemon=True).start()

    def ask(self) -> None:
        """Safe in a signal handler."""
        self._asked = True

    def close(self) -> None:
        self._closing.set()
        if self._rebuilding:
            self._rebuilding.terminate()  # a library changes all at once or not at all

    def _look(self) -> tuple[int, ...]:
        try:
            stat = self._watched.stat()
        except OSError:
            return ()
        return stat.st_ino, stat.st_mtime_ns, stat.st_size

    def _watch(self) -> None:
        while not self._closing.wait(_LOOK_EVERY):
            if (stamp := self._look()) == self._stamp and not self._asked:
                continue
            self._stamp, self._asked = stamp, False
            try:
                self.loaded = load(self._config)
            except (InputError, ModelError, OSError) as error:
                log.error("Keeping the model that is running: %s", error)
            else:
                log.info("Reloaded %s: %s", self.loaded.path, ", ".join(self.loaded.recognizer.gestures))

    def _rebuild_library(self) -> None:
        """In a process of its own, since training would hold up the loop. The watcher finds the result."""
        from gestured.teaching.library import is_outdated

        try:
            if not is_outdated() or self._closing.is_set():
                return
            log.info("The library's model is out of date. It stays in use while a new one is built.")
            self._rebuilding = subprocess.Popen(
                [sys.executable, "-P", "-m", "gestured", "gestures", "retrain"],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
                errors="replace",
            )
            said = self._rebuilding.communicate()[1].strip().rpartition("\n")[2]
            if self._rebuilding.returncode and not self._closing.is_set():
                raise InputError(said.removeprefix("gestured: ") or "its process was ended")
        except (InputError, ModelError, OSError) as error:
            log.error("The library's model could not be rebuilt, so the old one stays in use: %s", error)
