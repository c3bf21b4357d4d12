"""Where a vendor's software behaves in a way that its interface does not suggest."""

import os
import shutil
import subprocess
import venv
from pathlib import Path

import numpy as np
import pytest

from gestured_drivers.errors import DriverUnavailableError
from gestured_drivers.motion.performer import perform
from gestured_drivers.sensors import openni2, usb
from tests.drivers.standins.rig import SENSORS, UNPLUGGED, on_linux, on_windows, waits_for
from tests.support import gestured

WAVING = perform(["wave"], pause=0, x=0.6)


@pytest.fixture
def plug_in(tmp_path, monkeypatch):
    """Shows the processes that the test starts a USB bus of its own, with one Microsoft device."""
    (tmp_path / "sitecustomize.py").write_text(
        f"from gestured_drivers.sensors import usb; usb.DEVICES = usb.NODES = usb.Path({str(tmp_path)!r})"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)

    def plug_in(product, speed, permitted):
        (tmp_path / "1-1").mkdir()
        for name, value in {"idVendor": "045e", "idProduct": product, "speed": speed, "busnum": 1, "devnum": 7}.items():
            (tmp_path / "1-1" / name).write_text(f"{value}\n")
        if permitted:
            (tmp_path / "001").mkdir()
            (tmp_path / "001/007").touch()

    return plug_in


def test_a_kinect_that_is_unplugged_while_it_is_examined_is_absent(plug_in, tmp_path, monkeypatch):
    monkeypatch.setattr(usb, "DEVICES", tmp_path)
    plug_in("02ae", 480, permitted=True)
    assert usb.kinect_on_usb().model == "v1"
    (tmp_path / "1-1/devnum").unlink()
    assert usb.kinect_on_usb() is None


@pytest.mark.parametrize("name", SENSORS)
def test_a_sensor_may_take_its_time_over_the_first_frame(name, make_rig, monkeypatch):
    monkeypatch.setenv("STANDIN_WARM_UP", "5")
    rig = make_rig(name, WAVING)
    with rig.driver() as driver:
        rig.read(driver, 1)
        assert driver.attempts == 0


@on_windows
@pytest.mark.parametrize("spoilt", [1, 2], ids=["acquiring", "refreshing"])
def test_kinect2_skips_a_spoilt_frame_and_keeps_its_players(spoilt, make_rig):
    rig = make_rig("kinect2", WAVING)
    with rig.driver() as driver:
        (before,) = rig.read(driver, 1)
        rig["flags"] = spoilt
        (after,) = rig.read(driver, 1)
    assert rig["flags"] == 0
    assert [body.id for body in after.bodies] == [body.id for body in before.bodies] == [1]
    assert after.time < 0.1


@on_windows
def test_near_mode_is_refused_on_a_kinect_that_has_none(make_rig):
    rig = make_rig("kinect1", WAVING)
    with rig.driver(near=True) as driver, pytest.raises(DriverUnavailableError, match="no near mode"):
        rig.read(driver, 1)


@on_linux
def test_nite_gives_true_positions_through_libfreenect2s_bridge_with_no_display(make_rig, monkeypatch):
    monkeypatch.setenv("STANDIN_KINECT2", "1")
    for name in ("DISPLAY", "LIBFREENECT2_PIPELINE"):
        monkeypatch.delenv(name, raising=False)
    rig = make_rig("nite", WAVING)
    with rig.driver() as driver:
        (body,) = rig.read(driver, 5)[4].bodies
    np.testing.assert_allclose(body.positions, rig.recording.tracks[0].positions[4], atol=0.005)


@on_linux
@pytest.mark.parametrize(
    ("product", "speed", "permitted", "words"),
    [
        ("02c4", 5000, False, "udev rules"),
        ("02c4", 480, True, "USB 3 port"),
        ("02b0", 12, True, "no mains power"),
        ("02ae", 480, True, "no bridge to a Kinect v1"),
    ],
)
def test_a_kinect_that_its_bridge_leaves_out_is_explained(product, speed, permitted, words, make_rig, plug_in):
    plug_in(product, speed, permitted)
    rig = make_rig("nite", WAVING)
    rig["mode"] = UNPLUGGED
    with rig.driver() as driver:
        assert words in waits_for(driver)


@on_linux
def test_doctor_names_the_udev_rules(make_rig, plug_in):
    plug_in("02c4", 5000, permitted=False)
    said = gestured("doctor", "--driver", "nite", "--wait", 0).stdout
    assert "FAULT USB device" in said
    assert Path(said.partition("copy ")[2].partition(" to /etc/udev")[0].strip("'")).is_file()


@on_linux
def test_doctor_sees_a_bridge_that_debians_openni2_ignores_and_its_fix_works(make_rig, plug_in, tmp_path, monkeypatch):
    plug_in("02c4", 5000, permitted=True)
    rig, drivers = make_rig("nite", WAVING), tmp_path / "debian/OpenNI2/Drivers"
    drivers.mkdir(parents=True)
    shutil.copy(openni2.check_bridge("v2"), drivers)
    monkeypatch.delenv("OPENNI2_REDIST")
    shutil.copy(openni2.find_openni(), tmp_path / "debian/libOpenNI2.so.0")
    (tmp_path / "debian/libOpenNI2.so").symlink_to("libOpenNI2.so.0")
    monkeypatch.setenv("OPENNI2_REDIST", str(tmp_path / "debian"))
    with rig.driver() as driver:
        assert "lib*.so.0" in waits_for(driver)
        said = gestured("doctor", "--driver", "nite", "--wait", 0).stdout
        assert "FAULT OpenNI2 bridge" in said
        bridge, link = said.partition("sudo ln -s ")[2].split()[:2]
        Path(link).symlink_to(bridge)
        assert rig.read(driver, 2)[1].bodies


@on_windows
def test_a_sensors_child_starts_from_a_virtual_environment_and_stays_in_it(tmp_path):
    venv.create(tmp_path, system_site_packages=True)
    module = "from gestured_drivers.sensors.spawning import *"
    child = f"{module}; socket_to_parent().sendall(sys.prefix.encode())"
    parent = f"{module}; child, socket = spawn(['-c', {child!r}], {{}}, 2); print(socket.recv(999).decode())"
    said = subprocess.check_output([tmp_path / "Scripts/python.exe", "-c", parent], stdin=subprocess.DEVNULL, text=True)
    assert Path(said.strip()) == tmp_path
