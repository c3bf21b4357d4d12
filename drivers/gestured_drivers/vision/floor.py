"""Which way is up: from the floor in a depth image, or else from the people who stand on it."""

import math

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.sensors.reports import NO_FLOOR, Direction
from gestured_drivers.skeleton import KINECT1, TRACKED, Body
from gestured_drivers.vision.shots import Depth, Lens

_STEEPEST = math.radians(45)  # of a sensor's tilt
_SPACING = 16  # pixels between the points that are looked at
_FARTHEST = 6000  # millimetres; beyond this, depth is too noisy
_PLANES = 60  # that are tried, each through three of the points
_THICKNESS = 0.04  # metres
_FLATTEST = 0.6  # the share of the floor's points to which the plane is finally fitted
_ALONG = math.cos(math.radians(25))  # between a plane and the surface at a point that belongs to it
_LEAST_ON, _MOST_BELOW = 0.04, 0.02  # shares of the points; a table or a sofa has more below it

_PAIRS = [KINECT1.side(part, side) for part in ("Ankle", "Hip", "Shoulder") for side in ("Left", "Right")]
_LINE = np.eye(len(KINECT1.joints), dtype=np.float32)[_PAIRS].reshape(3, 2, -1).sum(axis=1)  # adds up each pair
_STRAIGHT = 0.9  # the cosine between the legs and the trunk of someone who stands
_MEMORY = 3000  # frames over which people's uprightness is averaged


def floor_normal(depth: Depth, lens: Lens) -> Direction:
    """Of the largest roughly level plane that has nothing under it (RANSAC), or NO_FLOOR."""
    sparse = depth[::_SPACING, ::_SPACING]
    pixels = np.indices(sparse.shape, np.float32)[::-1].reshape(2, -1).T * _SPACING
    grid = lens.points(pixels, (sparse.ravel() / 1000).astype(np.float32)).reshape(*sparse.shape, 3)
    known = ((sparse > 0) & (sparse < _FARTHEST))[:-1, :-1]
    points = grid[:-1, :-1][known]
    facing = _upwards(np.cross(grid[1:, :-1][known] - points, grid[:-1, 1:][known] - points))  # the surface at each
    level = facing[:, 1] > math.cos(_STEEPEST)
    if level.sum() < _LEAST_ON * sparse.size:
        return NO_FLOOR
    one, two, three = np.random.default_rng(0).choice(points[level], (3, _PLANES))
    normals = _upwards(np.cross(two - one, three - one))
    heights = points @ normals.T - (one * normals).sum(axis=1)
    on = (abs(heights) < _THICKNESS) & (facing @ normals.T > _ALONG)  # a plane also cuts through walls and legs
    counts = on.sum(axis=0) * ((heights < -3 * _THICKNESS).mean(axis=0) < _MOST_BELOW)
    if counts.max() < _LEAST_ON * sparse.size:
        return NO_FLOOR
    floor = points[on[:, counts.argmax()]]
    off = abs((floor - floor.mean(axis=0)) @ _normal_of(floor))  # the foot of a wall passes for floor, and tilts it
    side, up, away = _normal_of(floor[off <= np.quantile(off, _FLATTEST)]).tolist()
    return (side, up, away) if up > math.cos(_STEEPEST) else NO_FLOOR


def _normal_of(points: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.asarray(_upwards(np.linalg.eigh(np.cov(points.T))[1].T)[0])


def _upwards(vectors: NDArray[np.floating]) -> NDArray[np.floating]:
    """(n, 3) at unit length, and turned round where they point down."""
    return np.asarray(vectors * np.sign(vectors[:, 1:2]) / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9))


class Uprightness:
    """A camera's tilt up or down, from the mean direction of the people who have stood in front of it."""

    def __init__(self) -> None:
        self._count, self._tilt = 0, 0.0

    def __call__(self, bodies: tuple[Body, ...]) -> Direction:
        for body in bodies:
            ankles, hips, shoulders = (_LINE @ body.positions).tolist()
            legs, trunk = math.dist(ankles, hips), math.dist(hips, shoulders)
            tilt = math.atan2(shoulders[2] - ankles[2], shoulders[1] - ankles[1])
            straight = math.dist(ankles, shoulders) ** 2 > legs**2 + trunk**2 + 2 * _STRAIGHT * legs * trunk
            if straight and abs(tilt) < _STEEPEST and min(map(body.confidence.item, _PAIRS)) == TRACKED:
                self._count = min(self._count + 1, _MEMORY)
                self._tilt += (tilt - self._tilt) / self._count
        return (0.0, math.cos(self._tilt), math.sin(self._tilt)) if self._count else NO_FLOOR
