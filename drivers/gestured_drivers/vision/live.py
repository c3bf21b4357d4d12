"""Tracks a live source of images, always in its newest one, so that delay cannot build up."""

import threading
from collections.abc import Callable, Generator
from contextlib import closing
from typing import TypeAlias

import cv2
import numpy as np

from gestured_drivers.sensors.reports import Reading
from gestured_drivers.vision.shots import Image, Shot
from gestured_drivers.vision.tracker import PoseTracker

Shots: TypeAlias = Generator[Shot, None, None]
_SHUTDOWN = 0.3  # seconds that the source gets to close its device


def tracked(source: Callable[[Callable[[float], bool]], Shots]) -> Generator[Reading, None, None]:
    """`source` is given a function that says whether the image of a certain time is wanted."""
    tracker = PoseTracker()
    with closing(_Newest(source(tracker.wants))) as newest:
        yield from tracker(iter(newest.take, None))


def image_of_rgb(rgb: Image, mirrored: bool = False) -> Image:
    """A copy in the tracker's order of colours, and the right way round."""
    image = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
    return np.asarray(cv2.flip(image, 1) if mirrored else image)


class _Newest:
    """Takes shots on a thread of its own as fast as they come, and keeps only the latest."""

    def __init__(self, shots: Shots) -> None:
        self._news = threading.Condition()
        self._shot: Shot | None = None
        self._skipped = 0
        self._outcome: Exception | None = None
        self._ended = False
        self._thread = threading.Thread(target=self._gather, args=(shots,), daemon=True)
        self._thread.start()

    def _gather(self, shots: Shots) -> None:
        try:
            with closing(shots):
                for shot in shots:
                    with self._news:
                        self._skipped += self._shot is not None
                        self._shot = shot
                        self._news.notify()
                    if self._ended:
                        return
        except Exception as error:
            self._outcome = error
        with self._news:
            self._ended = True
            self._news.notify()

    def take(self) -> Shot | None:
        """None at the end. The supervisor notices if none comes."""
        with self._news:
            self._news.wait_for(lambda: self._shot or self._ended)
            shot, skipped, self._shot, self._skipped = self._shot, self._skipped, None, 0
        if shot is None and self._outcome:
            raise self._outcome
        return shot._replace(skipped=skipped) if shot else None

    def close(self) -> None:
        self._ended = True
        self._thread.join(_SHUTDOWN)
