"""Section 3.1: the distance between two joints, as a share of the path between them along the bones."""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats, Layout
from gestured_models.body.joints import ancestors, is_upper, joint_map
from gestured_models.kernels.compilation import inner_kernel, kernel

_SHORTEST_PATH = 1e-3  # metres; coincident joints have none


class Pairs(NamedTuple):
    joints: NDArray[np.uint8]  # (pairs, 3) the two joints, and the one at which their paths to the root meet
    order: NDArray[np.int64]  # parents first
    parents: NDArray[np.int64]
    depths: Floats  # (joints,) room for each one's path to the root
    distances: Floats  # (pairs,) the result


def informative_pairs(layout: Layout, upper_only: bool = False) -> NDArray[np.int64]:
    """(pairs, 2). The two ends of one bone are always exactly 1 apart, so they are left out."""
    joints = [index for index, name in enumerate(layout.joints) if is_upper(name) or not upper_only]
    bones = {frozenset(bone) for bone in layout.bones}
    return np.array([pair for pair in combinations(joints, 2) if frozenset(pair) not in bones], np.int64)


def new_pairs(layout: Layout, pairs: NDArray[np.int64]) -> Pairs:
    lines = [ancestors(layout, joint) for joint in range(len(layout.joints))]
    joints = [
        (one, other, next(joint for joint in lines[one] if joint in lines[other])) for one, other in pairs.tolist()
    ]
    tree = joint_map(layout, layout)
    return Pairs(
        np.array(joints, np.uint8),
        tree.order,
        tree.parents,
        np.zeros(len(lines), np.float32),
        np.zeros(len(pairs), np.float32),
    )


@inner_kernel
def _apart(pose: Floats, one: int, other: int) -> float:
    x, y, z = pose[one, 0] - pose[other, 0], pose[one, 1] - pose[other, 1], pose[one, 2] - pose[other, 2]
    return math.sqrt(x * x + y * y + z * z)


@inner_kernel
def measure(state: Pairs, pose: Floats) -> None:
    depths = state.depths
    for joint in state.order:
        parent = state.parents[joint]
        depths[joint] = 0 if parent < 0 else depths[parent] + _apart(pose, joint, parent)
    for pair in range(len(state.joints)):
        one, other, fork = state.joints[pair, 0], state.joints[pair, 1], state.joints[pair, 2]
        path = depths[one] + depths[other] - depths[fork] - depths[fork]
        state.distances[pair] = _apart(pose, one, other) / path if path > np.float32(_SHORTEST_PATH) else np.float32(1)


@kernel
def _measure_all(state: Pairs, poses: Floats, out: Floats) -> None:
    for step in range(len(poses)):
        measure(state, poses[step])
        for pair in range(len(state.joints)):
            out[step, pair] = state.distances[pair]


def distances_of(pairs: Pairs, poses: Floats) -> Floats:
    """(steps, pairs) from (steps, joints, 3)."""
    out = np.empty((len(poses), len(pairs.joints)), np.float32)
    _measure_all(pairs, np.ascontiguousarray(poses, np.float32), out)
    return out
