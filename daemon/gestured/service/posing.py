"""The daemon's measures and poses. They are worked out frame by frame only while someone needs them.

Meanwhile the frames are kept, so that a status message or a new subscriber finds the same poses held as if they
had been followed all along.
"""

from collections import deque
from collections.abc import Iterable, Mapping

from gestured.events import BodyMeasures, HeldPose, MeasuresEvent, Side
from gestured.service.outlet import Outlet
from gestured.service.players import Players
from gestured_drivers.skeleton import Frame
from gestured_models.body.measure_names import MEASURES
from gestured_models.poses.definitions import Pose
from gestured_models.poses.detector import PoseDetector

_BACKLOG = 150  # frames; a status message, which comes every second, works them off


class Posing:
    """Changes are the differences between one set of held poses and the next, so every `began` gets its `ended`."""

    def __init__(self, poses: Mapping[str, Pose], players: Players, outlet: Outlet) -> None:
        self._detector, self._players, self._outlet = PoseDetector(poses), players, outlet
        self._backlog: deque[Frame] = deque(maxlen=_BACKLOG)
        self._held: dict[tuple[str, int, Side | None, int], HeldPose] = {}

    def held(self) -> list[HeldPose]:
        self._catch_up()
        return list(self._held.values())

    def step(self, frame: Frame) -> bool:
        """Says whether a pose has begun or ended."""
        players, wants = self._players, self._outlet.wants
        if not (wants("pose/") or wants("measures/") or players.needs_poses):
            self._backlog.append(frame)
            return False
        if self._backlog:
            self._catch_up()
        changes = self._detector.step(frame)
        for hold in self._detector.held:
            players.notice(hold.body, hold.pose, is_pose=True)
        return bool(changes)

    def take_changes(self) -> tuple[list[HeldPose], list[HeldPose]]:
        """The players' poses that have ended, and those that have begun, since the last call."""
        before, numbers = self._held, self._players.numbers
        self._held = {}
        for pose, body, side, start in self._detector.held:
            if player := numbers.get(body):
                key = pose, body, side, player
                self._held[key] = before.get(key) or HeldPose(pose, body, side, start, player)
        ended = [each for key, each in before.items() if key not in self._held]
        return ended, [each for key, each in self._held.items() if key not in before]

    def send_measures(self, frame: Frame) -> None:
        bodies = [
            BodyMeasures(body.id, dict(zip(MEASURES, values.tolist(), strict=True)), self._players.numbers.get(body.id))
            for body in frame.bodies
            if (values := self._detector.values(body.id)) is not None
        ]
        if bodies:
            self._outlet.send(MeasuresEvent, bodies=bodies)

    def look_for(self, poses: Mapping[str, Pose], recent: Iterable[Frame]) -> None:
        """After a reload. A pose that is held and still exists carries on."""
        if poses != self._detector.poses:
            self._catch_up()
            self._detector = PoseDetector(poses)
            for frame in recent:
                self._detector.step(frame)

    def finish(self) -> bool:
        """Everyone has gone, though no frame says so. Says whether a pose has ended."""
        self._catch_up()
        return bool(self._detector.finish(self._outlet.time))

    def _catch_up(self) -> None:
        """Nobody was subscribed when these frames came, so their changes are not sent late."""
        while self._backlog:
            if self._detector.step(self._backlog.popleft()):
                self.take_changes()
