"""Section 3.2: the poses from which a frame's motion features are projected. The kernels do the same on a stream."""

from collections.abc import Sequence

import numpy as np

from gestured_drivers.skeleton import Floats, Layout
from gestured_models.methods.action_graphs.graphs import SMALLEST_BONE, Indices
from gestured_models.methods.whole_clips import facing_the_sensor


def pose_windows(poses: Floats, first: int, layout: Layout, parts: Indices, lags: Sequence[int]) -> Floats:
    """(frames, lags + 2, joints, 3): for each frame from `first` on, its pose, that at each lag, and that at `first`.

    The body is turned to face the sensor at `first`, and the unit is its mean bone length.
    """
    joints, parents = np.array([bone for bone in layout.bones if parts[bone[0]] >= 0]).T
    size = np.linalg.norm(poses[:, joints] - poses[:, parents], axis=2).sum(axis=1).mean() / len(parts)
    frames = np.arange(first, len(poses))
    windows = np.column_stack([(frames[:, None] - [0, *lags]).clip(0), np.full(len(frames), first)])
    facing = facing_the_sensor(poses - poses[first, 0], layout, poses[first : first + 1])
    return np.asarray(facing[windows] / max(size, SMALLEST_BONE))


def projected(windows: Floats, projection: Floats) -> Floats:
    """(frames, dimensions) motion features, from `pose_windows` and a (dimensions, lags + 2, joints, 3) projection."""
    return windows.reshape(len(windows), -1) @ projection.reshape(len(projection), -1).T
