"""Loads the model again, off the loop's thread, when its file is replaced or on SIGHUP."""

import logging
import threading
from pathlib import Path

from gestured.config import Config
from gestured.paths import library_model, model_in_use
from gestured_models.errors import ModelError
from gestured_models.model_file import load_model
from gestured_models.recognizer import Recognizer

log = logging.getLogger(__name__)

_LOOK_EVERY = 0.3  # seconds


class ModelWatcher:
    """`recognizer` is always ready to use. A file that does not load leaves it as it was."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._chosen = Path(config.model) if config.model else None
        self._watched = self._chosen or library_model()
        self._stamp = self._look()
        self.recognizer = Recognizer(load_model(model_in_use(self._chosen)), config.sensitivity, config.gestures)
        self._asked = False
        self._closing = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def ask(self) -> None:
        """Safe in a signal handler."""
        self._asked = True

    def close(self) -> None:
        self._closing.set()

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
                model = load_model(path := model_in_use(self._chosen))
                # A gesture that has been removed takes its sensitivity with it.
                own = {name: value for name, value in self._config.gestures.items() if name in model.gestures}
                self.recognizer = Recognizer(model, self._config.sensitivity, own)
            except (ModelError, OSError) as error:
                log.error("Keeping the model that is running: %s", error)
            else:
                log.info("Reloaded %s: %s", path, ", ".join(model.gestures))
