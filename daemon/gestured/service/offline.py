"""The messages that a daemon would publish for some frames, without a socket."""

from collections import Counter
from collections.abc import Iterable, Iterator, Set
from typing import Any, cast

from gestured.config import PlayersConfig
from gestured.events import Event, Message
from gestured.service.loading import Loaded
from gestured.service.pipeline import Pipeline
from gestured_drivers.skeleton import Frame


class _Collector:
    def __init__(self, topics: Set[str]) -> None:
        self.time = 0.0
        self.messages: list[Event] = []
        self._topics, self._seq = topics, Counter[str]()

    def wants(self, topic: str) -> bool:
        return topic.partition("/")[0] in self._topics

    def send(self, kind: type[Message], **fields: Any) -> None:
        if self.wants(topic := kind.topic_for(fields)):
            self._seq[topic] += 1
            self.messages.append(cast(Event, kind(run="", seq=self._seq[topic], time=self.time, received=0, **fields)))


def messages_in(frames: Iterable[Frame], loaded: Loaded, players: PlayersConfig, topics: Set[str]) -> Iterator[Event]:
    """`topics` are kinds of message, such as "pose". There is no status, and `run` and `received` are empty."""
    collector = _Collector(topics)
    pipeline = Pipeline(loaded, players, collector)
    for frame in frames:
        pipeline.step(frame)
        yield from collector.messages
        collector.messages.clear()
    pipeline.finish()
    yield from collector.messages
