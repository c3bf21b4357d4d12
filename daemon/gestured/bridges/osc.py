"""Events as OSC messages over UDP."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TypeAlias

import msgspec
from pythonosc.udp_client import SimpleUDPClient

from gestured.client import Source
from gestured.events import (
    MESSAGES,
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

Argument: TypeAlias = int | float | str
OscMessage: TypeAlias = tuple[str, list[Argument]]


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
                for name, value in measured.values.items():
                    yield _address("measure", name), [measured.body, value, measured.player or 0]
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


def _pose_message(pose: PoseEvent | HeldPose, state: str) -> OscMessage:
    return _address("pose", pose.pose), [pose.body, state, pose.side or "", pose.pose, pose.player or 0]


def _argument(field: str, value: object) -> Argument:
    """Numbers and text only, which every receiver understands."""
    if value is None:
        return 0 if field in ("player", "body") else ""
    if isinstance(value, int):
        return int(value)  # a bool too
    return value if isinstance(value, float | str) else msgspec.json.encode(value).decode()


def _pose_changes(before: list[HeldPose], after: list[HeldPose]) -> Iterator[OscMessage]:
    yield from (_pose_message(pose, "ended") for pose in before if pose not in after)
    yield from (_pose_message(pose, "began") for pose in after if pose not in before)


def send_osc(source: Source, topics: list[str], address: str, insecure: bool) -> None:
    """Until a signal.

    A receiver cannot tell that the daemon or the bridge has gone. So poses are sent as changes to what is held,
    which gives every `began` its `ended` then too.
    """
    host, port = host_and_port(address)
    if not (is_loopback(host) or insecure):
        raise InputError(f"OSC to {host} would leave this machine unencrypted: add --insecure if that is meant")
    client = SimpleUDPClient("127.0.0.1" if host == "localhost" else host, port)

    def send(each: Iterable[OscMessage]) -> None:
        for path, arguments in each:
            with suppress(OSError):  # UDP: nobody listens yet, or the network is down for a while
                client.send_message(path, arguments)

    stop, with_poses = stop_on_signals(), "pose" in {topic.rstrip("/") for topic in topics}
    held: list[HeldPose] = []
    with source.subscribe(*topics) as events:
        log.info("Sending OSC to %s:%d", host, port)
        while not stop.is_set():
            event = events.get(_WAIT)
            if with_poses and events.poses != held:
                send(_pose_changes(held, events.poses))
                held = events.poses
            if event and not isinstance(event, PoseEvent):
                send(messages(event))
    send(_pose_changes(held, []))
