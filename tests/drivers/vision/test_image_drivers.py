"""The drivers that track images, on real ones: through the real fakenect, OpenNI2 and OpenCV, and through stand-ins."""

import os
import shutil
import subprocess
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from gestured import subscribe
from gestured.testing import Daemon
from gestured_drivers.driver import DriverSettings, EndOfStream
from gestured_drivers.errors import DriverUnavailableError, InputError
from gestured_drivers.registry import open_driver
from gestured_drivers.sensors import camera
from gestured_drivers.vision.shots import Lens
from tests.drivers.standins.building import ONI_COLOUR, ONI_DEPTH, build
from tests.drivers.standins.clock import SteadyClock
from tests.drivers.standins.rig import IN_USE, PLUGGED, UNPLUGGED, ImageRig, on_linux, waits_for
from tests.drivers.vision.footage import REALSENSE, images_of, joint, tracked, two_people, write_video
from tests.support import gestured, refused, require, until

FRAMES = 6


@pytest.fixture(scope="module")
def scene(videos):
    """One real moment, held. Its depth is doubled, so that the image alone would give quite another distance."""
    colour, depth = (each[5] for each in two_people(videos))
    return colour, depth * 2


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    present = shutil.which("gcc") and shutil.which("fakenect") and Path("/usr/include/libfreenect.h").exists()
    require(present, "gcc, libfreenect-dev and libfreenect-bin")
    folder = tmp_path_factory.mktemp("libraries")
    build("freenect.c", folder / "libfreenect.so.0.5")
    build("webcam.c", folder / "webcam.so", "-ldl")
    return folder


@pytest.fixture
def plug_in(scene, videos, libraries, standins, tmp_path, monkeypatch):
    def plug_in(name, colour=scene[0], depth=scene[1]):
        for variable, value in {**standins, "STANDIN_TAPE": tmp_path / "tape"}.items():
            monkeypatch.setenv(variable, str(value))
        monkeypatch.setenv("LD_LIBRARY_PATH", str(libraries))
        if name != "camera":
            return ImageRig(name, tmp_path / "tape", [colour], [depth])
        monkeypatch.setenv("LD_PRELOAD", str(libraries / "webcam.so"))
        return ImageRig(name, tmp_path / "tape", images_of(videos / "utd_mhad/a3_s1_t1.mp4")[10:40])  # a wave

    return plug_in


def to_the_end(driver):
    frames = []
    with pytest.raises(EndOfStream):
        until(lambda: (frame := driver.read(1)) and frames.append(frame), 60)
    return frames


def with_people(driver, count=2):
    return until(lambda: (frame := driver.read(0.1)) and len(frame.bodies) == count and frame)


def assert_shows(frame, colour, depth, lens):
    """The same people, with the same arms raised, as the tracker finds in the images themselves."""
    expected = list(tracked([colour] * FRAMES, lens=lens, depths=[depth] * FRAMES))[-1]
    ours, right = (sorted(each.bodies, key=lambda body: body.positions[0, 0]) for each in (frame, expected))
    for body, true in zip(ours, right, strict=True):
        for name in ("Spine", "Head", "HandRight", "ElbowLeft"):
            assert np.linalg.norm(joint(body, name)) == pytest.approx(np.linalg.norm(joint(true, name)), abs=0.3)
            assert joint(body, name)[0] == pytest.approx(joint(true, name)[0], abs=0.12)


