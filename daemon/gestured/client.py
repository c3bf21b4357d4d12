"""Subscribing to a daemon: blocking, from a game's loop, or with asyncio.

ZeroMQ reconnects by itself, so the daemon may start late or restart. Messages published meanwhile, or
while a subscriber is thousands behind, are not sent again; the subscription reports that they were missed.
"""

import logging
import select
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from os import PathLike
from typing import Any, Generic, Literal, NamedTuple, Self, TypeVar, cast, overload

import msgspec
import zmq

from gestured.events import DEFAULT_ENDPOINT, KINDS, PROTOCOL_VERSION, Event, GestureEvent, StatusEvent, topic_of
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
_DECODER = msgspec.msgpack.Decoder(Event)
Wanted = TypeVar("Wanted", bound=Event)


class Notice(msgspec.Struct, frozen=True):
    """Something about the connection itself."""

    kind: Literal["gap", "silent", "resumed", "restarted"]
    text: str
    missed: int = 0  # messages, for a gap


def _log_notice(notice: Notice) -> None:
    log.warning("%s", notice.text)


class Subscription(Generic[Wanted]):
    """Use it from one thread. `status` is the daemon's latest, and `missed` counts messages lost in gaps."""

    def __init__(
        self,
        endpoint: str = DEFAULT_ENDPOINT,
        *,
        gestures: str | Iterable[str] | None = None,
        topics: str | Iterable[str] = "gesture",
        key: str | PathLike[str] | None = None,
        server_key: str | PathLike[str] | None = None,
        on_notice: Callable[[Notice], None] = _log_notice,
        until_stopped: bool = False,
    ) -> None:
        self._kinds = {topic.rstrip("/") for topic in ([topics] if isinstance(topics, str) else topics)}
        if unknown := sorted(self._kinds - set(KINDS)):
            raise InputError(f"there is no topic {unknown[0]!r}: choose from {', '.join(KINDS)}")
        self.endpoint, self._on_notice, self._until_stopped = endpoint, on_notice, until_stopped
        self.status: StatusEvent | None = None
        self.missed = 0
        self._run, self._heard, self._silent = "", time.monotonic(), False
        self._next_seq: dict[bytes, int] = {}
        self._socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.SUB)
        for option, value in {**_OPTIONS, zmq.IPV6: "[" in endpoint}.items():
            self._socket.set(option, value)
        names = [None] if gestures is None else [gestures] if isinstance(gestures, str) else list(gestures)
        for kind in self._kinds | {"status"}:
            for name in names if kind in ("gesture", "progress") else [None]:
                self._socket.subscribe(topic_of(kind, name))
        try:
            if key or server_key:
                from gestured.service.keys import secure_client

                secure_client(self._socket, key, server_key)
            self._socket.connect(endpoint)
        except zmq.ZMQError as error:
            self.close()
            raise InputError(f"cannot connect to {endpoint!r}: write it like {DEFAULT_ENDPOINT}") from error

    @property
    def alive(self) -> bool:
        """Whether a daemon has been heard from lately, as of the last look."""
        return self.status is not None and not self._silent and self.status.state != "stopped"

    @property
    def finished(self) -> bool:
        """With `until_stopped`: the daemon has said that it stops."""
        return self._until_stopped and self.status is not None and self.status.state == "stopped"

    def get(self, timeout: float | None = None) -> Wanted | None:
        """The next event, or None after `timeout` seconds."""
        deadline = None if timeout is None else time.monotonic() + timeout
        for _ in range(_MOST_AT_ONCE) if timeout == 0 else iter(int, 1):
            if self.finished:
                break
            left_ms = _NAP_MS if deadline is None else 1000 * (deadline - time.monotonic())
            parts = self._receive(left_ms)
            if parts is not None and (event := self._accept(parts)):
                return cast(Wanted, event)
            if parts is None:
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

        while not self.finished:
            if event := self.get(0):
                yield event
                await asyncio.sleep(0)
            else:
                await _news_on(self._socket.fileno())

    def _receive(self, timeout_ms: float) -> list[bytes] | None:
        try:
            if 0 < timeout_ms < _NAP_MS:
                self._socket.poll(int(timeout_ms) + 1)
            flags = 0 if timeout_ms >= _NAP_MS else zmq.DONTWAIT
            parts = [self._socket.recv(flags, copy=False)]
            while parts[-1].more:
                parts.append(self._socket.recv(copy=False))
        except zmq.Again:
            return None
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
            self._run, self._next_seq = event.run, {}
        missed, self._next_seq[topic] = event.seq - self._next_seq.get(topic, event.seq), event.seq + 1
        if missed > 0:
            self.missed += missed
            self._on_notice(Notice("gap", f"Missed {missed} of {event.topic}", missed))
        if isinstance(event, StatusEvent):
            self.status = event
            return event if "status" in self._kinds else None
        return event

    def _mind_silence(self) -> None:
        if not self._silent and time.monotonic() - self._heard > SILENCE:
            self._silent = True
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
    key: PathLike[str] | None = None
    server_key: PathLike[str] | None = None

    def subscribe(self, *topics: str, **options: Any) -> Subscription[Event]:
        return Subscription(self.endpoint, topics=topics, key=self.key, server_key=self.server_key, **options)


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
    endpoint: str = ..., *, topics: Literal["gesture"] = ..., **options: Any
) -> Subscription[GestureEvent]: ...
@overload
def subscribe(endpoint: str = ..., *, topics: str | Iterable[str], **options: Any) -> Subscription[Event]: ...
def subscribe(
    endpoint: str = DEFAULT_ENDPOINT, *, topics: str | Iterable[str] = "gesture", **options: Any
) -> Subscription[Any]:
    """Gesture events, or those of other `topics`. The options are those of `Subscription`."""
    return Subscription(endpoint, topics=topics, **options)
