"""Labelling a pre-cut clip. All of it is known at once, so a second linear map reads the SSS features pooled
over its thirds; and the phases, taken in order, add their vote.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import NITE, Floats
from gestured_models.body.bones import bones_of, mirrored, poses_of
from gestured_models.body.resampling import segments
from gestured_models.kernels.linear import by_slot
from gestured_models.methods.sss import augment
from gestured_models.methods.sss.chains import Chain
from gestured_models.methods.sss.decoder import GESTURE
from gestured_models.methods.sss.features import Extractor, Features, features_of
from gestured_models.methods.sss.parameters import parameters_of, quantised
from gestured_models.methods.sss.pieces import Piece
from gestured_models.methods.sss.recipe import Recipe
from gestured_models.methods.sss.takes import SHORTEST, clip_take
from gestured_models.model import Arrays, Model
from gestured_models.stream import NO_GESTURE

_POOLS = 4  # each feature's least value, and its mean over each third
_COPIES, _MOST_COPIES = 6, 1800  # of a performance, and in all
_RIDGE = 0.1  # of the mean squared length of a copy's features
_PHASE_VOTE, _PHASE_LENIENCY = 0.3, 0.5  # its weight; and what is added to log-odds, as the clip does hold a gesture
_SHARPNESS = 7.0  # makes probabilities of the scores


def _pooled(extractor: Extractor, features: Features) -> Floats:
    """(_POOLS * templates,) from (ticks, slots)."""
    own = features[:, extractor.dictionary.slots].astype(np.float32)
    thirds = np.array_split(own.repeat(3, axis=0) if len(own) < 3 else own, 3)
    return np.concatenate([own.min(axis=0), *(third.mean(axis=0) for third in thirds)])


def learn_clip_map(
    rng: Generator,
    pieces: Sequence[Piece],
    rivals: Sequence[Piece],
    chains: Sequence[Chain],
    extractor: Extractor,
    recipe: Recipe,
) -> Arrays:
    """Ridge regression on varied copies, with a row for each chain that says whether the clip shows its gesture."""
    names = [chain.gesture for chain in chains]
    by_gesture = [
        [piece for piece in pieces if piece.performance and piece.performance.gesture == name]
        for name in sorted(set(names))
    ]
    share = min(max(_MOST_COPIES // len(by_gesture), _COPIES), _COPIES * max(map(len, by_gesture)))
    drawn = [
        own[index % len(own)] for own in by_gesture if own for index in rng.permutation(max(len(own), share))[:share]
    ]
    rows, targets = [], []
    for piece in (*drawn, *rivals):
        own, ticks = piece.performance, np.arange(len(piece.bones))
        inside = (ticks >= own.start) & (ticks <= max(own.end, own.start + SHORTEST)) if own else ticks >= 0
        either_side = own and chains[own.chain].mirror >= 0 and names[chains[own.chain].mirror] == own.gesture
        bones, wanted = augment.retimed(
            rng,
            mirrored(piece.bones) if either_side and rng.random() < 0.5 else piece.bones,
            inside.astype(np.int64),
            0,
            recipe,
        )
        if wanted.any():
            rows.append(
                _pooled(
                    extractor,
                    features_of(
                        extractor, poses_of(augment.restyled(rng, bones, wanted, recipe)), np.flatnonzero(wanted)
                    ),
                )
            )
            targets.append([own is not None and name == own.gesture for name in names])
    values, wanted_values = np.array(rows), np.array(targets, np.float32)
    mean, spread = values.mean(axis=0), values.std(axis=0) + 1
    spread[len(spread) // _POOLS :] *= np.sqrt(_POOLS - 1)  # the thirds together weigh as much as the least values
    values = (values - mean) / spread
    products = values @ values.T
    duals = np.linalg.solve(
        products + (_RIDGE * products.diagonal().mean() + 1e-3) * np.eye(len(values), dtype=np.float32),
        wanted_values - wanted_values.mean(axis=0),
    )
    weights = duals.T @ values / spread
    return {
        f"clip_{name}": array
        for name, array in quantised(weights, wanted_values.mean(axis=0) - weights @ mean, mean).items()
    }


def in_order(log_odds: Floats) -> NDArray[np.float64]:
    """(chains,) the greatest sum of (ticks, chains, phases) over a run of ticks that takes the phases in order."""
    best = np.zeros((len(log_odds) + 1, log_odds.shape[1]))
    for phase in range(log_odds.shape[2]):  # the best sum that has come no further than this phase at each tick
        own = np.concatenate([np.zeros_like(best[:1]), np.cumsum(log_odds[:, :, phase], axis=0)])
        best = own + np.maximum.accumulate(best - own, axis=0)
    return np.asarray(best.max(axis=0))


def prepare_classifier(model: Model) -> Callable[[Recording], Floats | None]:
    own = parameters_of(model)
    extractor, chains = own.extractor, len(own.table)
    phase_weights = (by_slot(extractor.dictionary, own.weights) * own.scales[:, None]).T
    weights = (
        model.array("clip_weights", "|i1", chains, _POOLS * len(extractor.dictionary.slots))
        * model.array("clip_scales", "<f4", chains)[:, None]
    )
    bias, upper_only = model.array("clip_bias", "<f4", chains), len(model.description.joints) < len(NITE.joints)

    def probabilities(clip: Recording) -> Floats | None:
        if not (found := segments(clip, NITE)):
            return None
        take = clip_take(bones_of(np.concatenate([segment.poses for segment in found])), "", upper_only)
        features, (performance,) = features_of(extractor, poses_of(take.bones)), take.performances
        votes = in_order((features @ phase_weights + own.bias + _PHASE_LENIENCY).reshape(-1, *own.durations.shape))
        scores = (
            weights @ _pooled(extractor, features[int(performance.start) : int(performance.end) + 1])
            + bias
            + _PHASE_VOTE * votes / max(votes.max(), 1)
        )
        by_gesture = np.full(len(model.gestures) + 1, -np.inf)  # the last is for NO_GESTURE
        np.maximum.at(by_gesture, own.table[:, GESTURE], scores)
        odds = np.exp(_SHARPNESS * (by_gesture[:NO_GESTURE] - by_gesture[:NO_GESTURE].max()))
        return np.asarray(odds / odds.sum(), np.float32)

    return probabilities
