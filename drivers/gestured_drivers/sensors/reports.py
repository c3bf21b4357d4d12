"""What a sensor's child process tells the supervisor, and how that crosses the pipe between them."""

from collections.abc import Iterator
from typing import IO, NamedTuple

import msgspec

from gestured_drivers.skeleton import Frame, HandState


class Reading(NamedTuple):
    """A frame as the vendor gives it, with its own clock and body ids, in metres."""

    frame: Frame
    up: tuple[float, float, float]  # the floor's normal, or zeros where the sensor has found none


class SensorFault(Exception):
    """The cause, in plain words. The supervisor starts a new child, since these libraries do not reopen."""


class Seen(msgspec.Struct, tag=0, array_like=True):
    time: float
    bodies: list[tuple[int, bytearray, bytearray, tuple[HandState, HandState]]]  # id, float32 positions and confidence


class Waiting(msgspec.Struct, tag=1, array_like=True):
    """The child is alive and has no frame."""

    cause: str


class Unavailable(msgspec.Struct, tag=2, array_like=True):
    cause: str


class Ended(msgspec.Struct, tag=3, array_like=True):
    """A file has been played to its end."""


Report = Seen | Waiting | Unavailable | Ended
_DECODER = msgspec.msgpack.Decoder(Report)


def send(pipe: IO[bytes], report: Report) -> None:
    payload = msgspec.msgpack.encode(report)
    pipe.write(len(payload).to_bytes(4, "little") + payload)
    pipe.flush()


def received(pipe: IO[bytes]) -> Iterator[Report]:
    """Until the child's end closes."""
    while len(head := pipe.read(4)) == 4:
        length = int.from_bytes(head, "little")
        if len(payload := pipe.read(length)) == length:
            yield _DECODER.decode(payload)
