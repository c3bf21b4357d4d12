"""Fits the linear map that labels pre-cut clips."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from sklearn.linear_model import Ridge

from gestured_drivers.skeleton import Floats
from gestured_models.body.bones import mirrored, poses_of
from gestured_models.body.segmentation import SHORTEST
from gestured_models.kernels.linear import quantised
from gestured_models.methods.sss.clips import POOLS, pooled
from gestured_models.methods.sss.features import Extractor, extracted
from gestured_models.methods.sss.training.augmentation import varied
from gestured_models.methods.sss.training.chains import Chain
from gestured_models.methods.sss.training.hyperparameters import Hyperparameters
from gestured_models.methods.sss.training.windows import Window
from gestured_models.model import Arrays

_COPIES, _MOST_COPIES = 6, 1800  # of a performance, and in all
_RIDGE = 0.1  # of the mean squared length of a copy's features
_NEGATIVE = slice(60, 130)  # the steps of a scene that are cut out as a clip


def _clips(
    rng: Generator, windows: Sequence[Window], chains: Sequence[Chain], negatives: Sequence[Floats]
) -> Iterator[tuple[Floats, NDArray[np.int64], str | None]]:
    """Bones, the steps that make up the clip, and its gesture. Each gesture gets as many."""
    by_gesture: dict[str, list[tuple[Floats, NDArray[np.int64], bool]]] = {}
    for window in windows:
        if own := window.performance:
            steps, mirror = np.arange(len(window.bones)), chains[own.chain].mirror
            inside = (steps >= own.start) & (steps <= max(own.end, own.start + SHORTEST))
            either_side = mirror >= 0 and chains[mirror].gesture == own.gesture
            by_gesture.setdefault(own.gesture, []).append((window.bones, steps[inside], either_side))
    share = min(max(_MOST_COPIES // len(by_gesture), _COPIES), _COPIES * max(map(len, by_gesture.values())))
    for gesture, found in by_gesture.items():
        for index in rng.permutation(max(len(found), share))[:share]:
            bones, inside, either_side = found[index % len(found)]
            yield mirrored(bones) if either_side and rng.random() < 0.5 else bones, inside, gesture
    for bones in negatives:
        yield bones[: _NEGATIVE.stop], np.arange(_NEGATIVE.start, _NEGATIVE.stop), None


def learn_clip_map(
    rng: Generator,
    windows: Sequence[Window],
    chains: Sequence[Chain],
    negatives: Sequence[Floats],
    extractor: Extractor,
    weights: Floats,
    chosen: Hyperparameters,
) -> Arrays:
    """Ridge regression on varied copies, with a row for each chain that says whether the clip shows its gesture."""
    rows, targets = [], []
    for bones, inside, gesture in _clips(rng, windows, chains, negatives):
        poses = poses_of(varied(rng, bones, chosen.style))
        rows.append(pooled(extractor, extracted(extractor, poses, inside).features))
        targets.append([chain.gesture == gesture for chain in chains])
    values = np.array(rows)
    mean, scales = values.mean(axis=0), np.tile(weights, POOLS) / (values.std(axis=0) + 1)
    scales[len(weights) :] /= np.sqrt(POOLS - 1)  # the thirds together weigh as much as the least values
    values = (values - mean) * scales
    ridge = Ridge(_RIDGE * (values**2).sum(axis=1).mean() + 1e-3).fit(values, np.array(targets, np.float32))
    coefficients = ridge.coef_.reshape(len(chains), -1) * scales
    return quantised("clip_", coefficients, ridge.intercept_ - coefficients @ mean, mean)
