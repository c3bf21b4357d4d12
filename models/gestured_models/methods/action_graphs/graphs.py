"""The graphs of all clusters as flat arrays, and the Viterbi recurrence that scores a sequence against them.

A hypothesis is a sequence that began at some step. A clip has one; a stream has several at once.
"""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats, Layout
from gestured_models.body.joints import ancestors
from gestured_models.kernels.compilation import inner_kernel, kernel

Indices = NDArray[np.int64]

STRIDE = 2  # steps a frame; the paper's data, and so its time scales, are at 15 frames a second
DIMENSIONS = 16  # after PCA
PARTS = 5  # left arm, right arm, left leg, right leg, trunk
UNSEEN = 6.0  # minus the log of the probability given to a transition that training never saw
NEVER = 1e9  # a cost
SMALLEST_BONE = 0.01  # metres; keeps a collapsed body from being scaled up without limit
WHOLE_BODY = 2**PARTS  # in place of a relevance vector: the last cluster, of every performance on every joint
# A profile is each part's standard deviation as a share of the largest. A gesture's cost is raised by this factor
# times the squared distance to the nearest of its profiles: a soft form of the paper's first level.
PROFILE_WEIGHT = 2.0
# A model of version 0.1 has no profiles, and its clusters hold only their members' gestures. There the sequence's own
# cluster raises the whole body's cost, by this factor at most.
MOST_PENALTY = 1.25


def parts_of(layout: Layout) -> Indices:
    """(joints,) each one's part. Every part weighs the same, however many joints a sensor gives it."""
    parts = np.full(len(layout.joints), PARTS - 1, np.int64)
    for part, (limb, side) in enumerate(product(("Shoulder", "Hip"), ("Left", "Right"))):
        parts[[layout.side(limb, side) in ancestors(layout, joint) for joint in range(len(parts))]] = part
    return parts


class Graphs(NamedTuple):
    parents: Indices  # (joints,)
    shoulders: Indices  # left and right
    parts: Indices  # (joints,), or -1 for one that is not used
    lags: Indices  # (frames,) how far back lies each frame that the features read, from 0
    settings: NDArray[np.float64]  # η, C, and the whole body's share in a geometric mean with the own cluster's cost
    nearest: NDArray[np.bool_]  # (2 ** PARTS, clusters) those that score each relevance vector
    profiles: Floats  # (gestures, profiles, PARTS)
    projections: Floats  # (clusters * DIMENSIONS, frames * joints * 3)
    offsets: Floats  # (clusters * DIMENSIONS, joints * 3) the same for the first frame
    postures: Floats  # (DIMENSIONS, postures)
    cluster_postures: Indices  # (clusters + 1,) where each one's postures begin
    graphs: Indices  # (graphs, 4) cluster, gesture, first node, node after the last
    nodes: NDArray[np.uint32]  # (nodes,) each one's posture
    node_costs: Floats  # (2, nodes) of starting there, and of ending there
    edges: NDArray[np.uint32]  # (edges, 2) from and to a node
    edge_costs: Floats


class Hypotheses(NamedTuple):
    history: Floats  # (longest lag + 1, joints * 3) a ring of poses
    size: Floats  # (1,) metres: the mean bone of this body
    # A hypothesis turns the body to face the sensor at its start. A turned pose is its vertical part, plus its
    # level part times the cosine, plus that part's right angle times the sine: so all can share three projections.
    frames: Floats  # (3, frames * joints * 3) those parts of what the features read
    moving: Floats  # (3, clusters * DIMENSIONS) their projections
    distances: Floats  # (postures,) room for the squared distances
    lengths: Indices  # (hypotheses,) steps so far, or -1 for one that is not in use
    turns: Floats  # (hypotheses, 3) the weights of the three parts
    firsts: Floats  # (hypotheses, joints * 3) the pose at the start
    starts: Floats  # (hypotheses, clusters * DIMENSIONS) its part of the features
    sums: Floats  # (hypotheses, 2, joints * 3) of the moves from the first pose, and of their squares
    costs: Floats  # (hypotheses, nodes) of the best path to each
    spare: Floats  # (nodes,)
    spreads: Floats  # (PARTS,) room for how much each part has moved


