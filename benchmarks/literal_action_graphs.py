"""Action graphs as the paper describes them, on the files' own frames, with a switch for each of our departures."""

from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numba
import numpy as np

from benchmarks.protocols import clips_of, data
from gestured_drivers.skeleton import KINECT1
from gestured_models.methods.action_graphs.assembly import CLIP_SHARE, CLIP_WEIGHT
from gestured_models.methods.action_graphs.features import pose_windows
from gestured_models.methods.action_graphs.graphs import NEVER, PROFILE_WEIGHT, STRIDE, UNSEEN, WHOLE_BODY, parts_of
from gestured_models.methods.action_graphs.training import clusters
from gestured_models.methods.action_graphs.training.learning import Hyperparameters
from gestured_models.methods.action_graphs.training.postures import graph_of, k_means, learn_graph
from gestured_models.methods.whole_clips import all_poses

PARTS = parts_of(KINECT1)
POSTURES_AN_ACTION = {"msr_action3d": 10, "utkinect": 16}  # section 4.4.2
_UNIT = 0.2  # metres, which is about a bone, so that C means the same whether or not bodies are scaled


@dataclass(frozen=True)
class Variant:
    """The defaults are the paper's method."""

    thresholds: tuple = (0.3, 0.5, 0.7)  # candidates for η; 0 puts all clips in one cluster
    weights: tuple = (3, 10, 30)  # candidates for C
    lags: tuple = (1, 5, 10)
    resampled: bool = False
    normalised: bool = False
    every_gesture: bool = False
    profiles: bool = False
    own_postures: bool = False
    whitened: bool = False
    whole_body: bool = False


# Each adds to those before it. After the last, the method is that of the product.
DEPARTURES = {
    "Fixed η and C": {"thresholds": (Hyperparameters.threshold,), "weights": (CLIP_WEIGHT,)},
    "Frames pass through the resampler": {"resampled": True},
    "Bodies are turned and scaled": {"normalised": True},
    "Every cluster has a graph of every gesture": {"every_gesture": True},
    "Profiles of the parts' movement": {"profiles": True},
    "Each graph has postures of its own, and start and end costs": {"own_postures": True},
    "Whitened features": {"whitened": True},
    "The whole body has a share": {"whole_body": True},
}


class Clips(NamedTuple):
    windows: list
    variances: np.ndarray
    gestures: np.ndarray
    people: np.ndarray


@cache
def clips(name):
    return data(name) if name == "msr_action3d" else clips_of(data(name))


def _plain_windows(poses, lags):
    frames = np.arange(len(poses))
    return (poses - poses[0, 0])[np.column_stack([(frames[:, None] - [0, *lags]).clip(0), 0 * frames])] / _UNIT


@cache
def _prepared(name, lags, resampled, normalised):
    poses = [all_poses(clip, KINECT1, STRIDE) if resampled else clip.tracks[0].positions for clip in clips(name)]
    return Clips(
        [pose_windows(each, 0, KINECT1, PARTS, lags) if normalised else _plain_windows(each, lags) for each in poses],
        np.array([clusters.part_variances(each, PARTS) for each in poses]),
        np.unique([clip.labels[0].gesture for clip in clips(name)], return_inverse=True)[1],
        np.array([clip.person for clip in clips(name)]),
    )


@numba.njit(fastmath=True)
def _viterbi(gaps, bounds, transitions, node_costs):
    """Equation 4 as a cost a frame, for the clips between `bounds` of the (frames, postures) costs `gaps`."""
    out = np.empty(len(bounds) - 1)
    for clip in range(len(out)):
        costs, arrivals = node_costs[0] + gaps[bounds[clip]], np.empty_like(gaps[0])
        for frame in range(bounds[clip] + 1, bounds[clip + 1]):
            arrivals[:] = NEVER
            for one in range(len(costs)):
                for other in range(len(costs)):
                    arrivals[other] = min(arrivals[other], costs[one] + transitions[one, other])
            np.add(arrivals, gaps[frame], costs)
        out[clip] = (costs + node_costs[1]).min() / (bounds[clip + 1] - bounds[clip])
    return out


