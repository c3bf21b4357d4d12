"""Trains the starter model on KARD and PRECOG: GESTURED_DATASETS=DIR python scripts/train_starter.py"""

import os
from dataclasses import replace
from pathlib import Path

import msgspec

from gestured.progress_bar import progress_bar
from gestured.wording import quality_table
from gestured_drivers.files.corpus import find_recordings
from gestured_models.method import TrainOptions
from gestured_models.model import Model
from gestured_models.model_file import STARTER, save_model
from gestured_models.training import train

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
OPTIONS = TrainOptions(either_side=frozenset(NAMES.values()))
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


def _drawn_from_the_other_side(clip):
    """The same hand, with its sideways movement reversed."""
    (track,) = clip.tracks
    positions = track.positions.copy()
    shoulder = positions[:, clip.layout.side("Shoulder", "Right"), 0]
    hand = positions[:, clip.layout.side("Hand", "Right"), 0] - shoulder
    raised = positions[:, clip.layout.side("Hand", "Right"), 2] - positions[:, clip.layout.side("Shoulder", "Right"), 2]
    share = (raised / raised.min() * 2).clip(0, 1)  # an arm that hangs stays where it is
    for part, reach in (("Elbow", 0.4), ("Hand", 1.0)):
        positions[:, clip.layout.side(part, "Right"), 0] -= 2 * reach * share * hand
    return replace(clip, tracks=(replace(track, positions=positions),))


def training_set(recordings):
    """Most of KARD's people begin an X at the top left, so each X is also given from the top right."""
    recordings = renamed(recordings)
    return recordings + [
        _drawn_from_the_other_side(each)
        for each in recordings
        if each.clip and each.labels and each.labels[0].gesture == "draw_x"
    ]


if __name__ == "__main__":
    folder = Path(os.environ["GESTURED_DATASETS"])
    with progress_bar() as show:
        model = train(
            training_set(entry.read() for entry in find_recordings([folder / "kard", folder / "precog"])), OPTIONS, show
        )
    described = msgspec.structs.replace(model.description, training={"data": CREDIT, **model.description.training})
    save_model(Model(described, model.arrays), STARTER)
    print(quality_table(described.gestures))
