"""Checks each thing that a sensor needs, in the order in which they build on one another."""

import platform
import shlex
import sys
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import partial
from importlib.metadata import version
from typing import NamedTuple

from gestured.service.units import UDEV_RULES
from gestured_drivers.driver import Driver, DriverSettings, EndOfStream
from gestured_drivers.errors import InputError
from gestured_drivers.registry import SENSORS, open_driver
from gestured_drivers.sensors import freenect, kinect1, kinect2, nite, openni2, usb
from gestured_drivers.skeleton import LOST, Body, Frame, Layout
from gestured_drivers.vision import weights


def _pose_model() -> object:
    weights.check_packages()
    weights.load_weights()
    return weights.weights_folder()


_SOFTWARE: dict[str, dict[str, Callable[[], object]]] = {
    "kinect2": {"Kinect runtime 2.0": kinect2.check_runtime, "pykinect2": kinect2.bindings_file},
    "kinect1": {"Kinect runtime 1.8": kinect1.check_runtime},
    "nite": {
        "OpenNI2": openni2.find_openni,
        "NiTE2": nite.find_nite,
        "NiTE's data": nite.check_data,
        "openni package": nite.check_package,
    },
    "freenect": {"libfreenect": freenect.find_freenect, "pose model": _pose_model},
    "openni": {"OpenNI2": openni2.find_openni, "pose model": _pose_model},
    "camera": {"pose model": _pose_model},
}
_FOR_THIS_SYSTEM = ("kinect2", "kinect1") if sys.platform == "win32" else ("freenect", "openni")
_NO_RULES = f"copy {shlex.quote(str(UDEV_RULES))} to /etc/udev/rules.d, join the group video, and plug it in again"
_LEAST_FPS, _LEAST_FPS_BY_IMAGE = 25, 14  # a webcam halves its rate in dim light, and gestures still work
_RATE_SECONDS = 2.0
_RAISED = 0.15  # metres above the shoulder


class Finding(NamedTuple):
    what: str
    fine: bool | None  # None: it does not matter here
    detail: str  # the fix, if it is not fine


def examine(settings: DriverSettings, patience: float, ask: Callable[[str], None]) -> Iterator[Finding]:
    """`patience` is the seconds to wait for the sensor, and then for a raised hand."""
    yield Finding("system", True, f"{platform.system()} {platform.machine()}, Python {platform.python_version()}")
    yield Finding(
        "packages", True, ", ".join(f"{name} {version(name)}" for name in ("gestured", "numba", "numpy", "pyzmq"))
    )
    sensors = SENSORS if settings.name == "auto" else [name for name in _SOFTWARE if name == settings.name]
    software = {name: list(_until_a_fault(_SOFTWARE[name])) for name in sensors}
    usable = [name for name, findings in software.items() if findings[-1].fine]
    needed = usable or [name for name in sensors if name in (*_FOR_THIS_SYSTEM, settings.name)]
    shown = dict.fromkeys(finding for name in needed for finding in software[name])
    yield from shown
    for others in dict.fromkeys(findings[-1] for findings in software.values() if findings[-1] not in shown):
        yield others._replace(fine=None)
    if sys.platform == "linux" and not settings.sources and {"nite", "freenect", "openni"} & set(needed):
        yield from _usb_findings(usable)
    if usable or not sensors:
        try:
            with closing(open_driver(settings.name, settings)) as driver:
                yield from _live(driver, patience, ask)
        except InputError as error:
            yield Finding("driver", False, str(error))
    elif settings.name == "auto":
        yield Finding("webcam", None, "to check one, use --driver camera")


def _until_a_fault(checks: dict[str, Callable[[], object]]) -> Iterator[Finding]:
    for what, check in checks.items():
        yield (finding := _tried(what, check))
        if not finding.fine:
            return


def _tried(what: str, check: Callable[[], object]) -> Finding:
    try:
        return Finding(what, True, str(check() or ""))
    except InputError as error:
        return Finding(what, False, str(error))


def _usb_findings(usable: list[str]) -> Iterator[Finding]:
    if not (kinect := usb.kinect_on_usb()):
        yield Finding("USB device", None, "no Kinect")  # another sensor may do; the last check will tell
        return
    fault = f"no permission: {_NO_RULES}" if kinect.fault == usb.NO_PERMISSION else kinect.fault
    yield Finding("USB device", fault is None, fault or f"Kinect {kinect.model}")
    if {"nite", "openni"} & set(usable) and not (kinect.model == "v1" and "freenect" in usable):
        yield _tried("OpenNI2 bridge", partial(openni2.check_bridge, kinect.model))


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
    enough = fps >= (_LEAST_FPS_BY_IMAGE if driver.name in ("camera", "freenect", "openni") else _LEAST_FPS)
    fix = ": give the sensor a USB controller of its own, close other programs, and turn on more light"
    yield Finding("frame rate", enough, f"{fps:.0f} a second" + fix * (not enough))
    ask("Stand two metres from the sensor, face it, and raise your right hand.")
    yield _sides(_frames(driver, patience))


def _is_raised(body: Body, layout: Layout, side: str) -> bool:
    """A lost joint lies anywhere, and often at the height of the sensor."""
    arm = [layout.side("Shoulder", side), layout.side("Hand", side)]
    shoulder, hand = body.positions[arm, 1]
    return bool(body.confidence[arm].min() > LOST and hand - shoulder > _RAISED)


def _sides(frames: Iterator[Frame]) -> Finding:
    run, latest, anyone = 0, "", False
    for frame in frames:
        anyone = anyone or bool(frame.bodies)
        raised = "".join(
            side for body in frame.bodies for side in ("Left", "Right") if _is_raised(body, frame.layout, side)
        )
        run, latest = run + 1 if raised == latest else 0, raised
        if run >= 8 and raised in ("Left", "Right"):
            fix = "that looked like the left hand: change mirror under [driver] in the configuration, or use --mirror"
            return Finding("left and right", raised == "Right", "" if raised == "Right" else fix)
    return Finding(
        "left and right",
        False,
        "no single raised hand was seen: try again" if anyone else "nobody was seen: step back until you are in view",
    )
