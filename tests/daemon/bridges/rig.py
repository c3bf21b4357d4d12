"""The two ends of a bridge: a daemon that says what it is told to, and a real X11 window."""

import os
import select
import shutil
import signal
import socket
import sys
import threading
import time
from contextlib import contextmanager

from msgspec.structs import asdict

from gestured.config import PublishConfig
from gestured.events import BodyMeasures, GestureEvent, HeldPose, MeasuresEvent, PoseEvent, StatusEvent
from gestured.service.publisher import Publisher
from gestured_models.body.measure_names import MEASURES
from tests.support import require, running, until

PATIENCE = 30  # seconds, for a busy machine
WIDTH, HEIGHT = 1001, 501
# The seconds after which a bridge drops a gesture or lets go of a key. `lateness` is first, since others import it.
_LIMITS = {
    "STALE": "bridges.lateness",
    "_CLOCK_WAS_SET": "bridges.lateness",
    "_PATIENCE": "bridges.desktop",
    "_BREAK": "bridges.mouse",
    "SILENCE": "client",
}
REAL = None  # for a limit that is left as it is


def patient_bridge(*arguments, **limits):
    """The command of a bridge whose limits, other than those given, are too long for a stall of the machine."""
    changes = (
        f"import gestured.{module} as module; assert module.{name}; module.{name} = {seconds}"
        for name, module in _LIMITS.items()
        if (seconds := limits.get(name, 600)) is not REAL
    )
    return sys.executable, "-c", "; ".join([*changes, "from gestured.cli import main; main()"]), "bridge", *arguments


@contextmanager
def suspended(process):
    process.send_signal(signal.SIGSTOP)
    try:
        os.waitpid(process.pid, os.WUNTRACED)
        yield
    finally:
        process.send_signal(signal.SIGCONT)


@contextmanager
def reserved_port():
    """A server can take it later, and meanwhile the system gives it to nobody else."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


class ScriptedDaemon:
    """The real publisher, with a status twice a second. `skew` is how many seconds its clock is ahead."""

    def __init__(self, skew=0.0):
        self._publisher = Publisher(PublishConfig("tcp://127.0.0.1:*"), threading.Event())
        self.endpoint, self.skew, self.held, self.bodies = self._publisher.endpoint, skew, [], 2
        self.players = []
        self._lock, self._silent = threading.RLock(), threading.Event()
        self._heart = threading.Thread(target=self._beat)
        self._heart.start()

    def _beat(self):
        while not self._silent.wait(0.5):
            self.status()

    def send(self, kind, at=0.0, **fields):
        with self._lock:
            self._publisher.take_subscriptions()
            self._publisher.time, self._publisher.received = at, time.time() + self.skew
            self._publisher.send(kind, **fields)

    def status(self, state="running"):
        constant = {"detail": "", "driver": "script", "fps": 30, "dropped_frames": 0, "player": None, "pid": 0}
        names = {"gestures": ["clap", "jump", "kick", "wave"], "thresholds": {}, "poses": ["crouch", "lean_left"]}
        with self._lock:
            self.send(
                StatusEvent, state=state, bodies=self.bodies, held=self.held, players=self.players, **constant, **names
            )

    @contextmanager
    def at_once(self, ago=0):
        """No status comes between the messages of the block, which are stamped as sent that many seconds ago."""
        with self._lock:
            self.skew -= ago
            yield
            self.skew += ago

    def wants(self, topic):
        with self._lock:
            self._publisher.take_subscriptions()
            return self._publisher.wants(topic)

    def await_subscriber(self, *topics):
        until(lambda: all(map(self.wants, (*topics, "status/"))), PATIENCE)
        self.status()

    def gesture(self, name, player=1, side=None):
        self.send(GestureEvent, gesture=name, body=player, confidence=1.0, side=side, start=0.0, player=player)

    def pose(self, name, state, player=1):
        pose = HeldPose(name, player, None, 0.0, player)
        with self._lock:
            self.held = [each for each in self.held if each != pose] + [pose] * (state == "began")
            self.send(PoseEvent, state=state, **asdict(pose))

    def measures(self, at=0.0, **values):
        self.send(MeasuresEvent, at, bodies=[measured(**values)])

    def fall_silent(self):
        self._silent.set()
        self._heart.join()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.fall_silent()
        self._publisher.close(0)


def measured(player=1, **values):
    return BodyMeasures(player or 9, dict.fromkeys(MEASURES, 0.0) | values, player)


class Window:
    """It covers the screen. Like a game, it ignores the events that another program has merely sent to it."""

    def __init__(self, name):
        from Xlib import X
        from Xlib.display import Display

        self.name, self._display = name, Display(name)
        mask = X.KeyPressMask | X.KeyReleaseMask | X.ButtonPressMask | X.ButtonReleaseMask | X.PointerMotionMask
        self._root = self._display.screen().root
        self._root.create_window(0, 0, WIDTH, HEIGHT, 0, X.CopyFromParent, event_mask=mask).map()
        self._display.sync()

    def _events(self, timeout):
        deadline = time.monotonic() + timeout
        while self._display.pending_events() or select.select([self._display], [], [], _left(deadline))[0]:
            if self._display.pending_events() and not (event := self._display.next_event()).send_event:
                yield event

    def next(self, timeout=PATIENCE, motion=False):
        """Like `+a` for a key that goes down, `-a` as it comes up, `+button 1 at 10,20` or `at 10,20`."""
        from Xlib import XK, X

        for event in self._events(timeout):
            sign = "+" if event.type in (X.KeyPress, X.ButtonPress) else "-"
            if event.type in (X.KeyPress, X.KeyRelease):
                column = bool(event.state & X.ShiftMask) + 4 * bool(event.state & X.Mod5Mask)
                symbol = self._display.keycode_to_keysym(event.detail, column)
                symbol = symbol or self._display.keycode_to_keysym(event.detail, 0)
                return sign + next((name[3:] for name, each in vars(XK).items() if each == symbol), hex(symbol))
            if event.type in (X.ButtonPress, X.ButtonRelease):
                return f"{sign}button {event.detail} at {event.root_x},{event.root_y}"
            if event.type == X.MotionNotify and motion:
                return f"at {event.root_x},{event.root_y}"
            if event.type == X.MappingNotify:
                self._display.refresh_keyboard_mapping(event)
        return None

    def take(self, count):
        return [self.next() for _ in range(count)]

    def anything_is_down(self):
        from Xlib import X

        return any(self._display.query_keymap()) or bool(self._root.query_pointer().mask & X.Button1Mask)

    def close(self):
        self._display.close()


def _left(deadline):
    return max(deadline - time.monotonic(), 0)


@contextmanager
def x11_window():
    """On an X server of its own, on which held keys do not repeat."""
    require(shutil.which("Xvfb"), "Xvfb")
    with running("Xvfb", "-displayfd", 1, "-nolisten", "tcp", "-r", "-screen", 0, f"{WIDTH}x{HEIGHT}x24") as server:
        window = Window(f":{server.stdout.readline().strip()}")
        try:
            yield window
        finally:
            window.close()
