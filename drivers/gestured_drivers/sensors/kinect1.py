"""The `kinect1` driver: Kinect for Windows SDK 1.8, through ctypes."""

import ctypes
import sys
import time
from collections.abc import Generator, Iterator
from ctypes import byref, c_int, c_long, c_uint, c_void_p

import numpy as np

from gestured_drivers.driver import Driver, DriverSettings
from gestured_drivers.errors import DriverUnavailableError
from gestured_drivers.sensors.numbering import sensor_number
from gestured_drivers.sensors.reports import SILENCE, SILENT, WARM_UP, Patience, Reading, SensorFault
from gestured_drivers.sensors.supervisor import Supervised
from gestured_drivers.sensors.windows import load_library, require_runtime
from gestured_drivers.skeleton import KINECT1, Body, Frame

# NUI_SKELETON_DATA and NUI_SKELETON_FRAME of NuiSkeleton.h.
_BODY = np.dtype(
    {
        "names": ["state", "id", "joints", "joint_states"],
        "formats": ["<i4", "<u4", "(20,4)<f4", "(20,)<i4"],
        "offsets": [0, 4, 32, 352],
        "itemsize": 436,
    }
)
_FRAME = np.dtype(
    {
        "names": ["ms", "floor", "bodies"],
        "formats": ["<i8", "(4,)<f4", (_BODY, 6)],
        "offsets": [0, 16, 48],
        "itemsize": 2664,
    }
)
# Slots of INuiSensor.
_RELEASE, _INITIALIZE, _SHUTDOWN, _OPEN_STREAM, _ENABLE, _DISABLE, _NEXT_FRAME, _STATUS = 2, 3, 4, 6, 16, 17, 19, 26
_USE_SKELETON, _SEATED, _NEAR, _TRACKED = 8, 4, 8, 2
_USE_DEPTH_AND_PLAYERS, _DEPTH_AND_PLAYERS, _320_BY_240, _NEAR_DEPTH, _BUFFERS = 1, 0, 1, 0x20000, 2
_NOT_NEAR = "this Kinect has no near mode, which only the Kinect for Windows model has: leave out --near"
_WAIT_MS = 250
_NO_FRAME_YET, _NO_SUCH_FEATURE = (1, 0x83010001), 0x8301000F
_CAUSES = {
    0x8007048F: "unplugged",
    0x83010014: "unplugged",
    0x83010585: "unplugged",
    0x03010001: "still starting up",
    0x80070015: "not ready",
    0x83010015: "not ready",
    0x8301027F: "no mains power: plug in its power supply",
    0x83010009: "in use by another program",
    0x830100AA: "skeleton tracking is in use by another program",
    0x83010007: "too little USB bandwidth: give it a USB controller of its own",
    0x83010006: "reported as not genuine, which is usually a bad USB port or cable",
    0x83010008: "not supported: a Kinect for Xbox 360 needs the whole SDK, not just the runtime",
}


def check_runtime() -> None:
    require_runtime("kinect1", "Kinect10", "Kinect for Windows SDK 1.8")


def open_driver(settings: DriverSettings) -> Driver:
    check_runtime()
    sensor_number("kinect1", settings)
    return Supervised("kinect1", KINECT1, settings)


def _call(sensor: c_void_p, slot: int, *arguments: object) -> int:
    """A method of the COM object, by its place in the table. Returns the HRESULT, without its sign."""
    if sys.platform != "win32":
        raise SensorFault("not on Windows")
    method = ctypes.cast(sensor, ctypes.POINTER(ctypes.POINTER(c_void_p))).contents[slot]
    prototype = ctypes.WINFUNCTYPE(c_long, c_void_p, *map(type, arguments))
    return int(prototype(method)(sensor, *arguments)) & 0xFFFFFFFF


def _cause(code: int) -> str:
    return _CAUSES.get(code, f"the SDK reports error {code:08X}")


def sense(settings: DriverSettings) -> Generator[Reading | str, None, None]:
    library, sensor = load_library("Kinect10"), c_void_p()
    uses = _USE_SKELETON | _USE_DEPTH_AND_PLAYERS * settings.near
    while True:
        code = library.NuiCreateSensorByIndex(c_int(sensor_number("kinect1", settings)), byref(sensor)) & 0xFFFFFFFF
        if not code:
            if not (code := _call(sensor, _STATUS) or _call(sensor, _INITIALIZE, c_uint(uses))):
                break
            _call(sensor, _RELEASE)
        yield _cause(code)
        time.sleep(0.5)
    try:
        if settings.near:
            _open_near_depth(sensor)
        if code := _call(sensor, _ENABLE, c_void_p(), c_uint(_SEATED * settings.seated | _NEAR * settings.near)):
            raise SensorFault(_cause(code))
        yield from _readings(sensor)
    finally:
        for slot in (_DISABLE, _SHUTDOWN, _RELEASE):
            _call(sensor, slot)


def _open_near_depth(sensor: c_void_p) -> None:
    """Near mode belongs to the depth stream. The tracker's own flag only lets it use what that sees."""
    kind = map(c_uint, (_DEPTH_AND_PLAYERS, _320_BY_240, _NEAR_DEPTH, _BUFFERS))
    if code := _call(sensor, _OPEN_STREAM, *kind, c_void_p(), ctypes.pointer(c_void_p())):
        raise DriverUnavailableError(_NOT_NEAR) if code == _NO_SUCH_FEATURE else SensorFault(_cause(code))


def _readings(sensor: c_void_p) -> Iterator[Reading | str]:
    frames = np.zeros(1, _FRAME)
    patience = Patience(WARM_UP)
    while True:
        code = _call(sensor, _NEXT_FRAME, c_uint(_WAIT_MS), c_void_p(frames.ctypes.data))
        if code == 0:
            patience, frame = Patience(SILENCE), frames[0]
            bodies = tuple(
                Body(int(body["id"]), body["joints"][:, :3].copy(), (body["joint_states"] / 2).astype(np.float32))
                for body in frame["bodies"]
                if body["state"] == _TRACKED
            )
            yield Reading(Frame(int(frame["ms"]) / 1000, KINECT1, bodies), tuple(frame["floor"][:3].tolist()))
        elif code := _call(sensor, _STATUS) or (0 if code in _NO_FRAME_YET else code):
            raise SensorFault(_cause(code))
        elif patience.has_run_out():
            raise SensorFault(SILENT)
        else:
            yield ""
