"""Turns positions so that the floor's normal is the y axis."""

import math
from array import array

from gestured_drivers.sensors.reports import Direction, PackedBody, Reading
from gestured_drivers.skeleton import FARTHEST, Body

_RATE = 0.03  # a frame, at which the alignment follows the floor; its estimate trembles
_FASTEST = 0.002  # radians a frame while someone is in view, whom a quicker turn would seem to throw into the air


class FloorAlignment:
    """It uses no numpy: between two frames the caches go cold, and each call to that then costs more than all this."""

    def __init__(self) -> None:
        self._up: Direction = (0.0, 1.0, 0.0)
        self._settled = self._occupied = False

    def __call__(self, reading: Reading) -> list[PackedBody]:
        side, up, away = reading.up
        # With no floor in view, the sensor has most likely not moved since there was one.
        if 0.5 < up < 1.01 and abs(math.hypot(side, up, away) - 1) < 0.1:
            rate = _RATE if self._settled else 1.0
            if self._occupied:
                rate = _FASTEST / max(math.dist(self._up, reading.up), _FASTEST / _RATE)
            x, y, z = self._up
            x, y, z = x + rate * (side - x), y + rate * (up - y), z + rate * (away - z)
            length = math.hypot(x, y, z)
            self._up, self._settled = (x / length, y / length, z / length), True
        self._occupied = bool(reading.frame.bodies)
        return [self._aligned(body) for body in reading.frame.bodies]

    def _aligned(self, body: Body) -> PackedBody:
        side, up, away = self._up
        positions: list[float] = []
        confidence = array("f", body.confidence.tobytes())
        for x, y, z in body.positions.tolist():
            if not abs(x) + abs(y) + abs(z) < FARTHEST:  # the SDKs give NaN and infinity at times
                x = y = z = confidence[len(positions) // 3] = 0.0
            tilted = x * side + z * away
            shift = y + tilted / (1 + up)
            positions += x - side * shift, tilted + y * up, z - away * shift
        return PackedBody(body.id, bytearray(array("f", positions)), bytearray(confidence), body.hands)
