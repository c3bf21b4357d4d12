"""The `nite` driver: OpenNI2 and NiTE2, through the `openni` package's bindings and none of its classes."""

import ctypes
import math
import os
import time
from collections.abc import Generator, Iterator
from ctypes import byref
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from gestured_drivers.driver import Driver, DriverSettings
from gestured_drivers.errors import DriverUnavailableError
from gestured_drivers.sensors import openni2
from gestured_drivers.sensors.reports import NO_FLOOR, Direction, Reading, SensorFault
from gestured_drivers.sensors.supervisor import Supervised
from gestured_drivers.skeleton import NITE, Body, Floats, Frame

DATA_FILES = ("s.dat", "h.dat", "Data/lbsdata.idx", "Data/lbsdata.lbd")  # in NiTE2/, beside the library
_USUAL_HOME = "/opt/NiTE2/Redist"
_VISIBLE, _NEW, _LOST, _TRACKED = 1, 2, 4, 2
_JOINT = np.dtype({"names": ["mm", "confidence"], "formats": ["(3,)<f4", "<f4"], "offsets": [4, 16], "itemsize": 40})
_REPORTED_VIEW = (58.5, 45.6)  # degrees across and down 640 × 480 pixels, as libfreenect2's bridge tells NiTE


class _Device(ctypes.Structure):
    """The C++ object of OpenNI.h that NiTE asks for."""

    _fields_ = (
        ("playback", ctypes.c_void_p),
        ("handle", ctypes.c_void_p),
        ("info", ctypes.c_uint8 * 772),
        ("rest", ctypes.c_char * 252),
    )


def find_nite() -> Path:
    if not (library := openni2.library_in("NiTE2", [*openni2.named_folders("NiTE2"), _USUAL_HOME])):
        raise DriverUnavailableError(
            f"nite needs NiTE 2.2: put its Redist folder at {_USUAL_HOME}, or name it in NITE2_REDIST"
        )
    return library


def check_package() -> None:
    if find_spec("openni") is None:
        raise DriverUnavailableError('nite needs the openni package: in the checkout, run pip install ".[nite]"')


def check_data() -> None:
    folder = find_nite().with_name("NiTE2")
    if missing := [name for name in DATA_FILES if not (folder / name).exists()]:
        raise DriverUnavailableError(
            f"nite needs NiTE's data, but {folder / missing[0]} is missing: copy its whole Redist folder"
        )


def open_driver(settings: DriverSettings) -> Driver:
    for check in (check_package, find_nite, check_data):
        check()
    settings = openni2.with_absolute_source(settings)
    return Supervised("nite", NITE, settings, openni2.child_variables(), plays_a_file=openni2.plays_a_file(settings))


def load_bindings() -> Any:
    """NiTE2's. openni 2.3.0 makes enum members too early for Python 3.13, in `__new__`."""

    def make_members(enum: Any, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> None:
        type(ctypes.c_int).__init__(enum, name, bases, namespace)
        for member in namespace.get("_names_", ()):
            setattr(enum, member, enum(namespace[member]))

    meta = import_module("openni.utils").CEnumMeta
    if "__new__" in vars(meta):
        del meta.__new__
        meta.__init__ = make_members
    return import_module("openni._nite2")


def sense(settings: DriverSettings) -> Generator[Reading | str, None, None]:
    nite, errors = load_bindings(), import_module("openni.utils")
    openni, library = openni2.load_openni(), find_nite()
    try:
        nite.load_dll(str(library))
    except (OSError, AttributeError) as error:
        raise DriverUnavailableError(f"NiTE2 does not load ({error}): install it for this architecture") from error
    os.chdir(library.parent)  # NiTE looks for its data under the working directory
    handle, info = openni2.open_device(openni, settings)  # NiTE could open it, but never says why it cannot
    device, tracker = _Device(None, handle, tuple(info)), nite.NiteUserTrackerHandle()
    try:
        nite.niteInitialize()
        if settings.sources:
            nite.niteInitializeUserTrackerByDevice(byref(device), byref(tracker))
        else:
            nite.niteInitializeUserTracker(byref(tracker))
    except errors.NiteError as error:
        raise SensorFault("NiTE cannot start on this sensor: it needs depth at 640 × 480") from error
    try:
        yield from _readings(nite, tracker, settings, _kinect2_correction() if openni2.is_kinect2(info) else None)
    except errors.NiteError as error:
        raise SensorFault("the sensor gives no frames; is it unplugged?") from error


def _kinect2_correction() -> Floats:
    """From NiTE's positions to true ones, as `positions @ correction`.

    The bridge pastes a v2's image into the top left corner of 640 × 480 pixels, and reports a v1's optics for all.
    """
    across, down = (2 * math.tan(math.radians(angle) / 2) for angle in _REPORTED_VIEW)
    focal_length, (column, row) = openni2.KINECT2_LENS
    pixels = [[640 / across, 0, 0], [0, 480 / down, 0], [320 - column, row - 240, focal_length]]
    return np.array(pixels, np.float32) / np.float32(focal_length)


def _corrected_normal(normal: Direction, correction: Floats) -> Direction:
    true = np.linalg.solve(correction, normal)
    side, up, away = (true / (np.linalg.norm(true) or 1)).tolist()
    return side, up, away


def _user_type(nite: Any) -> np.dtype[np.void]:
    """The bindings describe NiTE 2.3's user, which is four bytes longer than that of the usual 2.2."""
    version = nite.niteGetVersion()
    return np.dtype(
        {
            "names": ["id", "state", "joints", "skeleton"],
            "formats": ["<i2", "<i4", (_JOINT, 15), "<i4"],
            "offsets": [0, 40, 44, 644],
            "itemsize": 664 if (version.major, version.minor) <= (2, 2) else 668,
        }
    )


def _readings(nite: Any, tracker: Any, settings: DriverSettings, correction: Floats | None) -> Iterator[Reading]:
    user_type, pointer = _user_type(nite), ctypes.POINTER(nite.NiteUserTrackerFrame)()
    latest = -1.0
    while True:
        nite.niteReadUserTrackerFrame(tracker, byref(pointer))
        frame = pointer.contents
        users = np.frombuffer(ctypes.string_at(frame.pUser, frame.userCount * user_type.itemsize), user_type)
        normal = frame.floor.normal
        up = (normal.x, normal.y, normal.z) if frame.floorConfidence >= 0.5 else NO_FLOOR
        # libfreenect2 counts frames in place of time, which hides a stall.
        seconds = frame.timestamp / 1e6 if openni2.plays_a_file(settings) else time.perf_counter()
        nite.niteUserTrackerFrameRelease(tracker, pointer)
        if seconds < latest and not settings.loop:
            return  # OpenNI2 has started the file again
        latest = seconds
        for user in users[users["state"] & _NEW != 0]:
            nite.niteStartSkeletonTracking(tracker, int(user["id"]))
        bodies = tuple(
            Body(int(user["id"]), user["joints"]["mm"] / np.float32(1000), user["joints"]["confidence"].clip(0, 1))
            for user in users[(users["state"] & (_VISIBLE | _LOST) == _VISIBLE) & (users["skeleton"] == _TRACKED)]
        )
        if correction is not None:
            bodies = tuple(Body(body.id, body.positions @ correction, body.confidence) for body in bodies)
            up = _corrected_normal(up, correction)
        yield Reading(Frame(seconds, NITE, bodies), up)
