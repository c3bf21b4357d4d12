"""The demo: a daemon in a process of its own, and here a subscriber that prints and the monitor."""

import logging
import os
import tempfile
import threading

from gestured.bridges.web import listen_locally, serve_until
from gestured.client import Source, subscribe
from gestured.commands._formatting import gesture_line
from gestured.events import DEFAULT_ENDPOINT
from gestured.monitor.app import monitor
from gestured.service.stopping import stop_on_signals
from gestured.testing import Daemon
from gestured_drivers.errors import InputError

log = logging.getLogger(__name__)

_MONITOR_PORT = 7559


def _is_free(port: int) -> bool:
    try:
        listen_locally(port).close()
    except InputError:
        return False
    return True


def demonstrate(endpoint: str | None, port: int | None, seconds: float | None, people: int, speed: str) -> None:
    with tempfile.TemporaryDirectory(prefix="gestured-demo-") as home:
        os.environ["GESTURED_HOME"] = home  # what is taught to the animated performer is not the user's to keep
        _run(endpoint, port, seconds, people, speed)


def _run(endpoint: str | None, port: int | None, seconds: float | None, people: int, speed: str) -> None:
    stop = stop_on_signals()
    # The usual ports if they are free, so that the examples connect; a daemon in service keeps them.
    endpoint = endpoint or (
        DEFAULT_ENDPOINT if _is_free(int(DEFAULT_ENDPOINT.rpartition(":")[2])) else "tcp://127.0.0.1:*"
    )
    listener = listen_locally(port if port is not None else _MONITOR_PORT * _is_free(_MONITOR_PORT))
    log.info("Starting a daemon with an animated performer. The first start compiles for some seconds.")
    arguments = [
        "run",
        "--config",
        os.devnull,
        "--driver",
        "synthetic",
        *["--source", "all"] * people,
        "--speed",
        speed,
    ]
    with (
        Daemon(*arguments, "--wait-for-subscriber", endpoint=endpoint) as daemon,
        subscribe(daemon.endpoint, until_stopped=True) as events,
    ):
        page = threading.Thread(target=serve_until, args=(monitor(Source(daemon.endpoint)), listener, stop))
        print(
            f"Publishing on {daemon.endpoint}\nWatch at http://127.0.0.1:{listener.getsockname()[1]}/\n"
            "Ctrl-C stops, and forgets what you taught it. A subscriber receives:"
        )
        page.start()
        try:
            while not (stop.is_set() or events.finished or daemon.process.poll() is not None):
                if event := events.get(0.2):
                    print(gesture_line(event))
                if (
                    seconds is not None
                    and max(event.time if event else 0, events.status.time if events.status else 0) >= seconds
                ):
                    break
        finally:
            stop.set()
            page.join()
