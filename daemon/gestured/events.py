"""The messages on the wire: a topic, then one of these as a msgpack map. Importing this needs no numpy."""

from typing import Literal, TypeAlias

import msgspec

DEFAULT_ENDPOINT = "tcp://127.0.0.1:7557"
PROTOCOL_VERSION = 1
KINDS = ("gesture", "progress", "body", "skeleton", "scores", "status")


def topic_of(kind: str, gesture: str | None = None) -> str:
    """Each ends in a slash, so that no topic is the start of another."""
    return f"{kind}/" if gesture is None else f"{kind}/{gesture}/"


class Message(msgspec.Struct, frozen=True, kw_only=True, tag_field="type"):
    """The fields that every message has."""

    v: int = PROTOCOL_VERSION
    run: str  # new at each start of the daemon
    seq: int  # counts the messages of one topic
    time: float  # seconds since the stream's first frame, of the frame that caused the message
    received: float  # Unix time at which that frame reached the daemon

    @property
    def topic(self) -> str:
        return topic_of(self.type, getattr(self, "gesture", None))

    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)


class GestureEvent(Message, frozen=True, tag="gesture"):
    """`gesture/<name>/`: once a performance."""

    gesture: str
    body: int
    confidence: float
    side: Literal["left", "right", "both"] | None
    start: float


class ProgressEvent(Message, frozen=True, tag="progress"):
    """`progress/<name>/`: while a gesture is under way."""

    gesture: str
    body: int
    progress: float
    cancelled: bool


class BodyEvent(Message, frozen=True, tag="body"):
    """`body/`: a person is found or lost."""

    body: int
    state: Literal["entered", "left"]


class Skeleton(msgspec.Struct, frozen=True):
    """One person in a skeleton message, with the joints in the layout's order."""

    body: int
    joints: list[list[float]]  # x, y, z in metres
    confidence: list[float]
    hands: tuple[str, str]  # left, right: unknown, not_tracked, open, closed or lasso


class SkeletonEvent(Message, frozen=True, tag="skeleton"):
    """`skeleton/`: every frame."""

    layout: str
    bodies: list[Skeleton]


class BodyScores(msgspec.Struct, frozen=True):
    body: int
    scores: dict[str, float]  # each gesture's confidence as of this frame


class ScoresEvent(Message, frozen=True, tag="scores"):
    """`scores/`: every frame with a body in it."""

    bodies: list[BodyScores]


class StatusEvent(Message, frozen=True, tag="status"):
    """`status/`: every second, on a change, and to each new subscriber."""

    state: Literal["waiting", "running", "stopped"]
    detail: str  # why it is waiting or has stopped
    driver: str
    fps: float
    bodies: int
    gestures: list[str]
    thresholds: dict[str, float]
    dropped_frames: int
    player: int | None  # the body that the lock is on, if there is a lock
    pid: int


Event: TypeAlias = GestureEvent | ProgressEvent | BodyEvent | SkeletonEvent | ScoresEvent | StatusEvent
