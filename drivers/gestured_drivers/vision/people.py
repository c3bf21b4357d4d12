"""Finds people in a stream of images, and follows each under one id.

The detector costs most of what a person does, so it runs only now and then. Between its runs, each person's landmarks
say where to look in the next image.
"""

import math
from dataclasses import dataclass
from itertools import combinations, count

import cv2
import numpy as np

from gestured_drivers.vision.blazepose import HIP, NOSE, SHOULDER, BlazePose, Crop, Detection, Landmarks
from gestured_drivers.vision.shots import Image

MAX_PEOPLE = 4

# Seconds between searches: just after someone was lost or found; with nobody in view; with someone; in stillness.
_URGENT, _VACANT, _OCCUPIED, _STILL = 0.1, 0.25, 1.0, 2.0
_URGENCY = 0.5  # seconds after a loss
_MEMORY = 2.0  # seconds for which someone who reappears nearby keeps their id
_THUMBNAIL, _STIR = (32, 24), 12  # pixels; and the change in one of them, out of 255, that counts as movement

# Clarity is about 0.35 on furniture and 0.9 on a person. What exceeds _DOUBT is summed until it reaches _PROOF.
_FAINTEST, _DOUBT, _PROOF = 0.25, 0.5, 0.7
_TRIAL = 1.0  # seconds that a candidate has for that
_MOST_EVIDENCE = 5.0  # so a crop that stays behind on a chair uses it up within a second or two
_SAME_PLACE, _NEARBY = 0.2, 1.2  # in crop radii, of which one is about a metre
_TRUNK = [NOSE, SHOULDER, SHOULDER + 1, HIP, HIP + 1]


@dataclass(eq=False)
class _Track:
    crop: Crop
    began: float
    seen: float
    id: int | None = None  # None while it is only a candidate
    evidence: float = 0.0
    moved: float = 0.0  # pixels, since the last image


class People:
    def __init__(self, model: BlazePose) -> None:
        self._model, self._ids = model, count(1)
        self._tracks: dict[_Track, Landmarks] = {}
        self._lost: list[_Track] = []
        self._next_search = self._searched = -math.inf
        self._scene: Image | None = None  # a thumbnail from the latest search
        self._rest = (-math.inf, -math.inf)  # from the latest image until the next that matters

    def wants(self, time: float) -> bool:
        """Whether an image of that moment would be looked at. Another thread may ask."""
        since, until = self._rest
        return not since < time < until

    def follow(self, time: float, image: Image) -> dict[int, Landmarks]:
        """Everyone who is confirmed, by id."""
        if time < self._rest[0]:  # a file has started again
            self._tracks, self._lost, self._scene, self._next_search = {}, [], None, time
        self._lost = [track for track in self._lost if time - track.seen < _MEMORY]
        earlier, self._tracks = self._tracks, {}
        for track in earlier:
            self._follow(track, time, image)
        self._drop_doubles(time)
        for track in self._tracks:
            if track.id is None and track.evidence >= _PROOF:
                track.id = self._id_for(track)
        return {track.id: landmarks for track, landmarks in self._tracks.items() if track.id is not None}

    def look_for_more(self, time: float, image: Image) -> None:
        """After `follow`, in the same image. One image confirms nobody, so the frame need not wait for this."""
        if time >= self._next_search and len(self._tracks) < MAX_PEOPLE:
            self._search(time, image)
        self._rest = time, time if self._tracks else self._next_search

    def _follow(self, track: _Track, time: float, image: Image) -> None:
        found = self._model.landmarks(image, track.crop)
        track.evidence = min(track.evidence + found.clarity - _DOUBT, _MOST_EVIDENCE)
        in_time = track.id is not None or time - track.began < _TRIAL
        if in_time and track.evidence >= 0 and found.clarity >= _FAINTEST and found.crop.radius > 1:
            track.moved, track.crop, track.seen = abs(found.crop.hips - track.crop.hips), found.crop, time
            self._tracks[track] = found
        else:
            self._lose(track, time)

    def _lose(self, track: _Track, time: float) -> None:
        self._tracks.pop(track, None)
        if track.id is not None:
            self._lost.append(track)
            self._next_search = time

    def _drop_doubles(self, time: float) -> None:
        """When one person hides another, both crops settle on the one in front. The one that had to jump is wrong."""
        for (one, its), (other, others) in combinations(list(self._tracks.items()), 2):
            apart = np.hypot(*(its.pixels[_TRUNK] - others.pixels[_TRUNK]).T).mean()
            if apart < _SAME_PLACE * one.crop.radius and one in self._tracks and other in self._tracks:
                self._lose(max(one, other, key=lambda track: (track.id is None, track.moved)), time)

    def _search(self, time: float, image: Image) -> None:
        urgent = any(time - track.seen < _URGENCY for track in self._lost)
        tried, known = 0, len(self._tracks)
        if self._stirs(time, image) or self._tracks or urgent:
            for detection in self._model.detect(image, self._tracks.values())[: 2 * MAX_PEOPLE]:
                if len(self._tracks) < MAX_PEOPLE and not self._is_followed(detection):
                    track = _Track(detection.crop, time, time)
                    self._follow(track, time, image)
                    tried += track not in self._tracks
            self._drop_doubles(time)
        # Whoever was found may have drawn the detector away from someone else. A search that was fooled has cost more,
        # so the next one waits longer.
        urgent |= len(self._tracks) > known
        self._next_search = time + (_URGENT if urgent else _OCCUPIED if self._tracks else _VACANT * (1 + tried))

    def _stirs(self, time: float, image: Image) -> bool:
        sparse = cv2.resize(image, (4 * _THUMBNAIL[0], 4 * _THUMBNAIL[1]), interpolation=cv2.INTER_NEAREST)
        scene = cv2.resize(sparse, _THUMBNAIL, interpolation=cv2.INTER_AREA)
        if self._scene is not None and time - self._searched < _STILL and cv2.absdiff(scene, self._scene).max() < _STIR:
            return False
        self._scene, self._searched = scene, time
        return True

    def _is_followed(self, detection: Detection) -> bool:
        return any(
            min(abs(detection.face - complex(*found.pixels[NOSE])), abs(detection.crop.hips - found.crop.hips))
            < _SAME_PLACE * found.crop.radius
            for found in self._tracks.values()
        )

    def _id_for(self, track: _Track) -> int | None:
        def distance(lost: _Track) -> float:
            return (
                abs(lost.crop.hips - track.crop.hips) + abs(lost.crop.radius - track.crop.radius)
            ) / lost.crop.radius

        nearest = min(self._lost, key=distance, default=None)
        if nearest is None or distance(nearest) > _NEARBY:
            return next(self._ids)
        self._lost.remove(nearest)
        return nearest.id
