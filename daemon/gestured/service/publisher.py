"""The daemon's one socket.

Each subscriber has a queue of its own. When that is full it loses messages, which `seq` shows, and neither
the loop nor anyone else is held up. Only a replay faster than life waits, briefly, for a slow reader.
"""

import errno
import os
import secrets
import socket
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import zmq
import zmq.backend

from gestured.config import PublishConfig
from gestured.events import DEFAULT_ENDPOINT, Message, SkeletonEvent, StatusEvent
from gestured.service.admission import Admission
from gestured_drivers.addresses import is_loopback
from gestured_drivers.errors import InputError

QUEUE = 2000  # messages a subscriber: half a minute of everything
MAX_PREFIXES = 4096  # distinct subscriptions that are told apart; past this, everything is encoded
_LARGEST_INBOUND = 1024  # bytes; subscribers send only topics and the handshake
_PATIENCE = 3.0  # seconds for which a fast replay waits for a subscriber whose queue is full
_SUBSCRIPTIONS_AT_ONCE = 500
# As plain numbers, since pyzmq's enums cost more than the calls that take them.
_FIRST_PART, _LAST_PART, _READABLE = int(zmq.SNDMORE | zmq.DONTWAIT), int(zmq.DONTWAIT), int(zmq.POLLIN)
_send_part = zmq.backend.Socket.send  # the compiled method, without its wrapper in Python


@dataclass(slots=True)
class _Topic:
    text: str
    encoded: bytes
    seq: int = 0


