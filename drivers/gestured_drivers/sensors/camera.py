"""The `camera` driver: a webcam or a video file, through OpenCV and the pose tracker."""

import math
import os
import sys
import time
from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path
from typing import Any

from gestured_drivers.driver import Driver, DriverSettings
from gestured_drivers.errors import InputError
from gestured_drivers.sensors.reports import SILENCE, Reading, SensorFault
from gestured_drivers.sensors.supervisor import Supervised
from gestured_drivers.skeleton import KINECT1
from gestured_drivers.vision.shots import Lens, Shot
from gestured_drivers.vision.video import video_shots
from gestured_drivers.vision.weights import check_packages, load_weights

_COLUMNS, _ROWS, _FPS = 640, 480, 30  # every webcam has this mode, and the model would shrink a larger image anyway
_LONGEST_WAIT = SILENCE / 4  # for a video's next image; a longer gap would be taken for a fault
_NARROWEST, _WIDEST = 10, 170  # degrees
# With its hardware transforms, Windows takes up to a minute to open some webcams.
_VARIABLES = {"OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS": "0"}


def open_driver(settings: DriverSettings) -> Driver:
    if len(settings.sources) > 1:
        raise InputError("camera takes one source: give one webcam or video, or use gestured replay for several videos")
    if not _NARROWEST <= settings.field_of_view <= _WIDEST:
        raise InputError(f"the field of view is in degrees: give a number from {_NARROWEST} to {_WIDEST}")
    if isinstance(source := _source(settings), Path) and not source.is_file():
        raise InputError(f"there is no file {source}: camera's source is a webcam's number, from 0, or a video")
    check_packages()
    load_weights()
    return Supervised("camera", KINECT1, settings, _VARIABLES, reuses_ids=False, plays_a_file=isinstance(source, Path))


def _source(settings: DriverSettings) -> int | str | Path:
    """A webcam's number or device, or a video file."""
    source = settings.sources[0] if settings.sources else "0"
    if source.isdecimal() and len(source) < 3:
        return f"/dev/video{int(source)}" if sys.platform == "linux" else int(source)
    return source if source.startswith(("/dev/video", "/dev/v4l/")) else Path(source)


def sense(settings: DriverSettings) -> Generator[Reading | str, None, None]:
    source = _source(settings)
    shots = partial(_played, source) if isinstance(source, Path) else partial(_captured, _opened(source))
    from gestured_drivers.vision.live import tracked

    yield from tracked(partial(shots, settings))


def _played(path: Path, settings: DriverSettings, wants: Callable[[float], bool]) -> Generator[Shot, None, None]:
    """At its own pace, like a webcam."""
    while True:
        began = math.inf
        try:
            for shot in video_shots(path, settings.field_of_view, wants):
                now = time.monotonic()
                began = min(began, now - shot.time + _LONGEST_WAIT * (shot.time > 0))
                time.sleep(max(began + shot.time - now, 0))
                yield shot
        except (InputError, OSError) as error:
            raise InputError(f"{path}: {getattr(error, 'strerror', error)}") from error
        if not settings.loop:
            return


def _opened(webcam: int | str) -> Any:
    if isinstance(webcam, str) and not os.access(webcam, os.F_OK):
        raise SensorFault(f"there is no webcam {webcam}: plug it in, or choose another with --source")
    if isinstance(webcam, str) and not os.access(webcam, os.R_OK | os.W_OK):
        raise SensorFault(f"no permission for {webcam}: join the group video, and log in again")
    import cv2

    capture = cv2.VideoCapture(webcam, cv2.CAP_V4L2 if isinstance(webcam, str) else cv2.CAP_ANY)
    for setting, value in (("FRAME_WIDTH", _COLUMNS), ("FRAME_HEIGHT", _ROWS), ("FPS", _FPS)):
        capture.set(getattr(cv2, f"CAP_PROP_{setting}"), value)
    if not capture.grab():
        raise SensorFault(
            f"webcam {webcam} gives no image: close any program that uses it, check the system's privacy settings, "
            "or choose another with --source"
        )
    return capture


def _captured(capture: Any, settings: DriverSettings, wants: Callable[[float], bool]) -> Generator[Shot, None, None]:
    import cv2

    size = capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
    lens = Lens.of(*size, settings.field_of_view)
    try:
        while capture.grab():
            now = time.perf_counter()
            if not wants(now):
                yield Shot(now, lens, None)
            elif (image := capture.retrieve()[1]) is not None:  # a webcam garbles a frame now and then
                yield Shot(now, lens, image)
    finally:
        capture.release()
    raise SensorFault("the webcam gives no more images; is it unplugged?")
