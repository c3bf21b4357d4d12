"""From a frame to its messages: players, then gestures, then poses. The daemon and `detect` both go through here."""

from collections import deque
from collections.abc import Callable
from typing import Any

from msgspec.structs import asdict

from gestured.config import PlayersConfig
from gestured.events import BodyEvent, PlayerEvent, PoseEvent, SkeletonEvent
from gestured.service.gesturing import Gesturing
from gestured.service.loading import Loaded
from gestured.service.outlet import Outlet
from gestured.service.players import Players
from gestured.service.posing import Posing
from gestured.service.skeletons import skeletons_of
from gestured_drivers.errors import as_utf8
from gestured_drivers.skeleton import NITE, Frame

_MEMORY = 150  # frames that a reloaded model is shown first, so that it misses no gesture under way


class Pipeline:
    """`on_change` is called when `facts` may have changed."""

    def __init__(
        self, loaded: Loaded, players: PlayersConfig, outlet: Outlet, on_change: Callable[[], None] = lambda: None
    ) -> None:
        self.loaded, self._players, self._outlet, self._on_change = loaded, Players(players), outlet, on_change
        self._gestures = Gesturing(loaded.recognizer.fresh(), self._players, outlet)
        self._poses = Posing(loaded.poses, self._players, outlet)
        self._recent: deque[Frame] = deque(maxlen=_MEMORY)
        self._numbers: dict[int, int] = {}  # the players' numbers, as last announced

    def step(self, frame: Frame) -> None:
        """Each message goes as soon as it is known. Only those that someone wants are worked out."""
        outlet, players = self._outlet, self._players
        outlet.time = frame.time
        in_zone = players.update(frame)
        if players.changes or players.room.changes:
            self._announce_people()
        if outlet.wants("skeleton/"):
            outlet.send(SkeletonEvent, layout=frame.layout.name, bodies=skeletons_of(frame, players.numbers))
        detections = self._gestures.step(in_zone)
        if players.changes:
            self._announce_people()
        if detections:
            self._gestures.send_gestures(detections)
        if frame.bodies and outlet.wants("scores/"):
            self._gestures.send_scores()
        if outlet.wants("progress/"):
            self._gestures.send_progress()
        if self._poses.step(frame) or players.changes:
            self._announce_people()
        if outlet.wants("measures/"):
            self._poses.send_measures(frame)
        self._recent.append(frame)

    def use(self, loaded: Loaded) -> None:
        """Changes the model between two frames."""
        self.loaded, recent = loaded, self._recent if self._players.room.people else ()
        self._gestures.use(loaded.recognizer.fresh(), recent)
        self._poses.look_for(loaded.poses, recent)
        self._announce_people()

    def empty_the_room(self, silence: float) -> None:
        """No frame has come for `silence` seconds. The players keep their numbers for a while, as if hidden."""
        self._gestures.finish()
        posed = self._poses.finish()
        self._players.update(Frame(self._outlet.time + silence, NITE, ()))
        if posed or self._players.changes or self._players.room.changes:
            self._announce_people()

    def finish(self) -> None:
        """Ends every pose, and reports everyone as gone."""
        self._gestures.finish()
        self._poses.finish()
        self._players.clear()
        self._announce_people()

    def _announce_people(self) -> None:
        """In the order in which they nest: a body enters, joins and begins a pose, which ends before it leaves."""
        send, players = self._outlet.send, self._players
        ended, began = self._poses.take_changes()
        for pose in ended:
            send(PoseEvent, state="ended", **asdict(pose))
        for body, state in players.room.changes:
            numbers = self._numbers if state == "left" else players.numbers
            send(BodyEvent, body=body, state=state, player=numbers.get(body))
        for change in players.changes:
            send(PlayerEvent, **change._asdict())
        for pose in began:
            send(PoseEvent, state="began", **asdict(pose))
        players.changes.clear()
        players.room.changes.clear()
        self._numbers = players.numbers
        self._on_change()

    def facts(self) -> dict[str, Any]:
        """Its part of a status message."""
        players, loaded = self._players, self.loaded
        return {
            "bodies": len(players.room.people),
            "player": next(iter(players.numbers), None) if players.count == 1 else None,
            "players": players.listing(),
            "zone": players.zone,
            "held": self._poses.held() if self._outlet.wants("status/") else [],
            "poses": list(loaded.poses),
            "gestures": list(loaded.recognizer.gestures),
            "thresholds": loaded.recognizer.thresholds,
            "sensitivity": loaded.sensitivity,
            "sensitivities": loaded.sensitivities,
            "model": as_utf8(loaded.path),
            "model_checksum": loaded.checksum,
        }
