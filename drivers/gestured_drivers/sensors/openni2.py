"""OpenNI2, for the `nite` and `openni` drivers: where it is, what its child needs, and why it finds no device."""

import ctypes
import os
import sys
import sysconfig
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from gestured_drivers.driver import DriverSettings
from gestured_drivers.errors import DriverUnavailableError, InputError
from gestured_drivers.sensors.reports import SensorFault
from gestured_drivers.sensors.usb import NO_PERMISSION, NO_SENSOR, kinect_on_usb
from gestured_drivers.vision.shots import Lens

API_VERSION = 2002
# libfreenect2's bridge reports a Kinect v1's optics. These are a v2's, for its depth image of 512 × 424.
KINECT2_LENS, KINECT2_SIZE = Lens(365.5, (256.0, 206.0)), (512, 424)
_KINECT2_URI = b"freenect2://"
_SYSTEM_FOLDERS = ("/usr/local/lib", f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}", "/usr/lib64", "/usr/lib")
_BRIDGES = {"v1": "libFreenectDriver", "v2": "libfreenect2-openni2"}
_INFO_SIZE = 772  # bytes in OniDeviceInfo, which begins with the URI


def named_folders(product: str) -> list[str]:
    """Those in the variables that the vendors' installers set."""
    variable = f"{product.upper()}_REDIST"
    return list(filter(None, (os.environ.get(variable + "64"), os.environ.get(variable))))


def library_in(product: str, folders: Iterable[str]) -> Path | None:
    names = [f"{product}.dll"] if sys.platform == "win32" else [f"lib{product}.so", f"lib{product}.so.0"]
    return next(filter(Path.exists, (Path(folder, name).absolute() for folder in folders for name in names)), None)


def find_openni() -> Path:
    searched = filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep))
    if not (library := library_in("OpenNI2", [*named_folders("OpenNI2"), *searched, *_SYSTEM_FOLDERS])):
        raise DriverUnavailableError("OpenNI2 is missing: install libopenni2-dev, or name its folder in OPENNI2_REDIST")
    return library


def check_bridge(model: str) -> Path:
    """The bridge to that model of Kinect, under a name that this OpenNI2 loads."""
    library = find_openni()
    ending = ".so.0" if library.resolve().name.endswith(".so.0") else ".so"  # Debian's, or the vendor's
    wanted = library.with_name("OpenNI2") / "Drivers" / f"{_BRIDGES[model]}{ending}"
    if wanted.exists():
        return wanted
    if ignored := min(wanted.parent.glob(f"{_BRIDGES[model]}.so*"), default=None):
        raise InputError(f"this OpenNI2 loads only drivers named lib*{ending}: run sudo ln -s {ignored} {wanted}")
    raise InputError(f"OpenNI2 has no bridge to a Kinect {model}: build it, and install it as {wanted}")


def child_variables() -> dict[str, str]:
    variables = {}
    # The vendor's libOpenNI2.so has no SONAME, so NiTE would not take the one that is loaded for the one that it needs.
    if (folder := str(find_openni().parent)) not in _SYSTEM_FOLDERS:
        variables["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, (folder, os.environ.get("LD_LIBRARY_PATH"))))
    # libfreenect2 decodes depth with OpenGL unless told otherwise, and ends the process if there is no display.
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("LIBFREENECT2_PIPELINE")):
        variables["LIBFREENECT2_PIPELINE"] = "cpu"
    return variables


def plays_a_file(settings: DriverSettings) -> bool:
    return bool(settings.sources) and settings.sources[0].lower().endswith(".oni")


def with_absolute_source(settings: DriverSettings) -> DriverSettings:
    if not plays_a_file(settings):
        return settings
    if not (file := Path(settings.sources[0]).absolute()).is_file():
        raise InputError(f"there is no file {settings.sources[0]}")
    return replace(settings, sources=(str(file),))


def load_openni() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(str(find_openni()))
    except OSError as error:
        raise DriverUnavailableError(f"OpenNI2 does not load ({error}): install it for this architecture") from error
    library.oniGetExtendedError.restype = ctypes.c_char_p
    return library


def open_device(library: ctypes.CDLL, settings: DriverSettings) -> tuple[ctypes.c_void_p, bytes]:
    """The handle of the source, or of the first device, and its OniDeviceInfo."""
    device, info = ctypes.c_void_p(), ctypes.create_string_buffer(_INFO_SIZE)
    uri = os.fsencode(settings.sources[0]) if settings.sources else None
    if library.oniInitialize(API_VERSION) or library.oniDeviceOpen(uri, ctypes.byref(device)):
        said = " ".join(os.fsdecode(library.oniGetExtendedError()).split())
        if plays_a_file(settings):
            raise DriverUnavailableError(f"{settings.sources[0]} is no whole .oni file: record it again")
        raise SensorFault(_cause(said))
    library.oniDeviceGetInfo(device, info)
    return device, info.raw


def is_kinect2(info: bytes) -> bool:
    return info.startswith(_KINECT2_URI)


def _cause(said: str) -> str:
    if "no devices found" not in said.lower():
        signs = {"access": NO_PERMISSION.replace("Kinect", "sensor"), "busy": "in use by another program"}
        return next((cause for sign, cause in signs.items() if sign in said.lower()), said)
    # The bridges leave out a device that they cannot open.
    if not (kinect := kinect_on_usb()):
        return NO_SENSOR
    try:
        return kinect.fault or f"{check_bridge(kinect.model).name} cannot open the Kinect: is another program using it?"
    except InputError as error:
        return str(error)
