"""From a frame's arrival to a subscriber in another process, at a true 30 fps: python -m benchmarks.latency

Gesture events are too rare to time, so this times the scores message, which follows the same step of the same
frame. The peer is a process that only sends such a message; the two run at once, and one process hears both.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import msgspec
import numpy as np
import zmq

from benchmarks.peers import times
from benchmarks.protocols import heading, show
from gestured import subscribe
from gestured.testing import Daemon
from gestured_drivers.files import write_recording
from gestured_drivers.motion.performer import STARTER_MOVES, perform
from tests.support import GESTURED, resident_megabytes, running

SECONDS = 30
BARE = """
import sys, time, msgspec, zmq
socket = zmq.Context().socket(zmq.PUB)
print(f"tcp://127.0.0.1:{socket.bind_to_random_port('tcp://127.0.0.1')}", flush=True)
while True:
    time.sleep(0.0337)
    socket.send_multipart([b"scores/", msgspec.msgpack.encode({"received": time.time(), "gesture": "wave", "body": 1})])
"""


def delays(endpoints, duration):
    """Microseconds, for each endpoint."""
    poller, found = zmq.Poller(), {}
    for endpoint in endpoints:
        subscriber = zmq.Context.instance().socket(zmq.SUB)
        subscriber.subscribe("scores/")
        subscriber.connect(endpoint)
        poller.register(subscriber, zmq.POLLIN)
        found[subscriber] = []
    end = time.monotonic() + duration
    while time.monotonic() < end:
        for subscriber, _ in poller.poll(100):
            received = msgspec.msgpack.decode(subscriber.recv_multipart()[1])["received"]
            found[subscriber].append(1e6 * (time.time() - received))
    for subscriber in found:
        subscriber.close()
    return [np.array(each[10:]) for each in found.values()]


def processor_seconds(pid):
    return sum(int((task / "schedstat").read_text().split()[0]) for task in Path(f"/proc/{pid}/task").iterdir()) / 1e9


@contextmanager
def crowd(endpoint, count):
    """Subscribers that never read. The first wants every skeleton, and the others gestures."""
    with zmq.Context() as context, ExitStack() as sockets:
        for index in range(count):
            subscriber = sockets.enter_context(context.socket(zmq.SUB))
            subscriber.rcvhwm, subscriber.rcvbuf = 1, 4096
            subscriber.subscribe("gesture/" if index else "skeleton/")
            subscriber.connect(endpoint)
        yield


def daemon_rows(bare):
    heading("Frame to subscriber", "Median, µs", "Against a bare hop", "p99 against its p99", "% of a core", "MB")
    for bodies, stalled in ((1, 0), (6, 0), (1, 100)):
        with (
            Daemon("run", "--config", os.devnull, "--driver", "synthetic", *["--source", "all"] * bodies) as daemon,
            crowd(daemon.endpoint, stalled),
        ):
            before = processor_seconds(daemon.process.pid)
            ours, theirs = delays([daemon.endpoint, bare], SECONDS)
            used = 100 * (processor_seconds(daemon.process.pid) - before) / SECONDS
            ratios = (times(np.percentile(ours, each) / np.percentile(theirs, each)) for each in (50, 99))
            show(
                f"{bodies} in view, {stalled} stalled subscribers",
                round(np.median(ours)),
                *ratios,
                f"{used:.2f}",
                round(resident_megabytes(daemon.process.pid)),
            )
    return np.median(theirs)


def share_of_a_core():
    """As it mostly runs: one person, and a subscriber to gestures alone. The peer only sleeps between frames."""
    heading("One person, replayed", "% of a core", "A loop that only sleeps, %")
    with tempfile.TemporaryDirectory() as folder:
        write_recording(take := Path(folder, "take.skel"), perform(STARTER_MOVES))
        with Daemon("replay", take, "--loop") as daemon, subscribe(daemon.endpoint):
            before, idle = processor_seconds(daemon.process.pid), time.thread_time()
            for _ in range(30 * SECONDS):
                time.sleep(1 / 30)
            used = processor_seconds(daemon.process.pid) - before, time.thread_time() - idle
    show("", *(f"{100 * each / SECONDS:.2f}" for each in used))


def bridge_rows(hop):
    import asyncio

    import aiohttp

    async def through_websocket(url):
        async with aiohttp.ClientSession() as session, session.ws_connect(url + "?topics=scores") as client:
            return [-json.loads(await client.receive_str())["received"] + time.time() for _ in range(150)]

    heading("Frame to a bridge's client", "Median, µs", "Against a bare hop")
    with Daemon("run", "--config", os.devnull, "--driver", "synthetic") as daemon:
        with running(*GESTURED, "bridge", "websocket", "--port", 0, "--connect", daemon.endpoint) as bridge:
            took = 1e6 * np.median(asyncio.run(through_websocket(bridge.stdout.readline().split()[-1])))
        show("WebSocket", round(took), times(took / hop))
        with (
            socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as receiver,
            zmq.Context.instance().socket(zmq.SUB) as stamps,
        ):
            receiver.bind(("127.0.0.1", 0))
            command = (
                "bridge",
                "osc",
                "--to",
                receiver.getsockname()[1],
                "--topic",
                "skeleton",
                "--connect",
                daemon.endpoint,
            )
            with running(*GESTURED, *command, stderr=subprocess.DEVNULL):
                stamps.subscribe("skeleton/")
                stamps.connect(daemon.endpoint)
                arrivals = np.array([(receiver.recv(9999), time.time())[1] for _ in range(150)])[20:]
                sent = []
                while stamps.poll(0):  # OSC carries no time, so each arrival is paired with the frame before it
                    sent.append(msgspec.msgpack.decode(stamps.recv_multipart()[1])["received"])
        took = 1e6 * np.median(arrivals - np.array(sent)[np.searchsorted(sent, arrivals) - 1])
        show("OSC, a whole skeleton", round(took), times(took / hop))


def main():
    with running(sys.executable, "-c", BARE) as bare:
        hop = daemon_rows(bare.stdout.readline().strip())
    share_of_a_core()
    bridge_rows(hop)


if __name__ == "__main__":
    main()
