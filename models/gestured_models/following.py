"""The compiled loop that follows one body. A method supplies its state, and what happens at each tick."""

import logging
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats, Layout, Seconds
from gestured_models.compiled import Box, is_cached, kernel_for
from gestured_models.errors import ModelError
from gestured_models.method import Firing, Follower, Side
from gestured_models.poses import FRAME_RATE, LONG_GAP, new_clock, receive, tick

log = logging.getLogger(__name__)

SIDES: tuple[Side | None, ...] = (None, "left", "right", "both")
NO_GESTURE = -1
_MOST_TICKS = int(LONG_GAP * FRAME_RATE) + 2  # that one frame makes


class Verdict(NamedTuple):
    """What a method leaves behind at each tick."""

    scores: Floats  # (gestures,) confidence
    progress: Floats  # (gestures,)
    details: NDArray[np.float64]  # of a gesture that fires: its confidence, index in SIDES, and ticks since it began


def new_verdict(gestures: int) -> Verdict:
    return Verdict(np.zeros(gestures, np.float32), np.zeros(gestures, np.float32), np.zeros(3))


def _on_tick(state: Any, pose: Floats, age: int, verdict: Verdict) -> int:
    """A method's own takes this one's place. Given a (joints, 3) pose and the body's age in ticks, it returns
    the gesture that fires, or NO_GESTURE.
    """
    raise NotImplementedError


def _follow(contents: Any, times: Seconds, positions: Floats, confidence: Floats, first: int) -> tuple[int, int]:
    clock, state, verdict, fired, joints = contents
    if positions.shape != (len(times), joints, 3) or confidence.shape != (len(times), joints):
        return first, -1
    count = 0
    for row in range(first, len(times)):
        ticks = receive(clock, times[row], positions[row], confidence[row])
        for index in range(ticks):
            age = tick(clock, index, ticks)
            gesture = _on_tick(state, clock.pose, age, verdict)
            if gesture != NO_GESTURE:
                fired[count, 0], fired[count, 1], fired[count, 2] = gesture, verdict.details[0], verdict.details[1]
                fired[count, 3] = times[row] - min(verdict.details[2], age) / FRAME_RATE
                count += 1
        if count:
            return row + 1, count
    return len(times), 0


def _boxed(contents: tuple[Any, ...]) -> Box:
    return Box(contents)


def _advance(boxed: Box, times: Seconds, positions: Floats, confidence: Floats, first: int) -> tuple[int, int]:
    """Goes on from row `first` until one fires. Returns the next row, and how many gestures fired."""
    return _follow(boxed.contents, times, positions, confidence, first)


class _Follower:
    def __init__(
        self, advance: Callable[..., tuple[int, int]], boxed: Box, verdict: Verdict, fired: NDArray[np.float64]
    ) -> None:
        self._advance, self._box, self._fired = advance, boxed, fired
        self.scores, self.progress = verdict.scores, verdict.progress

    def advance(self, times: Seconds, positions: Floats, confidence: Floats) -> list[Firing]:
        firings = []
        row, count = self._advance(self._box, times, positions, confidence, 0)
        while count:
            if count < 0:
                raise ModelError(
                    f"a body has joints of shape {positions.shape[1:]}, which do not fit its frame's layout"
                )
            for gesture, certainty, side, start in self._fired[:count].tolist():
                firings.append(Firing(row - 1, int(gesture), certainty, SIDES[int(side)], max(start, 0.0)))
            row, count = self._advance(self._box, times, positions, confidence, row)
        return firings


class Following:
    """The loop, compiled around one method's `_on_tick`."""

    def __init__(self, method: str, on_tick: Callable[[Any, Floats, int, Verdict], int]) -> None:
        self._boxed = kernel_for(method, _boxed)
        self._advance = kernel_for(method, _advance, _follow=kernel_for(method, _follow, inner=True, _on_tick=on_tick))

    def maker(self, wanted: Layout, gestures: int, new_state: Callable[[], Any]) -> Callable[[Layout], Follower]:
        """Of followers that read the joints of `wanted`."""

        if not is_cached(self._advance):
            log.info("Compiling the recogniser for this machine. That takes some seconds, and happens only once.")

        def new_follower(sensor: Layout) -> Follower:
            verdict, fired = new_verdict(gestures), np.zeros((_MOST_TICKS, 4))
            contents = new_clock(wanted, sensor), new_state(), verdict, fired, len(sensor.joints)
            return _Follower(self._advance, self._boxed(contents), verdict, fired)

        return new_follower
