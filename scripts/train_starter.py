"""Rebuilds the starter model, in about an hour on two cores: GESTURED_DATASETS=DIR python -m scripts.train_starter

It needs PyTorch, from the extra `pretraining`, and the data sets cmu, ui_prmd, kard and precog.
"""

from random import Random

import numpy as np

import gestured
from gestured_drivers.motion.actor import FPS
from gestured_drivers.motion.scenes import random_acts, scene_of
from gestured_drivers.skeleton import NITE
from gestured_models.body.bones import bones_of
from gestured_models.methods.sss.training.negatives import packed
from gestured_models.model import Description, Gesture, Model
from gestured_models.model_file import STARTER
from scripts.pretraining.examples import NAMES, RATE
from scripts.pretraining.loop import pretrained

UPDATES = 34_000
THRESHOLD = 0.6  # chosen on Kinder-Gator and on odd-numbered subjects
CREDIT = (
    "generated movement, the CMU Graphics Lab Motion Capture Database, UI-PRMD (Vakanski, Jun, Paul and Baker), "
    "KARD (Gaglio, Lo Re and Morana; CC BY 4.0) and PRECOG (David Jardim; MIT)"
)
_TWO_SIDED = {"wave_both", "clap", "jump", "bend"}
_LEGS, _TRUNK = {"kick", "side_kick", "jump"}, {"bend"}
# Seconds for which a gesture's score has to be low before it fires again. The others can come in quick succession.
_REST = {
    "wave": 0.7,
    "wave_both": 0.7,
    "clap": 0.6,
    "circle": 0.7,
    "bend": 0.7,
    "draw_x": 0.7,
    "draw_tick": 0.7,
    "push": 0.3,
    "throw": 0.3,
}
_NEGATIVES, _NEGATIVE_SECONDS = 120, 10


def _synthetic_negatives():
    """Scenes that go into the model's file, for training to tell a user's gestures from."""
    rng = Random(0)
    scenes = (scene_of(random_acts(rng, 6, 0.3), _NEGATIVE_SECONDS * FPS, seed) for seed in range(_NEGATIVES))
    return packed(np.array([bones_of(scene.joints.astype(np.float32)) for scene in scenes]))


def starter_of(network):
    table = [
        (index, name in _TWO_SIDED, (name in _LEGS) + 2 * (name in _TRUNK), max(round(_REST.get(name, 0) * RATE), 1))
        for index, name in enumerate(NAMES)
    ]
    # A swipe's mirror image is the other swipe.
    gestures = tuple(Gesture(name, THRESHOLD, either_side="swipe" not in name) for name in NAMES)
    arrays = network.arrays() | {"trigger_table": np.array(table, np.int64), "negatives": _synthetic_negatives()}
    arrays["usual_thresholds"] = np.full(len(NAMES), THRESHOLD, np.float32)
    return Model(Description("sss", gestures, NITE.joints, float(FPS), {"data": CREDIT}), arrays)


if __name__ == "__main__":
    gestured.save_model(starter_of(pretrained(UPDATES)), STARTER)
