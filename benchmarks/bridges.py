"""From the publisher to the far end of each bridge, at a true 30 fps: python -m benchmarks.bridges

The peer is a plain relay: a process that takes the same message from ZeroMQ and sends its bytes on by UDP, unread.
Each message goes through the bridge and through the relay in turn. It needs Linux, and Xvfb for keys and mouse.
"""

import asyncio
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import aiohttp
import numpy as np

from benchmarks.latency import processor_seconds
from benchmarks.peers import times
from benchmarks.protocols import heading, show
from gestured import subscribe
from gestured.bridges.osc import datagrams
from gestured.events import GestureEvent, MeasuresEvent, SkeletonEvent
from gestured.testing import Daemon
from tests.daemon.bridges.rig import WIDTH, ScriptedDaemon, x11_window
from tests.support import GESTURED, running

ROUNDS = 150
RELAY = """
import socket, sys, zmq
source, sink = zmq.Context().socket(zmq.SUB), socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
source.subscribe("")
source.connect(sys.argv[1])
while True:
    topic, payload = source.recv_multipart()
    if topic != b"status/":
        sink.sendto(payload, ("127.0.0.1", int(sys.argv[2])))
"""
CLAP = GestureEvent(
    run="", seq=0, time=0, received=0, gesture="clap", body=1, confidence=0.9, side=None, start=0, player=1
)


def real_messages(people):
    """One frame's measures and skeletons, from a daemon."""
    sources = ["--source", "all"] * people
    with (
        Daemon("run", "--config", os.devnull, "--driver", "synthetic", *sources) as daemon,
        subscribe(daemon.endpoint, topics=["measures", "skeleton"]) as events,
    ):
        return [next(each for each in events if isinstance(each, kind)) for kind in (MeasuresEvent, SkeletonEvent)]


def sender(daemon, event):
    fields = {field: getattr(event, field) for field in event.own_fields}
    return lambda: daemon.send(type(event), **fields)


@contextmanager
def udp_receiver():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as receiver:
        receiver.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(10)
        yield receiver


@contextmanager
def bridged(*arguments):
    with ScriptedDaemon() as daemon:
        command = *GESTURED, "bridge", *arguments, "--connect", daemon.endpoint
        with running(*command, stderr=subprocess.DEVNULL) as process:
            yield daemon, process


def compare(name, event, process, send, receive, rest=1 / 60):
    """`receive` returns when the whole of one message has come out of the bridge."""
    with (
        ScriptedDaemon() as daemon,
        udp_receiver() as receiver,
        running(sys.executable, "-c", RELAY, daemon.endpoint, receiver.getsockname()[1]) as relay,
    ):
        daemon.await_subscriber()
        paths = (send, receive), (sender(daemon, event), lambda: receiver.recv(1 << 16))
        time.sleep(1)  # for whatever is still starting
        before, took = [processor_seconds(each.pid) for each in (process, relay)], []
        for _ in range(ROUNDS):
            for go, arrive in paths:
                time.sleep(rest)
                start = time.perf_counter()
                go()
                arrive()
                took.append(time.perf_counter() - start)
        used = np.subtract([processor_seconds(each.pid) for each in (process, relay)], before) / ROUNDS
    ours, theirs = np.median(np.reshape(took, (-1, 2)), axis=0)
    show(name, round(1e6 * ours), times(ours / theirs), round(1e6 * used[0]), times(used[0] / used[1]))


def osc(name, event):
    with udp_receiver() as receiver, bridged("osc", "--to", receiver.getsockname()[1], "--topic", event.type) as both:
        daemon, process = both
        daemon.await_subscriber(event.topic)
        count = len(list(datagrams(event)))
        compare(
            f"OSC, {name}", event, process, sender(daemon, event), lambda: [receiver.recv(9999) for _ in range(count)]
        )


def websocket(name, event, clients=1):
    async def connect(url):
        session = aiohttp.ClientSession()
        return session, [await session.ws_connect(f"{url}?topics={event.type}") for _ in range(clients)]

    async def receive():
        for client in connected:
            await client.receive_str()

    with bridged("websocket", "--port", 0) as (daemon, process), ExitStack() as stack:
        run = stack.enter_context(asyncio.Runner()).get_loop().run_until_complete
        session, connected = run(connect(process.stdout.readline().split()[-1]))
        stack.callback(run, session.close())
        daemon.await_subscriber(event.topic)
        compare(f"WebSocket, {name}", event, process, sender(daemon, event), lambda: run(receive()))


def desktop(measures):
    with x11_window() as window:
        os.environ["DISPLAY"] = window.name
        with bridged("keys", "--map", "clap=a") as (daemon, process):
            daemon.await_subscriber("gesture/")
            pressed = lambda: list(iter(window.next, "+a"))  # noqa: E731
            compare("Keys, a gesture", CLAP, process, sender(daemon, CLAP), pressed, rest=0.06)
        with bridged("mouse") as (daemon, process):
            daemon.await_subscriber("measures/")
            send, values = sender(daemon, measures), measures.bodies[0].values
            values.update(right_pointer_active=1, right_pointer_x=0, right_pointer_y=0)

            def move():
                values["right_pointer_x"] = 1 - values["right_pointer_x"]
                send()

            def moved():
                while window.next(motion=True) != f"at {values['right_pointer_x'] * (WIDTH - 1)},0":
                    pass

            compare("Mouse, a move", measures, process, move, moved)


def game_loop(measures):
    heading("In a game's loop, µs of CPU", "Nothing has come", "One frame's measures of six people")
    with ScriptedDaemon() as daemon, subscribe(daemon.endpoint, topics="measures") as events:
        daemon.await_subscriber("measures/")
        took = []
        for send in [lambda: None, sender(daemon, measures)] * ROUNDS:
            send()
            time.sleep(1 / 60)
            start = time.thread_time()
            events.poll()
            took.append(time.thread_time() - start)
    show("`poll()`", *np.round(1e6 * np.median(np.reshape(took, (-1, 2)), axis=0)).astype(int))


def main():
    (measures, skeleton), (crowd_measures, crowd_skeletons) = real_messages(1), real_messages(6)
    cases = {
        "a gesture": CLAP,
        "one skeleton": skeleton,
        "six skeletons": crowd_skeletons,
        "one person's measures": measures,
        "six people's measures": crowd_measures,
    }
    heading("Through a bridge", "Median, µs", "Against a plain relay", "CPU, µs a message", "Against its CPU")
    for through in (osc, websocket):
        for name, event in cases.items():
            through(name, event)
    websocket("one person's measures to 20 clients (the relay has one)", measures, 20)
    desktop(measures)
    game_loop(crowd_measures)


if __name__ == "__main__":
    main()
