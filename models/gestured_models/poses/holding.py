"""When a pose begins and ends: a minimum hold on the way in, and hysteresis on the way out."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import Body, Floats, Layout
from gestured_models.body.measure_names import MEASURES, UNITS
from gestured_models.body.measures import Measures, Values, measure, new_measures
from gestured_models.body.resampling import receive, step
from gestured_models.errors import ModelError
from gestured_models.kernels.compilation import Box, inner_kernel, is_cached, kernel
from gestured_models.method import Side
from gestured_models.poses.definitions import Form, Pose

_FORESIGHT = 0.07  # seconds; the margin is for a value that wavers, and not for one that is on its way out
RELEASE = 0.06  # seconds outside a pose before it ends, so that two frames of bad tracking do not end it
_ROUNDING = 0.002  # seconds; times in files are often whole milliseconds
_MISFIT, _SKIPPED, _MEASURED, _CHANGED = range(
    4
)  # what a frame did; one that comes too soon, or is all lost, is skipped


class Rules(NamedTuple):
    """Poses as tables. A slot is one side of one pose."""

    ranges: Values  # (ranges, 4) the measure's index, its low and high bound, and its margin
    forms: NDArray[np.int64]  # (forms + 1,) where each form's ranges start
    slots: NDArray[np.int64]  # (slots + 1,) where each slot's forms start
    hold: Values  # (forms,) seconds


def _rows(form: Form) -> list[tuple[int, float, float, float]]:
    lasting = [(MEASURES.index(name), *span, UNITS[name].margin) for name, span in form.ranges.items()]
    return lasting + [(MEASURES.index(name), *span, np.inf) for name, span in form.to_begin.items()]


def rules_of(poses: Mapping[str, Pose]) -> tuple[Rules, list[tuple[str, Side | None]]]:
    """The tables, and the pose and side of each slot."""
    names = list(dict.fromkeys((name, form.side) for name, pose in poses.items() for form in pose))
    slots = [[form for form in poses[name] if form.side == side] for name, side in names]
    forms = [form for slot in slots for form in slot]
    return Rules(
        np.array([row for form in forms for row in _rows(form)], np.float64).reshape(-1, 4),
        np.cumsum([0, *(len(_rows(form)) for form in forms)], dtype=np.int64),
        np.cumsum([0, *map(len, slots)], dtype=np.int64),
        np.array([form.hold for form in forms], np.float64),
    ), names


class _Holds(NamedTuple):
    """One body's state. Each field is (slots,)."""

    held: NDArray[np.bool_]
    reached: Values  # when a held pose was reached
    since: Values  # when the measures began to contradict `held`, or infinity


@inner_kernel
def _judge(rules: Rules, holds: _Holds, measures: Measures, time: float) -> bool:
    (held, reached, since), changed = holds, False
    for slot in range(len(held)):
        hold = np.inf  # the shortest, of the forms that fit
        for form in range(rules.slots[slot], rules.slots[slot + 1]):
            fits = True
            for row in range(rules.forms[form], rules.forms[form + 1]):
                index, low, high = int(rules.ranges[row, 0]), rules.ranges[row, 1], rules.ranges[row, 2]
                value, margin = measures.filters.smoothed[index], rules.ranges[row, 3]
                ahead = value + _FORESIGHT * measures.filters.speed[index]
                wavers = low - margin <= min(value, ahead) and max(value, ahead) <= high + margin
                back = low <= measures.raw[index] <= high  # the filter takes longer to recover from a glitch
                fits &= (low <= value <= high) | (held[slot] & (wavers | back))
            hold = min(hold, rules.hold[form]) if fits else hold
        inside = hold < np.inf
        if inside == held[slot]:
            since[slot] = np.inf
            continue
        since[slot] = min(since[slot], time)
        if time - since[slot] + _ROUNDING >= (hold if inside else RELEASE):
            held[slot], reached[slot], since[slot], changed = inside, since[slot], np.inf, True
    return changed


@kernel
def _boxed(contents: tuple[Measures, Rules, _Holds, int]) -> Box:
    return Box(contents)


@kernel
def _advance_poses(
    boxed: Box, time: float, positions: Floats, confidence: Floats, left_hand: int, right_hand: int
) -> int:
    measures, rules, holds, joints = boxed.contents
    if positions.shape[0] != joints or positions.shape[1] != 3 or len(confidence) != joints:
        return _MISFIT
    steps = receive(measures.resampler, time, positions, confidence)
    for index in range(steps):
        measure(measures, step(measures.resampler, index, steps), confidence, left_hand, right_hand)
    if not steps:
        return _SKIPPED
    return _CHANGED if _judge(rules, holds, measures, time) else _MEASURED


def is_compiled() -> bool:
    return is_cached(_advance_poses)


class PoseStream:
    """One body's measures and poses. `values` is (measures,), in the order of MEASURES, and is updated in place."""

    def __init__(self, rules: Rules, sensor: Layout) -> None:
        measures, slots = new_measures(sensor), len(rules.slots) - 1
        self._holds = _Holds(np.zeros(slots, np.bool_), np.zeros(slots), np.full(slots, np.inf))
        self._box = _boxed((measures, rules, self._holds, len(sensor.joints)))
        self.layout, self.values = sensor, measures.filters.smoothed
        self.seen = -np.inf  # the time of the latest frame that gave new values

    def advance(self, time: float, body: Body) -> bool:
        """Says whether a pose has begun or ended."""
        left, right = body.hands
        outcome = _advance_poses(self._box, time, body.positions, body.confidence, int(left), int(right))
        if outcome == _MISFIT:
            raise ModelError(f"a body has joints of shape {body.positions.shape}, which do not fit its frame's layout")
        if outcome != _SKIPPED:
            self.seen = time
        return outcome == _CHANGED

    def starts(self) -> dict[int, float]:
        """For each slot that is held, when its pose was reached."""
        return {slot: float(self._holds.reached[slot]) for slot in np.flatnonzero(self._holds.held).tolist()}
