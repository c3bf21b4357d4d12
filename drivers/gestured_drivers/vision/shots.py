"""What a camera gives the pose tracker."""

import math
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats

Image: TypeAlias = NDArray[Any]  # (rows, columns, 3) bytes in OpenCV's order of blue, green and red; not mirrored
Depth: TypeAlias = NDArray[np.uint16]  # (rows, columns) millimetres at the image's pixels, and 0 where unknown


class Lens(NamedTuple):
    """A pinhole camera, in pixels."""

    focal_length: float
    centre: tuple[float, float]

    @classmethod
    def of(cls, columns: float, rows: float, field_of_view: float) -> Self:
        """`field_of_view` is in degrees, across the longer side."""
        return cls(max(columns, rows) / 2 / math.tan(math.radians(field_of_view) / 2), (columns / 2, rows / 2))

    def points(self, pixels: Floats, z: Floats) -> Floats:
        """(n, 3) metres in the SDK's axes, from (n, 2) pixels and their (n,) distances along the optical axis."""
        points = np.empty((len(z), 3), np.float32)
        points[:, :2] = (self.centre - pixels) * (z[:, None] / self.focal_length)
        points[:, 2] = z
        return points


class Shot(NamedTuple):
    time: float  # seconds
    lens: Lens
    image: Image | None  # None where the tracker has said that it would not look, which saves decoding it
    depth: Depth | None = None
    skipped: int = 0  # shots since the last one that there was no time for
