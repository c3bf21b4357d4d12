"""The compiled loop that follows one body. A method supplies its state, and what happens at each tick."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats, Layout, Seconds
from gestured_models.compiled import Box, box, inner_kernel, kernel
from gestured_models.errors import ModelError
from gestured_models.joints import joint_map
from gestured_models.method import Firing, Side
from gestured_models.poses import FRAME_RATE, LONG_GAP, clock_for, receive, tick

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


OnTick = Callable[[Any, Floats, int, Verdict], int]


def _on_tick(state: Any, pose: Floats, age: int, verdict: Verdict) -> int:
    """Stands for the method's own function, which numba picks by the type of `state`."""
    raise NotImplementedError


def on_each_tick(state_type: type, function: OnTick) -> None:
    """`function` takes a (joints, 3) pose and the body's age in ticks, and returns a gesture or NO_GESTURE."""

    def choose(state, pose, age, verdict):  # type: ignore[no-untyped-def]  # numba reads these as types
        if state.instance_class is state_type:
            return lambda state, pose, age, verdict: function(state, pose, age, verdict)
        return None

    overload(_on_tick, inline="always")(choose)


@inner_kernel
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


@kernel
def _advance(boxed: Box, times: Seconds, positions: Floats, confidence: Floats, first: int) -> tuple[int, int]:
    """Goes on from row `first` until one fires. Returns the next row, and how many gestures fired."""
    return _follow(boxed.contents, times, positions, confidence, first)


class _Follower:
    def __init__(self, contents: tuple[Any, ...]) -> None:
        _, _, verdict, self._fired, _ = contents
        self.scores, self.progress = verdict.scores, verdict.progress
        self._box = box(contents)

    def advance(self, times: Seconds, positions: Floats, confidence: Floats) -> list[Firing]:
        firings = []
        row, count = _advance(self._box, times, positions, confidence, 0)
        while count:
            if count < 0:
                raise ModelError(f"a body has joints of shape {positions.shape[1:]}, which do not fit its frame's layout")
            for gesture, certainty, side, start in self._fired[:count].tolist():
                firings.append(Firing(row - 1, int(gesture), certainty, SIDES[int(side)], max(start, 0.0)))
            row, count = _advance(self._box, times, positions, confidence, row)
        return firings


def follower_maker(wanted: Layout, gestures: int, new_state: Callable[[], Any]) -> Callable[[Layout], _Follower]:
    """For a method that reads the joints of `wanted`."""

    def new_follower(sensor: Layout) -> _Follower:
        clock = clock_for(joint_map(wanted, sensor))
        return _Follower((clock, new_state(), new_verdict(gestures), np.zeros((_MOST_TICKS, 4)), len(sensor.joints)))

    return new_follower
