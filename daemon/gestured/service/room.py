"""Who is in view, where they stand, and whether they move."""

import math
from collections import deque
from typing import Literal, NamedTuple

import numpy as np

from gestured.events import Zone
from gestured_drivers.skeleton import Body, Frame, Layout
from gestured_models.poses.detector import GRACE

_ZONE_MARGIN = 0.15  # metres that someone already in the zone may stray beyond it, so its edge does not flicker
_LEAP, _SPRINT = 0.35, 3.0  # metres, and metres a second; a body that moves further in a frame is someone else
_GLANCE = 0.2  # seconds between the sightings that are kept
_SIGHTINGS = 50  # which is ten seconds, enough to have seen a build in several poses
_MOVEMENT = 0.12  # metres; a sensor's jitter on a dummy is a few centimetres
_MOVING_JOINTS = 2  # a hand takes its wrist or elbow along, and a glitch often does not


class Sighting(NamedTuple):
    time: float
    x: float
    z: float
    body: Body


class Person:
    """One unbroken track. The same human under another id, or after a gap, is another Person."""

    def __init__(self, layout: Layout, first: Sighting) -> None:
        self.id, self.layout, self.first = first.body.id, layout, first
        self.seen, self.x, self.z, self.body = first
        self.sightings = deque([first], maxlen=_SIGHTINGS)
        self.inside = False  # the play zone
        self.has_moved = False
        self.active = first.time  # when they last moved, gestured or held a pose
        self.acted = -math.inf  # when they last gestured or held a pose
        self._resting, self._stirred = first.body, False

    def carry_on_from(self, earlier: "Person") -> None:
        self.has_moved, self.active, self.acted = earlier.has_moved, earlier.active, earlier.acted
        self.sightings = deque([*earlier.sightings, *self.sightings], maxlen=_SIGHTINGS)

    def watch_for_movement(self, time: float, body: Body) -> None:
        """Movement counts when two sightings in a row show it."""
        # Between frames the caches go cold, and numpy's calls then cost twice as much as these lists.
        distances = map(math.dist, body.positions.tolist(), self._resting.positions.tolist())
        joints = zip(distances, body.confidence.tolist(), self._resting.confidence.tolist(), strict=True)
        moved = sum(distance * now * before > _MOVEMENT for distance, now, before in joints) >= _MOVING_JOINTS
        if moved and self._stirred:
            self.has_moved, self.active, self._resting, moved = True, time, body, False
        self._stirred = moved


class Room:
    """`people` is by body id, in the order of entry. It includes those who have been unseen for less than GRACE."""

    def __init__(self, zone: Zone, *, watch_for_movement: bool) -> None:
        self._zone, self._watch = zone if zone != Zone() else None, watch_for_movement
        self._time = 0.0  # of the latest frame
        self._someone_missing = False  # from it
        self.people: dict[int, Person] = {}
        self.changes: list[tuple[int, Literal["entered", "left"]]] = []  # for the caller to empty

    def update(self, frame: Frame) -> bool:
        """Says whether anyone is new, missing, or has crossed the zone's edge."""
        time, previous, changed = frame.time, self._time, False
        self._time, root = time, frame.layout.parents.index(-1)
        if self._someone_missing or not 0 <= time - previous < GRACE:
            for gone in [body for body, known in self.people.items() if not abs(time - known.seen) < GRACE]:
                del self.people[gone]
                self.changes.append((gone, "left"))
                changed = True
        for body in frame.bodies:
            x, z = _place(body, root)
            person = self.people.get(body.id)
            if person is None:
                self.changes.append((body.id, "entered"))
            if person is None or not _continues(person, frame, x, z, previous):
                was_inside = person is not None and person.inside
                person = self.people[body.id] = Person(frame.layout, Sighting(time, x, z, body))
                person.inside, changed = was_inside, True
            person.seen, person.x, person.z, person.body = time, x, z, body
            if time - person.sightings[-1].time >= _GLANCE:
                person.sightings.append(Sighting(time, x, z, body))
                if self._watch:
                    person.watch_for_movement(time, body)
            if person.inside != (self._zone is None or _is_inside(person, self._zone)):
                person.inside, changed = not person.inside, True
        self._someone_missing = len(self.people) != len(frame.bodies)
        return changed or self._someone_missing

    def clear(self) -> None:
        self.changes += [(body, "left") for body in self.people]
        self.people.clear()


def _place(body: Body, root: int) -> tuple[float, float]:
    """Metres to the side and away, of the middle of the body. They are NaN if no joint is known."""
    if body.confidence.item(root) > 0:
        return body.positions.item(root, 0), body.positions.item(root, 2)
    known = body.positions[body.confidence > 0]
    x, _, z = np.sort(known, axis=0)[len(known) // 2].tolist() if len(known) else (math.nan,) * 3
    return x, z


def _continues(person: Person, frame: Frame, x: float, z: float, previous: float) -> bool:
    """Trackers exchange ids when people cross. That shows as a leap, or happens while one of them is hidden."""
    x, z, reach = x - person.x, z - person.z, _LEAP + _SPRINT * (frame.time - person.seen)
    leapt = x * x + z * z > reach * reach
    return frame.layout is person.layout and not leapt and (person.seen == previous or len(frame.bodies) == 1)


def _is_inside(person: Person, zone: Zone) -> bool:
    margin = _ZONE_MARGIN if person.inside else 0
    for bounds, at in ((zone.x, person.x), (zone.z, person.z)):
        if bounds and not bounds[0] - margin <= at <= bounds[1] + margin:
            return False
    return True
