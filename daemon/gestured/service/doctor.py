"""Checks each thing that a sensor needs, in the order in which they build on one another."""

import os
import platform
import sys
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from gestured.config import DriverConfig, driver_of
from gestured.service.units import UNITS
from gestured_drivers.driver import Driver, EndOfStream
from gestured_drivers.errors import InputError
from gestured_drivers.sensors import kinect1, kinect2, nite
from gestured_drivers.skeleton import Frame

USB_DEVICES = Path("/sys/bus/usb/devices")
USB_NODES = Path("/dev/bus/usb")
_MICROSOFT = "045e"
_CAMERAS = {"02ae": "v1", "02bf": "v1", "02c4": "v2", "02d8": "v2"}
_V1_MOTORS = ("02b0", "02c2")  # these show up on USB power alone
_SOFTWARE: dict[str, dict[str, Callable[[], object]]] = {
    "kinect2": {"Kinect runtime 2.0": kinect2.check_runtime, "pykinect2": kinect2.bindings_file},
    "kinect1": {"Kinect runtime 1.8": kinect1.check_runtime},
    "nite": {
        "openni package": nite.check_package,
        "OpenNI2": nite.find_openni,
        "NiTE2": nite.find_nite,
        "NiTE's data": nite.check_data,
    },
}
_LEAST_FPS = 25
_RATE_SECONDS = 2.0
_RAISED = 0.15  # metres above the shoulder


class Finding(NamedTuple):
    what: str
    fine: bool | None  # None: it does not matter here
    detail: str  # the fix, if it is not fine


def examine(config: DriverConfig, patience: float, ask: Callable[[str], None]) -> Iterator[Finding]:
    """`patience` is the seconds to wait for the sensor, and then for a raised hand."""
    yield Finding("system", True, f"{platform.system()} {platform.machine()}, Python {platform.python_version()}")
    yield Finding(
        "packages", True, ", ".join(f"{name} {version(name)}" for name in ("gestured", "numba", "numpy", "pyzmq"))
    )
    sensors = [name for name in _SOFTWARE if config.name in (name, "auto")]
    software = {name: [_tried(what, check) for what, check in _SOFTWARE[name].items()] for name in sensors}
    usable = [name for name, findings in software.items() if all(finding.fine for finding in findings)]
    for name, findings in software.items():
        beside_the_point = name not in usable and (
            usable or (config.name == "auto" and name != "nite" and sys.platform != "win32")
        )
        yield from (
            [next(each for each in findings if not each.fine)._replace(fine=None)] if beside_the_point else findings
        )
    if "nite" in sensors and sys.platform == "linux" and not config.source:
        yield from usb_findings()
    if usable or not sensors:
        try:
            with closing(driver_of(config)) as driver:
                yield from _live(driver, patience, ask)
        except InputError as error:
            yield Finding("driver", False, str(error))


def _tried(what: str, check: Callable[[], object]) -> Finding:
    try:
        return Finding(what, True, str(check() or ""))
    except InputError as error:
        return Finding(what, False, str(error))


def usb_findings(devices: Path = USB_DEVICES, nodes: Path = USB_NODES) -> Iterator[Finding]:
    def read(device: Path, name: str) -> str:
        return (device / name).read_text().strip()

    ours = {
        read(vendor.parent, "idProduct"): vendor.parent
        for vendor in devices.glob("*/idVendor")
        if vendor.read_text().strip() == _MICROSOFT
    }
    product = next((each for each in ours if each in _CAMERAS), None)
    if product is None:
        unpowered = any(motor in ours for motor in _V1_MOTORS)
        yield Finding(
            "USB device",
            False,
            "no mains power: plug in its power supply"
            if unpowered
            else "no Kinect on USB: plug in its power supply and its cable",
        )
        return
    if _CAMERAS[product] == "v2" and float(read(ours[product], "speed")) < 5000:
        yield Finding("USB device", False, "the Kinect v2 is in a USB 2 port: move it to a USB 3 port")
    else:
        yield Finding("USB device", True, f"Kinect {_CAMERAS[product]}")
    node = nodes / f"{int(read(ours[product], 'busnum')):03}" / f"{int(read(ours[product], 'devnum')):03}"
    allowed = os.access(node, os.R_OK | os.W_OK)
    fix = f"copy {UNITS / '60-gestured-kinect.rules'} to /etc/udev/rules.d, join the group video, and plug it in again"
    yield Finding("USB permissions", allowed, str(node) if allowed else fix)


def _frames(driver: Driver, seconds: float) -> Generator[Frame, None, None]:
    deadline = time.monotonic() + seconds
    try:
        while time.monotonic() < deadline:
            if frame := driver.read(0.2):
                yield frame
    except EndOfStream:
        return


def _live(driver: Driver, patience: float, ask: Callable[[str], None]) -> Iterator[Finding]:
    first = next(_frames(driver, patience), None)
    yield Finding(
        "sensor",
        first is not None,
        f"{driver.name}, {len(first.layout.joints)} joints" if first else driver.status.detail,
    )
    if first is None:
        return
    fps = sum(1 for _ in _frames(driver, _RATE_SECONDS)) / _RATE_SECONDS
    fix = ": give the sensor a USB controller of its own, close other programs, and turn on more light"
    yield Finding("frame rate", fps >= _LEAST_FPS, f"{fps:.0f} a second" + fix * (fps < _LEAST_FPS))
    ask("Stand two metres from the sensor, face it, and raise your right hand.")
    yield _sides(_frames(driver, patience))


def _sides(frames: Iterator[Frame]) -> Finding:
    run, latest, anyone = 0, "", False
    for frame in frames:
        anyone = anyone or bool(frame.bodies)
        heights = [
            (
                side,
                body.positions[frame.layout.side("Hand", side), 1]
                - body.positions[frame.layout.side("Shoulder", side), 1],
            )
            for body in frame.bodies
            for side in ("Left", "Right")
        ]
        raised = "".join(side for side, height in heights if height > _RAISED)
        run, latest = run + 1 if raised == latest else 0, raised
        if run >= 8 and raised in ("Left", "Right"):
            fix = "that looked like the left hand: change mirror under [driver] in the configuration, or use --mirror"
            return Finding("left and right", raised == "Right", "" if raised == "Right" else fix)
    return Finding(
        "left and right",
        False,
        "no single raised hand was seen: try again"
        if anyone
        else "nobody was seen: step back until your whole body is in view",
    )
