"""Poses, measures and players through a real daemon."""

import math
import threading
import time
from contextlib import closing

import pytest

from gestured import subscribe
from gestured.config import default_config
from gestured.service.loop import Loop
from gestured.service.publisher import Publisher
from gestured.service.reloading import ModelWatcher
from gestured.service.status import StatusReporter
from gestured.testing import Daemon, replay
from gestured_drivers.driver import DriverStatus
from gestured_drivers.files import write_recording
from gestured_drivers.motion.performer import perform
from gestured_models.body.measure_names import MEASURES
from gestured_models.poses.detector import detect_poses
from tests.models.figures import OUT, figure, filmed
from tests.support import together, until

T = figure(left=(OUT, OUT), right=(OUT, OUT))


def test_a_replay_gives_the_poses_that_are_found_offline_with_the_users_own(tmp_path):
    moves = ["raise_hand", "hands_up", "t_pose", "lean_left", "lean_right", "crouch", "running"]
    recording = together(perform(moves), perform(["bend"] * 12))
    write_recording(tmp_path / "take.skel", recording)
    (tmp_path / "game.toml").write_text("[poses.bowing]\nbow = [30, 120]\nhold = 0.1")
    with replay(tmp_path / "take.skel", config=tmp_path / "game.toml") as daemon:
        events = list(subscribe(daemon.endpoint, topics=["pose", "measures"], until_stopped=True))
    poses = [each for each in events if each.type == "pose"]
    assert [(each.pose, each.body, each.state, each.time) for each in poses if each.pose != "bowing"] == [
        (each.pose, each.body, each.state, pytest.approx(each.time)) for each in detect_poses(recording)
    ]
    assert [each.pose for each in poses if (each.player, each.state) == (1, "began")] == moves
    assert {each.player for each in poses if each.pose == "bowing"} == {2}
    measures = [each for each in events if each.type == "measures"]
    assert len(measures) == len(recording)
    assert [(each.player, tuple(each.values)) for each in measures[0].bodies] == [(1, MEASURES), (2, MEASURES)]


def test_a_late_subscriber_learns_what_is_held_and_gets_its_end_when_the_daemon_stops(tmp_path):
    write_recording(tmp_path / "take.skel", filmed([T] * 3600))
    with Daemon("replay", tmp_path / "take.skel") as daemon:
        with subscribe(daemon.endpoint, topics="skeleton") as frames:
            until(lambda: frames.get(10).time > 1)
        events = subscribe(daemon.endpoint, topics=["pose", "status"], until_stopped=True)
        (held,) = events.get(10).held
        assert (held.pose, held.body, held.player) == ("t_pose", 1, 1)
    *_, ended, stopped = events
    assert (ended.pose, ended.state, ended.start) == ("t_pose", "ended", held.start)
    assert (stopped.state, stopped.held, stopped.players) == ("stopped", [], [])


class Failing:
    """A sensor that gives a second of frames and then no more, whereupon the wall clock is set back."""

    name, status = "failing", DriverStatus("running")

    def __init__(self, monkeypatch):
        self.frames, self.monkeypatch = iter(filmed([T] * 30)), monkeypatch

    def read(self, timeout):
        if not (frame := next(self.frames, None)):
            self.monkeypatch.setattr(time, "time", lambda: 1e9)
            time.sleep(timeout)
        return frame


def test_a_failing_sensor_ends_poses_and_bodies_whatever_the_wall_clock_does(monkeypatch):
    config, stop, driver = (
        default_config(publish__endpoint="tcp://127.0.0.1:*"),
        threading.Event(),
        Failing(monkeypatch),
    )
    publisher = Publisher(config.publish, stop)
    monkeypatch.setattr("gestured.client.SILENCE", math.inf)  # or a slow start would make it connect anew
    with closing(ModelWatcher(config)) as models, subscribe(publisher.endpoint, topics=["pose", "body"]) as events:
        loop = Loop(driver, models, config.players, publisher, StatusReporter(publisher, driver, lambda *_: None))
        until(lambda: (loop.attend(), publisher.wants("pose/") and publisher.wants("body/"))[1])
        thread = threading.Thread(target=loop.run, args=[stop])
        thread.start()
        try:
            assert [events.get(10).state for _ in range(4)] == ["entered", "began", "ended", "left"]
        finally:
            stop.set()
            thread.join()
            publisher.close(0)
