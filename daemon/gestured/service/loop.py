"""The daemon's loop: a frame from the driver, through the pipeline, to the publisher."""

import threading
import time

from gestured.config import PlayersConfig
from gestured.service.pipeline import Pipeline
from gestured.service.publisher import Publisher
from gestured.service.reloading import ModelWatcher
from gestured.service.status import StatusReporter
from gestured_drivers.driver import Driver, EndOfStream
from gestured_models.poses.detector import GRACE

_WAIT = 0.1  # seconds; the longest that a signal or a new subscriber goes unnoticed


class Loop:
    def __init__(
        self, driver: Driver, models: ModelWatcher, players: PlayersConfig, publisher: Publisher, status: StatusReporter
    ) -> None:
        self._driver, self._models, self._publisher, self._status = driver, models, publisher, status
        self._pipeline = Pipeline(models.loaded, players, publisher, status.changed)

    def run(self, stop: threading.Event) -> None:
        """Until `stop` is set or the stream ends."""
        reason, arrived = "it failed", time.monotonic()
        try:
            while not stop.is_set():
                self.attend()
                if frame := self._driver.read(_WAIT):
                    self._publisher.received = time.time()
                    self._pipeline.step(frame)
                    self._status.frames += 1
                    arrived = time.monotonic()
                elif (silence := time.monotonic() - arrived) > GRACE:
                    self._pipeline.empty_the_room(silence)
            reason = "it was told to"
        except EndOfStream:
            reason = "the end of the recording"
        finally:
            self._pipeline.finish()
            self._status.report(self._pipeline.facts, stopped=reason)

    def attend(self, wait: float = 0) -> bool:
        """To everything but frames. Says whether someone has just subscribed."""
        fresh = self._publisher.take_subscriptions(wait)
        if fresh and any(b"status/".startswith(prefix) for prefix in fresh):
            self._status.greet()
        if self._models.loaded is not self._pipeline.loaded:
            self._pipeline.use(self._models.loaded)
        self._status.report(self._pipeline.facts)
        return bool(fresh)
