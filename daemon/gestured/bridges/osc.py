"""Events as OSC messages over UDP."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from pythonosc.udp_client import SimpleUDPClient

from gestured.events import BodyEvent, Event, GestureEvent, ProgressEvent, ScoresEvent, SkeletonEvent
from gestured_drivers.addresses import host_and_port, is_loopback
from gestured_drivers.errors import InputError

log = logging.getLogger(__name__)


def _part(name: str) -> str:
    """An address allows neither spaces nor pattern characters, so the exact name also goes as an argument."""
    return re.sub(r"[^A-Za-z0-9_.-]", "_", name)


def messages(event: Event) -> Iterator[tuple[str, list[int | float | str]]]:
    if isinstance(event, GestureEvent):
        yield f"/gesture/{_part(event.gesture)}", [event.body, event.confidence, event.side or "", event.gesture]
    elif isinstance(event, ProgressEvent):
        yield f"/progress/{_part(event.gesture)}", [event.body, event.progress, int(event.cancelled), event.gesture]
    elif isinstance(event, BodyEvent):
        yield "/body", [event.body, event.state]
    elif isinstance(event, SkeletonEvent):
        for each in event.bodies:
            yield "/skeleton", [each.body, event.layout, *(value for joint in each.joints for value in joint)]
    elif isinstance(event, ScoresEvent):
        for body in event.bodies:
            for name, score in body.scores.items():
                yield f"/score/{_part(name)}", [body.body, score, name]
    else:
        yield "/status", [event.state, event.fps, event.bodies, event.detail]


def sender(address: str, insecure: bool) -> Callable[[Event], None]:
    host, port = host_and_port(address)
    if not (is_loopback(host) or insecure):
        raise InputError(f"OSC to {host} would leave this machine unencrypted: add --insecure if that is meant")
    client = SimpleUDPClient("127.0.0.1" if host == "localhost" else host, port)
    log.info("Sending OSC to %s:%d", host, port)

    def send(event: Event) -> None:
        for path, arguments in messages(event):
            with suppress(OSError):  # UDP: nobody listens yet, or the network is down for a while
                client.send_message(path, arguments)

    return send
