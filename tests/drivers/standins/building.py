"""Builds the stand-ins for the vendor libraries."""

import ctypes.util
import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

from gestured_drivers.sensors.nite import DATA_FILES
from gestured_drivers.sensors.openni2 import find_openni
from tests.support import require

HERE = Path(__file__).parent
ONI_COLOUR, ONI_DEPTH = "2", "3"
_DT_SONAME, _DT_DEBUG = 14, 21


def build_for_windows(folder):
    for source, name in (("kinect1.c", "Kinect10.dll"), ("kinect2.c", "Kinect20.dll")):
        subprocess.run(
            ["x86_64-w64-mingw32-gcc", "-shared", "-O1", "-o", folder / name, HERE / source, "-lpsapi"], check=True
        )


def build(source, target, *options):
    target.parent.mkdir(parents=True, exist_ok=True)
    compiler = "g++" if source.endswith(".cpp") else "gcc"
    shared = ["-shared", "-fPIC"] * (".so" in target.name)
    subprocess.run(
        [compiler, "-w", "-O1", "-I/usr/include/openni2", *shared, "-o", target, HERE / source, *options], check=True
    )
    return target


def _copy_as_the_vendors(debians, folder):
    """Debian's OpenNI2 without the two changes that Debian made: its SONAME, and the ending of its drivers' names."""
    content = bytearray(debians.read_bytes().replace(b"\0.so.0\0", b"\0.so\0\0\0"))
    table = subprocess.check_output(["readelf", "-d", debians], text=True, env={**os.environ, "LC_ALL": "C"})
    offset, entries = re.search(r"offset (\w+) contains (\d+)", table).groups()
    tags = np.frombuffer(content, "<i8", 2 * int(entries), int(offset, 16))[::2]
    tags[tags == _DT_SONAME] = _DT_DEBUG
    drivers = folder / "OpenNI2/Drivers"
    drivers.mkdir(parents=True)
    (folder / "libOpenNI2.so").write_bytes(content)
    shutil.copy(debians.with_name("OpenNI2") / "Drivers/libOniFile.so.0", drivers / "libOniFile.so")


def environment_for(folder):
    """Under Wine the libraries have been built outside. On Linux this builds NiTE's, a bridge, and an .oni file."""
    if sys.platform == "win32":
        require(os.environ.get("STANDIN_DLLS"), "the stand-in DLLs: run the tests on Linux, with Wine")
        return {"PATH": os.environ["STANDIN_DLLS"] + os.pathsep + os.environ["PATH"]}
    present = shutil.which("g++") and ctypes.util.find_library("OpenNI2") and importlib.util.find_spec("openni")
    require(present and Path("/usr/include/openni2").exists(), "g++, libopenni2-dev and the extra [nite]")
    vendors = folder / "openni"
    _copy_as_the_vendors(find_openni(), vendors)
    build("bridge.cpp", vendors / "OpenNI2/Drivers/libfreenect2-openni2.so")
    build("nite.c", folder / "libNiTE2.so", f"-L{vendors}", "-lOpenNI2")
    recorder = build("record_oni.cpp", folder / "record_oni", f"-L{vendors}", "-lOpenNI2")
    subprocess.run(
        [recorder, folder / "depth.oni", "Dummy", "12", ONI_DEPTH], check=True, cwd=folder, capture_output=True
    )
    for name in DATA_FILES:
        (folder / "NiTE2" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "NiTE2" / name).touch()
    return {"NITE2_REDIST": str(folder), "OPENNI2_REDIST": str(vendors)}