def _shared_graphs(sequences, gestures, postures_an_action):
    """Section 3.3: all the actions of a cluster draw on one set of postures, and a path may start and end anywhere."""
    features = np.concatenate(sequences)
    postures, nearest = k_means(features, min(postures_an_action * len(set(gestures)), len(features) // 2), 0)
    paths = np.split(nearest, np.cumsum([len(each) for each in sequences])[:-1])
    for gesture in set(gestures):
        own = [paths[index] for index in np.flatnonzero(gestures == gesture)]
        used = np.unique(np.concatenate(own))
        graph = graph_of(postures[used], [np.searchsorted(used, path) for path in own])
        yield gesture, graph._replace(node_costs=0 * graph.node_costs)


def _cluster_costs(name, found, code, members, taught, tested, variant):
    """(weights, tested, gestures)."""
    joints = clusters.relevant_joints(code, PARTS)
    windows = {index: found.windows[index][:, :, joints] for index in (*taught, *tested)}
    axes = clusters.learn_axes([windows[each] for each in members], found.gestures[members], whiten=variant.whitened)
    features = {index: each.reshape(len(each), -1) @ axes.astype(np.float32) for index, each in windows.items()}
    gestures = found.gestures[taught]
    if variant.own_postures:
        graphs = ((each, learn_graph([features[at] for at in taught[gestures == each]], 0)) for each in set(gestures))
    else:
        graphs = _shared_graphs([features[each] for each in taught], gestures, POSTURES_AN_ACTION[name])
    frames = np.concatenate([features[each] for each in tested])
    bounds, squares = np.cumsum([0, *(len(features[each]) for each in tested)]), (frames**2).sum(axis=1, keepdims=True)
    costs = np.full((len(variant.weights), len(tested), found.gestures.max() + 1), NEVER)
    for gesture, graph in graphs:
        transitions = np.full((len(graph.postures),) * 2, UNSEEN, np.float32)
        transitions[tuple(graph.edges.T)] = graph.edge_costs
        gaps = squares - 2 * frames @ graph.postures.T + (graph.postures**2).sum(axis=1)
        costs[..., gesture] = [_viterbi(each * gaps, bounds, transitions, graph.node_costs) for each in variant.weights]
    return costs


def _accuracies(name, taught_people, tested_people, threshold, variant):
    """(weights,) percent."""
    found = _prepared(name, variant.lags, variant.resampled, variant.normalised)
    taught, tested = (np.flatnonzero(np.isin(found.people, each)) for each in (taught_people, tested_people))
    codes = clusters.relevance(found.variances, threshold)
    known = np.unique(codes[taught])
    if variant.every_gesture:
        known = np.array(list(clusters.sort_into_clusters(codes[taught], found.gestures[taught]))[:-1])
    apart = np.bitwise_count(known[:, None] ^ codes[tested])  # a vector never seen goes to the nearest clusters
    costs = np.full((len(variant.weights), len(tested), found.gestures.max() + 1), NEVER)
    for code, routed in zip(known, apart == apart.min(axis=0), strict=True):
        if routed.any():
            members = taught[codes[taught] == code]
            learners = taught if variant.every_gesture else members
            own = _cluster_costs(name, found, code, members, learners, tested[routed], variant)
            costs[:, routed] = np.minimum(costs[:, routed], own)
    if variant.whole_body:
        costs *= (_cluster_costs(name, found, WHOLE_BODY, taught, taught, tested, variant) / costs) ** CLIP_SHARE
    if variant.profiles:
        distances = ((np.sqrt(found.variances[tested, None]) - np.sqrt(found.variances[taught])) ** 2).sum(axis=2)
        for gesture in set(found.gestures[taught]):
            costs[..., gesture] *= 1 + PROFILE_WEIGHT * distances[:, found.gestures[taught] == gesture].min(axis=1)
    return 100 * (costs.argmin(axis=2) == found.gestures[tested]).mean(axis=1)


def accuracy(people, name, variant):
    """Percent of the other people's clips. Section 4.2: η and C are chosen on two halves of the training people."""
    threshold, weight = variant.thresholds[0], variant.weights[0]
    if len(variant.thresholds) * len(variant.weights) > 1:
        halves = people[::2], people[1::2]
        grid = [
            _accuracies(name, *halves, each, variant) + _accuracies(name, *halves[::-1], each, variant)
            for each in variant.thresholds
        ]
        row, column = np.unravel_index(np.argmax(grid), np.shape(grid))
        threshold, weight = variant.thresholds[row], variant.weights[column]
    others = [person for person in range(1, 11) if person not in people]
    return _accuracies(name, people, others, threshold, replace(variant, weights=(weight,)))[0]
