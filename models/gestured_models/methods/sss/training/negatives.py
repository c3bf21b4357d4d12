"""Synthetic negatives: generated scenes of everything else that people do. They come in the starter model's file."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d

from gestured_drivers.skeleton import Floats
from gestured_models.body.bones import AT_REST, at_steps, poses_of
from gestured_models.body.channels import TORSO
from gestured_models.methods.sss.encoder import STRIDE
from gestured_models.methods.sss.features import Extractor, extracted
from gestured_models.methods.sss.training.windows import BACKGROUND, UNTAUGHT, Classes
from gestured_models.model import Model

_EVERY = 2  # steps between those that are stored
_UNIT = 0.004  # metres
_TOO_LIKE = 0.85  # the similarity to an example from which a movement is no negative
_AROUND = 61  # steps in which it has to reach that similarity, and which are then left out


class Negative(NamedTuple):
    bones: Floats  # (steps, 15, 3)
    classes: Classes  # (steps,)


def packed(scenes: Floats) -> NDArray[np.int8]:
    """From (scenes, steps, 15, 3) bones. The torso's place is stored as its changes."""
    rounded = (scenes[:, ::_EVERY] / _UNIT).round()
    rounded[:, :, TORSO] = np.diff(rounded[:, :, TORSO], axis=1, prepend=rounded[:, :1, TORSO])
    return np.asarray(rounded.clip(-127, 127), np.int8)


def negatives_of(starter: Model, extractor: Extractor, examples: Floats) -> Iterator[Negative]:
    """A scene may show a gesture that is being taught. What resembles one of the exemplars `examples` is untaught."""
    scenes = starter.array("negatives", "|i1", None, None, *AT_REST.shape) * np.float32(_UNIT)
    scenes[:, :, TORSO] = np.cumsum(scenes[:, :, TORSO], axis=1) + AT_REST[TORSO]
    for scene in scenes:
        bones = at_steps(scene, np.arange(_EVERY * len(scene)) / _EVERY)
        embeddings = extracted(extractor, poses_of(bones), np.arange(0, len(bones), STRIDE)).embeddings
        cosines = (examples.reshape(-1, examples.shape[2]) @ embeddings.T).reshape(*examples.shape[:2], -1)
        alike = maximum_filter1d(cosines, _AROUND // STRIDE // 2).mean(axis=1).max(axis=0) > _TOO_LIKE
        untaught = maximum_filter1d(alike.repeat(STRIDE)[: len(bones)], _AROUND)
        yield Negative(bones, np.where(untaught, UNTAUGHT, BACKGROUND))
