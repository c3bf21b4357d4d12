"""The process in which a vendor library runs: `python -m gestured_drivers.sensors.child NAME SETTINGS PIPE`."""

import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Generator, Iterator
from contextlib import closing
from importlib import import_module

import msgspec
import numpy as np

from gestured_drivers.driver import DriverSettings
from gestured_drivers.errors import DriverUnavailableError
from gestured_drivers.lifeline import on_end_of_input
from gestured_drivers.sensors.reports import Ended, Reading, Report, Seen, SensorFault, Unavailable, Waiting, send
from gestured_drivers.sensors.spawning import parent_pipe
from gestured_drivers.skeleton import FARTHEST, Floats

_GRACE = 0.4  # seconds that the library gets to shut down once the daemon has gone
_FLOOR_RATE = 0.03  # a frame, at which the levelling follows the floor; its estimate trembles


class Leveller:
    """Turns positions so that the floor's normal is the y axis."""

    def __init__(self) -> None:
        self._up: Floats | None = None
        self._rotation = np.eye(3, dtype=np.float32)

    def follow(self, up: tuple[float, float, float]) -> None:
        normal = np.array(up, np.float32)
        if not 0.5 < normal[1] < 1.01 or not abs(np.linalg.norm(normal) - 1) < 0.1:
            return  # no floor in view: the sensor has most likely not moved since there was one
        self._up = normal if self._up is None else self._up + np.float32(_FLOOR_RATE) * (normal - self._up)
        x, y, z = (self._up / np.linalg.norm(self._up)).tolist()
        self._rotation = np.array(
            [[1 - x * x / (1 + y), x, -x * z / (1 + y)], [-x, y, -z], [-x * z / (1 + y), z, 1 - z * z / (1 + y)]],
            np.float32,
        )

    def __call__(self, positions: Floats) -> Floats:
        return positions @ self._rotation


def _seen(reading: Reading, level: Leveller, mirror: bool) -> Seen:
    level.follow(reading.up)
    bodies: list[tuple[int, bytes, bytes, int, int]] = []
    for body in (reading.frame.mirrored() if mirror else reading.frame).bodies:
        known = np.abs(body.positions).sum(axis=1) < FARTHEST  # the SDKs give NaN and infinity at times
        positions = level(np.where(known[:, None], body.positions, np.float32(0)))
        bodies.append(
            (body.id, positions.tobytes(), (body.confidence * known).astype(np.float32).tobytes(), *body.hands)
        )
    return Seen(reading.frame.time, bodies)


def _reports(readings: Generator[Reading | str, None, None], mirror: bool, stop: threading.Event) -> Iterator[Report]:
    level = Leveller()
    try:
        with closing(readings):
            for reading in readings:
                yield Waiting(reading) if isinstance(reading, str) else _seen(reading, level, mirror)
                if stop.is_set():
                    return
            yield Ended()
    except SensorFault as fault:
        yield Waiting(str(fault))
    except DriverUnavailableError as error:
        yield Unavailable(str(error))


def _leave(stop: threading.Event) -> None:
    stop.set()
    time.sleep(_GRACE)
    os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the daemon, which then stops this
    pipe, stop = parent_pipe(), threading.Event()
    on_end_of_input(lambda: _leave(stop))
    settings = msgspec.json.decode(sys.argv[2], type=DriverSettings)
    try:
        for report in _reports(import_module(f"{__package__}.{sys.argv[1]}").sense(settings), settings.mirror, stop):
            send(pipe, report)
    except Exception:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)  # past the exit handlers, in which OpenNI2 and NiTE crash


if __name__ == "__main__":
    main()
