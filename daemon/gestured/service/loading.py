"""From a configuration to a model that is ready to run."""

import hashlib
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from gestured import paths
from gestured.config import Config, own_poses
from gestured_drivers.errors import InputError
from gestured_models.model_file import STARTER, load_model
from gestured_models.poses.definitions import Pose, poses_of
from gestured_models.recognizer import Recognizer

log = logging.getLogger(__name__)

_REPLACED = {"sweep": "swipe_left and swipe_right have replaced it"}  # gestures of earlier starter models


@dataclass(frozen=True)
class Loaded:
    """A model with the settings that apply to it."""

    recognizer: Recognizer
    poses: Mapping[str, Pose]
    sensitivity: float
    sensitivities: dict[str, float]
    path: Path
    checksum: str


def load(config: Config) -> Loaded:
    path = paths.model_in_use(config.model or None).absolute()
    model = load_model(path)
    with path.open("rb") as file:  # if it was replaced just now, the watcher loads it again at once
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    poses = poses_of(model, own_poses(config))
    if (engage := config.players.engage) and engage not in (names := [*poses, *model.gestures]):
        raise InputError(f"players.engage is {engage!r}, which is no pose or gesture: {_suggestion(engage, names)}")
    # Any other model may have lost the gesture since the configuration was written, which must not stop a service.
    never_edited = path == STARTER.absolute() and (config.model or not paths.library_folder().exists())
    for name in sorted(config.gestures.keys() - set(model.gestures)):
        fault = f"a sensitivity is set for {name!r}, which the model lacks: {_suggestion(name, model.gestures)}"
        if never_edited and name not in _REPLACED:
            raise InputError(fault)
        log.warning("This has no effect: %s", fault)
    own = {name: value for name, value in config.gestures.items() if name in model.gestures}
    return Loaded(Recognizer(model, config.sensitivity, own), poses, config.sensitivity, own, path, checksum)


def _suggestion(name: str, names: Sequence[str]) -> str:
    near = get_close_matches(name.lower(), names, 1)
    return _REPLACED.get(name) or (f"did you mean {near[0]}?" if near else f"it has {', '.join(names)}")
