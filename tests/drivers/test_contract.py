"""One contract that every driver passes. Each is shown the same two people, and must yield the same frames."""

import socket
import threading
import time
from contextlib import ExitStack, closing
from itertools import cycle

import numpy as np
import pytest

from gestured.testing import Daemon
from gestured_drivers.driver import DriverSettings
from gestured_drivers.files import write_recording
from gestured_drivers.motion.performer import perform
from gestured_drivers.registry import open_driver
from gestured_drivers.skeleton import LAYOUTS, NITE
from gestured_drivers.sources import osceleton
from tests.drivers.standins.rig import SENSORS
from tests.drivers.test_osceleton import bundles
from tests.support import free_port, in_layout, together, until

PAIR = together(perform(["wave"] * 3, pause=0), perform(["wave"] * 3, pause=0, seed=1))


@pytest.fixture(params=[*SENSORS, "auto", "osceleton", "relay", "replay", "synthetic"])
def opened(request, tmp_path, monkeypatch):
    """Gives a new driver each time it is called."""
    name, sources = request.param, ()
    with ExitStack() as stack:
        write_recording(tmp_path / "pair.skel", PAIR)
        if name in (*SENSORS, "auto"):
            stack.enter_context(
                request.getfixturevalue("make_rig")(SENSORS[-1] if name == "auto" else name, PAIR).running()
            )
        elif name == "relay":
            sources = (
                stack.enter_context(
                    Daemon("replay", tmp_path / "pair.skel", "--loop", "--wait-for-subscriber")
                ).endpoint,
            )
        elif name == "osceleton":
            sources = (str(free_port(socket.SOCK_DGRAM)),)
            monkeypatch.setattr(osceleton, "_GONE", np.inf)  # or a stall of the sender would give everyone a new id
            stop = threading.Event()
            stack.callback(stop.set)
            threading.Thread(target=_send_as_osceleton, args=(int(sources[0]), stop)).start()
        else:
            sources = ("wave", "wave") if name == "synthetic" else (str(tmp_path / "pair.skel"),)
        yield lambda: stack.enter_context(closing(open_driver(name, DriverSettings(sources))))


def _send_as_osceleton(port, stop):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        for frame in cycle(in_layout(PAIR, NITE)):
            if stop.wait(1 / 30):
                return
            for packet in list(bundles(frame)):
                sender.sendto(packet, ("127.0.0.1", port))


def test_a_driver_yields_people_in_the_sdks_axes(opened):
    began, driver = time.monotonic(), opened()
    frames = [until(lambda: driver.read(0.1)) for _ in range(75)]
    layout = frames[0].layout
    assert layout in LAYOUTS.values()
    assert driver.name != "auto"
    assert driver.status.state == "running"
    assert 0 <= frames[0].time <= driver.status.dropped_frames / 20
    assert (np.diff([frame.time for frame in frames]) > 0).all()
    assert 1.5 < frames[-1].time < time.monotonic() - began + 1

    pairs = [frame.bodies for frame in frames if len(frame.bodies) == 2]
    assert len(pairs) > 50
    assert {tuple(body.id for body in pair) for pair in pairs} == {(1, 2)}
    positions = np.array([[body.positions for body in pair] for pair in pairs])
    confidence = np.array([[body.confidence for body in pair] for pair in pairs])
    assert positions.dtype == confidence.dtype == np.float32
    assert positions.shape[2:] == (len(layout.joints), 3)
    assert (confidence == 1).all()

    def joint(part, side):
        return positions[:, :, layout.side(part, side)]

    assert 2.2 < np.median(positions[..., 2]) < 2.8  # metres, away from the sensor
    assert 0.3 < np.median(joint("Shoulder", "Right")[..., 0] - joint("Shoulder", "Left")[..., 0]) < 0.4
    raised, hanging = (joint("Hand", side)[..., 1].max() for side in ("Right", "Left"))
    assert raised > joint("Shoulder", "Right")[..., 1].max() > hanging


def test_a_driver_keeps_to_its_timeout_and_closes_promptly(opened):
    def seconds():
        driver, began = opened(), time.monotonic()
        for _ in range(5):
            driver.read(0.01)
        driver.close()
        return time.monotonic() - began

    assert any(seconds() < 3 for _ in range(5))  # a slow driver is slow each time, and a busy machine is not
