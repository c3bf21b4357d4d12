"""What a sensor's child process tells the supervisor, and how that crosses the socket between them."""

import time
from typing import NamedTuple, TypeAlias

import msgspec
import numpy as np

from gestured_drivers.skeleton import Body, Frame, HandState

SILENCE = 2.0  # seconds without a frame from a running sensor, after which it is opened again
WARM_UP = 20.0  # seconds that a sensor may take over its first frame
SILENT = "the sensor is connected but sends no frames"
_LONGEST_WAIT = 0.5  # seconds between two looks at a sensor; more is a stall of whoever looks

Direction: TypeAlias = tuple[float, float, float]
NO_FLOOR = (0.0, 0.0, 0.0)


class Reading(NamedTuple):
    """A frame as the vendor gives it, with its own clock and body ids, in metres."""

    frame: Frame
    up: Direction  # the floor's normal, or NO_FLOOR
    skipped: int = 0  # frames since the last reading that there was no time for


class SensorFault(Exception):
    """The cause, in plain words. The supervisor starts a new child, since these libraries do not reopen."""


class Patience:
    """A time limit that a stall of the machine does not use up, since the sensor had no chance to answer during it."""

    def __init__(self, seconds: float) -> None:
        self._left, self._asked = seconds, time.monotonic()

    def has_run_out(self) -> bool:
        before, self._asked = self._asked, time.monotonic()
        self._left -= min(self._asked - before, _LONGEST_WAIT)
        return self._left < 0


class PackedBody(msgspec.Struct, array_like=True, gc=False):
    key: int  # the sensor's own id
    positions: bytearray  # float32
    confidence: bytearray
    hands: tuple[HandState, HandState]

    def unpacked(self, number: int) -> Body:
        joints = len(self.confidence) // _FLOAT.itemsize
        positions = np.ndarray((joints, 3), _FLOAT, self.positions)
        return Body(number, positions, np.ndarray(joints, _FLOAT, self.confidence), self.hands)


class Seen(msgspec.Struct, tag=0, array_like=True):
    time: float
    bodies: list[PackedBody]
    skipped: int


class Waiting(msgspec.Struct, tag=1, array_like=True):
    """The child is alive and has no frame."""

    cause: str


class Unavailable(msgspec.Struct, tag=2, array_like=True):
    cause: str


class Ended(msgspec.Struct, tag=3, array_like=True):
    """A file has been played to its end."""


Report = Seen | Waiting | Unavailable | Ended
_FLOAT = np.dtype(np.float32)
_ENCODER, _DECODER = msgspec.msgpack.Encoder(), msgspec.msgpack.Decoder(Report)
_HEAD = 4  # bytes, which give the length of what follows


def encoded(report: Report) -> bytes:
    payload = _ENCODER.encode(report)
    return len(payload).to_bytes(_HEAD, "little") + payload


def decoded(received: bytes) -> tuple[list[Report], bytes]:
    """The whole reports, and the beginning of the next."""
    reports, start = [], 0
    while (stop := start + _HEAD + int.from_bytes(received[start : start + _HEAD], "little")) <= len(received):
        reports.append(_DECODER.decode(received[start + _HEAD : stop]))
        start = stop
    return reports, received[start:]
