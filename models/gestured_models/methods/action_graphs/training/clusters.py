"""Sections 3.1 to 3.3: sorts sequences by the parts that move, and learns each cluster's postures and graphs."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh
from sklearn.cluster import KMeans

from gestured_drivers.skeleton import Floats, Layout
from gestured_models.methods.action_graphs.features import pose_windows
from gestured_models.methods.action_graphs.graphs import DIMENSIONS, PARTS, UNSEEN, WHOLE_BODY, Indices
from gestured_models.model import Arrays

POSTURES_AN_ACTION = 16
_MOST_STEPS_CLUSTERED = 6000
# A sequence near the threshold also joins the clusters on its other side, where one like it may well land.
_LEEWAY = (0.4, 0.65, 1.0, 1.5, 2.5)


class Sample(NamedTuple):
    """One performance."""

    gesture: int
    poses: Floats  # (steps, joints, 3), with what came before it where that is known
    first: int  # the step at which it begins


def time_scales(samples: Sequence[Sample]) -> list[int]:
    """Section 4.3.2: 1, 5, 10, ... steps, up to the usual standard deviation of an action's lengths."""
    lengths: dict[int, list[int]] = {}
    for sample in samples:
        lengths.setdefault(sample.gesture, []).append(len(sample.poses) - sample.first)
    spread = float(np.median([np.std(each) for each in lengths.values()]))
    return [1, *range(5, 5 * int(np.clip(np.ceil(spread / 5), 1, 4)) + 1, 5)]


def relevance(sample: Sample, parts: Indices, threshold: float) -> int:
    """Equation 1, with bit n for part n. A missing joint rides on its parent, so it adds nothing of its own."""
    variances = sample.poses[sample.first :].var(axis=0).sum(axis=1)
    spreads = np.array([variances[parts == part].mean() if (parts == part).any() else 0 for part in range(PARTS)])
    return int(((spreads > min(threshold, 0.999) * spreads.max()) << np.arange(PARTS)).sum())


def sort_into_clusters(samples: Sequence[Sample], parts: Indices, threshold: float) -> dict[int, list[Sample]]:
    clusters: dict[int, list[Sample]] = {}
    for sample in samples if threshold else ():
        for code in {relevance(sample, parts, threshold * leeway) for leeway in _LEEWAY}:
            clusters.setdefault(code or 2**PARTS - 1, []).append(sample)
    return {**dict(sorted(clusters.items())), WHOLE_BODY: list(samples)}


def pose_metric(joints: int, frames: int) -> NDArray[np.float64]:
    """The static, dynamic and offset poses are all differences of joints within `frames` frames, so their
    inner product is this quadratic form in the joints themselves. PCA under it needs none of the differences.
    """
    metric = np.zeros((frames, joints, frames, joints))
    for other in range(frames):  # every joint now, less every joint of that frame
        metric[0, :, 0] += joints * np.eye(joints)
        metric[other, :, other] += joints * np.eye(joints)
        metric[0, :, other] -= 1
        metric[other, :, 0] -= 1
    return metric.reshape(frames * joints, -1)


def learn_cluster(
    code: int, samples: Sequence[Sample], layout: Layout, parts: Indices, lags: list[int], seed: int
) -> Arrays:
    relevant = np.flatnonzero((parts >= 0) & ((code >> parts.clip(0) & 1 > 0) | (code == WHOLE_BODY)))
    sequences = [pose_windows(sample.poses, sample.first, layout, parts, lags)[:, :, relevant] for sample in samples]
    values = np.concatenate(sequences).reshape(sum(map(len, sequences)), -1)
    sizes, axes = eigh(pose_metric(len(relevant), len(lags) + 2))
    root = np.kron(axes * np.sqrt(np.where(sizes > 1e-6, sizes, 0)), np.eye(3))
    centred = values - values.mean(axis=0)
    components = eigh(root.T @ (centred.T @ centred) @ root, subset_by_index=(len(root) - DIMENSIONS, len(root) - 1))[1]
    projection = root @ components
    features = (values @ projection).astype(np.float32)

    gestures = sorted({sample.gesture for sample in samples})
    count = max(1, min(POSTURES_AN_ACTION * len(gestures), len(features) // 3))
    with warnings.catch_warnings(action="ignore"):  # a still sequence has fewer distinct postures
        means = KMeans(count, init="random", n_init=1, max_iter=15, random_state=seed).fit(
            features[:: 1 + len(features) // _MOST_STEPS_CLUSTERED]
        )
    paths = np.split(means.predict(features), np.cumsum([len(each) for each in sequences])[:-1])
    unit = np.sqrt(len(relevant) ** 2 * (len(lags) + 2))  # makes costs comparable between clusters
    full = np.zeros((DIMENSIONS, len(lags) + 2, len(parts), 3), np.float32)
    full[:, :, relevant] = projection.T.reshape(DIMENSIONS, len(lags) + 2, -1, 3) / unit
    graphs = [
        _graph([path for path, sample in zip(paths, samples, strict=True) if sample.gesture == each])
        for each in gestures
    ]
    firsts = np.cumsum([0, *(len(graph[0]) for graph in graphs)])
    return {
        "projection": full,
        "postures": (means.cluster_centers_ / unit).astype(np.float32),
        "graphs": np.column_stack([gestures, firsts[:-1], firsts[1:]]).astype(np.int64),
        "nodes": np.concatenate([graph[0] for graph in graphs]).astype(np.int64),
        "node_costs": np.concatenate([graph[1] for graph in graphs], axis=1).astype(np.float32),
        "edges": np.concatenate([graph[2] + first for graph, first in zip(graphs, firsts, strict=False)]).astype(
            np.int64
        ),
        "edge_costs": np.concatenate([graph[3] for graph in graphs]).astype(np.float32),
    }


def _graph(paths: list[Indices]) -> tuple[Indices, NDArray[np.float64], Indices, NDArray[np.float64]]:
    """One action's postures, their costs as a start and an end, and its transitions with their costs."""
    nodes = np.unique(np.concatenate(paths))
    counts, ends = np.zeros((len(nodes), len(nodes))), np.zeros((2, len(nodes)))
    for path in (np.searchsorted(nodes, each) for each in paths):
        np.add.at(counts, (path[:-1], path[1:]), 1)
        ends[[0, 1], path[[0, -1]]] += 1 / len(paths)
    counts += np.eye(len(nodes)) / 2  # any posture may last
    edges = np.argwhere(counts)
    return (
        nodes,
        -np.log(ends + np.exp(-UNSEEN)),
        edges,
        -np.log((counts / counts.sum(axis=1, keepdims=True))[counts > 0]),
    )
