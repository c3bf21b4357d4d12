"""Holding keys and buttons down, so that none stays down whatever becomes of the bridge.

The desktop keeps a key down after the program that pressed it has gone. So a second process, the guard, is told
what is down, and releases it if the bridge ends or falls silent. If the guard ends, the bridge starts another.
"""

import math
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Self

from gestured.bridges.controls import Controls

_PATIENCE = 2.0  # seconds of silence after which the guard takes the bridge to be suspended
_REMINDER = 0.2  # seconds after which the guard is told again


class Desktop(Controls):
    def __init__(self) -> None:
        super().__init__()
        self._down: list[str] = []
        self._told = -math.inf
        self._guard = _start_guard()

    def hold(self, names: Iterable[str]) -> None:
        """Makes these the keys and buttons that are down. While any are, call it several times a second."""
        wanted, silence = list(dict.fromkeys(names)), time.monotonic() - self._told
        if wanted == self._down and not (wanted and silence > _REMINDER):
            return
        if self._down and silence > _PATIENCE / 2:
            wanted = []  # the guard may have released them, and only the next call knows what is still wanted
        before = self._down
        for name in reversed(before):
            if name not in wanted:
                self.set(name, down=False)
        self._down = wanted
        self._tell_guard()  # before the press, so that there is no moment at which it does not know
        for name in wanted:
            if name not in before:
                self.set(name, down=True)

    def _tell_guard(self) -> None:
        if self._guard.poll() is not None:
            self._guard.communicate()
            self._guard = _start_guard()
        self._told = time.monotonic()
        if self._guard.stdin:
            with suppress(OSError):  # it has ended this moment, and the next reminder replaces it
                self._guard.stdin.write(" ".join(self._down).encode() + b"\n")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.hold(())
        finally:
            self._guard.communicate()


def _start_guard() -> subprocess.Popen[bytes]:
    """Apart from the terminal or console, so that Ctrl-Z or closing the window does not reach it."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(_PATIENCE)],
        stdin=subprocess.PIPE,
        bufsize=0,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _guard(patience: float) -> None:
    """Each line of its input names all that is down."""
    for signal_name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, signal_name):
            signal.signal(getattr(signal, signal_name), signal.SIG_IGN)
    controls = Controls()
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def read() -> None:
        for line in sys.stdin.buffer:
            lines.put(line)
        lines.put(b"")

    threading.Thread(target=read, daemon=True).start()
    line = b"\n"
    while line:
        down = line.decode().split()
        try:
            line = lines.get(timeout=patience if down else None)
            if line:
                continue
        except queue.Empty:
            line = b"\n"
        for name in reversed(down):
            controls.set(name, down=False)


if __name__ == "__main__":
    _guard(float(sys.argv[1]))
