"""Subscribing to a daemon: blocking, from a game's loop, or with asyncio.

ZeroMQ reconnects by itself, so the daemon may start late or restart. Messages published meanwhile, or
while a subscriber is thousands behind, are not sent again; the subscription reports that they were missed.
"""

import logging
import math
import select
import time
import unicodedata
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from difflib import get_close_matches
from os import PathLike
from typing import Any, Generic, Literal, NamedTuple, Self, TypeAlias, TypeVar, cast, overload

import msgspec
import zmq

from gestured.events import (
    DEFAULT_ENDPOINT,
    KINDS,
    MESSAGES,
    PROTOCOL_VERSION,
    Event,
    GestureEvent,
    HeldPose,
    MeasuresEvent,
    PoseEvent,
    StatusEvent,
    topic_of,
)
from gestured_drivers.errors import InputError

log = logging.getLogger("gestured")

SILENCE = 3.0  # seconds; the daemon sends its status every second
_NAP_MS = 200  # the longest single wait, so that silence and Ctrl-C are noticed
_MOST_AT_ONCE = 10_000  # messages; a daemon at full speed must not hold a game's loop for ever
_LARGEST_MESSAGE = 1 << 20  # bytes; 64 bodies take a sixteenth
_OPTIONS = {
    zmq.LINGER: 0,
    zmq.RCVTIMEO: _NAP_MS,
    zmq.MAXMSGSIZE: _LARGEST_MESSAGE,
    zmq.TCP_KEEPALIVE: 1,
    zmq.TCP_KEEPALIVE_IDLE: 5,
    zmq.TCP_KEEPALIVE_INTVL: 1,
}
_READABLE = int(zmq.POLLIN)
_DECODER = msgspec.msgpack.Decoder(Event)
Wanted = TypeVar("Wanted", bound=Event)
KeyFile: TypeAlias = str | PathLike[str] | None


class Notice(msgspec.Struct, frozen=True):
    """Something about the connection itself."""

    kind: Literal["gap", "silent", "resumed", "restarted", "unknown"]
    text: str
    missed: int = 0  # messages, for a gap


def _log_notice(notice: Notice) -> None:
    log.warning("%s", notice.text)


