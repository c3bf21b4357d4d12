"""The `nite` driver: OpenNI2 and NiTE2, through the `openni` package's bindings and none of its classes."""

import ctypes
import ctypes.util
import os
import sys
import time
from collections.abc import Generator, Iterator
from ctypes import byref
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from gestured_drivers.driver import Driver, DriverSettings
from gestured_drivers.errors import DriverUnavailableError, InputError
from gestured_drivers.sensors.reports import Reading, SensorFault
from gestured_drivers.sensors.supervisor import Supervised
from gestured_drivers.skeleton import NITE, Body, Frame

DATA_FILES = ("s.dat", "h.dat", "Data/lbsdata.idx", "Data/lbsdata.lbd")  # in NiTE2/, beside the library
_USUAL_HOME = "/opt/NiTE2/Redist"
_API_VERSION = 2002
_VISIBLE, _NEW, _LOST, _TRACKED = 1, 2, 4, 2
_JOINT = np.dtype({"names": ["mm", "confidence"], "formats": ["(3,)<f4", "<f4"], "offsets": [4, 16], "itemsize": 40})
_CAUSES = {
    "no devices found": "no sensor: check its power supply, and that its bridge is in OpenNI2/Drivers",
    "access": "no permission for the USB device: install the udev rules and plug it in again",
    "busy": "in use by another program",
}


class _Device(ctypes.Structure):
    """The C++ object of OpenNI.h that NiTE asks for."""

    _fields_ = (
        ("playback", ctypes.c_void_p),
        ("handle", ctypes.c_void_p),
        ("info", ctypes.c_char * 772),
        ("rest", ctypes.c_char * 252),
    )


def _library_in(product: str, *more: str) -> Path | None:
    name = f"{product}.dll" if sys.platform == "win32" else f"lib{product}.so"
    variable = f"{product.upper()}_REDIST"
    folders = filter(None, (os.environ.get(variable + "64"), os.environ.get(variable), *more))
    return next(filter(Path.exists, (Path(folder, name).absolute() for folder in folders)), None)


def find_nite() -> Path:
    if not (library := _library_in("NiTE2", _USUAL_HOME)):
        raise DriverUnavailableError(
            f"nite needs NiTE 2.2: put its Redist folder at {_USUAL_HOME}, or name it in NITE2_REDIST"
        )
    return library


def find_openni() -> str:
    library = _library_in("OpenNI2") or ctypes.util.find_library("OpenNI2")
    if not library:
        raise DriverUnavailableError("nite needs OpenNI2: install libopenni2-dev, or name its folder in OPENNI2_REDIST")
    return str(library)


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
    for check in (check_package, find_nite, find_openni, check_data):
        check()
    if _is_file(settings):
        if not (file := Path(settings.sources[0]).absolute()).is_file():
            raise InputError(f"there is no file {settings.sources[0]}")
        settings = replace(settings, sources=(str(file),))
    return Supervised("nite", NITE, settings)


def _is_file(settings: DriverSettings) -> bool:
    return bool(settings.sources) and settings.sources[0].lower().endswith(".oni")


def load_bindings() -> tuple[Any, Any]:
    """OpenNI2's and NiTE2's. openni 2.3.0 makes enum members too early for Python 3.13, in `__new__`."""

    def make_members(enum: Any, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> None:
        type(ctypes.c_int).__init__(enum, name, bases, namespace)
        for member in namespace.get("_names_", ()):
            setattr(enum, member, enum(namespace[member]))

    meta = import_module("openni.utils").CEnumMeta
    if "__new__" in vars(meta):
        del meta.__new__
        meta.__init__ = make_members
    return import_module("openni._openni2"), import_module("openni._nite2")


def sense(settings: DriverSettings) -> Generator[Reading | str, None, None]:
    oni, nite = load_bindings()
    errors, library = import_module("openni.utils"), find_nite()
    try:
        oni.load_dll(find_openni())
        nite.load_dll(str(library))
    except (OSError, AttributeError) as error:
        raise DriverUnavailableError(
            f"OpenNI2 or NiTE2 does not load ({error}): install both for this Python's architecture"
        ) from error
    os.chdir(library.parent)  # NiTE looks for its data under the working directory
    device, tracker = _Device(), nite.NiteUserTrackerHandle()
    try:
        oni.oniInitialize(_API_VERSION)
        nite.niteInitialize()
        if settings.sources:
            handle = oni.OniDeviceHandle()
            oni.oniDeviceOpen(os.fsencode(settings.sources[0]), byref(handle))
            device.handle = ctypes.cast(handle, ctypes.c_void_p).value
            oni.oniDeviceGetInfo(handle, oni.OniDeviceInfo.from_buffer(device, _Device.info.offset))
            nite.niteInitializeUserTrackerByDevice(byref(device), byref(tracker))
        else:
            _track_any_device(oni, nite, tracker, errors.NiteError)
    except errors.OpenNIError as error:
        said = " ".join(os.fsdecode(error.args[1]).split())
        if _is_file(settings):
            raise DriverUnavailableError(
                f"OpenNI2 cannot play {settings.sources[0]} ({said}): record it again"
            ) from error
        raise SensorFault(next((cause for sign, cause in _CAUSES.items() if sign in said.lower()), said)) from error
    except errors.NiteError as error:
        raise SensorFault("NiTE cannot start on this sensor: it needs depth at 640 × 480") from error
    yield ""
    try:
        yield from _readings(nite, tracker, settings)
    except errors.NiteError as error:
        raise SensorFault("the sensor gives no frames; is it unplugged?") from error


def _track_any_device(oni: Any, nite: Any, tracker: Any, failure: type[Exception]) -> None:
    try:
        nite.niteInitializeUserTracker(byref(tracker))
    except failure:
        oni.oniDeviceOpen(None, byref(oni.OniDeviceHandle()))  # NiTE never says why; this does
        raise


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


def _readings(nite: Any, tracker: Any, settings: DriverSettings) -> Iterator[Reading]:
    user_type, pointer = _user_type(nite), ctypes.POINTER(nite.NiteUserTrackerFrame)()
    latest = -1.0
    while True:
        nite.niteReadUserTrackerFrame(tracker, byref(pointer))
        frame = pointer.contents
        users = np.frombuffer(ctypes.string_at(frame.pUser, frame.userCount * user_type.itemsize), user_type)
        normal = frame.floor.normal
        up = (normal.x, normal.y, normal.z) if frame.floorConfidence >= 0.5 else (0.0, 0.0, 0.0)
        # libfreenect2 counts frames in place of time, which hides a stall.
        seconds = frame.timestamp / 1e6 if _is_file(settings) else time.perf_counter()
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
        yield Reading(Frame(seconds, NITE, bodies), up)
