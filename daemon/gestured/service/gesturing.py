"""The daemon's gestures, progress and scores. Everyone in the zone is recognised, and only players are reported."""

from collections.abc import Iterable

from gestured.events import BodyScores, GestureEvent, ProgressEvent, ScoresEvent
from gestured.service.outlet import Outlet
from gestured.service.players import Players
from gestured_drivers.skeleton import Frame
from gestured_models.detection import Detection
from gestured_models.recognizer import Recognizer


class Gesturing:
    def __init__(self, recognizer: Recognizer, players: Players, outlet: Outlet) -> None:
        self._recognizer, self._players, self._outlet = recognizer, players, outlet
        self._under_way: dict[tuple[int, str], int] = {}  # whose progress it is, so that it ends even if they leave

    def step(self, frame: Frame) -> list[Detection]:
        """A gesture can win a place, so announce the players before the gestures."""
        detections = self._recognizer.step(frame)
        for found in detections:
            self._players.notice(found.body, found.gesture)
        return detections

    def send_gestures(self, detections: Iterable[Detection]) -> None:
        send, numbers = self._outlet.send, self._players.numbers
        for found in detections:
            if player := numbers.get(found.body):
                send(
                    GestureEvent,
                    gesture=found.gesture,
                    body=found.body,
                    confidence=found.confidence,
                    side=found.side,
                    start=found.start,
                    player=player,
                )

    def send_progress(self) -> None:
        send, numbers = self._outlet.send, self._players.numbers
        for each in self._recognizer.progress():
            player = self._under_way.pop((each.body, each.gesture), None) or numbers.get(each.body)
            if player is None:
                continue
            if each.progress < 1 and not each.cancelled:
                self._under_way[each.body, each.gesture] = player
            send(
                ProgressEvent,
                gesture=each.gesture,
                body=each.body,
                progress=each.progress,
                cancelled=each.cancelled,
                player=player,
            )

    def send_scores(self) -> None:
        numbers = self._players.numbers
        bodies = [BodyScores(body, scores, numbers.get(body)) for body, scores in self._recognizer.scores().items()]
        self._outlet.send(ScoresEvent, bodies=bodies)

    def use(self, recognizer: Recognizer, recent: Iterable[Frame]) -> None:
        """After a reload. It is shown the recent frames, so that it misses no gesture under way."""
        self.finish()
        self._recognizer = recognizer
        for frame in recent:
            recognizer.step(frame)

    def finish(self) -> None:
        """Cancels what is under way."""
        self._recognizer.cancel_all()
        self.send_progress()
        self._under_way.clear()
