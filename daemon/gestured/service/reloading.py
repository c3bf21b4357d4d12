"""Loads the model again, off the loop's thread, when its file is replaced or on SIGHUP."""

import hashlib
import logging
import subprocess
import sys
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from gestured import paths
from gestured.config import Config, own_poses
from gestured_drivers.errors import InputError
from gestured_models.errors import ModelError
from gestured_models.model import Model
from gestured_models.model_file import STARTER, load_model
from gestured_models.poses.definitions import Pose, poses_of
from gestured_models.recognizer import Recognizer

log = logging.getLogger(__name__)

_LOOK_EVERY = 0.3  # seconds
_RETIRED = ("sweep",)  # gestures of earlier starter models, which a configuration may still name


@dataclass(frozen=True)
class Loaded:
    """A model that is ready to run, with the settings that apply to it."""

    recognizer: Recognizer
    poses: Mapping[str, Pose]
    sensitivity: float
    sensitivities: dict[str, float]
    path: Path
    checksum: str


class ModelWatcher:
    """`loaded` is always ready to use. A file that does not load leaves it as it was."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._watched = paths.model_in_use(config.model) if config.model else paths.library_model()
        self._stamp = self._look()
        self.loaded = self._load(starting=True)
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
                self.loaded = self._load(starting=False)
            except (InputError, ModelError, OSError) as error:
                log.error("Keeping the model that is running: %s", error)
            else:
                log.info("Reloaded %s: %s", self.loaded.path, ", ".join(self.loaded.recognizer.gestures))

    def _load(self, *, starting: bool) -> Loaded:
        config, path = self._config, paths.model_in_use(self._config.model or None).absolute()
        model = load_model(path)
        with path.open("rb") as file:  # if it was replaced just now, the watcher loads it again at once
            checksum = hashlib.file_digest(file, "sha256").hexdigest()
        poses = poses_of(model, own_poses(config))
        if config.players.engage and config.players.engage not in (names := [*poses, *model.gestures]):
            raise InputError(
                f"players.engage is {config.players.engage!r}, which is no pose or gesture: "
                + _suggestion(config.players.engage, names)
            )
        for name in sorted(config.gestures.keys() - set(model.gestures)):
            if starting and self._is_a_typo(name, model, path):
                fix = _suggestion(name, list(model.gestures))
                raise InputError(f"a sensitivity is set for {name!r}, which the model lacks: {fix}")
            log.warning("The model has no gesture %s, so the sensitivity that is set for it has no effect", name)
        own = {name: value for name, value in config.gestures.items() if name in model.gestures}
        return Loaded(Recognizer(model, config.sensitivity, own), poses, config.sensitivity, own, path, checksum)

    def _is_a_typo(self, name: str, model: Model, path: Path) -> bool:
        """A gesture that has been removed since the configuration was written must not stop the daemon."""
        if name in (*load_model().gestures, *_RETIRED):
            return False
        if not self._config.model and paths.library_folder().exists():
            return bool(get_close_matches(name.lower(), model.gestures, 1, 0.75))
        return path == STARTER.absolute() or bool(get_close_matches(name.lower(), model.gestures, 1, 0.75))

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


def _suggestion(name: str, names: list[str]) -> str:
    near = get_close_matches(name.lower(), names, 1)
    return f"did you mean {near[0]}?" if near else f"it has {', '.join(names)}"