class Subscription(Generic[Wanted]):
    """Use it from one thread. Taking events, as `poll` does, also brings its attributes up to date.

    `status` is the daemon's latest, and `missed` counts the messages lost in gaps. `poses` and `measures` work
    whatever the topics are. They become empty when the daemon stops or falls silent, so that nothing stays held.
    """

    def __init__(
        self,
        endpoint: str = DEFAULT_ENDPOINT,
        *,
        gestures: str | Iterable[str] | None = None,
        poses: str | Iterable[str] | None = None,
        topics: str | Iterable[str] | None = None,
        key: KeyFile = None,
        server_key: KeyFile = None,
        on_notice: Callable[[Notice], None] = _log_notice,
        until_stopped: bool = False,
    ) -> None:
        self._names = {
            of: _listed(names) for of, names in (("gesture", gestures), ("pose", poses)) if names is not None
        }
        self._kinds = {topic.rstrip("/") for topic in _listed((self._names or "gesture") if topics is None else topics)}
        if unknown := sorted(self._kinds - set(KINDS)):
            raise InputError(f"there is no topic {unknown[0]!r}: choose from {', '.join(KINDS)}")
        self._kinds |= self._names.keys() - {MESSAGES[kind].named_by for kind in self._kinds}
        self.endpoint, self._on_notice, self._until_stopped = endpoint, on_notice, until_stopped
        self.status: StatusEvent | None = None
        self.missed = 0
        self._poses: list[HeldPose] = []
        self._measures: dict[int, dict[str, float]] = {}
        self._run, self._silent = "", False
        self._heard = self._tried = time.monotonic()
        self._unknown: set[str] = set()
        self._followed = {kind for kind in self._kinds if MESSAGES[kind].named_by not in self._names}
        self._next_seq: dict[bytes, int] = {}
        prefixes = [
            topic_of(kind, name)
            for kind in self._kinds | {"status"}
            for name in self._names.get(MESSAGES[kind].named_by or "", [None])
        ]
        self._socket = _connected(endpoint, key, server_key, prefixes)

    @property
    def alive(self) -> bool:
        """Whether a daemon has been heard from lately, as of the last look."""
        return self.status is not None and not self._silent and self.status.state != "stopped"

    @property
    def finished(self) -> bool:
        """With `until_stopped`: the daemon has said that it stops."""
        return self._until_stopped and self.status is not None and self.status.state == "stopped"

    @property
    def poses(self) -> list[HeldPose]:
        """The poses that are held now."""
        self._follow("pose")
        return self._poses

    @property
    def measures(self) -> dict[int, dict[str, float]]:
        """The latest measures of each player in view, by player number."""
        self._follow("measures")
        return self._measures

    def _follow(self, kind: str) -> None:
        """The daemon works out only what someone subscribes to, so a topic is added when it is first needed."""
        if kind not in self._followed and not self._socket.closed:
            self._followed.add(kind)
            self._socket.subscribe(topic_of(kind))
            self._socket.subscribe(topic_of("status"))  # which the daemon answers with what is held already

    def holds(self, pose: str, player: int | None = None, side: str | None = None) -> bool:
        """Whether anyone, or that player, holds the pose now."""
        return any(
            held.pose == pose and player in (None, held.player) and side in (None, held.side) for held in self.poses
        )

    def get(self, timeout: float | None = None) -> Wanted | None:
        """The next event, or None after `timeout` seconds."""
        deadline = None if timeout is None else time.monotonic() + timeout
        for _ in range(_MOST_AT_ONCE) if timeout == 0 else iter(int, 1):
            if self.finished:
                break
            now = time.monotonic()
            left_ms = _NAP_MS if deadline is None else 1000 * (deadline - now)
            parts = self._receive(left_ms)
            if parts is not None and (event := self._accept(parts)):
                return cast(Wanted, event)
            if parts is None and time.monotonic() - now < SILENCE / 2:  # or it was this process that was suspended
                self._mind_silence()
            if left_ms < _NAP_MS and (parts is None or (timeout and left_ms <= 0)):
                break
        return None

    def poll(self) -> list[Wanted]:
        """Every event that has come, without waiting: call it once in each frame of a game."""
        events: list[Wanted] = []
        while len(events) < _MOST_AT_ONCE and (event := self.get(0)):
            events.append(event)
        return events

    def __iter__(self) -> Iterator[Wanted]:
        return self

    def __next__(self) -> Wanted:
        if (event := self.get()) is None:
            raise StopIteration
        return event

    async def __aiter__(self) -> AsyncIterator[Wanted]:
        import asyncio

        descriptor = self._socket.fileno()
        while not self.finished:
            if event := self.get(0):
                yield event
                await asyncio.sleep(0)
            else:
                await _news_on(descriptor)

    def _receive(self, timeout_ms: float) -> list[bytes] | None:
        brief = timeout_ms < _NAP_MS and not self._socket.closed
        if brief and not zmq.zmq_poll([(self._socket, _READABLE)], max(math.ceil(timeout_ms), 0)):
            return None
        try:
            parts = [self._socket.recv(copy=False)]
        except zmq.Again:
            return None
        while parts[-1].more:
            parts.append(self._socket.recv(copy=False))
        return [part.bytes for part in parts]

    def _accept(self, parts: list[bytes]) -> Event | None:
        try:
            topic, payload = parts
            event: Event = _DECODER.decode(payload)
        except (ValueError, RecursionError, msgspec.DecodeError):
            return None  # not gestured's, or of a kind that a later version adds
        if event.v != PROTOCOL_VERSION:
            return None
        self._heard = time.monotonic()
        if self._silent:
            self._silent = False
            self._on_notice(Notice("resumed", f"The daemon at {self.endpoint} is sending"))
        if event.run != self._run:
            if self._run:
                self._on_notice(Notice("restarted", f"The daemon at {self.endpoint} has restarted"))
            self._run, self._next_seq, self._poses, self._measures = event.run, {}, [], {}
        missed, self._next_seq[topic] = event.seq - self._next_seq.get(topic, event.seq), event.seq + 1
        if missed > 0:
            self.missed += missed
            self._on_notice(Notice("gap", f"Missed {missed} of {event.topic}", missed))
        if isinstance(event, StatusEvent):
            self._note_status(event)
        elif isinstance(event, MeasuresEvent):
            self._measures = {each.player: each.values for each in event.bodies if each.player is not None}
        elif isinstance(event, PoseEvent):
            held = HeldPose(event.pose, event.body, event.side, event.start, event.player)
            self._poses = [other for other in self._poses if other != held] + [held] * (event.state == "began")
        names = self._names.get(event.named_by or "")
        return event if event.type in self._kinds and (names is None or event.name in names) else None

    def _note_status(self, status: StatusEvent) -> None:
        self.status, self._poses = status, list(status.held)
        if not status.bodies or status.state == "stopped":  # no measures are sent for an empty room
            self._measures = {}
        for of, known in (("gesture", status.gestures), ("pose", status.poses)):
            for name in self._names.get(of, ()):
                if name not in known and name not in self._unknown:
                    self._unknown.add(name)
                    self._on_notice(Notice("unknown", no_such(of, name, known)))

    def _mind_silence(self) -> None:
        now = time.monotonic()
        if now - max(self._heard, self._tried) > SILENCE:
            # After a handshake that fails, as with keys on one side only, ZeroMQ does not try again by itself.
            self._tried = now
            with suppress(zmq.ZMQError):  # it may have forgotten the endpoint too
                self._socket.disconnect(self.endpoint)
            self._socket.connect(self.endpoint)
        if not self._silent and now - self._heard > SILENCE:
            self._silent, self._poses, self._measures = True, [], {}
            self._on_notice(
                Notice(
                    "silent", f"No daemon answers at {self.endpoint}: start one with `gestured run`, or check the keys"
                )
            )

    def close(self) -> None:
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Source(NamedTuple):
    """Where a daemon is, for a tool that subscribes to it more than once."""

    endpoint: str = DEFAULT_ENDPOINT
    key: KeyFile = None
    server_key: KeyFile = None

    def subscribe(self, *topics: str, **options: Any) -> Subscription[Event]:
        return Subscription(self.endpoint, topics=topics or None, key=self.key, server_key=self.server_key, **options)

    def check(self) -> None:
        """Refuses a wrong endpoint or key file. It does not subscribe, which would start a replay that waits."""
        _connected(*self, prefixes=[]).close()


