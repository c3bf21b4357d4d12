"""The `replay` driver: recordings, one after another."""

from collections.abc import Generator
from pathlib import Path

from gestured_drivers.driver import Driver, DriverSettings
from gestured_drivers.errors import InputError
from gestured_drivers.files import read_parts
from gestured_drivers.files.corpus import find_recordings
from gestured_drivers.skeleton import Frame
from gestured_drivers.sources.pacing import Paced

_BREAK = 1.0  # seconds of empty room between files, so that each is recognised as it would be alone


def open_driver(settings: DriverSettings) -> Driver:
    if not settings.sources:
        raise InputError("the replay driver needs a recording: give --source FILE")
    paths = [entry.path for entry in find_recordings(map(Path, settings.sources))]
    return Paced("replay", _frames(paths, settings), settings.speed)


def _frames(paths: list[Path], settings: DriverSettings) -> Generator[Frame, None, None]:
    latest: Frame | None = None
    while True:
        for path in paths:
            offset = None if latest else 0.0
            for frame in (frame for part in read_parts(path) for frame in part):
                if offset is None and latest:
                    offset = latest.time + _BREAK
                    yield Frame(latest.time + _BREAK / 2, latest.layout, ())
                latest = Frame(frame.time + (offset or 0.0), frame.layout, frame.bodies)
                yield latest.mirrored() if settings.mirror else latest
        if not settings.loop or latest is None:
            return
