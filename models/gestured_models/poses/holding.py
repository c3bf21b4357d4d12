"""When a pose begins and ends: a minimum hold on the way in, and hysteresis on the way out."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_models.body.measure_names import MEASURES, UNITS
from gestured_models.body.measures import Values
from gestured_models.kernels.compilation import Box, kernel
from gestured_models.method import Side
from gestured_models.poses.definitions import Form, Pose

RELEASE = 0.09  # seconds outside a pose before it ends, so that three frames of bad tracking do not end it
_ROUNDING = 0.002  # seconds; times in files are often whole milliseconds


class Rules(NamedTuple):
    """Poses as tables. A slot is one side of one pose."""

    ranges: Values  # (ranges, 4) the measure's index, its low and high bound, and its margin
    forms: NDArray[np.int64]  # (forms + 1,) where each form's ranges start
    slots: NDArray[np.int64]  # (slots + 1,) where each slot's forms start
    hold: Values  # (slots,) seconds


def _rows(form: Form) -> list[tuple[float, ...]]:
    lasting = [(MEASURES.index(name), *span, UNITS[name].margin) for name, span in form.ranges.items()]
    return lasting + [(MEASURES.index(name), *span, np.inf) for name, span in form.to_begin.items()]


def rules_of(poses: Mapping[str, Pose]) -> tuple[Rules, list[tuple[str, Side | None]]]:
    """The tables, and the pose and side of each slot."""
    names = list(dict.fromkeys((name, form.side) for name, pose in poses.items() for form in pose.forms))
    slots = [[_rows(form) for form in poses[name].forms if form.side == side] for name, side in names]
    forms = [form for slot in slots for form in slot]
    return Rules(
        np.array([row for form in forms for row in form], np.float64).reshape(-1, 4),
        np.cumsum([0, *map(len, forms)], dtype=np.int64),
        np.cumsum([0, *map(len, slots)], dtype=np.int64),
        np.array([poses[name].hold for name, _ in names], np.float64),
    ), names


@kernel
def _boxed(contents: tuple[Rules, Values, NDArray[np.bool_], Values, Values]) -> Box:
    return Box(contents)


@kernel
def _judge(boxed: Box, time: float) -> bool:
    rules, values, held, reached, since = boxed.contents
    changed = False
    for slot in range(len(held)):
        inside = False
        for form in range(rules.slots[slot], rules.slots[slot + 1]):
            fits = True
            for row in range(rules.forms[form], rules.forms[form + 1]):
                value, margin = values[int(rules.ranges[row, 0])], rules.ranges[row, 3] if held[slot] else 0.0
                fits &= rules.ranges[row, 1] - margin <= value <= rules.ranges[row, 2] + margin
            inside |= fits
        if inside == held[slot]:
            since[slot] = np.inf
            continue
        since[slot] = min(since[slot], time)
        if time - since[slot] + _ROUNDING >= (rules.hold[slot] if inside else RELEASE):
            held[slot], reached[slot], since[slot], changed = inside, since[slot], np.inf, True
    return changed


class Holds:
    """One body's poses, judged on `values`, which the caller updates in place."""

    def __init__(self, rules: Rules, values: Values) -> None:
        slots = len(rules.hold)
        self._held, self._reached = np.zeros(slots, np.bool_), np.zeros(slots)
        disagrees_since = np.full(slots, np.inf)  # when the values began to contradict `held`
        self._box = _boxed((rules, values, self._held, self._reached, disagrees_since))

    def advance(self, time: float) -> bool:
        """Says whether a pose has begun or ended."""
        return _judge(self._box, time)

    def starts(self) -> dict[int, float]:
        """For each slot that is held, when its pose was reached."""
        return {slot: float(self._reached[slot]) for slot in np.flatnonzero(self._held).tolist()}
