"""The sensor drivers, with the real Python packages, against stand-ins. test_under_wine.py runs the Windows ones."""

import os
import subprocess
import sys
import time
from collections import Counter
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import asdict
from scipy.spatial.transform import Rotation

from gestured import Recognizer, read_recording, subscribe
from gestured.service.doctor import _sides
from gestured.testing import Daemon
from gestured_drivers.driver import DriverSettings, EndOfStream
from gestured_drivers.errors import DriverUnavailableError
from gestured_drivers.motion.performer import perform
from gestured_drivers.recording import Recording
from gestured_drivers.registry import open_driver
from gestured_drivers.sensors import kinect2, supervisor
from gestured_drivers.skeleton import HandState
from tests.drivers.standins.clock import SteadyClock
from tests.drivers.standins.rig import (
    CRASHING,
    HANGING,
    IN_USE,
    PLUGGED,
    SENSORS,
    SILENT,
    UNPLUGGED,
    UNPOWERED,
    on_linux,
    on_windows,
    waits_for,
)
from tests.support import GESTURED, changed, gestured, mirrored, running, together, until

# benchmarks/sensors.py runs these tests at their full length.
pytestmark = pytest.mark.timeout(900)
ENDURANCE = os.environ.get("GESTURED_ENDURANCE")
FRAMES, CYCLES = (100_000, 50) if ENDURANCE else (6000, 3)
PAIR = together(perform(["wave"]), perform(["kick", "clap"], seed=1))

each_sensor = pytest.mark.parametrize("name", SENSORS)


@each_sensor
def test_two_real_people_give_the_events_of_detect(name, make_rig, datasets, starter):
    people = together(*(read_recording(datasets / "precog" / file) for file in ("Seq1_7.csv", "Seq4_1.csv")))
    rig = make_rig(name, people)
    # NiTE has no skeleton in a user's first frame, and only a file gives it the recording's own times.
    sources = (str(Path(os.environ["NITE2_REDIST"], "depth.oni")),) if name == "nite" else ()
    expected = Recognizer(starter).run(rig.recording.cut(name == "nite", len(people)))
    recognizer = Recognizer(starter)
    with rig.driver(sources=sources) as driver:
        found = [event for frame in rig.read(driver, len(people)) for event in recognizer.step(frame)]
    assert {event.body for event in expected} == {1, 2}
    assert sorted((each.gesture, round(each.time * 30)) for each in found) == sorted(
        (each.gesture, round(each.time * 30)) for each in expected
    )


@each_sensor
def test_a_tilted_sensor_changes_nothing(name, make_rig):
    tilt = Rotation.from_rotvec([0.3, 0, -0.1]).as_matrix()
    level = make_rig(name, PAIR).recording
    rig = make_rig(name, changed(PAIR, lambda positions: positions @ tilt.T), up=tilt[:, 1])
    with rig.driver() as driver:
        bodies = sorted(rig.read(driver, 5)[4].bodies, key=lambda body: body.positions[0, 0])
    np.testing.assert_allclose(bodies[0].positions, level.tracks[0].positions[4], atol=1e-4)


@each_sensor
def test_the_mirror_setting_undoes_a_mirrored_sensor(name, make_rig):
    true = make_rig(name, perform(["wave"])).recording
    tilt = Rotation.from_rotvec([0, 0, 0.1]).as_matrix()
    rig = make_rig(name, changed(mirrored(true), lambda positions: positions @ tilt.T), up=tilt[:, 1])
    with rig.driver(mirror=True) as driver:
        np.testing.assert_allclose(
            rig.read(driver, 70)[69].bodies[0].positions, true.tracks[0].positions[69], atol=1e-4
        )


@each_sensor
def test_many_frames_leak_neither_memory_nor_references(name, make_rig):
    rig = make_rig(name, PAIR)
    with rig.driver() as driver:
        seen = []
        for played in (2000, 2000 + FRAMES):
            rig["allowed"] = played
            until(lambda played=played: (driver.read(0.01), rig["passed_on"] == played)[1], 600)
            while driver.read(0.2):
                pass
            seen.append((rig["held"], rig["memory"]))
    assert seen[1][0] == seen[0][0]
    assert 0 < seen[1][1] < seen[0][1] + 1_000_000
    assert rig["misuses"] == 0


@each_sensor
def test_it_recovers_from_unplugs_hangs_and_crashes(name, make_rig):
    rig = make_rig(name, PAIR)
    with rig.driver() as driver, rig.running():
        before = until(lambda: (frame := driver.read(0.1)) and frame.bodies and frame)
        for fault, words in islice(
            cycle([(UNPLUGGED, "plug|power"), (HANGING, "stopped answering"), (CRASHING, "crashed")]), CYCLES
        ):
            rig["mode"] = fault
            assert any(word in waits_for(driver) for word in words.split("|"))
            while driver.read(0):
                pass
            rig["mode"] = PLUGGED
            after = until(lambda: (frame := driver.read(0.1)) and frame.bodies and frame)
            assert driver.status.state == "running"
            assert after.time > before.time + 0.7  # so a recogniser starts afresh
            assert not {body.id for body in after.bodies} & {body.id for body in before.bodies}
            before = after


