"""Rebuilds the starter model, in an hour and a half on two cores. docs/starter.md has the command.

It needs PyTorch, from the extra `pretraining`, and the data sets cmu, ui_prmd, kard and precog.
"""

from random import Random

import numpy as np
import torch

from gestured import save_model
from gestured_drivers.motion.actor import FPS
from gestured_drivers.motion.scenes import everyday_acts, random_acts, scene_of
from gestured_drivers.motion.sensor_faults import observed
from gestured_drivers.skeleton import NITE
from gestured_models.body.bones import bones_of
from gestured_models.body.channels import channels_of, mirrored_channels
from gestured_models.body.vertical import upright
from gestured_models.methods.sss.encoder import STRIDE, UNIT
from gestured_models.methods.sss.features import STATE_SHIFT, extracted
from gestured_models.methods.sss.parameters import extractor_of
from gestured_models.methods.sss.training.negatives import packed
from gestured_models.model import Description, Gesture, Model
from gestured_models.model_file import STARTER
from scripts.pretraining.examples import NAMES
from scripts.pretraining.loop import pretrained

UPDATES = 46_000
# Chosen on Kinder-Gator and on odd-numbered subjects. A gesture that is seldom false has a lower one.
THRESHOLDS = (
    dict.fromkeys(NAMES, 0.5)
    | dict.fromkeys(("circle", "punch", "side_kick"), 0.85)
    | dict.fromkeys(("kick", "swipe_left", "swipe_right"), 0.65)
    | {"jump": 0.9, "push": 0.6}
    | dict.fromkeys(("bend", "draw_x"), 0.35)
)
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
_NEGATIVES, _NEGATIVE_SECONDS = 200, 10


def _synthetic_negatives():
    """Scenes that go into the model's file, for training to tell a user's gestures from."""
    rng, noise, scenes = Random(0), np.random.default_rng(0), []
    for seed in range(_NEGATIVES):
        acts = everyday_acts(rng, 6) if seed % 2 else random_acts(rng, 6, 0.4)
        scene = scene_of(acts, _NEGATIVE_SECONDS * FPS, seed)
        scenes.append(bones_of(upright(observed(scene.joints, noise, stance=scene.stance, severity=0.5))))
    return packed(np.array(scenes))


def starter_of(network):
    table = [
        (index, name in _TWO_SIDED, (name in _LEGS) + 2 * (name in _TRUNK), max(round(_REST.get(name, 0) * FPS), 1))
        for index, name in enumerate(NAMES)
    ]
    # A swipe's mirror image is the other swipe.
    gestures = tuple(Gesture(name, THRESHOLDS[name], either_side="swipe" not in name) for name in NAMES)
    arrays = network.arrays() | {"trigger_table": np.array(table, np.int64), "negatives": _synthetic_negatives()}
    arrays["usual_thresholds"] = np.array([THRESHOLDS[name] for name in NAMES], np.float32)
    return Model(Description("sss", gestures, NITE.joints, float(FPS), {"data": CREDIT}), arrays)


def check_against_pytorch(model, network):
    """The kernels have int8 weights and integer activations, and have to give the same scores all the same."""
    poses = scene_of(random_acts(Random(1), 30, 0.5), 60 * FPS, 1).joints.astype(np.float32)
    states = extracted(extractor_of(model), poses).features[::STRIDE] / (UNIT >> STATE_SHIFT)
    channels = channels_of(upright(poses))
    views = channels[::STRIDE], mirrored_channels(channels[(np.arange(0, len(poses), STRIDE) - 1).clip(0)])
    with torch.no_grad():
        both = torch.tensor(states).float(), torch.cat([network(torch.from_numpy(each))[0] for each in views], dim=1)
        scores = (torch.nn.functional.linear(each, *network.triggers())[:, : len(NAMES)].sigmoid() for each in both)
        error = torch.sub(*scores).abs().amax(dim=1).quantile(0.99).item()
    print(f"At 99 steps in 100, no score differs from PyTorch's by more than {error:.3f}")
    if error > 0.1:
        raise SystemExit("That is too much, so the starter stays as it was.")


if __name__ == "__main__":
    trained = pretrained(UPDATES)
    check_against_pytorch(starter := starter_of(trained), trained)
    save_model(starter, STARTER)
