"""For the tests of a game: a real daemon on a free port. Installed, this is also a pytest plugin."""

import re
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from os import PathLike
from typing import Self

_START_LIMIT = 120.0  # seconds; a first run compiles


class Daemon:
    """Runs `gestured ARGUMENTS` in a process of its own. `endpoint` is where it publishes; `log` has its lines."""

    def __init__(self, *arguments: str | PathLike[str], endpoint: str = "tcp://127.0.0.1:*") -> None:
        command = [sys.executable, "-P", "-m", "gestured", *map(str, arguments), "--publish", endpoint, "--with-parent"]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True, errors="replace"
        )
        self.endpoint = ""
        self.log: list[str] = []
        settled = threading.Event()
        self._reader = threading.Thread(target=self._read_log, args=(settled,), daemon=True)
        self._reader.start()
        settled.wait(_START_LIMIT)
        if not self.endpoint:
            self.close()
            raise ChildProcessError(self.log[-1] if self.log else "the daemon did not start")

    def _read_log(self, settled: threading.Event) -> None:
        for line in self.process.stderr or ():
            self.log.append(re.sub(r"^gestured: ", "", line.rstrip()))
            if found := re.match(r"Publishing on (\S+): ", line):
                self.endpoint = found[1]
                settled.set()
        settled.set()

    def close(self) -> None:
        if self.process.stdin:
            self.process.stdin.close()  # on Windows too, this stops it in good order
        try:
            self.process.wait(5)
        except subprocess.TimeoutExpired:
            self.process.kill()
        self._reader.join(5)
        self.process.__exit__(None, None, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def replay(
    *recordings: str | PathLike[str], model: str | PathLike[str] | None = None, speed: float | str = "max"
) -> Daemon:
    """Starts when the first subscriber has connected, and stops at the end. It ignores any configuration."""
    chosen = [] if model is None else ["--model", model]
    return Daemon("replay", *recordings, *chosen, "--speed", str(speed), "--wait-for-subscriber")


if "pytest" in sys.modules:
    import pytest

    @pytest.fixture
    def gestured_replay() -> Iterator[Callable[..., str]]:
        """Takes the arguments of `replay` and returns the endpoint. The daemon ends with the test."""
        with ExitStack() as stack:
            yield lambda *recordings, **options: stack.enter_context(replay(*recordings, **options)).endpoint
