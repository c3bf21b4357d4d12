"""Sections 3.1 and 3.2: sorts performances by the body parts that move, and finds each cluster's features."""

from collections.abc import Sequence
from functools import cache
from itertools import permutations
from statistics import mode

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.vq import vq
from scipy.linalg import eigh

from gestured_drivers.skeleton import Floats
from gestured_models.methods.action_graphs.graphs import DIMENSIONS, PARTS, WHOLE_BODY, Indices

Numbers = NDArray[np.float64]

_EVERY_PART = 2**PARTS - 1
# Each principal component is divided by its variance to this power. Without it, the height of the hand drowns out
# the smaller movements that tell gestures apart; full whitening, at 0.5, amplifies the sensor's noise.
_WHITENING = 0.25
_SHRINKAGE = 0.1  # of the mean variance, added to each so that a few samples cannot blow a direction up
_MOST_MATCHED = 2000  # frames of a gesture; the cost is their square
_NEGLIGIBLE = 1e-6  # an eigenvalue


def part_variances(poses: Floats, parts: Indices) -> Numbers:
    """(PARTS,) the mean variance of each part's joints, as a share of the largest.

    A missing joint rides on its parent, so it adds nothing of its own.
    """
    members = parts == np.arange(PARTS)[:, None]
    means = members @ poses.var(axis=0).sum(axis=1) / members.sum(axis=1).clip(1)
    return np.asarray(means / max(means.max(), 1e-12), np.float64)


def relevance(variances: Numbers, threshold: float) -> Indices:
    """Equation 1 for (samples, PARTS) variances, with bit n for part n."""
    codes = ((variances > threshold) << np.arange(PARTS)).sum(axis=1)
    return np.asarray(np.where(codes, codes, _EVERY_PART))


def sort_into_clusters(codes: Indices, gestures: Indices) -> dict[int, Indices]:
    """The indices of each cluster's samples, by its relevance vector.

    Only a vector that is the most common one of some gesture makes a cluster. The others are mostly tracking errors.
    """
    common = sorted({mode(codes[gestures == gesture].tolist()) for gesture in np.unique(gestures)})
    return {**{code: np.flatnonzero(codes == code) for code in common}, WHOLE_BODY: np.arange(len(codes))}


def pose_metric(joints: int, frames: int) -> Numbers:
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


@cache
def metric_root(joints: int, frames: int) -> Numbers:
    """Maps flat (frames, joints, 3) windows to vectors whose squared distances are the mean ones of the paper's
    features. The mean, rather than the sum, makes costs comparable between clusters.
    """
    sizes, axes = eigh(pose_metric(joints, frames) / (joints**2 * frames))
    return np.kron(axes * np.sqrt(np.where(sizes > _NEGLIGIBLE, sizes, 0)), np.eye(3))


def style_whitening(sequences: Sequence[Numbers], gestures: Indices) -> Numbers:
    """A (DIMENSIONS, DIMENSIONS) map that shrinks the directions in which performances of one gesture differ."""
    scatter = _NEGLIGIBLE * np.eye(DIMENSIONS)
    for gesture in np.flatnonzero(np.bincount(gestures) > 1):
        # Neighbouring samples are mostly by one person, so each frame is matched in the other half of them.
        halves = np.array_split(np.flatnonzero(gestures == gesture), 2)
        whole = (np.concatenate([sequences[index] for index in half]) for half in halves)
        for frames, others in permutations(each[:: 1 + len(each) // _MOST_MATCHED] for each in whole):
            residuals = frames - others[vq(frames, others)[0]]
            scatter += residuals.T @ residuals
    variances, axes = eigh(scatter)
    return np.asarray(axes * (variances / variances.mean() + _SHRINKAGE) ** -_WHITENING)


def relevant_joints(code: int, parts: Indices) -> Indices:
    return np.flatnonzero((parts >= 0) & ((code == WHOLE_BODY) | (code >> parts.clip(0) & 1 > 0)))


def learn_axes(sequences: Sequence[Floats], gestures: Indices, *, whiten: bool = True) -> Numbers:
    """(values, DIMENSIONS), from the `pose_windows` of a cluster's joints, and the gesture, of each of its samples."""
    _, frames, joints, _ = sequences[0].shape
    flat = [each.reshape(len(each), -1) for each in sequences]
    covariance, root = np.cov(np.concatenate(flat).T, bias=True), metric_root(joints, frames)
    variances, components = eigh(root.T @ covariance @ root, subset_by_index=(len(root) - DIMENSIONS, len(root) - 1))
    axes: Numbers = root @ components
    if whiten:
        axes *= variances.clip(_NEGLIGIBLE) ** -_WHITENING
        axes @= style_whitening([each @ axes for each in flat], gestures)
        total = np.trace(axes.T @ covariance @ axes)
        axes *= np.sqrt(max(variances.sum(), _NEGLIGIBLE) / max(total, _NEGLIGIBLE))  # so it stays as it was
    return axes


def learn_projection(code: int, windows: Sequence[Floats], gestures: Indices, parts: Indices) -> Floats:
    """(DIMENSIONS, frames, joints, 3), which is zero for the joints that are not the cluster's."""
    relevant = relevant_joints(code, parts)
    axes = learn_axes([each[:, :, relevant] for each in windows], gestures)
    projection = np.zeros((DIMENSIONS, *windows[0].shape[1:]), np.float32)
    projection[:, :, relevant] = axes.T.reshape(DIMENSIONS, -1, len(relevant), 3)
    return projection