@each_sensor
def test_a_sensor_that_is_missing_at_the_start_is_waited_for(name, make_rig):
    rig = make_rig(name, PAIR)
    rig["mode"] = UNPLUGGED
    with rig.driver() as driver:
        assert waits_for(driver).startswith(("no sensor", "unplugged"))
        rig["mode"] = PLUGGED
        assert rig.read(driver, 2)[0].time == 0


@each_sensor
def test_a_stall_of_the_machine_is_not_taken_for_the_sensors_silence(name, make_rig, monkeypatch):
    rig, monotonic = make_rig(name, PAIR), time.monotonic
    with rig.driver() as driver:
        rig.read(driver, 1)
        monkeypatch.setattr(time, "monotonic", lambda: monotonic() + 60)
        assert driver.read(0) is None
        assert "stopped answering" not in driver.status.detail


def test_a_sensor_is_tried_again_at_least_every_two_seconds(monkeypatch):
    clock, attempts = SteadyClock(), []

    def fail(*_):
        attempts.append(clock.now)
        raise OSError

    monkeypatch.setattr(supervisor, "time", clock)
    monkeypatch.setattr(supervisor, "spawn", fail)
    driver = supervisor.Supervised("nite", PAIR.layout, DriverSettings())
    while len(attempts) < 20:
        driver.read(0.1)
    assert 0 < np.diff(attempts).min() < np.diff(attempts).max() < 2.001


@each_sensor
def test_silence_is_reported_but_an_empty_room_is_no_fault(name, make_rig):
    rig = make_rig(name, Recording(PAIR.layout, PAIR.times, ()))
    with rig.driver() as driver:
        assert not any(frame.bodies for frame in rig.read(driver, 10))
        assert driver.status.state == "running"
        rig["mode"] = SILENT
        assert waits_for(driver).endswith(("sends no frames", "is it unplugged?"))


@each_sensor
def test_stale_frames_are_dropped_and_counted(name, make_rig):
    rig = make_rig(name, PAIR)
    with rig.driver() as driver:
        rig.read(driver, 1)
        rig["allowed"] = 50
        until(lambda: rig["passed_on"] == 50)
        kept = [driver.read(0.2) for _ in range(5)]
        assert driver.status.dropped_frames == 45
    assert kept[4] is None
    np.testing.assert_allclose(
        min(kept[3].bodies, key=lambda body: body.positions[0, 0]).positions,
        rig.recording.tracks[0].positions[49],
        atol=1e-5,
    )


@each_sensor
def test_the_daemon_ends_what_a_fault_interrupts_and_resumes_by_itself(name, make_rig):
    rig, heard = make_rig(name, perform(["kick", "t_pose"], pause=1)), []
    options = ["--driver", "auto" if name != "kinect1" else name, "--players", "2", "--wait-for-subscriber"]
    topics = ["gesture", "pose", "measures", "body", "player", "status"]
    with Daemon("run", *options) as daemon, rig.running(), subscribe(daemon.endpoint, topics=topics) as events:

        def comes(kind, **fields):
            def next_is_it():
                heard.append(event := events.get(0.1))
                return event and event.type == kind and fields.items() <= asdict(event).items()

            deadline = time.monotonic() + 60
            while not next_is_it():
                assert time.monotonic() < deadline, (kind, fields, daemon.log)

        for fault in islice(cycle([CRASHING, UNPLUGGED, HANGING]), CYCLES if ENDURANCE else 1):
            comes("pose", pose="t_pose", state="began", player=1)
            rig["mode"] = fault
            comes("pose", pose="t_pose", state="ended")
            comes("body", state="left")
            comes("status", state="waiting", held=[])
            rig["played"] += -rig["played"] % rig["length"]  # from the tape's beginning
            rig["mode"] = PLUGGED
            comes("measures")
            comes("gesture", gesture="kick", player=1)
        daemon.process.stdin.close()
        assert (daemon.process.wait(60), events.missed) == (0, 0)
    poses = Counter(event.state for event in heard if event and event.type == "pose" and event.pose == "t_pose")
    assert poses["began"] == poses["ended"]


@each_sensor
def test_no_child_outlives_a_killed_daemon(name, make_rig):
    rig = make_rig(name, PAIR)
    rig["allowed"] = 5
    command = [*GESTURED, "run", "--driver", name, "--verbose", "--publish", "tcp://127.0.0.1:*"]
    with running(*command, stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT, errors="replace") as daemon:
        until(lambda: rig["passed_on"] == 5, 120)
        daemon.kill()
        # The child prints to the same pipe, which therefore ends only when both have gone.
        assert "vendor libraries chatter" in daemon.communicate(timeout=60)[0]


