"""The messages on the wire: a topic, then one of these as a msgpack map. Importing this needs no numpy.

To add a type of message, write its class and name it in `Event`. The publisher, the client, `listen` and the
bridges learn all that they need from the class.
"""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal, TypeAlias, get_args

import msgspec

DEFAULT_ENDPOINT = "tcp://127.0.0.1:7557"
PROTOCOL_VERSION = 1

Side: TypeAlias = Literal["left", "right", "both"]


def topic_of(kind: str, name: str | None = None) -> str:
    """Each ends in a slash, so that no topic is the start of another."""
    return f"{kind}/" if name is None else f"{kind}/{name}/"


class Message(msgspec.Struct, frozen=True, kw_only=True, tag_field="type"):
    """The fields that every message has."""

    named_by: ClassVar[str | None] = None  # the field whose value is the second word of the topic
    every_frame: ClassVar[bool] = False  # it describes one frame, so the next one replaces it

    v: int = PROTOCOL_VERSION
    run: str  # new at each start of the daemon
    seq: int  # counts the messages of one topic
    time: float  # seconds since the stream's first frame, of the frame that caused the message
    received: float  # Unix time at which that frame reached the daemon

    @classmethod
    def topic_for(cls, fields: Mapping[str, Any]) -> str:
        """The topic of a message with these fields, without the cost of making the message."""
        return topic_of(str(cls.__struct_config__.tag), fields[cls.named_by] if cls.named_by else None)

    @property
    def topic(self) -> str:
        return topic_of(self.type, self.name)

    @property
    def name(self) -> str | None:
        """The gesture or pose that the topic names, if it names one."""
        return str(getattr(self, self.named_by)) if self.named_by else None

    @property
    def own_fields(self) -> dict[str, Any]:
        """The fields beyond the common ones, in their declared order, as plain lists, maps and numbers."""
        own = (field for field in self.__struct_fields__ if field not in Message.__struct_fields__)
        return {field: msgspec.to_builtins(getattr(self, field)) for field in own}

    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)


class GestureEvent(Message, frozen=True, tag="gesture"):
    """`gesture/<name>/`: once a performance."""

    named_by = "gesture"

    gesture: str
    body: int
    confidence: float
    side: Side | None
    start: float
    player: int | None = None


class ProgressEvent(Message, frozen=True, tag="progress"):
    """`progress/<name>/`: while a gesture is under way."""

    named_by = "gesture"

    gesture: str
    body: int
    progress: float
    cancelled: bool
    player: int | None = None


class PoseEvent(Message, frozen=True, tag="pose"):
    """`pose/<name>/`: a held state begins or ends. Its `ended` has the body, side, start and player of its `began`."""

    named_by = "pose"

    pose: str
    body: int
    state: Literal["began", "ended"]
    side: Side | None
    start: float  # when the pose was reached
    player: int | None = None


class BodyEvent(Message, frozen=True, tag="body"):
    """`body/`: a person is found or lost."""

    body: int
    state: Literal["entered", "left"]
    player: int | None = None


class PlayerEvent(Message, frozen=True, tag="player"):
    """`player/`: someone takes a player's number, comes back to it after being hidden, or gives it up."""

    player: int
    body: int
    state: Literal["joined", "returned", "left"]


class BodyMeasures(msgspec.Struct, frozen=True):
    body: int
    values: dict[str, float]  # every measure, by name
    player: int | None = None


class MeasuresEvent(Message, frozen=True, tag="measures"):
    """`measures/`: every frame with someone in it."""

    every_frame = True

    bodies: list[BodyMeasures]


class Skeleton(msgspec.Struct, frozen=True):
    """One person in a skeleton message, with the joints in the layout's order."""

    body: int
    joints: list[list[float]]  # x, y, z in metres
    confidence: list[float]
    hands: tuple[str, str]  # left, right: unknown, not_tracked, open, closed or lasso
    player: int | None = None


class SkeletonEvent(Message, frozen=True, tag="skeleton"):
    """`skeleton/`: every frame."""

    every_frame = True

    layout: str
    bodies: list[Skeleton]


class BodyScores(msgspec.Struct, frozen=True):
    body: int
    scores: dict[str, float]  # each gesture's confidence as of this frame
    player: int | None = None


class ScoresEvent(Message, frozen=True, tag="scores"):
    """`scores/`: every frame with someone in it."""

    every_frame = True

    bodies: list[BodyScores]


class HeldPose(msgspec.Struct, frozen=True):
    """A pose that has begun and not ended, with the fields of its `began`."""

    pose: str
    body: int
    side: Side | None
    start: float
    player: int | None = None


class Player(msgspec.Struct, frozen=True):
    player: int
    body: int | None  # None while the number is kept for someone who is hidden


class Zone(msgspec.Struct, frozen=True):
    """Where people must stand to play. None is no limit."""

    x: tuple[float, float] | None = None  # metres to the sensor's side
    z: tuple[float, float] | None = None  # metres from the sensor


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
    player: int | None  # the body of the player, if there is room for only one
    pid: int
    poses: list[str] = []  # the names of those that can be held
    held: list[HeldPose] = []
    players: list[Player] = []  # in the order of their numbers
    zone: Zone = Zone()
    model: str = ""  # the absolute path of the model that is running
    model_checksum: str = ""  # the SHA-256 of that file as it was loaded, in hexadecimal
    sensitivity: float = 0.5
    sensitivities: dict[str, float] = {}  # of the gestures that have one of their own


Event: TypeAlias = (
    GestureEvent
    | ProgressEvent
    | PoseEvent
    | MeasuresEvent
    | BodyEvent
    | PlayerEvent
    | SkeletonEvent
    | ScoresEvent
    | StatusEvent
)
MESSAGES: dict[str, type[Event]] = {message.__struct_config__.tag: message for message in get_args(Event)}
KINDS = tuple(MESSAGES)
