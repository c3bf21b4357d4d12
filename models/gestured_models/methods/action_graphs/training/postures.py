"""Section 3.3: a gesture's postures, and the graph of the transitions between them."""

import warnings
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.vq import kmeans2

from gestured_drivers.skeleton import Floats
from gestured_models.methods.action_graphs.graphs import UNSEEN, Indices
from gestured_models.model import Arrays, Model

POSTURES = 32  # of a gesture in each cluster; the paper has 10 or 16
_FRAMES_A_POSTURE = 3  # at least, on average
_STAYING = 0.5  # transitions counted from each posture to itself, so that any posture may last


class Graph(NamedTuple):
    """Costs are minus the log of a probability."""

    postures: Floats  # (nodes, DIMENSIONS)
    node_costs: Floats  # (2, nodes) of starting there, and of ending there
    edges: Indices  # (edges, 2) from and to a node
    edge_costs: Floats


def k_means(points: Floats, count: int, seed: int) -> tuple[Floats, Indices]:
    """At most `count` centres, none of them without points, and the index of each point's centre."""
    with warnings.catch_warnings(action="ignore"):  # identical points leave centres empty
        centres, nearest = kmeans2(points, min(count, len(points)), minit="points", check_finite=False, seed=seed)
    used, nearest = np.unique(nearest, return_inverse=True)
    return centres[used], nearest


def learn_graph(sequences: Sequence[Floats], seed: int, most_postures: int = POSTURES) -> Graph:
    """From the (frames, DIMENSIONS) features of each performance of one gesture."""
    features = np.concatenate(sequences)
    postures, nearest = k_means(features, max(1, min(most_postures, len(features) // _FRAMES_A_POSTURE)), seed)
    return graph_of(postures, np.split(nearest, np.cumsum([len(each) for each in sequences])[:-1]))


def graph_of(postures: Floats, paths: Sequence[Indices]) -> Graph:
    """Counts the transitions along the paths, each of which gives the posture of every frame of a performance."""
    counts, ends = _STAYING * np.eye(len(postures)), np.zeros((2, len(postures)))
    for path in paths:
        np.add.at(counts, (path[:-1], path[1:]), 1)
        ends[[0, 1], path[[0, -1]]] += 1 / len(paths)
    node_costs = -np.log(ends + np.exp(-UNSEEN))
    edge_costs = -np.log((counts / counts.sum(axis=1, keepdims=True))[counts > 0])
    return Graph(postures, node_costs.astype(np.float32), np.argwhere(counts), edge_costs.astype(np.float32))


def cluster_arrays(code: int, projection: Floats, graphs: Mapping[int, Graph]) -> Arrays:
    """A cluster as a model stores it, from the graph of each gesture."""
    postures, node_costs, edges, edge_costs = zip(*graphs.values(), strict=True)
    firsts = np.cumsum([0, *map(len, postures)])
    arrays = {
        "projection": projection,
        "postures": np.concatenate(postures),
        "graphs": np.column_stack([list(graphs), firsts[:-1], firsts[1:]]),
        "nodes": np.arange(firsts[-1]),
        "node_costs": np.concatenate(node_costs, axis=1),
        "edges": np.concatenate([own + first for own, first in zip(edges, firsts[:-1], strict=True)]),
        "edge_costs": np.concatenate(edge_costs),
    }
    return {f"{code}.{name}": array for name, array in arrays.items()}


def graphs_in(model: Model, code: int) -> dict[int, Graph]:
    """The inverse of `cluster_arrays`."""
    postures, node_costs, edges, edge_costs = (model.arrays[f"{code}.{name}"] for name in Graph._fields)
    graphs = {}
    for gesture, first, stop in model.arrays[f"{code}.graphs"].tolist():
        own = (first <= edges[:, 0]) & (edges[:, 0] < stop)
        graphs[gesture] = Graph(postures[first:stop], node_costs[:, first:stop], edges[own] - first, edge_costs[own])
    return graphs
