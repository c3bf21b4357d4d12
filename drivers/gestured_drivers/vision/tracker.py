"""The pose tracker: shots in, skeletons out. Webcams, video files and depth sensors all go through it."""

import math
from collections.abc import Iterable, Iterator

from gestured_drivers.sensors.reports import NO_FLOOR, Reading
from gestured_drivers.skeleton import KINECT1, Body, Frame
from gestured_drivers.vision.blazepose import BlazePose
from gestured_drivers.vision.floor import Uprightness, floor_normal
from gestured_drivers.vision.people import People
from gestured_drivers.vision.placement import Placement
from gestured_drivers.vision.shots import Shot

_FLOOR_EVERY = 5.0  # seconds


class PoseTracker:
    def __init__(self) -> None:
        self.model = BlazePose()
        self._people = People(self.model)
        self.wants = self._people.wants
        self._placements: dict[int, Placement] = {}
        self._uprightness = Uprightness()
        self._floor, self._floor_sought = NO_FLOOR, -math.inf

    def __call__(self, shots: Iterable[Shot]) -> Iterator[Reading]:
        """One reading for each shot. Searches for people and for the floor run after it has been handed on."""
        for shot in shots:
            if shot.image is None:
                yield Reading(Frame(shot.time, KINECT1, ()), NO_FLOOR, shot.skipped)
                continue
            people, (rows, columns, _) = self._people.follow(shot.time, shot.image), shot.image.shape
            self._placements = {key: self._placements.get(key) or Placement() for key in people}
            bodies = tuple(
                Body(key, *self._placements[key](shot.time, people[key], (columns, rows), shot.lens, shot.depth))
                for key in sorted(people)
            )
            up = self._uprightness(bodies) if self._floor == NO_FLOOR else self._floor
            yield Reading(Frame(shot.time, KINECT1, bodies), up, shot.skipped)
            self._people.look_for_more(shot.time, shot.image)
            if shot.depth is not None and abs(shot.time - self._floor_sought) > _FLOOR_EVERY:
                found, self._floor_sought = floor_normal(shot.depth, shot.lens), shot.time
                self._floor = self._floor if found == NO_FLOOR else found  # people may hide it for a while