@each_sensor
@pytest.mark.parametrize("swapped", [False, True])
def test_doctor_checks_left_and_right(name, swapped, make_rig):
    waving = perform(["wave"], pause=0)
    rig = make_rig(name, mirrored(waving) if swapped else waving)
    with rig.running():
        done = gestured("doctor", "--driver", name, "--wait", 30)
    assert "ok    sensor" in done.stdout
    assert ("FAULT left and right" if swapped else "ok    left and right") in done.stdout
    assert ("--mirror" in done.stdout) == swapped


def test_doctor_does_not_take_a_lost_hand_for_a_raised_one():
    frame = next(iter(changed(perform([]), lambda positions: positions - [0, 2, 0])))  # a sensor high on the wall
    (body,), hand = frame.bodies, frame.layout.side("Hand", "Left")
    body.positions[hand] = body.confidence[hand] = 0
    assert "no single raised hand" in _sides(iter([frame] * 30)).detail


@on_windows
@pytest.mark.parametrize(("fault", "words"), [(UNPOWERED, "no mains power"), (IN_USE, "in use by another program")])
def test_kinect1_names_the_cause(fault, words, make_rig):
    rig = make_rig("kinect1", PAIR)
    rig["mode"] = fault
    with rig.driver() as driver:
        assert words in waits_for(driver)
        time.sleep(1)
        assert rig["held"] <= 1


@on_windows
def test_kinect1_takes_a_sensor_number_and_its_modes(make_rig):
    rig = make_rig("kinect1", PAIR)
    with rig.driver(sources=("1",), seated=True, near=True) as driver:
        rig.read(driver, 1)
    assert rig["flags"] == 1 << 8 | 4 | 8 | 0x20000  # the last is on the depth stream, without which near does nothing


@on_windows
@pytest.mark.parametrize("event", [True, False])
def test_kinect2_waits_for_frames_and_gives_hand_states(event, make_rig, monkeypatch):
    if not event:
        monkeypatch.setenv("STANDIN_NO_EVENT", "1")
    rig = make_rig("kinect2", together(*[perform(["clap"], seed=seed) for seed in range(6)]))
    with rig.driver() as driver:
        frame = rig.read(driver, 1)[0]

        def requests_a_second():
            began, asked = time.monotonic(), rig["asked"]
            driver.read(1)
            return (rig["asked"] - asked) / (time.monotonic() - began)

        # A busy machine can only lower the rate.
        assert requests_a_second() < 15 if event else until(lambda: requests_a_second() >= 15)
    assert [body.hands for body in frame.bodies] == [(HandState.OPEN, HandState.LASSO)] * 6


@on_windows
def test_each_workaround_for_pykinect2_is_needed(make_rig):
    import ctypes

    kinect2.load_library("Kinect20")
    version_check, pointer_size = ({old: new} for old, new in kinect2.PATCHES.items())
    with pytest.raises(AssertionError):
        kinect2.load_bindings(optimize=0)
    with pytest.raises(ImportError):
        kinect2.load_bindings(pointer_size)
    assert ctypes.sizeof(kinect2.load_bindings(version_check).INT_PTR) == 4
    assert ctypes.sizeof(kinect2.load_bindings().INT_PTR) == 8


@on_linux
def test_an_oni_file_ends(make_rig):
    rig = make_rig("nite", PAIR.cut(0, 10))
    with rig.driver(sources=(os.environ["NITE2_REDIST"] + "/depth.oni",)) as driver:
        assert [frame.time for frame in rig.read(driver, 10)] == pytest.approx(PAIR.times[:10], abs=1e-5)
        with pytest.raises(EndOfStream):
            rig.read(driver, 1)
    assert rig["misuses"] == 0


@on_linux
def test_nite_says_what_is_missing(make_rig, monkeypatch, tmp_path):
    (tmp_path / "libNiTE2.so").touch()
    monkeypatch.setenv("NITE2_REDIST", str(tmp_path))
    with pytest.raises(DriverUnavailableError, match=r"NiTE2/s\.dat is missing"):
        open_driver("nite", DriverSettings())


@on_linux
def test_the_openni_bindings_load_only_with_their_workaround_on_python_3_13(standins):
    def loads(code):
        return subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0

    assert loads(
        "from gestured_drivers.sensors.nite import *; assert load_bindings().NiteStatus.NITE_STATUS_ERROR.value == 1"
    )
    assert loads("import openni._nite2") == (sys.version_info < (3, 13))


@on_linux
@pytest.mark.parametrize(("name", "words"), [("kinect2", "needs Windows"), ("kinekt", "choose one of")])
def test_a_driver_that_can_never_work_exits_2(name, words):
    done = gestured("run", "--driver", name, "--publish", "tcp://127.0.0.1:*")
    assert done.returncode == 2
    assert words in done.stderr
    assert len(done.stderr.splitlines()) == 1
