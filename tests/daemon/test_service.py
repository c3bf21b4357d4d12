"""Running unattended: signals, reloading, systemd, keys, and subscribers that misbehave."""

import os
import random
import re
import signal
import socket
import threading
from itertools import pairwise
from types import SimpleNamespace

import zmq

from gestured import read_recording, save_model, subscribe
from gestured.client import Source
from gestured.commands._recorder import Recorder
from gestured.config import PublishConfig
from gestured.events import BodyEvent
from gestured.service.keys import generate
from gestured.service.publisher import Publisher
from gestured.testing import Daemon
from gestured_drivers.motion.performer import perform
from gestured_models.methods.sss.parameters import without
from tests.support import (
    GESTURED,
    free_port,
    gestured,
    names,
    on_linux,
    refused,
    resident_megabytes,
    running,
    until,
)

SYNTHETIC = ("run", "--driver", "synthetic")


@on_linux
def test_systemd_hears_ready_watchdog_status_and_stopping(tmp_path, monkeypatch):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0gestured-test-{os.getpid()}")
        systemd.settimeout(30)
        monkeypatch.setenv("NOTIFY_SOCKET", f"@gestured-test-{os.getpid()}")
        with Daemon(*SYNTHETIC) as daemon:
            assert systemd.recv(999) == b"READY=1"
            assert until(
                lambda: re.fullmatch(
                    rb"WATCHDOG=1\nSTATUS=synthetic: running, [23]\d fps, 1 in view", systemd.recv(999)
                )
            )
            events = subscribe(daemon.endpoint, topics=["body", "status"], until_stopped=True)
            assert events.get(5)
            daemon.process.send_signal(signal.SIGTERM)
            assert daemon.process.wait(30) == 0
        assert [getattr(event, "state", "") for event in events][-2:] == ["left", "stopped"]
        assert until(lambda: systemd.recv(999) == b"STOPPING=1")


def test_a_replaced_model_is_loaded_without_losing_a_frame_and_a_bad_one_is_not(starter, tmp_path):
    model = tmp_path / "my.model"
    save_model(starter, model)
    with Daemon(*SYNTHETIC, "--source", "kick", "--speed", "6", "--model", model, "--wait-for-subscriber") as daemon:
        events, seen = subscribe(daemon.endpoint, topics=["gesture", "skeleton"]), []

        def after(condition):
            return until(lambda: seen.extend(events.poll()) or condition())

        after(lambda: len(seen) > 100)
        for name in ("wave", "bend", "clap"):
            save_model(without(starter, {name}), model)
            after(lambda name=name: name not in events.status.gestures)
        model.write_bytes(model.read_bytes()[:999])
        after(lambda: any("Keeping the model that is running" in line and "damaged" in line for line in daemon.log))
        if hasattr(signal, "SIGHUP"):
            daemon.process.send_signal(signal.SIGHUP)
            after(lambda: sum("Keeping the model" in line for line in daemon.log) >= 2)
        so_far = len(seen)
        after(lambda: len(seen) > so_far + 150)
    frames = [round(30 * event.time) for event in seen if event.type == "skeleton"]
    assert frames == list(range(len(frames)))
    kicks = [event.time for event in seen if event.type == "gesture"]
    assert len(kicks) >= 4
    assert all(2.5 < later - earlier < 3.4 for earlier, later in pairwise(kicks))


def test_only_the_first_start_compiles_and_it_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    logs = []
    for _ in range(2):
        with Daemon(*SYNTHETIC) as daemon:
            until(lambda daemon=daemon: daemon.log)
            logs.append(
                (daemon.log[0].split()[0], sorted((path, path.stat().st_mtime) for path in tmp_path.rglob("*.nbc")))
            )
    assert [word for word, _ in logs] == ["Compiling", "Publishing"]
    assert logs[0][1] == logs[1][1] != []


def test_a_second_daemon_says_who_is_in_the_way():
    with Daemon(*SYNTHETIC) as daemon:
        assert f"another gestured (process {daemon.process.pid}, driver synthetic)" in refused(
            *SYNTHETIC, "--publish", daemon.endpoint
        )
    with socket.create_server(("127.0.0.1", 0)) as other:
        assert "another program" in refused(*SYNTHETIC, "--publish", f"tcp://127.0.0.1:{other.getsockname()[1]}")


def test_a_subscriber_survives_a_restart_and_is_told_of_it(monkeypatch):
    monkeypatch.setattr("gestured.client.SILENCE", 1.3)
    endpoint, notices = f"tcp://127.0.0.1:{free_port()}", []
    events = subscribe(endpoint, on_notice=lambda notice: notices.append(notice.kind))
    runs = []
    for _ in range(2):
        assert until(lambda: (events.get(0.1), notices[-1:] == ["silent"])[1])
        assert not events.alive
        with Daemon(*SYNTHETIC, "--speed", "8", endpoint=endpoint):
            runs.append(until(lambda: (event := events.get(0.1)) and event.run not in runs and event.run))
            assert events.alive
    assert notices == ["silent", "resumed", "silent", "resumed", "restarted"]


@on_linux
def test_stalled_subscribers_and_junk_cost_a_healthy_subscriber_nothing():
    with Daemon(*SYNTHETIC, *["--source", "all"] * 6, "--speed", "max") as daemon:
        gaps = []
        stalled = subscribe(daemon.endpoint, topics="skeleton", on_notice=gaps.append)
        crowd = [subscribe(daemon.endpoint) for _ in range(100)]
        healthy = subscribe(daemon.endpoint, topics=["gesture", "skeleton"])
        memory, count, rng = [], 0, random.Random(0)
        while count < 16_000:
            assert healthy.get(10)
            count += 1
            if count % 200 == 0:
                with socket.create_connection(("127.0.0.1", int(daemon.endpoint.rpartition(":")[2]))) as junk:
                    junk.send(rng.randbytes(5000))
            if count % 8000 == 0:
                memory.append(resident_megabytes(daemon.process.pid))
        assert healthy.missed == 0
        assert memory[1] < memory[0] + 5
        healthy.close()
        assert all(each.get(5) for each in crowd)
        until(lambda: stalled.poll() and gaps, 30)
        assert sum(gap.missed for gap in gaps) == stalled.missed > 0


