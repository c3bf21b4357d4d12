"""Draws the classifier's training samples: ticks of varied copies of the pieces, and of everyday movement."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain as in_turn
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats
from gestured_models.body.bones import facing_the_sensor, mirrored, poses_of
from gestured_models.method import OnProgress
from gestured_models.methods.sss import augment
from gestured_models.methods.sss.chains import Chain
from gestured_models.methods.sss.everyday import everyday
from gestured_models.methods.sss.features import Extractor, Features, features_of
from gestured_models.methods.sss.pieces import BACKGROUND, Classes, Piece
from gestured_models.methods.sss.recipe import Recipe

EVERY_FOLD = -1
_BACKGROUND_SHARE = 0.3  # of the samples that come from recordings
_EVERYDAY_TICKS, _EVERYDAY_KEPT = 360, 0.15
_MOST_COPIES = 150
_GRAFTED = 0.8  # the share of a rival's copies that is done on the body of someone in the recordings


class Samples(NamedTuple):
    features: Features  # (samples, slots)
    classes: Classes
    folds: NDArray[np.int64]


class _Copy(NamedTuple):
    bones: Floats
    classes: Classes  # (ticks,)
    kept: NDArray[np.int64]  # the ticks that become samples
    fold: int


def _everyday_copy(rng: Generator, recipe: Recipe) -> Floats:
    classes = np.full(_EVERYDAY_TICKS, BACKGROUND)
    return augment.restyled(rng, *augment.retimed(rng, everyday(rng, _EVERYDAY_TICKS), classes, 0, recipe), recipe)


def _everyday(rng: Generator, wanted: float, recipe: Recipe) -> Iterator[_Copy]:
    while wanted > 0:
        bones = _everyday_copy(rng, recipe)
        kept = np.flatnonzero(rng.random(len(bones)) < _EVERYDAY_KEPT)
        wanted -= len(kept)
        yield _Copy(bones, np.full(len(bones), BACKGROUND), kept, EVERY_FOLD)


def _copies(
    rng: Generator, pieces: Sequence[Piece], chains: Sequence[Chain], wanted: float, recipe: Recipe
) -> Iterator[_Copy]:
    """A class gets samples by the square root of its ticks, so a gesture with few examples is not drowned."""
    sides = 1 + recipe.mirror
    taught = np.concatenate([piece.classes[:, :sides].ravel() for piece in pieces])
    ticks = np.bincount(taught[taught >= 0], minlength=1 + len(chains) * (recipe.before + recipe.after)) + 1.0
    shares = np.append(_BACKGROUND_SHARE, (1 - _BACKGROUND_SHARE) * np.sqrt(ticks[1:]) / np.sqrt(ticks[1:]).sum())
    draws = np.append(wanted * shares / ticks, 0)  # of each tick of a class; the last is for the untaught

    performed = [(piece, piece.performance) for piece in pieces if piece.performance]
    of_fold: dict[tuple[int, int | None], list[int]] = {}
    for index, (piece, done) in enumerate(performed):
        for key in (done.chain, None):
            of_fold.setdefault((piece.fold, key), []).append(index)
    stances = [facing_the_sensor(everyday(rng, 300)) for _ in range(20)]
    for piece in pieces:
        own = draws[piece.classes[piece.classes[:, 0] >= 0, 0]]
        copies = int(np.clip(np.ceil(2 * np.median(own)), 1, _MOST_COPIES)) if len(own) else 0
        for _, mirror in product(range(copies), range(sides)):
            varied, luck = piece, rng.random()
            if (performance := piece.performance) and luck < recipe.restage:
                varied = augment.restaged(rng, piece, performance, chains[performance.chain], stances)
            elif performance and luck < recipe.restage + recipe.splice:
                other, earlier = performed[
                    rng.choice(of_fold[piece.fold, performance.chain if rng.random() < 0.5 else None])
                ]
                if earlier.chain != performance.chain or not chains[earlier.chain].cyclic:  # two waves at once are one
                    varied = augment.spliced(rng, piece, performance, other, earlier)
            elif piece.fold == EVERY_FOLD and luck < _GRAFTED:  # a rival, from the model that is added to
                host, done = performed[rng.integers(len(performed))]
                varied = replace(piece, bones=augment.grafted(piece.bones, host, chains[done.chain]))
            lead = performance.point - performance.start if performance and not performance.pointed else 0
            bones, classes = augment.retimed(
                rng, mirrored(varied.bones) if mirror else varied.bones, varied.classes[:, mirror], lead, recipe
            )
            if len(kept := np.flatnonzero(rng.random(len(classes)) < draws[classes] / copies)):
                yield _Copy(augment.restyled(rng, bones, classes, recipe), classes, kept, piece.fold)


def draw_samples(
    rng: Generator,
    pieces: Sequence[Piece],
    chains: Sequence[Chain],
    extractor: Extractor,
    recipe: Recipe,
    on_progress: OnProgress,
) -> Samples:
    performances = sum(piece.performance is not None for piece in pieces)
    wanted = int(recipe.samples * min(1, 0.2 + performances / 1000))
    copies = in_turn(
        _everyday(rng, wanted * recipe.everyday, recipe),
        _copies(rng, pieces, chains, wanted * (1 - recipe.everyday), recipe),
    )
    features, classes, folds, drawn = [], [], [], 0
    for copy in copies:
        on_progress("Varying the examples", min(drawn, wanted), wanted)
        features.append(features_of(extractor, poses_of(copy.bones), copy.kept))
        classes.append(copy.classes[copy.kept])
        folds.append(np.full(len(copy.kept), copy.fold))
        drawn += len(copy.kept)
    return Samples(np.concatenate(features), np.concatenate(classes), np.concatenate(folds))
