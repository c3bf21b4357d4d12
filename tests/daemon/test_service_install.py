"""`gestured service install` on Linux. tests/drivers/test_logon_task.py has the same for Windows."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gestured.service.units import UNITS
from gestured_drivers.vision import weights
from tests.drivers.vision.footage import require_pose_model
from tests.support import gestured, on_linux, refused, require, running

pytestmark = on_linux


def installed(folder, *options, **more):
    """The unit's file, once systemd has found no fault in it."""
    require(shutil.which("systemd-analyze"), "systemd-analyze")
    if "--system" in options and weights.has_packages():
        require_pose_model()
    done = gestured("service", "install", "--folder", folder, *options, **more)
    assert done.returncode == 0, done.stderr
    (unit,) = folder.glob("*.service")
    assert_sound(unit)
    return unit


def assert_sound(unit):
    verified = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (verified.returncode, verified.stderr) == (0, "")
    if "multi-user.target" in unit.read_text():
        command = ["systemd-analyze", "security", "--offline=true", "--threshold=25", unit]
        assert subprocess.run(command, capture_output=True).returncode == 0


def settings(unit, name):
    lines = unit.read_text().splitlines()
    return [word for line in lines if line.startswith(f"{name}=") for word in shlex.split(line.partition("=")[2])]


@pytest.mark.parametrize("kind", ["--system", "--user"])
def test_the_daemons_unit_runs_this_installation_with_the_sensors_variables(kind, tmp_path, monkeypatch):
    monkeypatch.setenv("LIBFREENECT2_PIPELINE", "cl")
    monkeypatch.setenv("NITE2_REDIST", "/opt/100% my NiTE")
    unit = installed(tmp_path, kind)
    assert_sound(UNITS / ("gestured.service" if kind == "--system" else "user/gestured.service"))
    assert settings(unit, "ExecStart") == [sys.executable, "-P", "-m", "gestured", "run"]
    assert {"LIBFREENECT2_PIPELINE=cl", "NITE2_REDIST=/opt/100%% my NiTE"} <= set(settings(unit, "Environment"))
    unit.write_text("mine")
    assert "--force" in refused("service", "install", kind, "--folder", tmp_path)
    assert unit.read_text() == "mine"


def test_a_system_service_gets_the_pose_model_a_webcam_and_the_graphics_card(tmp_path, monkeypatch):
    require_pose_model()
    unit = installed(tmp_path, "--system")
    folder = Path(dict(each.split("=") for each in settings(unit, "Environment"))[weights.VARIABLE])
    monkeypatch.setenv(weights.VARIABLE, str(folder))
    assert weights.load_weights()
    assert all(file.stat().st_mode & 0o004 for file in (folder, *folder.iterdir()))
    assert {"char-usb_device", "char-video4linux", "char-drm"} <= set(settings(unit, "DeviceAllow"))


@pytest.mark.parametrize("text", ["a\nExecStartPre=/bin/false", "a\rb", "caf\udce9"])
def test_no_path_or_option_can_add_a_setting(text, tmp_path, monkeypatch):
    install = ["service", "install", "--folder", tmp_path / "units"]
    assert "printable" in refused(*install, "--bridge", "osc", "--", "--to", text)
    monkeypatch.setenv("OPENNI2_REDIST", f"/opt/{text}")
    assert "printable" in refused(*install)
    assert not (tmp_path / "units").exists()


@pytest.mark.parametrize("kind", ["--system", "--user"])
def test_a_bridges_unit_starts_that_bridge(kind, tmp_path):
    nowhere = f"ipc://{tmp_path}/daemon"
    unit = installed(tmp_path, kind, "--bridge", "websocket", "--", "--port", 0, "--connect", nowhere)
    assert unit.name == "gestured-websocket.service"
    assert not settings(unit, "DeviceAllow") + settings(unit, "WatchdogSec")
    with running(*settings(unit, "ExecStart"), cwd="/", stderr=subprocess.STDOUT) as bridge:
        announced = next((line for line in bridge.stdout if "ws://127.0.0.1:" in line), None)
        bridge.kill()
    assert announced
    assert ":7558/" not in announced  # the default


@pytest.mark.parametrize("words", [["--config", "./my keys.toml"], ["--config=my keys.toml"]])
def test_the_key_bridge_waits_for_the_desktop_and_finds_its_files_from_anywhere(words, tmp_path):
    (tmp_path / "my keys.toml").write_text('[keys]\nclap = "space"')
    unit = installed(tmp_path, "--bridge", "keys", "--", *words, "--map", "kick=$", cwd=tmp_path)
    assert settings(unit, "ExecStart")[4:] == [
        *("bridge", "keys", "--config", str(tmp_path / "my keys.toml"), "--map", "kick=$$"),
    ]
    assert settings(unit, "WantedBy") == ["graphical-session.target"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--bridge", "midi"], "choose one of keys, mouse, osc, websocket"),
        (["--bridge", "keys"], "no gesture has a key"),
        (["--bridge", "mouse", "--system"], "needs your desktop"),
        (["--bridge", "osc", "--", "--too", "9000"], "No such option"),
        (["--bridge", "osc", "--", "--key", "nowhere.key_secret"], "No such file"),
        (["--", "--driver", "camera"], "configuration file"),
    ],
)
def test_a_service_that_could_not_start_is_refused(options, words, tmp_path):
    assert words in refused("service", "install", "--folder", tmp_path, *options)
    assert not any(tmp_path.iterdir())
