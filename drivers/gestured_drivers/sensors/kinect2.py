"""The `kinect2` driver: Kinect for Windows SDK 2.0, through pykinect2's COM bindings."""

import ctypes
import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from gestured_drivers.driver import Driver, DriverSettings
from gestured_drivers.errors import DriverUnavailableError
from gestured_drivers.sensors.reports import SILENCE, SILENT, WARM_UP, Patience, Reading, SensorFault
from gestured_drivers.sensors.supervisor import Supervised
from gestured_drivers.sensors.windows import load_library, require_runtime
from gestured_drivers.skeleton import KINECT2, Body, Frame, HandState

_JOINT = np.dtype([("type", "<i4"), ("position", "(3,)<f4"), ("state", "<i4")])
_SLOTS = 6
_WAIT_MS = 100  # the event is known to go astray, so the reader is asked at least this often
_POLL = 0.004  # seconds, where the reader offers no event
_UNAVAILABLE = "no sensor: check its power supply, and that it is in a USB 3 port"

# pykinect2 0.1.0 was generated for 32-bit Python 2 and an old comtypes. Its asserts of sizes go by `optimize`.
PATCHES = {
    "from comtypes import _check_version; _check_version('')": "",  # fails on any current comtypes
    "INT_PTR = c_int": "INT_PTR = c_ssize_t",  # the SDK writes a whole pointer to it
}


def check_runtime() -> None:
    require_runtime("kinect2", "Kinect20", "Kinect for Windows Runtime 2.0")


def open_driver(settings: DriverSettings) -> Driver:
    check_runtime()
    bindings_file()
    return Supervised("kinect2", KINECT2, settings)


def bindings_file() -> Path:
    package = find_spec("pykinect2")
    if package is None or package.origin is None or find_spec("comtypes") is None:
        raise DriverUnavailableError('kinect2 needs pykinect2: in the checkout, run pip install ".[kinect2]"')
    return Path(package.origin).with_name("PyKinectV2.py")


def load_bindings(patches: dict[str, str] = PATCHES, optimize: int = 1) -> ModuleType:
    """pykinect2's interfaces, without its runtime class, which yields no bodies on current Python and numpy."""
    source = bindings_file().read_text("latin-1")
    for old, new in patches.items():
        source = source.replace(old, new)
    bindings = ModuleType("PyKinectV2")
    exec(compile(source, "PyKinectV2.py", "exec", optimize=optimize), bindings.__dict__)
    return bindings


def sense(_: DriverSettings) -> Generator[Reading | str, None, None]:
    library, sdk = load_library("Kinect20"), load_bindings()
    sensor = ctypes.POINTER(sdk.IKinectSensor)()
    if code := library.GetDefaultKinectSensor(ctypes.byref(sensor)):
        raise SensorFault(f"the Kinect service does not answer (error {code & 0xFFFFFFFF:08X}): restart it")
    try:
        sensor.Open()
        try:
            yield from _readings(sdk, sensor)
        finally:
            sensor.Close()
    except sdk.COMError as error:
        raise SensorFault(f"the SDK reports error {error.hresult & 0xFFFFFFFF:08X}") from error


def _readings(sdk: ModuleType, sensor: Any) -> Iterator[Reading | str]:
    reader = sensor.BodyFrameSource.OpenReader()
    wait_for = load_library("kernel32").WaitForSingleObject
    try:
        event = reader.SubscribeFrameArrived()
    except (sdk.COMError, OSError):
        event = 0
    slots = _Slots(sdk)
    patience = Patience(WARM_UP)
    while True:
        if not event:
            time.sleep(_POLL)
        elif wait_for(ctypes.c_void_p(event), _WAIT_MS) == 0:
            with suppress(sdk.COMError):
                reader.GetFrameArrivedEventData(event)  # resets the event
        if reading := slots.read(reader):
            patience = Patience(SILENCE)
            yield reading
        elif not sensor.IsAvailable:  # the SDK reconnects by itself
            yield _UNAVAILABLE
            time.sleep(0.2)
            patience = Patience(WARM_UP)
        elif patience.has_run_out():
            raise SensorFault(SILENT)
        else:
            yield ""


class _Slots:
    """The SDK's six body objects, which it makes once and then refreshes."""

    def __init__(self, sdk: ModuleType) -> None:
        self._sdk = sdk
        self._pointers = (ctypes.POINTER(sdk.IBody) * _SLOTS)()
        self._bodies: list[Any] = []
        self._joints = (sdk._Joint * len(KINECT2.joints))()

    def read(self, reader: Any) -> Reading | None:
        """None if there is no new frame. A sensor spoils one now and then; if it spoils them all, that is silence."""
        try:
            return self._reading(reader)
        except self._sdk.COMError:
            return None

    def _reading(self, reader: Any) -> Reading:
        frame = reader.AcquireLatestFrame()
        frame.GetAndRefreshBodyData(_SLOTS, self._pointers)
        seconds, floor = frame.RelativeTime / 1e7, frame.FloorClipPlane
        del frame  # releases it; the SDK gives no other until then
        # Indexing makes a wrapper that releases the body when it goes, so it must happen only once.
        self._bodies = self._bodies or list(self._pointers)
        bodies = tuple(self._body(body) for body in self._bodies if body.IsTracked)
        return Reading(Frame(seconds, KINECT2, bodies), (floor.x, floor.y, floor.z))

    def _body(self, body: Any) -> Body:
        body.GetJoints(len(self._joints), self._joints)
        joints = np.frombuffer(self._joints, _JOINT)
        hands = HandState(body.HandLeftState), HandState(body.HandRightState)
        return Body(body.TrackingId, joints["position"].copy(), (joints["state"] / 2).astype(np.float32), hands)
