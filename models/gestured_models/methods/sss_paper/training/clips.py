"""Section 4.3: a dictionary and a classifier for pre-cut clips, which a model gets when it is trained on such clips."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats
from gestured_models.kernels.dtw import Template
from gestured_models.methods.sss_paper.clips import whole_costs
from gestured_models.methods.sss_paper.training.classifiers import Linear, Sums, hinge_l2, squared_l2, squared_l21

PENALTIES = {"hinge-l2": 50.0, "squared-l2": 200.0, "squared-l21": 5.0}  # λ, for features whose mean variance is 1


def less_channel_means(values: Floats, templates: Sequence[Template]) -> Floats:
    """(rows, templates), each less the mean of its channel's templates.

    A tracking error in a pair of joints raises all its costs alike. This keeps only which templates fit best.
    """
    channels = np.array([template.channel for template in templates])
    members = (channels == np.unique(channels)[:, None]).astype(np.float32)
    return np.asarray(values - (values @ members.T / members.sum(axis=1)) @ members)


def fit_clips(features: Floats, gestures: NDArray[np.int64], classifier: str, penalty: float) -> Linear:
    """From (clips, templates) features, and the index of each clip's gesture."""
    mean, scale = features.mean(axis=0), np.sqrt(features.var(axis=0).mean()) + np.float32(1e-6)
    scaled, targets = (features - mean) / scale, 2 * np.eye(gestures.max() + 1, dtype=np.float32)[gestures] - 1
    if classifier == "hinge-l2":
        weights, bias = hinge_l2([(scaled, targets)], [penalty])[0]
    else:
        weights, bias = (squared_l2 if classifier == "squared-l2" else squared_l21)(Sums.of(scaled, targets), penalty)
    return Linear(weights / scale, bias - mean @ weights / scale)


def learn_clips(
    series: Sequence[Floats], gestures: NDArray[np.int64], templates: Sequence[Template], classifier: str
) -> Linear:
    """A classifier of the plain costs: taking out the means is linear and symmetric, so it moves into the weights."""
    features = less_channel_means(np.array(list(map(whole_costs(templates), series))), templates)
    weights, bias = fit_clips(features, gestures, classifier, PENALTIES[classifier])
    return Linear(less_channel_means(weights.T.astype(np.float32), templates).T.astype(np.float64), bias)
