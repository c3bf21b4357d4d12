"""Section 3.2: for each channel, the medoids of a spectral clustering of the performances under DTW."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from gestured_drivers.skeleton import Floats
from gestured_models.kernels.dtw import Template, pairwise_costs
from gestured_models.method import OnProgress

CLUSTERS = 20  # a channel
MOST_INSTANCES = 256  # more change little, and the cost is their square
_NEIGHBOUR = 7  # the distance to this one sets each instance's own scale of similarity


def medoids(costs: Floats, clusters: int, seed: int) -> list[int]:
    """From (instances, instances) distances, by Ng, Jordan and Weiss's method."""
    if len(costs) <= clusters:
        return list(range(len(costs)))
    scales = np.sort(costs, axis=1)[:, min(_NEIGHBOUR, len(costs) - 1)].astype(np.float64) + 1e-6
    affinity = np.exp(-(costs**2) / np.outer(scales, scales)) + 1e-9
    np.fill_diagonal(affinity, 0)
    degrees = np.sqrt(affinity.sum(axis=1))
    _, vectors = eigh(affinity / np.outer(degrees, degrees), subset_by_index=(len(costs) - clusters, len(costs) - 1))
    with warnings.catch_warnings(action="ignore"):  # identical instances make fewer clusters, which is fine
        found: NDArray[np.int64] = KMeans(clusters, n_init=1, random_state=seed).fit_predict(
            vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12)
        )
    members = (np.flatnonzero(found == cluster) for cluster in np.unique(found))
    return [int(each[costs[np.ix_(each, each)].sum(axis=1).argmin()]) for each in members]


def learn_templates(instances: Sequence[Floats], seed: int, on_progress: OnProgress) -> list[Template]:
    """Each instance is (steps, channels)."""
    chosen = np.random.default_rng(seed).permutation(len(instances))[:MOST_INSTANCES]
    channels, templates = instances[0].shape[1], []
    with threadpool_limits(1):  # the matrices are small
        for channel in range(channels):
            on_progress("Clustering templates", channel, channels)
            series = [instances[index][:, channel] for index in chosen]
            templates += [Template(channel, series[index]) for index in medoids(pairwise_costs(series), CLUSTERS, seed)]
    return templates