def _connected(endpoint: str, key: KeyFile, server_key: KeyFile, prefixes: list[str]) -> zmq.Socket[bytes]:
    with ExitStack() as on_failure:
        socket: zmq.Socket[bytes] = on_failure.enter_context(zmq.Context.instance().socket(zmq.SUB))
        for option, value in {**_OPTIONS, zmq.IPV6: "[" in endpoint}.items():
            socket.set(option, value)
        for prefix in prefixes:
            socket.subscribe(prefix)
        if key or server_key:
            from gestured.service.keys import secure_client

            secure_client(socket, key, server_key)
        try:
            socket.connect(endpoint)
        except zmq.ZMQError as error:
            raise InputError(f"cannot connect to {endpoint!r}: write it like {DEFAULT_ENDPOINT}") from error
        on_failure.pop_all()
    return socket


def _listed(names: str | Iterable[str]) -> list[str]:
    """In the one spelling that the daemon uses: `é` can be typed as one character or as two."""
    return [unicodedata.normalize("NFC", name) for name in ([names] if isinstance(names, str) else names)]


def no_such(what: str, name: str, known: list[str]) -> str:
    """The line for a name that matches nothing. It is no error, since the name may be taught later."""
    near = get_close_matches(name.lower(), known, 1)
    return f"The daemon has no {what} {name!r}: " + (
        f"did you mean {near[0]}?" if near else f"it has {', '.join(known)}"
    )


async def _news_on(descriptor: int) -> None:
    """Waits a while for ZeroMQ's signal. It takes no message, so cancelling it loses none."""
    import asyncio

    loop, news = asyncio.get_running_loop(), asyncio.Event()
    try:
        loop.add_reader(descriptor, news.set)
    except NotImplementedError:  # Windows' usual event loop cannot watch a socket, but a thread can
        await asyncio.to_thread(select.select, [descriptor], [], [], _NAP_MS / 1000)
        return
    timer = loop.call_later(_NAP_MS / 1000, news.set)
    try:
        await news.wait()
    finally:
        timer.cancel()
        loop.remove_reader(descriptor)


@overload
def subscribe(
    endpoint: str = ..., *, topics: Literal["gesture"] | None = ..., poses: None = ..., **options: Any
) -> Subscription[GestureEvent]: ...
@overload
def subscribe(
    endpoint: str = ..., *, topics: str | Iterable[str] | None = ..., **options: Any
) -> Subscription[Event]: ...
def subscribe(
    endpoint: str = DEFAULT_ENDPOINT, *, topics: str | Iterable[str] | None = None, **options: Any
) -> Subscription[Any]:
    """Gesture events, or those of other `topics` or of the `poses` named. The options are those of `Subscription`."""
    return Subscription(endpoint, topics=topics, **options)
