"""The `openni` driver: colour and depth from any OpenNI2 device or `.oni` file, through the pose tracker."""

import ctypes
import math
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from ctypes import byref, c_float, c_int, c_void_p
from functools import partial
from typing import TypeVar

import numpy as np

from gestured_drivers.driver import Driver, DriverSettings
from gestured_drivers.errors import DriverUnavailableError
from gestured_drivers.sensors import openni2
from gestured_drivers.sensors.reports import Reading, SensorFault
from gestured_drivers.sensors.supervisor import Supervised
from gestured_drivers.skeleton import KINECT1
from gestured_drivers.vision.shots import Depth, Image, Lens, Shot
from gestured_drivers.vision.weights import check_packages, load_weights

# From OniCEnums.h and OniCProperties.h.
_COLOUR, _DEPTH = 2, 3
_MILLIMETRES, _TENTHS_OF_A_MILLIMETRE, _RGB = 100, 101, 200
_FIELD_OF_VIEW, _VIDEO_MODE, _MIRRORING = 1, 3, 7
_REGISTRATION, _DEPTH_TO_COLOUR = 5, 1
_MODE = (640, 480, 30)  # a PrimeSense device starts at half this size
_Value = TypeVar("_Value", c_int, c_float)


class _OniFrame(ctypes.Structure):
    _fields_ = (
        *(("size", c_int), ("data", c_void_p), ("sensor", c_int), ("microseconds", ctypes.c_uint64), ("index", c_int)),
        *(("columns", c_int), ("rows", c_int), ("format", c_int), ("mode_and_crop", c_int * 6), ("stride", c_int)),
    )

    def pixels(self, channels: int, kind: type[np.generic]) -> Image:
        """A view of the library's memory."""
        memory = (ctypes.c_char * self.size).from_address(self.data)
        step = np.dtype(kind).itemsize
        return np.ndarray((self.rows, self.columns, channels), kind, memory, 0, (self.stride, channels * step, step))


def open_driver(settings: DriverSettings) -> Driver:
    variables, settings = openni2.child_variables(), openni2.with_absolute_source(settings)
    check_packages()
    load_weights()
    return Supervised(
        "openni", KINECT1, settings, variables, reuses_ids=False, plays_a_file=openni2.plays_a_file(settings)
    )


class _Stream:
    def __init__(self, library: ctypes.CDLL, device: c_void_p, sensor: int, pixel_format: int) -> None:
        self._library, self._handle = library, c_void_p()
        if library.oniDeviceCreateStream(device, sensor, byref(self._handle)):
            missing = "colour" if sensor == _COLOUR else "depth"
            raise DriverUnavailableError(f"openni needs colour and depth, and this source has no {missing}")
        mode = (c_int * 4)(pixel_format, *_MODE)
        library.oniStreamSetProperty(self._handle, _VIDEO_MODE, mode, ctypes.sizeof(mode))  # or it keeps its own

    def start(self) -> None:
        if self._library.oniStreamStart(self._handle):
            raise SensorFault("the sensor does not start: give it a USB controller of its own")

    def stop(self) -> None:
        self._library.oniStreamStop(self._handle)

    def get(self, name: int, value: _Value) -> _Value:
        """Leaves `value` as it is where the stream has no such property."""
        self._library.oniStreamGetProperty(self._handle, name, byref(value), byref(c_int(ctypes.sizeof(value))))
        return value

    @contextmanager
    def frame(self) -> Iterator[_OniFrame]:
        pointer = ctypes.POINTER(_OniFrame)()
        if self._library.oniStreamReadFrame(self._handle, byref(pointer)):
            raise SensorFault("the sensor gives no frames; is it unplugged?")
        try:
            yield pointer.contents
        finally:
            self._library.oniFrameRelease(pointer)


def sense(settings: DriverSettings) -> Generator[Reading | str, None, None]:
    library = openni2.load_openni()
    device, info = openni2.open_device(library, settings)
    colour, depth = _Stream(library, device, _COLOUR, _RGB), _Stream(library, device, _DEPTH, _MILLIMETRES)
    refused = library.oniDeviceSetProperty(device, _REGISTRATION, byref(c_int(_DEPTH_TO_COLOUR)), ctypes.sizeof(c_int))
    aligned = not refused or openni2.plays_a_file(settings)  # a file is as it was recorded
    from gestured_drivers.vision.live import tracked

    yield from tracked(partial(_shots, colour, depth, aligned, openni2.is_kinect2(info), settings))


def _shots(
    colour: _Stream,
    depth: _Stream,
    aligned: bool,
    kinect2: bool,
    settings: DriverSettings,
    wants: Callable[[float], bool],
) -> Generator[Shot, None, None]:
    from gestured_drivers.vision.live import image_of_rgb

    # A Kinect v2's own images are mirrored, so its bridge's setting means the opposite.
    colour_mirrored, depth_mirrored = (bool(each.get(_MIRRORING, c_int()).value) != kinect2 for each in (colour, depth))
    field_of_view = math.degrees(colour.get(_FIELD_OF_VIEW, c_float()).value) or settings.field_of_view
    from_file, latest = openni2.plays_a_file(settings), -1.0
    depth.start()
    colour.start()
    try:
        while True:
            with depth.frame() as far, colour.frame() as seen:
                if seen.format != _RGB or far.format not in (_MILLIMETRES, _TENTHS_OF_A_MILLIMETRE):
                    raise DriverUnavailableError("openni needs RGB888 colour and metric depth: record in those formats")
                # libfreenect2 counts frames in place of time, which hides a stall.
                now = seen.microseconds / 1e6 if from_file else time.perf_counter()
                if now < latest and not settings.loop:
                    return  # OpenNI2 has started the file again
                latest = now
                lens = openni2.KINECT2_LENS if kinect2 else Lens.of(seen.columns, seen.rows, field_of_view)
                shot = Shot(now, lens, None)
                if wants(now):
                    image = image_of_rgb(seen.pixels(3, np.uint8), colour_mirrored)
                    shot = Shot(now, lens, image, _millimetres(far, seen, depth_mirrored, kinect2) if aligned else None)
            yield shot
    finally:
        if not from_file:
            colour.stop()
            depth.stop()


def _millimetres(far: _OniFrame, seen: _OniFrame, mirrored: bool, kinect2: bool) -> Depth:
    """At the size of the colour image."""
    import cv2

    depth = far.pixels(1, np.uint16)[..., 0]
    if kinect2:  # its bridge pastes the image into the corner of a larger one
        depth = depth[: openni2.KINECT2_SIZE[1], : openni2.KINECT2_SIZE[0]]
    depth = cv2.resize(depth, (seen.columns, seen.rows), interpolation=cv2.INTER_NEAREST)
    millimetres = np.asarray(depth[:, ::-1] if mirrored else depth, np.uint16)
    return millimetres // 10 if far.format == _TENTHS_OF_A_MILLIMETRE else millimetres
