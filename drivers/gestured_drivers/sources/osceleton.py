"""The `osceleton` driver: OSCeleton's messages over UDP. They carry no time, so frames are timed on arrival."""

import logging
import select
import socket
import time
from collections import deque

import numpy as np
from pythonosc.osc_packet import OscPacket

from gestured_drivers.addresses import host_and_port, is_loopback
from gestured_drivers.driver import DriverSettings, DriverStatus
from gestured_drivers.errors import InputError
from gestured_drivers.sensors.numbering import BodyNumbers
from gestured_drivers.skeleton import FARTHEST, NITE, TRACKED, Body, Frame

DEFAULT_PORT = "7110"
MAX_BODIES = 15  # OpenNI's limit
MAX_PACKETS_A_SECOND = 10_000  # six bodies at 60 fps, with a packet for each joint, take half of this
_LARGEST_PACKET = 4096  # bytes; a bundle of 24 joints takes a third
_SETTLE = 0.004  # seconds of quiet after which a frame that lacks someone, or some joint, is complete
_GONE = 0.5  # seconds without a joint, after which a user is lost even if /lost_user never came
_UNCALIBRATED = "OSCeleton sees someone, and has no skeleton yet: face the sensor with both forearms raised"
_JOINTS = {name.lower().replace("left", "l_").replace("right", "r_"): at for at, name in enumerate(NITE.joints)}
_ORIGIN, _METRES = np.array([1.28, 0.96, 0.0]), np.array([-2.56, -1.92, 1.28])  # its default encoding

# python-osc logs each unknown type in a packet to the root logger, which a flood would fill.
logging.getLogger().addFilter(lambda record: "pythonosc" not in record.pathname)


class OSCeleton:
    name = "osceleton"

    def __init__(self, settings: DriverSettings) -> None:
        host, port = host_and_port(settings.sources[0] if settings.sources else DEFAULT_PORT)
        if not (is_loopback(host) or settings.insecure):
            raise InputError(f"anyone who reaches {host} could send skeletons: listen on 127.0.0.1, or add --insecure")
        self._socket = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._socket.bind((host, port))
        except OSError as error:
            self._socket.close()
            raise InputError(f"cannot listen on UDP {host}:{port} ({error.strerror}): give another --source") from error
        self._settings, self._address = settings, f"{host}:{port}"
        self._numbers = BodyNumbers()
        self._gathering: dict[int, dict[int, list[float]]] = {}  # user, joint, coordinates
        self._last_seen: dict[int, float] = {}
        self._ready: deque[Frame] = deque(maxlen=4)
        self._first: float | None = None
        self._began = self._emitted = self._second = 0.0
        self._packets = self._dropped = 0
        self._uncalibrated = False

    @property
    def status(self) -> DriverStatus:
        if self._first is None:
            cause = _UNCALIBRATED if self._uncalibrated else f"nothing from OSCeleton on UDP {self._address} yet"
            return DriverStatus("waiting", cause, self._dropped)
        return DriverStatus("running", "", self._dropped)  # OSCeleton sends nothing from an empty room

    def read(self, timeout: float) -> Frame | None:
        deadline = time.perf_counter() + timeout
        while not self._ready:
            wait = _SETTLE if self._gathering else max(deadline - time.perf_counter(), 0)
            if not select.select([self._socket], [], [], wait)[0]:
                self._finish_frame()
            # Taking all that has come, before handing any on, is what keeps a backlog from building up.
            while select.select([self._socket], [], [], 0)[0] and time.perf_counter() < deadline + _SETTLE:
                self._receive()
            if time.perf_counter() >= deadline:
                break
        return self._ready.popleft() if self._ready else None

    def _receive(self) -> None:
        now = time.perf_counter()
        if now - self._second > 1:
            self._second, self._packets = now, 0
        self._packets += 1
        try:
            packet = self._socket.recv(_LARGEST_PACKET + 1)
            if len(packet) > _LARGEST_PACKET or self._packets > MAX_PACKETS_A_SECOND:
                raise ValueError("too much")
            for timed in _parsed(packet).messages:
                self._take(timed.message.address, timed.message.params, now)
        except Exception:  # python-osc lets many kinds through, RecursionError and UnicodeError among them
            self._dropped += 1
        if self._gathering and all(len(self._gathering.get(user, ())) == len(_JOINTS) for user in self._last_seen):
            self._finish_frame()

    def _take(self, address: str, arguments: list[object], now: float) -> None:
        match address, arguments:
            case "/joint", [str(name), int(user), float(x), float(y), float(z)]:
                if user not in self._last_seen and len(self._last_seen) >= MAX_BODIES:
                    raise ValueError("too many users")
                if name in _JOINTS:
                    if _JOINTS[name] in self._gathering.get(user, ()):
                        self._finish_frame()
                    self._began = self._began if self._gathering else now
                    self._gathering.setdefault(user, {})[_JOINTS[name]] = [x, y, z]
                    self._last_seen[user] = now
            case "/lost_user", [int(user)]:
                self._finish_frame()
                if user in self._last_seen:
                    self._last_seen[user] = -np.inf
            case "/new_user" | "/new_skel" | "/orient", _:
                pass
            case _, [float(), float(), float()] if address.startswith("/user/"):  # someone who has no skeleton yet
                self._uncalibrated = True
            case _:
                raise ValueError("not a message of OSCeleton's")

    def _finish_frame(self) -> None:
        now = time.perf_counter()
        gone = [user for user, seen in self._last_seen.items() if now - seen > _GONE and user not in self._gathering]
        for user in gone:
            del self._last_seen[user]
            self._numbers.forget(user)
        if not (self._gathering or gone):
            return
        self._emitted = max(self._began if self._gathering else now, self._emitted + 1e-6)
        self._first = self._first or self._emitted
        bodies = sorted(
            (self._body(user, joints) for user, joints in self._gathering.items()), key=lambda body: body.id
        )
        self._dropped += len(self._ready) == self._ready.maxlen
        self._ready.append(Frame(self._emitted - self._first, NITE, tuple(bodies)))
        self._gathering = {}

    def _body(self, user: int, joints: dict[int, list[float]]) -> Body:
        sent = np.full((len(_JOINTS), 3), np.nan)
        sent[list(joints)] = list(joints.values())
        metres = sent / 1000 if self._settings.millimetres else _ORIGIN + _METRES * sent / self._settings.scale
        known = (np.abs(metres).sum(axis=1) < FARTHEST) & (metres[:, 2] > 0)
        body = Body(
            self._numbers[user], np.where(known[:, None], metres, 0).astype(np.float32), known * np.float32(TRACKED)
        )
        # The SDK's axes are those of a mirrored depth image, which OSCeleton asks for only when started with -r.
        return body if self._settings.mirror else body.mirrored(NITE)

    def close(self) -> None:
        self._socket.close()


def _parsed(packet: bytes) -> OscPacket:
    # python-osc loops for ever on a bundle element of negative size, so the sizes are walked first.
    at = 16 if packet.startswith(b"#bundle\0") else len(packet)
    while at < len(packet):
        size = int.from_bytes(packet[at : at + 4], "big")
        if not 0 < size <= len(packet) - at - 4 or packet.startswith(b"#", at + 4):
            raise ValueError("a malformed or nested bundle")
        at += 4 + size
    return OscPacket(packet)


open_driver = OSCeleton
