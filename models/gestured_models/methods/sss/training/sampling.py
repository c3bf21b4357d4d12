"""Draws the classifier's training samples: steps of varied copies of the windows, and of the synthetic negatives."""

from collections.abc import Iterator, Sequence
from itertools import chain as in_turn
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats
from gestured_models.body.bones import mirrored, poses_of
from gestured_models.method import OnProgress
from gestured_models.methods.sss.decoder import PHASES
from gestured_models.methods.sss.features import Extractor, Features, extracted
from gestured_models.methods.sss.training.augmentation import restaged, varied
from gestured_models.methods.sss.training.chains import Chain
from gestured_models.methods.sss.training.hyperparameters import Hyperparameters
from gestured_models.methods.sss.training.windows import BACKGROUND, Classes, Window

EVERY_FOLD = -1
_SAMPLES = 150_000  # drawn from a thousand performances; a single one gives a fifth as many
_BACKGROUND_SHARE = 0.3  # of the samples that come from recordings
_MOST_COPIES = 150


class Samples(NamedTuple):
    features: Features  # (samples, features)
    classes: Classes
    folds: NDArray[np.int64]


class _Copy(NamedTuple):
    bones: Floats
    classes: Classes  # (steps,)
    kept: NDArray[np.int64]  # the steps that become samples
    fold: int


def _negative_copies(
    rng: Generator, negatives: Sequence[Floats], wanted: float, chosen: Hyperparameters
) -> Iterator[_Copy]:
    share = wanted / sum(map(len, negatives))
    for negative in negatives:
        bones, classes = varied(rng, negative, chosen.style), np.full(len(negative), BACKGROUND)
        yield _Copy(bones, classes, np.flatnonzero(rng.random(len(bones)) < share), EVERY_FOLD)


def _copies(
    rng: Generator,
    windows: Sequence[Window],
    chains: Sequence[Chain],
    scenes: Sequence[Floats],
    wanted: float,
    chosen: Hyperparameters,
) -> Iterator[_Copy]:
    """A class gets samples by the square root of its steps, so a gesture with few examples is not drowned."""
    taught = np.concatenate([window.classes.ravel() for window in windows])
    steps = np.bincount(taught[taught >= BACKGROUND], minlength=1 + len(chains) * PHASES) + 1.0
    shares = np.append(_BACKGROUND_SHARE, (1 - _BACKGROUND_SHARE) * np.sqrt(steps[1:]) / np.sqrt(steps[1:]).sum())
    draws = np.append(wanted * shares / steps, 0)  # of each step of a class; the last is for the untaught

    for window in windows:
        own = draws[window.classes[window.classes[:, 0] >= BACKGROUND, 0]]
        copies = int(np.clip(np.ceil(2 * np.median(own)), 1, _MOST_COPIES)) if len(own) else 0
        for _, mirror in product(range(copies), (0, 1)):
            copy = window
            if (performance := window.performance) and rng.random() < chosen.restage:
                copy = restaged(rng, window, performance, chains[performance.chain], scenes)
            bones = varied(rng, mirrored(copy.bones) if mirror else copy.bones, chosen.style)
            classes = copy.classes[:, mirror]
            yield _Copy(bones, classes, np.flatnonzero(rng.random(len(classes)) < draws[classes] / copies), window.fold)


def draw_samples(
    rng: Generator,
    windows: Sequence[Window],
    chains: Sequence[Chain],
    negatives: Sequence[Floats],
    extractor: Extractor,
    chosen: Hyperparameters,
    on_progress: OnProgress,
) -> Samples:
    wanted = int(_SAMPLES * min(1, 0.2 + sum(window.performance is not None for window in windows) / 1000))
    copies = in_turn(
        _negative_copies(rng, negatives, wanted * chosen.negatives, chosen),
        _copies(rng, windows, chains, negatives, wanted * (1 - chosen.negatives), chosen),
    )
    features, classes, folds, drawn, columns = [], [], [], 0, extractor.columns
    for copy in copies:
        on_progress("Varying the examples", min(drawn, wanted), wanted)
        features.append(extracted(extractor, poses_of(copy.bones), copy.kept).features[:, columns])
        classes.append(copy.classes[copy.kept])
        folds.append(np.full(len(copy.kept), copy.fold))
        drawn += len(copy.kept)
    return Samples(np.concatenate(features), np.concatenate(classes), np.concatenate(folds))
