import random
import socket
from contextlib import closing

import numpy as np
import pytest
from pythonosc.osc_bundle_builder import OscBundleBuilder
from pythonosc.osc_message_builder import OscMessageBuilder

from gestured_drivers.driver import DriverSettings
from gestured_drivers.errors import InputError
from gestured_drivers.motion.performer import perform
from gestured_drivers.registry import open_driver
from gestured_drivers.skeleton import NITE
from gestured_drivers.sources import osceleton
from tests.drivers.standins.clock import SteadyClock
from tests.support import free_port, in_layout

NAMES = [
    "head",
    "neck",
    "l_shoulder",
    "r_shoulder",
    "l_elbow",
    "r_elbow",
    "l_hand",
    "r_hand",
    "torso",
    "l_hip",
    "r_hip",
    "l_knee",
    "r_knee",
    "l_foot",
    "r_foot",
]
FRAME = next(iter(in_layout(perform([]), NITE)))


def message(address, *arguments):
    builder = OscMessageBuilder(address)
    for argument in arguments:
        builder.add_arg(argument)
    return builder.build()


def bundles(frame, without=(), reversed_image=False):
    """As OSCeleton sends them. Without its -r, it tracks in an image that is not mirrored as the SDK's is."""
    for body in (frame if reversed_image else frame.mirrored()).bodies:
        bundle = OscBundleBuilder(0)
        for name, (x, y, z) in zip(NAMES, (1000 * body.positions).tolist(), strict=True):
            if name not in without:
                bundle.add_content(message("/joint", name, body.id, (1280 - x) / 2560, (960 - y) / 1920, z / 1280))
        yield bundle.build().dgram


@pytest.fixture(autouse=True)
def steady_clock(monkeypatch):
    clock = SteadyClock()
    for module in ("time", "select"):
        monkeypatch.setattr(osceleton, module, clock)


@pytest.fixture
def link():
    port = free_port(socket.SOCK_DGRAM)
    with (
        closing(open_driver("osceleton", DriverSettings((str(port),)))) as driver,
        socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender,
    ):
        yield driver, lambda packet: sender.sendto(packet, ("127.0.0.1", port))


def test_an_omitted_joint_is_lost_and_a_lost_user_leaves(link):
    driver, send = link
    assert driver.status.state == "waiting"
    send(next(bundles(FRAME, without=["r_hand"])))
    (body,) = driver.read(1).bodies
    assert body.confidence.tolist() == [name != "l_hand" for name in NAMES]
    np.testing.assert_allclose(body.positions[7], FRAME.bodies[0].positions[7], atol=1e-5)
    send(message("/lost_user", 1).dgram)
    assert driver.read(1).bodies == ()
    send(next(bundles(FRAME)))
    assert driver.read(1).bodies[0].id != body.id


@pytest.mark.parametrize("reversed_image", [False, True])
def test_left_and_right_are_the_persons_own(reversed_image):
    port, waving = free_port(socket.SOCK_DGRAM), list(in_layout(perform(["wave"], pause=0), NITE))[30]
    with (
        closing(open_driver("osceleton", DriverSettings((str(port),), mirror=reversed_image))) as driver,
        socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender,
    ):
        sender.sendto(next(bundles(waving, reversed_image=reversed_image)), ("127.0.0.1", port))
        np.testing.assert_allclose(driver.read(1).bodies[0].positions, waving.bodies[0].positions, atol=1e-5)


def test_someone_without_a_skeleton_yet_is_told_what_to_do(link):
    driver, send = link
    bundle = OscBundleBuilder(0)
    bundle.add_content(message("/user/1", 0.5, 0.5, 2.0))
    send(bundle.build().dgram)
    assert driver.read(0.2) is None
    assert driver.status.dropped_frames == 0
    assert "sees someone" in driver.status.detail


def test_malformed_packets_are_dropped_and_counted(link):
    driver, send = link
    negative_size = b"#bundle\0" + bytes(8) + b"\xff\xff\xff\xfc"
    bad = [
        b"",
        b"junk",
        b"/joint\0\0,sifff\0\0",
        negative_size,
        message("/joint", "head", 1).dgram,
        b"/\xff\xfe\0",
        bytes(5000),
    ]
    for packet in bad:
        send(packet)
    assert driver.read(0.2) is None
    assert driver.status.dropped_frames == len(bad)
    send(next(bundles(FRAME)))
    assert len(driver.read(1).bodies) == 1


def test_mangled_packets_give_only_sound_frames(link):
    driver, send = link
    rng, good = random.Random(1), next(bundles(FRAME))
    for _ in range(300):
        packet = bytearray(good)
        for _ in range(3):
            packet[rng.randrange(len(packet))] = rng.randrange(256)
        send(packet)
        frame = driver.read(0)
        assert frame is None or all(np.isfinite(body.positions).all() for body in frame.bodies)
    assert driver.status.dropped_frames > 0


def test_a_flood_is_dropped_and_leaves_no_backlog(link, monkeypatch):
    driver, send = link
    monkeypatch.setattr(osceleton, "MAX_PACKETS_A_SECOND", 20)
    for _ in range(60):
        send(next(bundles(FRAME)))
    assert sum(driver.read(0.1) is not None for _ in range(8)) == 4
    assert driver.status.dropped_frames == 56


def test_real_messages_of_two_people(link, datasets):
    driver, send = link
    frames = []
    for line in (datasets / "samples/osceleton_two_people.txt").read_text().splitlines()[:2500]:
        delay, _, address, *fields = line.rstrip(";").split()
        while float(delay) > 10 and (frame := driver.read(0.005)):
            frames.append(frame)
        send(
            message(
                address,
                *([fields[0], int(fields[1]), *map(float, fields[2:])] if address == "/joint" else map(int, fields)),
            ).dgram
        )
    assert len(frames) > 50
    assert driver.status.dropped_frames == 0
    assert any(0 < body.confidence.sum() < 15 for frame in frames for body in frame.bodies)


def test_it_listens_on_loopback_unless_told_otherwise():
    with pytest.raises(InputError, match="--insecure"):
        open_driver("osceleton", DriverSettings(("0.0.0.0:7110",)))
