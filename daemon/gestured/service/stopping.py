"""Stopping in good order, for every command that runs until it is told to."""

import signal
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gestured_drivers.lifeline import on_end_of_input

if TYPE_CHECKING:
    from gestured.client import Subscription, Wanted


def stop_on_signals(*, with_parent: bool = False) -> threading.Event:
    """Set by SIGTERM, Ctrl-C, Ctrl-Break or a closed terminal. Look at it with `is_set`; a wait could deadlock."""
    stop = threading.Event()
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:  # nohup has it ignored
        signal.signal(signal.SIGHUP, lambda *_: stop.set())
    for name in ("SIGINT", "SIGTERM", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: stop.set())
    if with_parent:
        on_end_of_input(stop.set)
    return stop


def events_until_signalled(subscription: "Subscription[Wanted]") -> "Iterator[Wanted]":
    stop = stop_on_signals()
    while not (stop.is_set() or subscription.finished):
        if event := subscription.get(0.25):
            yield event
