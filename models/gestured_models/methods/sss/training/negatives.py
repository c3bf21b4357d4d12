"""Synthetic negatives: generated scenes of everything else that people do. They come in the starter model's file."""

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats
from gestured_models.body.bones import AT_REST, at_steps
from gestured_models.body.channels import TORSO
from gestured_models.model import Model

_EVERY = 2  # steps between those that are stored
_UNIT = 0.004  # metres


def packed(scenes: Floats) -> NDArray[np.int8]:
    """From (scenes, steps, 15, 3) bones. The torso's place is stored as its changes."""
    rounded = (scenes[:, ::_EVERY] / _UNIT).round()
    rounded[:, :, TORSO] = np.diff(rounded[:, :, TORSO], axis=1, prepend=rounded[:, :1, TORSO])
    return np.asarray(rounded.clip(-127, 127), np.int8)


def negatives_of(starter: Model) -> list[Floats]:
    """(steps, 15, 3) bones of each scene. The few that show a gesture that is being taught are outweighed by it."""
    scenes = starter.array("negatives", "|i1", None, None, *AT_REST.shape) * np.float32(_UNIT)
    scenes[:, :, TORSO] = np.cumsum(scenes[:, :, TORSO], axis=1) + AT_REST[TORSO]
    return [at_steps(scene, np.arange(_EVERY * len(scene)) / _EVERY) for scene in scenes]
