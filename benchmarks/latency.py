"""From a frame's arrival to a subscriber in another process, at a true 30 fps: python -m benchmarks.latency

Gesture events are too rare to time, so this times the scores message, which follows the same step of the same
frame. The peer is a process that only sends such a message; the two run at once, and one process hears both.
"""

import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import msgspec
import numpy as np
import zmq

from benchmarks.protocols import heading, show
from gestured import subscribe
from gestured.testing import Daemon
from gestured_drivers.files import write_recording
from gestured_drivers.motion.performer import MOVES, perform
from tests.support import resident_megabytes, running, together

SECONDS = 30
PLAIN = """
import sys, time, msgspec, zmq
socket = zmq.Context().socket(zmq.PUB)
print(f"tcp://127.0.0.1:{socket.bind_to_random_port('tcp://127.0.0.1')}", flush=True)
while True:
    time.sleep(0.0337)
    socket.send_multipart([b"scores/", msgspec.msgpack.encode({"received": time.time(), "gesture": "wave", "body": 1})])
"""


def delays(topics, duration):
    """Microseconds, for each endpoint and its topic."""
    poller, found = zmq.Poller(), {}
    for endpoint, topic in topics.items():
        subscriber = zmq.Context.instance().socket(zmq.SUB)
        subscriber.subscribe(topic)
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


@contextmanager
def replaying(bodies, *options):
    with tempfile.TemporaryDirectory() as folder:
        people = (perform([*MOVES][first:] + [*MOVES][:first]) for first in range(bodies))
        write_recording(take := Path(folder, "take.skel"), together(*people))
        with Daemon("replay", take, "--loop", "--model", "starter", *options) as daemon:
            yield daemon


def delay_rows(plain):
    heading("Frame to subscriber", "Median, µs", "Against a plain ZeroMQ message", "p99 against its p99", "MB")
    for topic, bodies, stalled in (
        ("scores/", 1, 0),
        ("skeleton/", 1, 0),
        ("measures/", 1, 0),
        ("scores/", 6, 0),
        ("scores/", 1, 100),
    ):
        with replaying(bodies) as daemon, crowd(daemon.endpoint, stalled):
            ours, theirs = delays({daemon.endpoint: topic, plain: "scores/"}, SECONDS)
            ratios = (f"{np.percentile(ours, each) / np.percentile(theirs, each):.2f}×" for each in (50, 99))
            memory = round(resident_megabytes(daemon.process.pid))
            show(f"`{topic}`, {bodies} in view, {stalled} stalled subscribers", round(np.median(ours)), *ratios, memory)


def cost_rows():
    """The daemons run at once. Each has a subscriber that also takes the status, as the Python client does."""
    frames = ["skeleton", "scores", "progress"]
    cases = {
        "Gestures alone": ((), []),
        "With poses and players": (("--players", "1"), ["pose", "player"]),
        "With measures too": (("--players", "1"), ["pose", "player", "measures"]),
        "Skeletons, scores and progress": ((), frames),
        "With poses, players and measures too": (("--players", "1"), [*frames, "pose", "player", "measures"]),
    }
    heading("A daemon with one person in view", "% of a core", "Against gestures alone")
    with ExitStack() as stack:
        daemons = [stack.enter_context(replaying(1, *options)) for options, _ in cases.values()]
        subscriptions = [
            stack.enter_context(subscribe(daemon.endpoint, topics=["gesture", *topics]))
            for daemon, (_, topics) in zip(daemons, cases.values(), strict=True)
        ]
        before = np.array([processor_seconds(daemon.process.pid) for daemon in daemons])
        for _ in range(SECONDS):
            time.sleep(1)
            for each in subscriptions:
                each.poll()
        used = np.array([processor_seconds(daemon.process.pid) for daemon in daemons]) - before
    for name, each in zip(cases, used, strict=True):
        show(name, f"{100 * each / SECONDS:.2f}", f"{each / used[0]:.2f}×")


def main():
    with running(sys.executable, "-c", PLAIN) as plain:
        delay_rows(plain.stdout.readline().strip())
    cost_rows()


if __name__ == "__main__":
    main()
