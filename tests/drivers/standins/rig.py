"""Builds the stand-ins for the vendor libraries, and plays recordings through them."""

import ctypes.util
import importlib.util
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from gestured_drivers.driver import DriverSettings
from gestured_drivers.registry import open_driver
from gestured_drivers.sensors.nite import DATA_FILES
from gestured_drivers.skeleton import LAYOUTS
from tests.support import in_layout, require

HERE = Path(__file__).parent
SENSORS = ["kinect1", "kinect2"] if sys.platform == "win32" else ["nite"]
PLUGGED, UNPLUGGED, HANGING, CRASHING, UNPOWERED, IN_USE, SILENT = range(7)
ENDLESS = 2**31 - 1
_FRAME = np.dtype([("time", "<f8"), ("up", "(4,)<f4"), ("bodies", [("id", "<u8"), ("joints", "(25,4)<f4")], 6)])
_PANEL = np.dtype(
    [(name, "<i4") for name in ("mode", "allowed", "played", "length", "held", "misuses", "flags", "asked")]
    + [("memory", "<i8"), ("handed_over", "<i8")]
)


def build_for_windows(folder):
    for source, name in (("kinect1.c", "Kinect10.dll"), ("kinect2.c", "Kinect20.dll")):
        subprocess.run(
            ["x86_64-w64-mingw32-gcc", "-shared", "-O1", "-o", folder / name, HERE / source, "-lpsapi"], check=True
        )


def environment_for(folder):
    """Under Wine the libraries have been built outside; on Linux this builds NiTE's, and an .oni file."""
    if sys.platform == "win32":
        require(os.environ.get("STANDIN_DLLS"), "the stand-in DLLs: run the tests on Linux, with Wine")
        return {"PATH": os.environ["STANDIN_DLLS"] + os.pathsep + os.environ["PATH"]}
    present = shutil.which("g++") and ctypes.util.find_library("OpenNI2") and importlib.util.find_spec("openni")
    require(present and Path("/usr/include/openni2").exists(), "g++, libopenni2-dev and the extra [nite]")
    subprocess.run(["gcc", "-shared", "-fPIC", "-O1", "-o", folder / "libNiTE2.so", HERE / "nite.c"], check=True)
    subprocess.run(
        ["g++", "-I/usr/include/openni2", "-o", folder / "record_oni", HERE / "record_oni.cpp", "-lOpenNI2"], check=True
    )
    subprocess.run([folder / "record_oni", folder / "depth.oni"], check=True, cwd=folder, capture_output=True)
    for name in DATA_FILES:
        (folder / "NiTE2" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "NiTE2" / name).touch()
    return {"NITE2_REDIST": str(folder)}


class Rig:
    """One stand-in with a tape in it. `rig[name]` is a field of tape.h's panel."""

    def __init__(self, name, recording, path, up=(0, 1, 0)):
        self.name, self.recording = name, in_layout(recording, LAYOUTS[name])
        frames = np.zeros(len(recording), _FRAME)
        frames["time"], frames["up"] = recording.times, (*up, 1)
        for slot, track in enumerate(self.recording.tracks):
            frames["bodies"]["id"][track.frames, slot] = 10 + track.body
            joints = np.dstack([track.positions, track.confidence])
            frames["bodies"]["joints"][track.frames, slot, : joints.shape[1]] = joints
        path.write_bytes(bytes(_PANEL.itemsize) + frames.tobytes())
        self._panel = np.memmap(path, _PANEL, "r+", shape=(1,))
        self["length"] = len(frames)

    def __getitem__(self, field):
        return int(self._panel[field][0])

    def __setitem__(self, field, value):
        self._panel[field] = value

    def driver(self, **settings):
        return closing(open_driver(self.name, DriverSettings(**settings)))

    def read(self, driver, count, timeout=30):
        """Each frame is let go only when the last has been taken, so none is dropped however busy the machine."""
        frames, deadline = [], time.monotonic() + timeout
        while len(frames) < count:
            assert time.monotonic() < deadline, driver.status
            self["allowed"] = (
                self["played"] + 1 if self["allowed"] <= self["played"] and not frames else self["allowed"]
            )
            if frame := driver.read(0.2):
                frames.append(frame)
                self["allowed"] += len(frames) < count
        return frames

    @contextmanager
    def running(self, fps=30):
        """Lets frames go at a sensor's own pace."""
        stop = threading.Event()

        def pace():
            began, first = time.monotonic(), self["played"]
            for count in range(1, ENDLESS):
                time.sleep(max(began + count / fps - time.monotonic(), 0))
                if stop.is_set():
                    return
                self["allowed"] = min(first + count, self["played"] + 2)

        thread = threading.Thread(target=pace)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
