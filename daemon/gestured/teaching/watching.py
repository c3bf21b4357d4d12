"""Chooses whom a lesson watches, among the daemon's players, and keeps to that person."""

import numpy as np

from gestured_drivers.skeleton import Body, Frame

_GONE = 1.0  # seconds unseen, after which a body's id may be given to someone else
_NEARER = 0.3  # metres by which someone must be nearer to take over, so that two side by side do not alternate
_CENTRED = 0.15  # metres to the side that are not worth a mention


def _place(body: Body) -> tuple[float, float]:
    """Metres to the sensor's side, and from it."""
    x, _, z = np.median(body.positions[body.confidence > 0], axis=0).tolist()
    return x, z


def describe(body: Body) -> str:
    """In words by which people can tell whether they are meant. Left and right are theirs, facing the sensor."""
    x, z = _place(body)
    side = "in the middle" if abs(x) < _CENTRED else f"{abs(x):.1f} m to the {'right' if x > 0 else 'left'}"
    return f"Watching body {body.id}, {z:.1f} m away and {side}"


class Watcher:
    """It watches the nearest player until `settled` is set. From then on no onlooker can take their place."""

    def __init__(self) -> None:
        self.settled = False
        self.watched: int | None = None
        self._onlookers: dict[int, float] = {}  # those seen beside the watched person, and when they were last seen

    def choose(self, frame: Frame) -> Body | None:
        """The watched person in this frame, if they are in it."""
        present = {body.id: body for body in frame.bodies if body.confidence.any()}
        self._onlookers = {body: seen for body, seen in self._onlookers.items() if frame.time - seen < _GONE}
        # A sensor that loses someone gives them a new id, so a newcomer may be the same person.
        candidates = [body for body in present if not (self.settled and body in self._onlookers)]
        if candidates and not (self.settled and self.watched in present):
            self.watched = min(candidates, key=lambda body: _place(present[body])[1] - _NEARER * (body == self.watched))
        self._onlookers |= {body: frame.time for body in present if body != self.watched}
        self._onlookers.pop(self.watched or -1, None)
        return present.get(self.watched) if self.watched is not None else None

    def turn_to(self, body: int) -> None:
        self.watched, self.settled = body, True
        self._onlookers.pop(body, None)
