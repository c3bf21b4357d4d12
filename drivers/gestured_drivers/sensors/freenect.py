"""The `freenect` driver: a Kinect v1's colour and depth from libfreenect, through the pose tracker."""

import ctypes
import ctypes.util
import time
from collections.abc import Callable, Generator
from ctypes import byref, c_int32, c_void_p
from functools import partial

import numpy as np

from gestured_drivers.driver import Driver, DriverSettings
from gestured_drivers.errors import DriverUnavailableError
from gestured_drivers.sensors.numbering import sensor_number
from gestured_drivers.sensors.reports import Reading, SensorFault
from gestured_drivers.sensors.supervisor import Supervised
from gestured_drivers.sensors.usb import NO_SENSOR, kinect_on_usb
from gestured_drivers.skeleton import KINECT1
from gestured_drivers.vision.shots import Depth, Lens, Shot
from gestured_drivers.vision.weights import check_packages, load_weights

# From libfreenect.h. The motor is left alone: on later models it needs firmware that cannot be shipped.
_CAMERA, _VGA, _RGB, _RAW, _REGISTERED = 2, 1, 0, 0, 4
_INTERRUPTED = -10  # libusb's, by a signal
_SHAPE = (480, 640)
_LENS = Lens(525.0, (320.0, 240.0))  # of the colour camera, to which the depth is registered
_Callback = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, ctypes.c_uint32)


class _Mode(ctypes.Structure):
    _fields_ = (("reserved", c_int32), ("resolution", c_int32), ("format", c_int32), ("rest", c_int32 * 3))


def find_freenect() -> str:
    if not (library := ctypes.util.find_library("freenect")):
        raise DriverUnavailableError("freenect needs libfreenect: on Debian, install libfreenect0.5")
    return library


def open_driver(settings: DriverSettings) -> Driver:
    sensor_number("freenect", settings)
    find_freenect()
    check_packages()
    load_weights()
    return Supervised("freenect", KINECT1, settings, reuses_ids=False)


def sense(settings: DriverSettings) -> Generator[Reading | str, None, None]:
    library, context, device = ctypes.CDLL(find_freenect()), c_void_p(), c_void_p()
    if library.freenect_init(byref(context), None) < 0:
        raise SensorFault(_why_it_does_not_open())
    library.freenect_select_subdevices(context, _CAMERA)
    if library.freenect_open_device(context, byref(device), sensor_number("freenect", settings)) < 0:
        raise SensorFault(_why_it_does_not_open())
    from gestured_drivers.vision.live import tracked

    yield from tracked(partial(_shots, library, context, device))


def _why_it_does_not_open() -> str:
    if not (kinect := kinect_on_usb()):
        return NO_SENSOR
    if kinect.model == "v2":
        return "libfreenect is for a Kinect v1, and this is a v2: use --driver openni"
    return kinect.fault or "the Kinect does not open: close any program that uses it, and check the number in --source"


def _set_modes(library: ctypes.CDLL, device: c_void_p) -> bool:
    """Says whether the depth is registered. A device offers that; fakenect, which replays one, may offer only raw."""
    library.freenect_get_depth_mode.restype = library.freenect_find_video_mode.restype = _Mode
    modes = map(library.freenect_get_depth_mode, range(library.freenect_get_depth_mode_count()))
    offered = {mode.format: mode for mode in modes if mode.resolution == _VGA}
    library.freenect_set_depth_mode(device, offered.get(_REGISTERED) or offered[_RAW])
    library.freenect_set_video_mode(device, library.freenect_find_video_mode(_VGA, _RGB))
    return _REGISTERED in offered


def _millimetres_of_raw() -> Depth:
    """For each 11-bit disparity, by Nicolas Burrus's calibration; 0 where it means that nothing was measured."""
    inverse = 3.3309495161 - 0.0030711016 * np.arange(2048)
    return np.where(inverse > 0.1, 1000 / inverse, 0).astype(np.uint16)


def _shots(
    library: ctypes.CDLL, context: c_void_p, device: c_void_p, wants: Callable[[float], bool]
) -> Generator[Shot, None, None]:
    from gestured_drivers.vision.live import image_of_rgb

    table = None if _set_modes(library, device) else _millimetres_of_raw()
    depth, arrived = np.zeros(_SHAPE, np.uint16), list[Shot]()

    # The library lends its buffers only for the length of these calls.
    def take_depth(_device: int, pixels: int, _ticks: int) -> None:
        ctypes.memmove(depth.ctypes.data, pixels, depth.nbytes)

    def take_colour(_device: int, pixels: int, _ticks: int) -> None:
        if not wants(now := time.perf_counter()):
            arrived.append(Shot(now, _LENS, None))
            return
        rgb = np.ctypeslib.as_array(ctypes.cast(pixels, ctypes.POINTER(ctypes.c_uint8)), (*_SHAPE, 3))
        millimetres = depth.copy() if table is None else table.take(depth, mode="clip")
        arrived.append(Shot(now, _LENS, image_of_rgb(rgb), millimetres))

    callbacks = _Callback(take_depth), _Callback(take_colour)
    library.freenect_set_depth_callback(device, callbacks[0])
    library.freenect_set_video_callback(device, callbacks[1])
    try:
        if library.freenect_start_depth(device) < 0 or library.freenect_start_video(device) < 0:
            raise SensorFault("the Kinect does not start: give it a USB controller of its own")
        while (status := library.freenect_process_events(context)) >= 0 or status == _INTERRUPTED:
            while arrived:
                yield arrived.pop(0)
    finally:
        library.freenect_close_device(device)
    raise SensorFault("the Kinect gives no more images; is it unplugged?")