def new_hypotheses(graphs: Graphs, count: int) -> Hypotheses:
    def room(*shape: int) -> Floats:
        return np.zeros(shape, np.float32)

    features, values, nodes = len(graphs.projections), 3 * len(graphs.parents), len(graphs.nodes)
    return Hypotheses(
        history=room(graphs.lags.max() + 1, values),
        size=room(1),
        frames=room(3, len(graphs.lags) * values),
        moving=room(3, features),
        distances=room(graphs.postures.shape[1]),
        lengths=np.full(count, -1, np.int64),
        turns=room(count, 3),
        firsts=room(count, values),
        starts=room(count, features),
        sums=room(count, 2, values),
        costs=room(count, nodes),
        spare=room(nodes),
        spreads=room(PARTS),
    )


@inner_kernel
def _project(matrix: Floats, values: Floats, out: Floats) -> None:
    for row in range(len(out)):
        total = np.float32(0)
        for column in range(len(values)):
            total += matrix[row, column] * values[column]
        out[row] = total


@inner_kernel
def observe(graphs: Graphs, state: Hypotheses, pose: Floats, step: int) -> None:
    """Takes the pose of a step. Before the first one, the body is taken to have stood as it does then."""
    ring, values, bones = len(state.history), 3 * len(pose), 0.0
    for joint in range(len(pose)):
        parent, squared = graphs.parents[joint], 0.0
        for axis in range(3):
            state.history[step % ring, 3 * joint + axis] = pose[joint, axis]
            squared += (
                (pose[joint, axis] - pose[parent, axis]) ** 2 if parent >= 0 and graphs.parts[joint] >= 0 else 0.0
            )
        bones += math.sqrt(squared)
    state.size[0] += max(1 / (step + 1), 0.02) * (max(bones / len(pose), SMALLEST_BONE) - state.size[0])
    for frame in range(len(graphs.lags)):
        then, parts = state.history[max(step - graphs.lags[frame], 0) % ring], state.frames
        for value in range(0, values, 3):
            at = frame * values + value
            parts[0, at + 1], parts[1, at], parts[1, at + 2] = then[value + 1], then[value], then[value + 2]
            parts[2, at], parts[2, at + 2] = then[value + 2], -then[value]
    for part in range(3):
        _project(graphs.projections, state.frames[part], state.moving[part])


@inner_kernel
def _turned(parts: Floats, turn: Floats, at: int) -> float:
    value: float = parts[0, at] + turn[1] * parts[1, at] + turn[2] * parts[2, at]
    return value


@inner_kernel
def begin(graphs: Graphs, state: Hypotheses, which: int) -> None:
    """Starts a hypothesis at the pose just observed."""
    left, right, turn = 3 * graphs.shoulders[0], 3 * graphs.shoulders[1], state.turns[which]
    heading = math.atan2(
        state.frames[1, right + 2] - state.frames[1, left + 2], state.frames[1, right] - state.frames[1, left]
    )
    state.lengths[which], turn[1], turn[2] = 0, math.cos(heading), math.sin(heading)
    for value in range(state.firsts.shape[1]):
        state.firsts[which, value] = _turned(state.frames, turn, value)
        state.sums[which, 0, value] = state.sums[which, 1, value] = 0
    _project(graphs.offsets, state.firsts[which], state.starts[which])


@inner_kernel
def extend(graphs: Graphs, state: Hypotheses, which: int) -> None:
    """Adds the pose just observed to a hypothesis: one step of equation 4, as costs."""
    for value in range(state.firsts.shape[1]):
        move = _turned(state.frames, state.turns[which], value) - state.firsts[which, value]
        state.sums[which, 0, value] += move
        state.sums[which, 1, value] += move * move
    for cluster in range(len(graphs.cluster_postures) - 1):
        distances = state.distances[graphs.cluster_postures[cluster] : graphs.cluster_postures[cluster + 1]]
        for posture in range(len(distances)):
            distances[posture] = 0
        for dimension in range(DIMENSIONS):
            at = cluster * DIMENSIONS + dimension
            feature = (_turned(state.moving, state.turns[which], at) + state.starts[which, at]) / state.size[0]
            centres = graphs.postures[dimension][graphs.cluster_postures[cluster] :]
            for posture in range(len(distances)):
                distances[posture] += (feature - centres[posture]) * (feature - centres[posture])
    costs, before, fresh = state.costs[which], state.spare, state.lengths[which] == 0
    for graph in range(len(graphs.graphs)):
        nodes, least = range(np.uint64(graphs.graphs[graph, 2]), np.uint64(graphs.graphs[graph, 3])), np.float32(NEVER)
        for node in nodes:
            before[node] = np.float32(NEVER) if fresh else costs[node]
            least = min(least, before[node])
        for node in nodes:
            costs[node] = graphs.node_costs[0, node] if fresh else least + np.float32(UNSEEN)
    for edge in range(len(graphs.edges)):
        costs[graphs.edges[edge, 1]] = min(
            costs[graphs.edges[edge, 1]], before[graphs.edges[edge, 0]] + graphs.edge_costs[edge]
        )
    for node in range(len(costs)):
        costs[node] += np.float32(graphs.settings[1]) * state.distances[graphs.nodes[node]]
    state.lengths[which] += 1


