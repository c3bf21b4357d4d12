"""What Linux knows of a Kinect on USB. The libraries only say that they have found no device, and never why."""

import os
from pathlib import Path
from typing import NamedTuple

DEVICES, NODES = Path("/sys/bus/usb/devices"), Path("/dev/bus/usb")
_MICROSOFT = "045e"
_CAMERAS = {"02ae": "v1", "02bf": "v1", "02c4": "v2", "02d8": "v2"}
_V1_MOTORS = ("02b0", "02c2")  # these show up on USB power alone
_USB_3 = 5000  # megabits a second

NO_SENSOR = "no sensor: plug in its power supply and its USB cable"
NO_PERMISSION = "no permission for the Kinect on USB: install the udev rules, as gestured doctor explains"


class Kinect(NamedTuple):
    model: str  # v1 or v2
    fault: str | None


def kinect_on_usb() -> Kinect | None:
    try:
        return _kinect()
    except OSError:  # a device was unplugged meanwhile
        return None


def _kinect() -> Kinect | None:
    def read(device: Path, name: str) -> str:
        return (device / name).read_text().strip()

    devices = (vendor.parent for vendor in DEVICES.glob("*/idVendor"))
    ours = {read(device, "idProduct"): device for device in devices if read(device, "idVendor") == _MICROSOFT}
    product = next((each for each in ours if each in _CAMERAS), None)
    if product is None:
        unpowered = any(motor in ours for motor in _V1_MOTORS)
        return Kinect("v1", "no mains power: plug in the Kinect's power supply") if unpowered else None
    model, device = _CAMERAS[product], ours[product]
    if model == "v2" and float(read(device, "speed")) < _USB_3:
        return Kinect(model, "the Kinect v2 is in a USB 2 port: move it to a USB 3 port")
    node = NODES / f"{int(read(device, 'busnum')):03}" / f"{int(read(device, 'devnum')):03}"
    return Kinect(model, None if os.access(node, os.R_OK | os.W_OK) else NO_PERMISSION)
