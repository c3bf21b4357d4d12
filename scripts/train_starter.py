"""Trains the starter model on KARD and PRECOG: GESTURED_DATASETS=DIR python -m scripts.train_starter"""

import os
from dataclasses import replace
from pathlib import Path

import msgspec

from gestured.commands._formatting import quality_table
from gestured.commands._progress import progress_bar
from gestured_drivers.files.corpus import find_recordings
from gestured_models.method import TrainOptions
from gestured_models.methods.sss.recipe import Recipe
from gestured_models.methods.sss.training import train
from gestured_models.model import Model
from gestured_models.model_file import STARTER, save_model
from scripts.starter_variants import variants_of

# From the names in KARD, PRECOG and MSR-Action3D. Their other actions are background.
NAMES = {
    "high_arm_wave": "wave",
    "two_hand_wave": "wave_both",
    "horizontal_arm_wave": "sweep",
    "hand_clap": "clap",
    "high_throw": "throw",
    **dict.fromkeys(("right_punch", "left_punch", "forward_punch"), "punch"),
    **dict.fromkeys(("forward_kick", "front_right_kick", "front_left_kick"), "kick"),
    **dict.fromkeys(("side_kick", "side_right_kick", "side_left_kick"), "side_kick"),
    **{name: name for name in ("draw_x", "draw_tick", "bend")},
}
NEITHER = {"catch_cap", "toss_paper"}  # too near a throw to be taught as background
# With the usual number of samples, its accuracy on another sensor is largely luck. These values and the seed were
# chosen on the odd people of MSR-Action3D and MSR DailyActivity3D.
THOROUGH, SEED = Recipe(samples=750_000, everyday=0.4), 1
CREDIT = "KARD (Gaglio, Lo Re and Morana; CC BY 4.0) and PRECOG (David Jardim; MIT)"


def renamed(recordings):
    return [
        replace(
            each,
            labels=tuple(
                replace(label, gesture=NAMES[label.gesture]) for label in each.labels if label.gesture in NAMES
            ),
        )
        for each in recordings
        if not any(label.gesture in NEITHER for label in each.labels)
    ]


def trained(recordings, on_progress=lambda *_: None, recipe=THOROUGH, seed=SEED):
    recordings = [each for each in renamed(recordings) if each.tracks]
    options = TrainOptions(either_side=frozenset(NAMES.values()), seed=seed)
    return train([*recordings, *variants_of(recordings)], options, on_progress, recipe)


if __name__ == "__main__":
    folder = Path(os.environ["GESTURED_DATASETS"])
    with progress_bar() as show:
        model = trained((entry.read() for entry in find_recordings([folder / "kard", folder / "precog"])), show)
    described = msgspec.structs.replace(model.description, training={"data": CREDIT, **model.description.training})
    save_model(Model(described, model.arrays), STARTER)
    print(quality_table(described.gestures))