@inner_kernel
def _nearest_distance(profiles: Floats, profile: Floats) -> float:
    """Squared."""
    least = np.float32(PARTS)
    for row in range(len(profiles)):
        total = np.float32(0)
        for part in range(PARTS):
            total += (profiles[row, part] - profile[part]) * (profiles[row, part] - profile[part])
        least = min(least, total)
    return float(least)


@inner_kernel
def gesture_costs(graphs: Graphs, state: Hypotheses, which: int, ended: bool, out: Floats) -> float:
    """Fills `out` with each gesture's cost a frame so far. Returns the amount of movement, in bone lengths."""
    length, spreads = state.lengths[which], state.spreads
    most, relevance = 1e-12, 0
    for part in range(PARTS):
        total, values = 0.0, 0
        for joint in range(len(graphs.parts)):
            if graphs.parts[joint] == part:
                for value in range(3 * joint, 3 * joint + 3):
                    total += state.sums[which, 1, value] / length - (state.sums[which, 0, value] / length) ** 2
                values += 3
        spreads[part] = total / max(values, 1)
        most = max(most, spreads[part])
    for part in range(PARTS):  # equation 1
        relevance |= int(spreads[part] > graphs.settings[0] * most) << part
        spreads[part] = math.sqrt(max(spreads[part], 0) / most)
    whole_body, best = graphs.nearest.shape[1] - 1, NEVER
    for gesture in range(len(out)):
        out[gesture] = NEVER
    for graph in range(len(graphs.graphs)):  # those of the whole body come last, one for each gesture that has any
        cluster, gesture, first, stop = graphs.graphs[graph]
        cost = NEVER
        for node in range(first, stop if cluster == whole_body or graphs.nearest[relevance, cluster] else first):
            path = state.costs[which, node] + ended * graphs.node_costs[1, node]
            cost = min(cost, max(path, 0.0) / length + 1e-6)  # smoothing can take a perfect path's cost below 0
        if cluster != whole_body:
            out[gesture], best = min(out[gesture], cost), min(best, cost)
        elif len(graphs.profiles):
            out[gesture] *= (cost / out[gesture]) ** graphs.settings[2]
            out[gesture] *= 1 + PROFILE_WEIGHT * _nearest_distance(graphs.profiles[gesture], spreads)
        else:
            out[gesture] = cost * min(out[gesture] / best, MOST_PENALTY)
    return math.sqrt(most) / float(state.size[0])


@kernel
def _costs_of_all(graphs: Graphs, state: Hypotheses, poses: Floats, first: int, out: Floats, movements: Floats) -> None:
    for step in range(len(poses)):
        observe(graphs, state, poses[step], step)
        if step == first:
            begin(graphs, state, 0)
        if step >= first:
            extend(graphs, state, 0)
            movements[step - first] = gesture_costs(graphs, state, 0, step == len(poses) - 1, out[step - first])


def running_costs(graphs: Graphs, poses: Floats, gestures: int, first: int = 0) -> tuple[Floats, Floats]:
    """For a sequence of steps that begins at `first`: (steps, gestures) costs so far, and (steps,) movements."""
    out, movements = np.zeros((len(poses) - first, gestures), np.float32), np.zeros(len(poses) - first, np.float32)
    _costs_of_all(graphs, new_hypotheses(graphs, 1), np.ascontiguousarray(poses, np.float32), first, out, movements)
    return out, movements
