"""Plays recordings, or images, through the stand-ins for the vendor libraries."""

import sys
import threading
import time
from contextlib import closing, contextmanager

import numpy as np

from gestured_drivers.driver import DriverSettings
from gestured_drivers.registry import open_driver
from gestured_drivers.skeleton import LAYOUTS
from tests.drivers.standins.building import environment_for
from tests.support import in_layout, until

__all__ = ["ImageRig", "Panel", "Rig", "environment_for"]

SENSORS = ["kinect1", "kinect2"] if sys.platform == "win32" else ["nite"]
PLUGGED, UNPLUGGED, HANGING, CRASHING, UNPOWERED, IN_USE, SILENT = range(7)
ENDLESS = 2**31 - 1
_FRAME = np.dtype([("time", "<f8"), ("up", "(4,)<f4"), ("bodies", [("id", "<u8"), ("joints", "(25,4)<f4")], 6)])
_PANEL = np.dtype(
    [(name, "<i4") for name in ("mode", "allowed", "played", "length", "held", "misuses", "flags", "asked")]
    + [("memory", "<i8"), ("handed_over", "<i8"), ("passed_on", "<i8")]
)

# A test for the other system is left out, not skipped.
_kept, _left_out = (lambda test: test), (lambda test: None)
on_windows, on_linux = (_kept, _left_out) if sys.platform == "win32" else (_left_out, _kept)


def waits_for(driver, timeout=60):
    """The cause for which the driver gives no frames."""
    return until(
        lambda: (driver.read(0.01), driver.status.detail not in ("", "starting"))[1] and driver.status, timeout
    ).detail


class Panel:
    """`panel[name]` is a field of tape.h's panel."""

    def __init__(self, path):
        self._panel = np.memmap(path, _PANEL, "r+", shape=(1,))

    def __getitem__(self, field):
        return int(self._panel[field][0])

    def __setitem__(self, field, value):
        self._panel[field] = value


class Rig(Panel):
    """One stand-in with a tape in it."""

    def __init__(self, name, recording, path, up=(0, 1, 0)):
        self.name, self.recording = name, in_layout(recording, LAYOUTS[name])
        frames = np.zeros(len(recording), _FRAME)
        frames["time"], frames["up"] = recording.times, (*up, 1)
        for slot, track in enumerate(self.recording.tracks):
            frames["bodies"]["id"][track.frames, slot] = 10 + track.body
            joints = np.dstack([track.positions, track.confidence])
            frames["bodies"]["joints"][track.frames, slot, : joints.shape[1]] = joints
        self._load(path, frames.tobytes(), len(frames))

    def _load(self, path, tape, length):
        path.write_bytes(bytes(_PANEL.itemsize) + tape)
        super().__init__(path)
        self["length"] = length

    def driver(self, **settings):
        return closing(open_driver(self.name, DriverSettings(**settings)))

    def read(self, driver, count, timeout=60):
        """Each frame is let go only when the last has been taken, so none is dropped however busy the machine."""
        frames, deadline = [], time.monotonic() + timeout
        self["allowed"] = max(self["allowed"], self["played"] + 1)
        while len(frames) < count:
            assert time.monotonic() < deadline, driver.status
            sent = self["passed_on"] == self["allowed"]
            if frame := driver.read(0.2):
                frames.append(frame)
                deadline = time.monotonic() + timeout
                self["allowed"] += len(frames) < count
            elif sent and not frames:  # the driver has skipped it
                self["allowed"] += 1
        return frames

    @contextmanager
    def running(self, fps=30):
        """Lets frames go at a sensor's own pace."""
        stop = threading.Event()

        def pace():
            began = time.monotonic()
            for count in range(1, ENDLESS):
                time.sleep(max(began + count / fps - time.monotonic(), 0))
                if stop.is_set():
                    return
                self["allowed"] = min(max(self["allowed"], self["played"]) + 1, self["played"] + 2)

        thread = threading.Thread(target=pace)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()


class ImageRig(Rig):
    """For the stand-ins of images.h. `colour` is in OpenCV's order, and `depth` in millimetres."""

    def __init__(self, name, path, colour, depth=None):
        import cv2

        self.name, (rows, columns, _) = name, colour[0].shape
        tape = [np.array([columns, rows], "<i4").tobytes()]
        for index, image in enumerate(colour):
            if depth is None:  # a webcam's YUYV
                tape += [cv2.cvtColor(image, cv2.COLOR_BGR2YUV_YUY2).tobytes(), bytes(3 * rows * columns)]
            else:
                tape += [cv2.cvtColor(image, cv2.COLOR_BGR2RGB).tobytes(), depth[index].tobytes()]
        self._load(path, b"".join(tape), len(colour))
