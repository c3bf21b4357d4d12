"""Train, replay, subscribe: with real processes and sockets. This file also runs on Windows, under Wine."""

import asyncio
import json
import time
from contextlib import closing
from dataclasses import asdict
from itertools import pairwise
from types import SimpleNamespace

import msgspec
import zmq

from gestured import Recognizer, read_recording, subscribe
from gestured.testing import Daemon, replay
from gestured_drivers.driver import DriverSettings
from gestured_drivers.files import write_recording
from gestured_drivers.motion.performer import perform
from gestured_drivers.registry import open_driver
from tests.support import GESTURED, gestured, json_lines, names, running, together, until

FIELDS = ("gesture", "body", "confidence", "side", "start", "time")


def test_a_subscriber_to_a_replay_gets_exactly_the_events_of_detect(datasets, tmp_path):
    model, file = tmp_path / "précog.model", datasets / "precog/Seq3_2.csv"
    trained = gestured("train", datasets / "precog", "--people", "odd", "--out", model)
    assert "right_punch" in trained.stdout, trained.stderr
    expected = json_lines("detect", file, "--model", model)
    with replay(file, model=model) as daemon:
        received = list(subscribe(daemon.endpoint, until_stopped=True))
        assert daemon.process.wait(20) == 0
    assert len(expected) >= 4
    assert [[getattr(event, field) for field in FIELDS] for event in received] == [
        [event[field] for field in FIELDS] for event in expected
    ]


def test_step_gives_the_same_as_detect(take, starter):
    recognizer = Recognizer(starter)
    found = [
        {"file": str(take), "type": "gesture", "player": 1, **asdict(event)}
        for frame in read_recording(take)
        for event in recognizer.step(frame)
    ]
    assert found == json_lines("detect", take)
    assert [event["gesture"] for event in found] == ["wave", "kick", "clap"]


def test_the_messages_are_those_of_the_protocol(tmp_path):
    pair = together(perform(["wave", "kick"]), perform(["clap", "bend"], seed=1))
    write_recording(tmp_path / "pair.csv", pair)
    by_topic = {}
    with replay(tmp_path / "pair.csv") as daemon, zmq.Context.instance().socket(zmq.SUB) as socket:
        socket.subscribe("")
        socket.connect(daemon.endpoint)
        while by_topic.get("status/", [{}])[-1].get("state") != "stopped":
            assert socket.poll(20_000)
            topic, payload = socket.recv_multipart()
            by_topic.setdefault(topic.decode(), []).append(msgspec.msgpack.decode(payload))
    for topic, messages in by_topic.items():
        assert {later["seq"] - earlier["seq"] for earlier, later in pairwise(messages)} <= {1}
        for message in messages:
            assert (message["v"], message["type"], message["run"]) == (
                1,
                topic.split("/")[0],
                by_topic["body/"][0]["run"],
            )
            assert abs(message["received"] - time.time()) < 120
    (wave,) = by_topic["gesture/wave/"]
    assert (wave["body"], wave["side"], by_topic["gesture/clap/"][0]["body"]) == (1, "right", 2)
    assert 0.8 < wave["start"] < wave["time"] < 4
    progress = [message["progress"] for message in by_topic["progress/wave/"] if message["body"] == 1]
    assert 0 < progress[0] < 0.5
    assert progress == sorted(progress)
    assert progress[-1] == 1
    assert [(each["body"], each["state"]) for each in by_topic["body/"]] == [
        (1, "entered"),
        (2, "entered"),
        (1, "left"),
        (2, "left"),
    ]
    assert len(by_topic["skeleton/"]) == len(pair)
    assert (by_topic["skeleton/"][0]["layout"], len(by_topic["skeleton/"][0]["bodies"][1]["joints"])) == ("kinect2", 25)
    assert {"state", "driver", "fps", "bodies", "gestures", "dropped_frames"} <= set(by_topic["status/"][0])


def test_several_files_are_each_recognised_as_they_are_alone(take):
    with replay(take, take) as daemon:
        events = list(subscribe(daemon.endpoint, until_stopped=True))
    assert names(events) == ["wave", "kick", "clap"] * 2
    assert [event.confidence for event in events[:3]] == [event.confidence for event in events[3:]]


def test_listen_prints_events_and_a_looped_replay_does_not_run_ahead(take):
    with Daemon("replay", take, "--loop", "--speed", "8", "--wait-for-subscriber") as daemon:
        before = time.time()
        with running(*GESTURED, "listen", "--connect", daemon.endpoint, "--json", "--gesture", "kick") as listener:
            first, _, third = (json.loads(listener.stdout.readline()) for _ in range(3))
    assert (first["type"], first["gesture"], third["gesture"]) == ("gesture", "kick", "kick")
    assert third["received"] - before > third["time"] / 8


def test_a_looped_replay_keeps_its_pace_though_every_sleep_is_too_long(take, monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds + 0.001)
    monkeypatch.setattr("gestured_drivers.sources.pacing.time", clock)
    with closing(open_driver("replay", DriverSettings((str(take),), speed=8, loop=True))) as driver:
        for _ in range(3 * len(read_recording(take))):
            frame = driver.read(1)
            assert abs(clock.now - frame.time / 8) < 0.002


def test_a_game_loop_polls_and_asyncio_iterates(take, gestured_replay):
    with subscribe(gestured_replay(take), gestures=["wave", "clap"]) as events:
        polled = events.poll()
        until(lambda: polled.extend(events.poll()) or len(polled) == 2, 20)
    assert names(polled) == ["wave", "clap"]

    async def gather():
        return [event async for event in subscribe(gestured_replay(take), until_stopped=True)]

    assert names(asyncio.run(gather())) == ["wave", "kick", "clap"]


def test_a_recording_of_the_daemon_replays_to_the_events_seen_live(take, tmp_path):
    with Daemon("replay", take, "--speed", "max", "--wait-for-subscriber") as daemon:
        assert gestured("record", tmp_path / "again.skel", "--connect", daemon.endpoint).returncode == 0
    live, again = (
        [{**event, "file": ""} for event in json_lines("detect", file)] for file in (take, tmp_path / "again.skel")
    )
    assert again == live


def test_the_demo_prints_what_a_subscriber_receives():
    done = gestured("demo", "--seconds", 8, "--speed", 4, "--port", 0, "--publish", "tcp://127.0.0.1:*")
    assert done.returncode == 0, done.stderr
    assert " wave " in done.stdout