class Publisher:
    """`time` and `received` stamp whatever is sent next."""

    def __init__(self, config: PublishConfig, stop: threading.Event, *, wait_for_slow: bool = False) -> None:
        self.run = secrets.token_hex(8)
        self.time, self.received = 0.0, time.time()
        self._stop, self._wait_for_slow = stop, wait_for_slow
        self._topics: dict[tuple[type[Message], str | None], _Topic] = {}
        self._prefixes: set[bytes] = set()
        self._wanted: dict[str, bool] = {}
        self._encode = msgspec.msgpack.Encoder().encode
        self._context = zmq.Context()
        self._socket: zmq.Socket[bytes] = self._context.socket(zmq.XPUB)
        self._admission: Admission | None = None
        try:
            self._socket.sndhwm, self._socket.maxmsgsize = QUEUE, _LARGEST_INBOUND
            self._socket.xpub_verbose, self._socket.xpub_nodrop = 1, wait_for_slow
            self._socket.zap_domain = b"gestured"  # also turns away ZMTP 1, as which any junk would pass
            self._socket.tcp_keepalive = 1
            if config.key or config.allow:
                self._admission = Admission(self._socket, config.key, config.allow)
            self._bind(config)
        except BaseException:
            self.close(0)
            raise
        self.endpoint = self._socket.getsockopt_string(zmq.LAST_ENDPOINT)

    def _bind(self, config: PublishConfig) -> None:
        endpoint = config.endpoint.replace("//localhost:", "//127.0.0.1:")
        transport, _, address = endpoint.partition("://")
        host, _, port = address.rpartition(":")
        if transport != "ipc" and not (
            transport == "tcp" and (port == "*" or (port.isdecimal() and int(port[:6]) < 65536))
        ):
            raise InputError(f"cannot publish on {endpoint!r}: write it like {DEFAULT_ENDPOINT}")
        if transport == "tcp" and not (is_loopback(host) or config.key or config.insecure):
            raise InputError(
                f"anyone who reaches {endpoint} could watch people's skeletons: "
                "give --key and --allow (see gestured keygen), or --insecure"
            )
        if transport == "ipc" and os.path.lexists(address):
            _check_abandoned(endpoint, Path(address))
        self._socket.ipv6 = "[" in host
        try:
            self._socket.bind(endpoint)
        except zmq.ZMQError as error:
            # Windows denies access to a port that is in use; elsewhere that happens only to the ports below 1024.
            denied = error.errno == errno.EACCES and transport == "tcp" and port != "*" and int(port) > 1023
            if error.errno == zmq.EADDRINUSE or denied:
                local = endpoint if host not in ("*", "0.0.0.0") else f"tcp://127.0.0.1:{port}"
                raise InputError(_in_the_way(endpoint, _occupant(local))) from error
            raise InputError(
                f"cannot publish on {endpoint} ({zmq.strerror(error.errno or 0)}): give another --publish"
            ) from error

    def take_subscriptions(self, timeout: float = 0) -> list[bytes]:
        """Notes who wants what. Returns the prefixes that were just subscribed to."""
        if self._admission:
            self._admission.attend()
        fresh = []
        for taken in range(_SUBSCRIPTIONS_AT_ONCE):
            if not zmq.zmq_poll([(self._socket, _READABLE)], 0 if taken else int(1000 * timeout)):
                break
            frame = self._socket.recv(copy=False)
            message = frame.bytes
            self._wanted.clear()
            if message[:1] == b"\1":
                if self._admission:
                    self._admission.note(frame)
                fresh.append(message[1:])
                self._prefixes.add(message[1:] if len(self._prefixes) < MAX_PREFIXES else b"")
            elif message[:1] == b"\0":
                self._prefixes.discard(message[1:])
        return fresh

    def wants(self, topic: str) -> bool:
        """Whether anyone would get this topic, or one that starts with it."""
        wanted = self._wanted.get(topic)
        if wanted is None:
            text = topic.encode()
            wanted = self._wanted[topic] = any(
                text.startswith(each) or each.startswith(text) for each in self._prefixes
            )
        return wanted

    def send(self, kind: type[Message], **fields: Any) -> None:
        key = kind, kind.named_by and fields[kind.named_by]
        if (topic := self._topics.get(key)) is None:
            text = kind.topic_for(fields)
            topic = self._topics[key] = _Topic(text, text.encode())
        topic.seq += 1
        if self.wants(topic.text):
            payload = self._encode(kind(run=self.run, seq=topic.seq, time=self.time, received=self.received, **fields))
            try:
                self._send(topic.encoded, payload)
            except zmq.Again:
                self._send_patiently(topic.encoded, payload)
            if kind is SkeletonEvent and not self._wait_for_slow and sys.platform != "win32":
                os.sched_yield()  # recognition comes next, and ZeroMQ's thread may be waiting for this core

    def _send(self, topic: bytes, payload: bytes) -> None:
        _send_part(self._socket, topic, _FIRST_PART)
        _send_part(self._socket, payload, _LAST_PART)

    def _send_patiently(self, topic: bytes, payload: bytes) -> None:
        deadline = time.monotonic() + _PATIENCE
        while time.monotonic() < deadline and not self._stop.is_set():
            time.sleep(0.001)
            try:
                return self._send(topic, payload)
            except zmq.Again:
                continue
        # Dropping one message takes that subscriber out of the reckoning until it reads again.
        self._socket.xpub_nodrop = False
        self._send(topic, payload)
        self._socket.xpub_nodrop = self._wait_for_slow
        return None

    def close(self, linger: float) -> None:
        """Waits up to `linger` seconds for what is queued to be delivered."""
        self._socket.close(int(1000 * linger))
        self._context.term()  # which also ends the admission's thread


def _check_abandoned(endpoint: str, path: Path) -> None:
    """ZeroMQ deletes whatever is at the path that it binds. Only a socket that nobody listens on may go."""
    if path.is_symlink() or not path.is_socket():
        raise InputError(f"publishing on {endpoint} would replace {path}, which is not a socket: give another path")
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        if probe.connect_ex(str(path)) != errno.ECONNREFUSED:
            raise InputError(_in_the_way(endpoint, _occupant(endpoint)))


def _occupant(endpoint: str) -> StatusEvent | None:
    from gestured.client import Subscription

    with Subscription[StatusEvent](endpoint, topics="status") as subscription:
        return subscription.get(1.2)


def _in_the_way(endpoint: str, other: StatusEvent | None) -> str:
    who = (
        f"another gestured (process {other.pid}, driver {other.driver})"
        if other
        else "another program, or a gestured with keys"
    )
    return f"{endpoint} is in use by {who}: stop that, or give another --publish"
