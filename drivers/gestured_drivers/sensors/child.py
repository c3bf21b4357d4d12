"""The process in which a sensor's library runs: `python -m gestured_drivers.sensors.child NAME SETTINGS`."""

import json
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

from gestured_drivers.driver import DriverSettings
from gestured_drivers.errors import InputError, as_utf8
from gestured_drivers.lifeline import on_end_of_input
from gestured_drivers.sensors.floor_alignment import FloorAlignment
from gestured_drivers.sensors.reports import Ended, Reading, Report, Seen, SensorFault, Unavailable, Waiting, encoded
from gestured_drivers.sensors.spawning import socket_to_parent

_GRACE = 0.4  # seconds that the library gets to shut down once the daemon has gone


def _mirrored(reading: Reading) -> Reading:
    side, up, away = reading.up
    return Reading(reading.frame.mirrored(), (-side, up, away), reading.skipped)


def _reports(readings: Generator[Reading | str, None, None], mirror: bool, stop: threading.Event) -> Iterator[Report]:
    align = FloorAlignment()
    try:
        with closing(readings):
            for reading in readings:
                if isinstance(reading, str):
                    yield Waiting(reading)
                else:
                    yield Seen(reading.frame.time, align(_mirrored(reading) if mirror else reading), reading.skipped)
                if stop.is_set():
                    return
            yield Ended()
    except SensorFault as fault:
        yield Waiting(as_utf8(fault))
    except InputError as error:
        yield Unavailable(as_utf8(error))


def _leave(stop: threading.Event) -> None:
    stop.set()
    time.sleep(_GRACE)
    os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the daemon, which then stops this
    parent, stop = socket_to_parent(), threading.Event()
    on_end_of_input(lambda: _leave(stop))
    settings = msgspec.convert(json.loads(sys.argv[2]), DriverSettings)
    try:
        for report in _reports(import_module(f"{__package__}.{sys.argv[1]}").sense(settings), settings.mirror, stop):
            parent.sendall(encoded(report))
    except Exception:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)  # past the exit handlers, in which OpenNI2 and NiTE crash


if __name__ == "__main__":
    main()
