"""The process in which a vendor library runs: `python -m gestured_drivers.sensors.child NAME SETTINGS PIPE`."""

import math
import os
import signal
import sys
import threading
import time
import traceback
from array import array
from collections.abc import Generator, Iterator
from contextlib import closing
from importlib import import_module

import msgspec

from gestured_drivers.driver import DriverSettings
from gestured_drivers.errors import DriverUnavailableError
from gestured_drivers.lifeline import on_end_of_input
from gestured_drivers.sensors.reports import Ended, Reading, Report, Seen, SensorFault, Unavailable, Waiting, send
from gestured_drivers.sensors.spawning import parent_pipe
from gestured_drivers.skeleton import FARTHEST, Body

_GRACE = 0.4  # seconds that the library gets to shut down once the daemon has gone
_FLOOR_RATE = 0.03  # a frame, at which the levelling follows the floor; its estimate trembles


class Leveller:
    """Turns positions so that the floor's normal is the y axis.

    It uses no numpy: between two frames the caches go cold, and each call to that then costs more than all of this.
    """

    def __init__(self) -> None:
        self._up: tuple[float, ...] = ()

    def follow(self, up: tuple[float, float, float]) -> None:
        # With no floor in view, the sensor has most likely not moved since there was one.
        if 0.5 < up[1] < 1.01 and abs(math.hypot(*up) - 1) < 0.1:
            self._up = tuple(old + _FLOOR_RATE * (new - old) for old, new in zip(self._up or up, up, strict=True))

    def __call__(self, body: Body) -> tuple[bytearray, bytearray]:
        """Its positions and confidence, as float32."""
        normal = self._up or (0.0, 1.0, 0.0)
        length = math.hypot(*normal)
        side, up, away = (part / length for part in normal)
        positions: list[float] = []
        confidence = body.confidence.tolist()
        for joint, (x, y, z) in enumerate(body.positions.tolist()):
            if not abs(x) + abs(y) + abs(z) < FARTHEST:  # the SDKs give NaN and infinity at times
                x = y = z = confidence[joint] = 0.0
            tilted = x * side + z * away
            shift = y + tilted / (1 + up)
            positions += x - side * shift, tilted + y * up, z - away * shift
        return bytearray(array("f", positions)), bytearray(array("f", confidence))


def _seen(reading: Reading, level: Leveller, mirror: bool) -> Seen:
    level.follow(reading.up)
    frame = reading.frame.mirrored() if mirror else reading.frame
    return Seen(frame.time, [(body.id, *level(body), body.hands) for body in frame.bodies])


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
