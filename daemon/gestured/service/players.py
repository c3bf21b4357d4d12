"""Who is there, and whose gestures count: the play zone, and the lock on one player."""

import numpy as np

from gestured.config import PlayersConfig
from gestured_drivers.skeleton import Body, Frame

GRACE = 0.5  # seconds for which someone may go unseen without having left
_ZONE_MARGIN = 0.15  # metres that someone already in the zone may stray beyond it, so its edge does not flicker


class Presence:
    """Turns the bodies of each frame into entries and exits."""

    def __init__(self) -> None:
        self._seen: dict[int, float] = {}  # in the order of entry

    @property
    def bodies(self) -> list[int]:
        return list(self._seen)

    def update(self, frame: Frame) -> list[tuple[int, str]]:
        changes = [(body.id, "entered") for body in frame.bodies if body.id not in self._seen]
        for body in frame.bodies:
            self._seen[body.id] = frame.time
        if len(self._seen) > len(frame.bodies):
            gone = [body for body, seen in self._seen.items() if abs(frame.time - seen) >= GRACE]
            changes = self._leave(gone) + changes
        return changes

    def clear(self) -> list[tuple[int, str]]:
        return self._leave(self.bodies)

    def _leave(self, gone: list[int]) -> list[tuple[int, str]]:
        for body in gone:
            del self._seen[body]
        return [(body, "left") for body in gone]


def _place(body: Body) -> tuple[float, float]:
    """Metres to the side and away, of the middle of the body."""
    known = body.positions[body.confidence > 0]
    x, _, z = np.sort(known, axis=0)[len(known) // 2].tolist() if len(known) else (np.inf,) * 3
    return x, z


class Players:
    """Once the lock is on someone it stays until they leave the zone, whoever else comes nearer."""

    def __init__(self, config: PlayersConfig) -> None:
        self._config = config
        self._everyone = config == PlayersConfig()
        self._in_zone = Presence()
        self.locked: int | None = None

    def admitted(self, frame: Frame) -> Frame:
        if self._everyone:
            return frame
        places = {body.id: _place(body) for body in frame.bodies}
        bodies = tuple(body for body in frame.bodies if self._is_inside(body.id, places[body.id]))
        self._in_zone.update(Frame(frame.time, frame.layout, bodies))
        if self._config.lock != "off":
            if self.locked not in self._in_zone.bodies:
                waiting = [body for body in self._in_zone.bodies if body in places]
                nearest = self._config.lock == "nearest"
                self.locked = min(waiting, key=lambda body: places[body][1] if nearest else 0, default=None)
            bodies = tuple(body for body in bodies if body.id == self.locked)
        return Frame(frame.time, frame.layout, bodies)

    def _is_inside(self, body: int, place: tuple[float, float]) -> bool:
        margin = _ZONE_MARGIN if body in self._in_zone.bodies else 0
        zone = zip((self._config.x, self._config.z), place, strict=True)
        return all(bounds is None or bounds[0] - margin <= at <= bounds[1] + margin for bounds, at in zone)

    def clear(self) -> None:
        self._in_zone.clear()
        self.locked = None
