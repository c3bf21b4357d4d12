"""Who may subscribe to a daemon that has keys: the clients whose public key is in a folder, for as long as it is.

ZeroMQ asks about a key once, at the handshake (its ZAP protocol, RFC 27), and has no call that drops one peer. So
each subscriber's connection is noted, and shut down when its key has gone. The other subscribers lose nothing.

On Windows, ZeroMQ aborts the process if a connection is shut down under it. There the socket is bound anew, which
drops every subscriber, and those who are still allowed are back within a fifth of a second.
"""

import logging
import os
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import zmq
from zmq.utils import z85

from gestured.service.keys import public_keys, secure_server
from gestured_drivers.errors import InputError

log = logging.getLogger(__name__)

_REVIEW = 0.5  # seconds between looks at the folder
_HANDSHAKE_MS = 3000  # a refused client is disconnected after this, and then tries again
_FLUSH_MS = 100  # the longest for which a dropped subscriber is still sent what was queued for it
_CAN_DROP_ONE = sys.platform != "win32"
_ADMITTED = b"200"
_NOT_YET = b"300"  # a temporary failure: after the outright refusal, 400, a ZeroMQ client never tries again


class _Connection(NamedTuple):
    key: bytes
    identity: tuple[object, ...]


class Admission:
    """Secures the socket, which must not be bound yet. It works in a thread that ends with the socket's context."""

    def __init__(self, publishing: zmq.Socket[bytes], key: str | None, allow: str | None) -> None:
        if key is None or allow is None:
            raise InputError(
                "secure publishing needs both --key, a secret key, and --allow, a folder of clients' .key files"
            )
        self._folder = Path(allow)
        if not self._folder.is_dir():
            raise InputError(f"there is no folder {allow}: make it, and copy each client's .key file into it")
        secure_server(publishing, key)
        publishing.handshake_ivl, publishing.linger = _HANDSHAKE_MS, _FLUSH_MS
        self._publishing, self._drop_everyone, self._unbound = publishing, threading.Event(), ""
        self._connections: dict[int, _Connection] = {}  # by descriptor
        self._lock = threading.Lock()
        requests = publishing.context.socket(zmq.REP)
        requests.linger = 0
        requests.bind("inproc://zeromq.zap.01")
        threading.Thread(target=self._work, args=(requests,), name="admission", daemon=True).start()

    def note(self, subscription: zmq.Frame) -> None:
        """Remembers the connection on which a subscription came. One that never subscribes is sent nothing."""
        with suppress(OSError, zmq.ZMQError):  # it has closed already
            descriptor = int(subscription.get(zmq.SRCFD))
            with _borrowed(descriptor) as connection, self._lock:
                key = str(subscription.get("User-Id")).encode()
                self._connections[descriptor] = _Connection(key, _identity(connection))

    def attend(self) -> None:
        """Call it often, from the socket's own thread."""
        if self._drop_everyone.is_set() and not self._unbound:
            self._drop_everyone.clear()
            self._unbound = self._publishing.getsockopt_string(zmq.LAST_ENDPOINT)
            self._publishing.unbind(self._unbound)
        if self._unbound:
            with suppress(zmq.ZMQError):  # the port is not free until its connections have closed
                self._publishing.bind(self._unbound)
                self._unbound = ""

    def _work(self, requests: zmq.Socket[bytes]) -> None:
        due = time.monotonic()
        with requests, suppress(zmq.ContextTerminated):
            while True:
                if requests.poll(int(1000 * _REVIEW)):
                    requests.send_multipart(self._answer(requests.recv_multipart()))
                if time.monotonic() >= due:
                    due = time.monotonic() + _REVIEW
                    self._disconnect_all_but(public_keys(self._folder))

    def _answer(self, request: list[bytes]) -> list[bytes]:
        version, number, _domain, address, _routing_id, _mechanism, raw_key = request
        key = z85.encode(raw_key)
        allowed = key in public_keys(self._folder)
        if not allowed:
            log.warning("Refused a client at %s: its key is not in %s", address.decode(errors="replace"), self._folder)
        return [version, number, _ADMITTED if allowed else _NOT_YET, b"", key, b""]

    def _disconnect_all_but(self, allowed: set[bytes]) -> None:
        with self._lock:
            revoked = {descriptor: each for descriptor, each in self._connections.items() if each.key not in allowed}
            for descriptor in revoked:
                del self._connections[descriptor]
        for descriptor, noted in revoked.items():
            with suppress(OSError), _borrowed(descriptor) as connection:
                if _identity(connection) == noted.identity:
                    if _CAN_DROP_ONE:
                        connection.shutdown(socket.SHUT_RDWR)
                    else:
                        self._drop_everyone.set()
                    log.info("Disconnected a client whose key is no longer in %s", self._folder)


def _borrowed(descriptor: int) -> socket.socket:
    """A copy of ZeroMQ's socket, so that closing it leaves theirs open."""
    copy = socket.dup(descriptor)
    try:
        return socket.socket(fileno=copy)
    except OSError:
        socket.close(copy)
        raise


def _identity(connection: socket.socket) -> tuple[object, ...]:
    """The system reuses a closed connection's descriptor; this tells the next holder apart."""
    if connection.family in (socket.AF_INET, socket.AF_INET6):
        return connection.getsockname(), connection.getpeername()
    return (os.fstat(connection.fileno()).st_ino,)  # the ends of an ipc connection have no names of their own