@on_linux
def test_freenect_through_the_real_fakenect(scene, libraries, tmp_path, monkeypatch):
    colour, depth = scene
    with np.errstate(divide="ignore"):
        disparity = np.where(depth > 0, (3.3309495161 - 1000 / depth) / 0.0030711016, 2047).round()
    (tmp_path / "rgb").write_bytes(b"P6 640 480 255\n" + colour[..., ::-1].tobytes())
    (tmp_path / "raw").write_bytes(b"P5 640 480 65535\n" + disparity.astype("<u2").tobytes())
    names = {
        f"{kind}-{1 + at / 15:.6f}-{at}.{end}": kind for at in range(900) for kind, end in (("d", "pgm"), ("r", "ppm"))
    }
    for name, kind in names.items():
        (tmp_path / name).symlink_to("raw" if kind == "d" else "rgb")
    (tmp_path / "INDEX.txt").write_text("".join(f"{name}\n" for name in names))
    for name in ("FAKENECT_PATH", "LD_LIBRARY_PATH"):
        monkeypatch.setenv(name, subprocess.check_output(["fakenect", tmp_path, "printenv", name], text=True).strip())
    with closing(open_driver("freenect", DriverSettings())) as driver:
        assert_shows(with_people(driver), colour, depth, Lens(525, (320, 240)))


@on_linux
@pytest.mark.parametrize(("name", "focal_length"), [("freenect", 525), ("openni", REALSENSE.focal_length)])
def test_a_depth_sensor_gives_people_and_comes_back_after_an_unplug(name, focal_length, plug_in, scene):
    rig = plug_in(name)
    with rig.driver() as driver, rig.running():
        before = with_people(driver)
        rig["mode"] = UNPLUGGED
        assert "plug" in waits_for(driver)
        while driver.read(0):
            pass
        rig["mode"] = PLUGGED
        after = with_people(driver)
    assert_shows(after, *scene, Lens(focal_length, (320, 240)))
    assert not {body.id for body in before.bodies} & {body.id for body in after.bodies}
    assert rig["misuses"] == 0


@on_linux
def test_openni_knows_the_optics_and_the_mirror_of_libfreenect2s_bridge(plug_in, scene, monkeypatch):
    monkeypatch.setenv("STANDIN_KINECT2", "1")
    monkeypatch.delenv("DISPLAY", raising=False)
    colour, depth = (np.ascontiguousarray(each[10:434, 100:612]) for each in scene)
    rig = plug_in("openni", colour, depth)
    with rig.driver() as driver, rig.running():
        assert_shows(with_people(driver), colour, depth, Lens(365.5, (256, 206)))