def test_publishing_beyond_loopback_needs_keys_or_consent():
    assert "--insecure" in refused(*SYNTHETIC, "--publish", "tcp://0.0.0.0:*")


def test_with_keys_only_allowed_clients_hear_anything(tmp_path, take):
    assert gestured("keygen", "daemon", "--folder", tmp_path).returncode == 0
    assert "exists" in refused("keygen", "daemon", "--folder", tmp_path)
    assert os.name == "nt" or (tmp_path / "daemon.key_secret").stat().st_mode & 0o077 == 0
    _, friend = generate(tmp_path / "allowed", "friend")
    _, stranger = generate(tmp_path, "stranger")
    public = tmp_path / "daemon.key"
    with Daemon(
        *SYNTHETIC,
        "--source",
        "kick",
        "--speed",
        "4",
        "--key",
        tmp_path / "daemon.key_secret",
        "--allow",
        tmp_path / "allowed",
    ) as daemon:
        others = [
            Source(daemon.endpoint).subscribe("status"),
            Source(daemon.endpoint, stranger, public).subscribe("status"),
        ]
        with running(
            *GESTURED, "listen", "--connect", daemon.endpoint, "--key", friend, "--server-key", public
        ) as listener:
            assert " kick " in listener.stdout.readline()
        with Daemon(
            "run", "--driver", "relay", "--source", daemon.endpoint, "--relay-key", friend, "--relay-server-key", public
        ) as relay:
            assert subscribe(relay.endpoint).get(15).gesture == "kick"
        assert [other.poll() for other in others] == [[], []]
    assert "no secret key" in refused("listen", "--key", public, "--server-key", public)


def test_the_lock_and_the_zone_keep_a_passer_by_out(own_home):
    driver = "[driver]\nname = 'synthetic'\nsource = ['clap', 'kick', 'wave']\nspeed = inf"
    (own_home / "gestured.toml").write_text(f"[players]\nx = [0, 2]\nlock = 'first'\n{driver}")
    with Daemon("run", "--wait-for-subscriber") as daemon:
        events = subscribe(daemon.endpoint)
        assert {(event.body, event.gesture) for event in (events.get(10) for _ in range(12))} <= {
            (2, "kick"),
            (3, "wave"),
        }
        assert len({events.get(10).body for _ in range(12)}) == 1


def test_nothing_is_encoded_for_a_topic_that_nobody_wants():
    publisher = Publisher(PublishConfig("tcp://127.0.0.1:*"), threading.Event())
    with zmq.Context.instance().socket(zmq.SUB) as subscriber:
        subscriber.subscribe("gesture/wave/")
        subscriber.connect(publisher.endpoint)
        until(lambda: publisher.take_subscriptions(0.1))
        publisher.send(BodyEvent, body=object(), state="left")  # which could not be encoded
        assert [publisher.wants(topic) for topic in ("gesture/wave/", "gesture/wave_both/", "skeleton/")] == [
            True,
            False,
            False,
        ]
    until(lambda: (publisher.take_subscriptions(0.1), not publisher.wants("gesture/wave/"))[1])
    publisher.close(0)


@on_linux
def test_a_recording_survives_sigkill_and_is_never_overwritten_unasked(tmp_path):
    out = tmp_path / "take.skel"
    with running(*GESTURED, "record", out, "--driver", "synthetic") as recorder:
        until(lambda: out.exists() and read_recording(out).seconds > 1.4)
        recorder.kill()
    assert read_recording(out).seconds > 1.4
    assert "--force" in refused("record", out, "--driver", "synthetic")
    assert gestured("record", out, "--driver", "synthetic", "--seconds", 0.2, "--force").returncode == 0
    assert len(read_recording(out)) == 7


def test_a_recording_on_disk_is_never_more_than_half_a_second_behind(tmp_path, monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr("gestured.commands._recorder.time", clock)
    recorder = Recorder(out := tmp_path / "take.skel")
    for frame in perform(["wave"]).between(0, 2):
        clock.now = frame.time
        recorder.add(frame)
        assert frame.time - (read_recording(out).times[-1] if out.exists() else 0) <= 0.5


@on_linux
def test_a_full_disk_leaves_a_recording_that_opens(tmp_path, own_home):
    import resource

    (own_home / "gestured.toml").write_text("[driver]\nspeed = 10")
    done = gestured(
        "record",
        tmp_path / "take.skel",
        "--driver",
        "synthetic",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000,) * 2),
    )
    kept = int(re.search(r"keeps its first (\d+) frames", done.stderr)[1])
    assert done.returncode == 2
    assert len(read_recording(tmp_path / "take.skel")) == kept > 200


def test_a_third_party_adds_a_driver_through_an_entry_point(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text("from gestured_drivers.sources.synthetic import open_driver")
    (tmp_path / "mine-1.dist-info").mkdir()
    (tmp_path / "mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    (tmp_path / "mine-1.dist-info/entry_points.txt").write_text("[gestured.drivers]\nmine = mine:open_driver\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with Daemon("run", "--driver", "mine", "--source", "bend", "--speed", "5") as daemon:
        assert names([subscribe(daemon.endpoint).get(10)]) == ["bend"]
