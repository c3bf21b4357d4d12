"""Puts a daemon together from a configuration, runs it, and takes it down in order."""

import gc
import json
import logging
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from gestured.config import Config
from gestured.service.loop import Loop
from gestured.service.publisher import Publisher
from gestured.service.reloading import ModelWatcher
from gestured.service.status import StatusReporter
from gestured.service.systemd import Notifier
from gestured_drivers.registry import open_driver
from gestured_models.poses.holding import is_compiled

log = logging.getLogger(__name__)

# Seconds for which queued messages may hold up the exit.
_FLUSH_WHEN_STOPPED, _FLUSH_AT_THE_END = 0.2, 10.0
_SETTLE = 0.15  # seconds without a further subscription, after which the first subscriber has said all it wants


def serve(
    config: Config, stop: threading.Event, *, wait_for_subscriber: bool = False, tell_parent: bool = False
) -> None:
    """Until `stop` is set or the stream ends. With `tell_parent`, one line of JSON on stdout says that it is ready."""
    notify = Notifier()
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # the model is about to be read anyway
    with ExitStack() as stack:
        publisher = Publisher(config.publish, stop, wait_for_slow=config.driver.speed > 1)
        stack.callback(lambda: publisher.close(_FLUSH_WHEN_STOPPED if stop.is_set() else _FLUSH_AT_THE_END))
        driver = stack.enter_context(closing(open_driver(config.driver.name, config.driver)))
        with _compiling_poses():
            models = stack.enter_context(closing(ModelWatcher(config)))
        if hasattr(signal, "SIGHUP"):
            signal.signal(signal.SIGHUP, lambda *_: models.ask())
        loop = Loop(driver, models, config.players, publisher, StatusReporter(publisher, driver, notify))
        gc.freeze()  # numba's many objects would make each full collection a pause of several frames
        log.info("Publishing on %s: %s", publisher.endpoint, ", ".join(models.loaded.recognizer.gestures))
        notify("READY=1")
        if tell_parent:
            print(json.dumps({"type": "ready", "endpoint": publisher.endpoint}), flush=True)
        stack.callback(notify, "STOPPING=1")
        if wait_for_subscriber:
            _await_subscriber(loop, stop)
        loop.run(stop)


@contextmanager
def _compiling_poses() -> Iterator[None]:
    """On the first start, another process fills the cache while this one compiles the recogniser."""
    if is_compiled():
        yield
        return
    command = [sys.executable, "-P", "-c", "from gestured_models.poses.detector import PoseDetector; PoseDetector()"]
    quiet = subprocess.DEVNULL  # whatever stops it also stops this process, which says why
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as compiler:
        try:
            yield
        except BaseException:
            compiler.kill()
            raise


def _await_subscriber(loop: Loop, stop: threading.Event) -> None:
    while not stop.is_set() and not loop.attend(_SETTLE):
        pass
    while not stop.is_set() and loop.attend(_SETTLE):
        pass
