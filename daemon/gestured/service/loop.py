"""The daemon's loop: a frame from the driver, then players, gestures and poses, then the publisher."""

import threading
import time
from collections import deque
from typing import Any

from msgspec.structs import asdict

from gestured.events import BodyEvent, PlayerEvent, PoseEvent, SkeletonEvent
from gestured.service.gesturing import Gesturing
from gestured.service.players import Players
from gestured.service.posing import Posing
from gestured.service.publisher import Publisher
from gestured.service.reloading import ModelWatcher
from gestured.service.skeletons import skeletons_of
from gestured.service.status import StatusReporter
from gestured_drivers.driver import Driver, EndOfStream
from gestured_drivers.skeleton import NITE, Frame
from gestured_models.poses.detector import GRACE

_WAIT = 0.1  # seconds; the longest that a signal or a new subscriber goes unnoticed
_MEMORY = 150  # frames that a reloaded model is shown first, so that it misses no gesture under way


class Loop:
    def __init__(
        self, driver: Driver, models: ModelWatcher, players: Players, publisher: Publisher, status: StatusReporter
    ) -> None:
        self._driver, self._models, self._players = driver, models, players
        self._publisher, self._status, self._loaded = publisher, status, models.loaded
        self._gestures = Gesturing(self._loaded.recognizer, players, publisher)
        self._poses = Posing(self._loaded.poses, players, publisher)
        self._recent: deque[Frame] = deque(maxlen=_MEMORY)
        self._numbers: dict[int, int] = {}  # the players' numbers, as last announced

    def run(self, stop: threading.Event) -> None:
        """Until `stop` is set or the stream ends."""
        reason, arrived = "it failed", time.monotonic()
        try:
            while not stop.is_set():
                self.attend()
                if frame := self._driver.read(_WAIT):
                    self._publisher.time, self._publisher.received = frame.time, time.time()
                    self._step(frame)
                    arrived = time.monotonic()
                elif (silence := time.monotonic() - arrived) > GRACE:
                    self._empty_the_room(silence)
            reason = "it was told to"
        except EndOfStream:
            reason = "the end of the recording"
        finally:
            self._empty_the_room(GRACE)
            self._players.clear()
            self._announce_people()
            self._status.report(self._facts, stopped=reason)

    def _step(self, frame: Frame) -> None:
        """The most urgent messages go first. The others are worked out only if someone wants them."""
        publisher, players = self._publisher, self._players
        in_zone = players.update(frame)
        detections = self._gestures.step(in_zone)
        posed = self._poses.step(frame)
        if posed or players.changes or players.room.changes:
            self._announce_people()
        self._gestures.announce(detections)
        if publisher.wants("measures/"):
            self._poses.send_measures(frame)
        if frame.bodies and publisher.wants("scores/"):
            self._gestures.send_scores()
        if publisher.wants("skeleton/"):
            publisher.send(SkeletonEvent, layout=frame.layout.name, bodies=skeletons_of(frame, players.numbers))
        self._recent.append(frame)
        self._status.frames += 1

    def _announce_people(self) -> None:
        """In the order in which they nest: a body enters, joins and begins a pose, which ends before it leaves."""
        send, players = self._publisher.send, self._players
        ended, began = self._poses.take_changes()
        for pose in ended:
            send(PoseEvent, state="ended", **asdict(pose))
        for body, state in players.room.changes:
            send(
                BodyEvent,
                body=body,
                state=state,
                player=(self._numbers if state == "left" else players.numbers).get(body),
            )
        for change in players.changes:
            send(PlayerEvent, **change._asdict())
        for pose in began:
            send(PoseEvent, state="began", **asdict(pose))
        players.changes.clear()
        players.room.changes.clear()
        self._numbers = players.numbers
        self._status.changed()

    def _empty_the_room(self, silence: float) -> None:
        """No frame has come for `silence` seconds. The players keep their numbers for a while, as if hidden."""
        self._gestures.finish()
        posed = self._poses.finish()
        self._players.update(Frame(self._publisher.time + silence + _WAIT, NITE, ()))
        if posed or self._players.changes or self._players.room.changes:
            self._announce_people()

    def attend(self, wait: float = 0) -> bool:
        """To everything but frames. Says whether someone has just subscribed."""
        fresh = self._publisher.take_subscriptions(wait)
        if fresh and any(b"status/".startswith(prefix) for prefix in fresh):
            self._status.greet()
        if self._models.loaded is not self._loaded:
            self._loaded = self._models.loaded
            recent = self._recent if self._players.room.people else ()
            self._gestures.use(self._loaded.recognizer, recent)
            self._poses.look_for(self._loaded.poses, recent)
            self._announce_people()
        self._status.report(self._facts)
        return bool(fresh)

    def _facts(self) -> dict[str, Any]:
        """The loop's part of a status message."""
        players, loaded = self._players, self._loaded
        return {
            "bodies": len(players.room.people),
            "player": next(iter(players.numbers), None) if players.count == 1 else None,
            "players": players.listing(),
            "zone": players.zone,
            "held": self._poses.held() if self._publisher.wants("status/") else [],
            "poses": list(loaded.poses),
            "gestures": list(loaded.recognizer.gestures),
            "thresholds": loaded.recognizer.thresholds,
            "sensitivity": loaded.sensitivity,
            "sensitivities": loaded.sensitivities,
            "model": str(loaded.path),
            "model_checksum": loaded.checksum,
        }
