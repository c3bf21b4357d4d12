"""Events as OSC messages over UDP."""

import logging
import re
import socket
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

import msgspec

from gestured.bridges.lateness import Timely
from gestured.bridges.osc_encoding import Argument, OscMessage, bundle, encoded
from gestured.client import Source
from gestured.events import (
    MESSAGES,
    BodyMeasures,
    Event,
    GestureEvent,
    HeldPose,
    MeasuresEvent,
    PoseEvent,
    ProgressEvent,
    ScoresEvent,
    SkeletonEvent,
    StatusEvent,
)
from gestured.service.stopping import stop_on_signals
from gestured_drivers.addresses import host_and_port, is_loopback
from gestured_drivers.errors import InputError

log = logging.getLogger(__name__)

DEFAULT_TOPICS = [kind for kind, message in MESSAGES.items() if not message.every_frame and kind != "status"]
_WAIT = 0.25  # seconds; the longest that a signal goes unnoticed


@lru_cache(1024)
def _address(kind: str, name: str | None = None) -> str:
    """An address allows neither spaces nor pattern characters, so the exact name also goes as an argument."""
    return f"/{kind}" if name is None else f"/{kind}/{re.sub(r'[^A-Za-z0-9_.-]', '_', name)}"


def messages(event: Event) -> Iterator[OscMessage]:
    """A type of message that has no case here goes to its topic's address, with its fields in their order."""
    address = _address(event.type, event.name)
    match event:
        case GestureEvent():
            yield address, [event.body, event.confidence, event.side or "", event.gesture, event.player or 0]
        case ProgressEvent():
            yield address, [event.body, event.progress, int(event.cancelled), event.gesture, event.player or 0]
        case PoseEvent():
            yield _pose_message(event, event.state)
        case MeasuresEvent():
            for measured in event.bodies:
                yield from _measure_messages(measured)
        case SkeletonEvent():
            for each in event.bodies:
                yield address, [each.body, event.layout, *(value for joint in each.joints for value in joint)]
        case ScoresEvent():
            for scored in event.bodies:
                for name, score in scored.scores.items():
                    yield _address("score", name), [scored.body, score, name]
        case StatusEvent():
            yield address, [event.state, event.fps, event.bodies, event.detail]
        case _:
            yield address, [_argument(field, value) for field, value in event.own_fields.items()]


def datagrams(event: Event) -> Iterable[bytes]:
    """A person's measures go as one bundle: as single datagrams, those of a crowd would overflow a receiver."""
    if isinstance(event, MeasuresEvent):
        return (bundle(_measure_messages(each)) for each in event.bodies)
    return map(encoded, messages(event))


def _measure_messages(measured: BodyMeasures) -> list[OscMessage]:
    body, player = measured.body, measured.player or 0
    return [(_address("measure", name), [body, value, player]) for name, value in measured.values.items()]


def _pose_message(pose: PoseEvent | HeldPose, state: str) -> OscMessage:
    return _address("pose", pose.pose), [pose.body, state, pose.side or "", pose.pose, pose.player or 0]


def _argument(field: str, value: object) -> Argument:
    """Numbers and text only, which every receiver understands."""
    if value is None:
        return 0 if field in ("player", "body") else ""
    if isinstance(value, int):
        return int(value) if value.bit_length() < 32 else float(value)  # a bool too
    return value if isinstance(value, float | str) else msgspec.json.encode(value).decode()


def _pose_changes(before: list[HeldPose], after: list[HeldPose]) -> Iterator[bytes]:
    yield from (encoded(_pose_message(pose, "ended")) for pose in before if pose not in after)
    yield from (encoded(_pose_message(pose, "began")) for pose in after if pose not in before)


def send_osc(source: Source, topics: list[str], address: str, insecure: bool) -> None:
    """Until a signal.

    A receiver cannot tell that the daemon or the bridge has gone. So poses are sent as changes to what is held,
    which gives every `began` its `ended` then too. Nor can it tell that a gesture is late, so those are dropped.
    """
    host, port = host_and_port(address)
    if not (is_loopback(host) or insecure):
        raise InputError(f"OSC to {host} would leave this machine unencrypted: add --insecure if that is meant")
    try:
        family, *_, receiver = socket.getaddrinfo("127.0.0.1" if host == "localhost" else host, port)[0]
    except (OSError, UnicodeError) as error:
        raise InputError(f"the host {host!r} was not found: check the name, or give its IP address") from error
    sender = socket.socket(family, socket.SOCK_DGRAM)

    def send(each: Iterable[bytes]) -> None:
        for datagram in each:
            with suppress(OSError):  # nobody listens yet, or the network is down for a while
                sender.sendto(datagram, receiver)

    stop, kinds = stop_on_signals(), {topic.rstrip("/") for topic in topics}
    held: list[HeldPose] = []
    with sender, source.subscribe(*kinds, "status") as events:
        log.info("Sending OSC to %s:%d", host, port)
        timely = Timely(events)
        while not stop.is_set():
            event = timely.get(_WAIT)
            if "pose" in kinds and timely.poses != held:
                send(_pose_changes(held, timely.poses))
                held = timely.poses
            stale = timely.behind and isinstance(event, GestureEvent)
            if event and event.type in kinds and not (stale or isinstance(event, PoseEvent)):
                send(datagrams(event))
        send(_pose_changes(held, []))
