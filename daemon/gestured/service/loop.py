"""The daemon's loop: driver, recogniser, publisher."""

import threading
import time
from collections import deque

from gestured.events import BodyEvent, BodyScores, GestureEvent, ProgressEvent, ScoresEvent, SkeletonEvent
from gestured.service.players import GRACE, Players, Presence
from gestured.service.publisher import Publisher
from gestured.service.reloading import ModelWatcher
from gestured.service.skeletons import skeletons_of
from gestured.service.status import StatusReporter
from gestured_drivers.driver import Driver, EndOfStream
from gestured_drivers.skeleton import Frame

_WAIT = 0.1  # seconds; the longest that a signal or a new subscriber goes unnoticed
_MEMORY = 150  # frames that a reloaded model is shown first, so that it misses no gesture under way


class Loop:
    def __init__(
        self, driver: Driver, models: ModelWatcher, players: Players, publisher: Publisher, status: StatusReporter
    ) -> None:
        self._driver, self._models, self._players = driver, models, players
        self._publisher, self._status = publisher, status
        self._recognizer = models.recognizer
        self._presence = Presence()
        self._recent: deque[Frame] = deque(maxlen=_MEMORY)

    def run(self, stop: threading.Event) -> None:
        """Until `stop` is set or the stream ends."""
        reason = "it failed"
        try:
            while not stop.is_set():
                self.attend()
                if frame := self._driver.read(_WAIT):
                    self._publisher.time, self._publisher.received = frame.time, time.time()
                    self._recognise(frame)
                    self._show(frame)
                elif self._presence.bodies and time.time() - self._publisher.received > GRACE:
                    self._empty_the_room()
            reason = "it was told to"
        except EndOfStream:
            reason = "the end of the recording"
        finally:
            self._empty_the_room()
            self._status.report(0, None, self._recognizer.thresholds, stopped=reason)

    def _recognise(self, frame: Frame) -> None:
        send = self._publisher.send
        for body, state in self._presence.update(frame):
            send(BodyEvent, body=body, state=state)
        frame = self._players.admitted(frame)
        for found in self._recognizer.step(frame):
            send(
                GestureEvent,
                gesture=found.gesture,
                body=found.body,
                confidence=found.confidence,
                side=found.side,
                start=found.start,
            )
        self._recent.append(frame)

    def _show(self, frame: Frame) -> None:
        """What is less urgent than a gesture, and is worked out only if someone wants it."""
        self._status.frames += 1
        self._send_progress()
        if frame.bodies and self._publisher.wants("scores/"):
            self._publisher.send(ScoresEvent, bodies=[BodyScores(*each) for each in self._recognizer.scores().items()])
        if self._publisher.wants("skeleton/"):
            self._publisher.send(SkeletonEvent, layout=frame.layout.name, bodies=skeletons_of(frame))

    def _send_progress(self) -> None:
        for each in self._recognizer.progress() if self._publisher.wants("progress/") else ():
            self._publisher.send(
                ProgressEvent, gesture=each.gesture, body=each.body, progress=each.progress, cancelled=each.cancelled
            )

    def _empty_the_room(self) -> None:
        self._recognizer.cancel_all()
        self._send_progress()
        self._players.clear()
        for body, state in self._presence.clear():
            self._publisher.send(BodyEvent, body=body, state=state)

    def attend(self, wait: float = 0) -> bool:
        """To everything but frames. Says whether someone has just subscribed."""
        fresh = self._publisher.take_subscriptions(wait)
        if any(b"status/".startswith(prefix) for prefix in fresh):
            self._status.greet()
        if self._models.recognizer is not self._recognizer:
            self._recognizer.cancel_all()
            self._send_progress()
            self._recognizer = self._models.recognizer
            for frame in self._recent:
                self._recognizer.step(frame)
        self._status.report(len(self._presence.bodies), self._players.locked, self._recognizer.thresholds)
        return bool(fresh)
