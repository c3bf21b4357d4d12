"""What the two Kinect SDKs need of Windows."""

import ctypes
import ctypes.util
import os
import sys
from pathlib import Path

from gestured_drivers.errors import DriverUnavailableError

_INSTEAD = {"kinect1": "freenect", "kinect2": "openni"}


def _located(name: str) -> str | None:
    installed = Path(os.environ.get("SYSTEMROOT", "C:/Windows"), "System32", f"{name}.dll")
    return ctypes.util.find_library(name) or (str(installed) if installed.exists() else None)


def require_runtime(driver: str, library: str, package: str) -> None:
    """Checks without loading the library, which only the child process may do."""
    if sys.platform != "win32":
        raise DriverUnavailableError(f"{driver} needs Windows: here, use --driver {_INSTEAD[driver]}")
    if not _located(library):
        raise DriverUnavailableError(f"{driver} needs {library}.dll: install the {package}")


def load_library(name: str) -> ctypes.CDLL:
    if sys.platform != "win32":
        raise DriverUnavailableError(f"{name} needs Windows")
    try:
        return ctypes.WinDLL(_located(name) or name)
    except OSError as error:
        raise DriverUnavailableError(f"{name}.dll does not load ({error}): reinstall its SDK") from error
