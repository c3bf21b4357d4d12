"""For the tests of a game: a real daemon on a free port. Installed, this is also a pytest plugin."""

import json
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from os import PathLike
from typing import Self

_START_LIMIT = 120.0  # seconds; a first run compiles


class Daemon:
    """Runs `gestured ARGUMENTS` in a process of its own. `endpoint` is where it publishes; `log` has its lines."""

    def __init__(self, *arguments: str | PathLike[str], endpoint: str = "tcp://127.0.0.1:*") -> None:
        command = [sys.executable, "-P", "-m", "gestured", *map(str, arguments), "--publish", endpoint, "--with-parent"]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True, errors="replace")
        self.log: list[str] = []
        self._reader = threading.Thread(target=self._read_log, daemon=True)
        self._reader.start()
        limit = threading.Timer(_START_LIMIT, self.process.kill)
        limit.start()
        try:
            ready = next(iter(self.process.stdout or ()), "")
        finally:
            limit.cancel()
        if not ready:
            self.close()
            raise ChildProcessError(self.log[-1] if self.log else "the daemon did not start")
        self.endpoint: str = json.loads(ready)["endpoint"]

    def _read_log(self) -> None:
        for line in self.process.stderr or ():
            self.log.append(line.rstrip().removeprefix("gestured: "))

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
    *recordings: str | PathLike[str],
    model: str | PathLike[str] = "starter",
    speed: float | str = "max",
    sensitivity: float | Mapping[str, float] | None = None,
    players: int | None = None,
    engage: str | None = None,
    config: str | PathLike[str] | None = None,
) -> Daemon:
    """Starts when the first subscriber has connected, and stops at the end.

    It uses neither the user's library nor their configuration, so a test gives the same events on every machine.
    `sensitivity` is one number, or one for each gesture. `config` names a file with players, poses and sensitivities.
    """
    options = {"model": model, "speed": speed, "players": players, "engage": engage, "config": config}
    flags = [f"--{name}={value}" for name, value in options.items() if value is not None]
    if isinstance(sensitivity, Mapping):
        flags += [f"--sensitivity={gesture}={value}" for gesture, value in sensitivity.items()]
    elif sensitivity is not None:
        flags.append(f"--sensitivity={sensitivity}")
    return Daemon("replay", *recordings, *flags, "--wait-for-subscriber")


if "pytest" in sys.modules:
    import pytest

    @pytest.fixture
    def gestured_replay() -> Iterator[Callable[..., str]]:
        """Takes the arguments of `replay` and returns the endpoint. The daemon ends with the test."""
        with ExitStack() as stack:
            yield lambda *recordings, **options: stack.enter_context(replay(*recordings, **options)).endpoint