@on_linux
def test_openni_plays_a_file_from_the_real_recorder_to_its_end(plug_in, scene, tmp_path):
    rig, folder, take = plug_in("openni"), Path(os.environ["NITE2_REDIST"]), tmp_path / "take.oni"
    with rig.running():
        command = [folder / "record_oni", take, "standin://0", "45", ONI_DEPTH, ONI_COLOUR]
        subprocess.run(command, check=True, env={**os.environ, "LD_LIBRARY_PATH": os.environ["OPENNI2_REDIST"]})
    with rig.driver(sources=(str(take),)) as driver:
        assert to_the_end(driver)
    with rig.driver(sources=(str(take),), loop=True) as driver:  # a busy machine may miss most of one pass
        assert_shows(with_people(driver), *scene, Lens(REALSENSE.focal_length, (320, 240)))
    with (
        rig.driver(sources=(str(folder / "depth.oni"),)) as driver,
        pytest.raises(DriverUnavailableError, match="colour"),
    ):
        with_people(driver)
    take.write_bytes(take.read_bytes()[: take.stat().st_size // 8])
    with rig.driver(sources=(str(take),)) as driver, pytest.raises(InputError, match=r"take\.oni"):
        until(lambda: driver.read(1) and False, 60)


@on_linux
def test_auto_finds_a_kinect_without_nite(plug_in, monkeypatch):
    rig = plug_in("freenect")
    monkeypatch.delenv("NITE2_REDIST")
    with closing(open_driver("auto", DriverSettings())) as driver, rig.running():
        with_people(driver)
        assert driver.name == "freenect"


@on_linux
def test_auto_names_the_webcams_driver_and_never_opens_one(plug_in, monkeypatch):
    rig = plug_in("camera")
    for name in ("NITE2_REDIST", "OPENNI2_REDIST"):
        monkeypatch.delenv(name)
    with closing(open_driver("auto", DriverSettings(("7",)))) as driver:
        until(lambda: (driver.read(0.1), "openni" in driver.status.detail)[1], 60)
        assert "--driver camera" in driver.status.detail
    assert rig["asked"] == 0


@on_linux
def test_a_webcam_is_waited_for_and_its_faults_are_named(plug_in):
    rig = plug_in("camera")
    rig["mode"] = UNPLUGGED
    with rig.driver(sources=("7",)) as driver, rig.running():
        assert "there is no webcam /dev/video7" in waits_for(driver)
        rig["mode"] = IN_USE
        until(lambda: "close any program" in waits_for(driver), 60)
        rig["mode"] = PLUGGED
        with_people(driver, 1)
        rig["mode"] = UNPLUGGED
        assert "plug" in waits_for(driver)


@on_linux
def test_only_the_newest_image_of_a_webcam_is_tracked(plug_in):
    rig = plug_in("camera")
    with rig.driver(sources=("7",)) as driver:
        with rig.running():
            with_people(driver, 1)
        frames, before = [], driver.status.dropped_frames
        rig["allowed"] += 200
        while len(frames) + driver.status.dropped_frames - before < 200:
            frames.append(until(lambda: driver.read(0.5)))
        assert len(frames) < 100


@on_linux
def test_doctor_checks_a_webcam(plug_in):
    rig = plug_in("camera")
    with rig.running():
        said = gestured("doctor", "--driver", "camera", "--source", 7, "--wait", 30).stdout
    assert {"pose model", "sensor", "left and right"} <= {
        line[6:26].strip() for line in said.splitlines() if line.startswith("ok")
    }


def test_a_video_plays_at_its_own_pace(swiping, tmp_path, monkeypatch):
    monkeypatch.setattr(camera, "time", clock := SteadyClock())
    shots = camera._played(write_video(tmp_path / "clip.mp4", swiping[:10]), DriverSettings(), lambda _: True)
    assert np.diff([clock.now for _ in shots]) == pytest.approx([1 / 15] * 9, abs=1e-3)


def test_a_video_plays_through_the_daemon_and_no_image_leaves(swiping, tmp_path):
    video = write_video(tmp_path / "clip.mp4", swiping[:1] * 45)  # so the person is found whichever images are skipped
    with Daemon("run", "--driver", "camera", "--source", video, "--wait-for-subscriber") as daemon:
        began = time.time()
        with subscribe(daemon.endpoint, topics=["skeleton", "status"]) as events:
            seen = []
            while (event := next(events)).type == "skeleton" or event.state != "stopped":
                seen += [event] * (event.type == "skeleton")
        assert daemon.process.wait(60) == 0
    assert seen[-1].received - began > seen[-1].time - 0.1 > 0
    assert {body.body for event in seen for body in event.bodies} == {1}
    assert list(tmp_path.iterdir()) == [video]


def test_a_long_gap_in_a_video_is_no_fault(swiping, tmp_path):
    settings = DriverSettings((str(write_video(tmp_path / "slow.avi", swiping[:3], fps=0.2)),))
    with closing(open_driver("camera", settings)) as driver:
        assert to_the_end(driver)[-1].time >= 5
        assert driver.attempts == 0


def test_a_looped_video_goes_on_with_a_rising_clock(swiping, tmp_path):
    settings = DriverSettings((str(write_video(tmp_path / "clip.mp4", swiping[:10])),), loop=True)
    with closing(open_driver("camera", settings)) as driver:
        first = with_people(driver, 1)
        until(lambda: with_people(driver, 1).time > first.time + 2, 60)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--source", "nowhere.mp4"], "there is no file nowhere.mp4"),
        (["--source", "0", "--source", "1"], "one source"),
        (["--field-of-view", "1.2"], "in degrees"),
    ],
)
def test_a_wrong_camera_setting_is_refused(options, words):
    assert words in refused("run", "--driver", "camera", "--publish", "tcp://127.0.0.1:*", *options)
