"""Decodes the pretrained gestures. The encoder has learnt when each should fire, so a threshold will do."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats
from gestured_models.kernels.compilation import inner_kernel
from gestured_models.kernels.linear import Tiled, apply
from gestured_models.stream import NO_GESTURE, SIDES, StepOutput, fire

# The columns of `Triggers.table`. Of the triggers with the same LIMBS, one fires at a time. REST is the number of
# steps for which a score has to be low before its trigger fires again.
GESTURE, TWO_SIDED, LIMBS, REST = range(4)
SCORE, RIGHT, PROGRESS, DURATION = range(4)  # the blocks of rows of `Triggers.linear`: three log-odds, and log steps
_LEFT, _RIGHT, _BOTH = (SIDES.index(side) for side in ("left", "right", "both"))
_LOW = 0.35  # the share of its threshold below which a score is low
_EXCLUSIVE = 12  # steps after an event, in which the same limbs make no other gesture
_OVERLAP = 0.8  # the share of a performance that has to come after the last event, or it is the same one
_LONG_AGO = 1000
_SHOWN, _STILL_SHOWN = 0.12, 0.05  # the progress from which it is reported, and down to which it then is


class Triggers(NamedTuple):
    linear: Tiled  # from the encoder's state
    table: NDArray[np.int64]  # (triggers, 4); a gesture of NO_GESTURE has been removed
    thresholds: Floats  # (triggers,)


class TriggerState(NamedTuple):
    """One body's state."""

    outputs: Floats  # (4 * triggers,) of the linear map
    scores: Floats  # (triggers,) probabilities
    progress: Floats
    waiting: NDArray[np.int64]  # low steps that each still needs before it can fire
    since: NDArray[np.int64]  # steps since each last fired
    excluded: NDArray[np.int64]  # steps for which another gesture keeps each from firing


def new_trigger_state(triggers: Triggers) -> TriggerState:
    count = len(triggers.table)
    scores, progress = np.zeros((2, count), np.float32)
    waiting, since, excluded = np.zeros((3, count), np.int64)
    return TriggerState(np.zeros(4 * count, np.float32), scores, progress, waiting, since, excluded)


@inner_kernel
def _probability(log_odds: float) -> float:
    return 1 / (1 + math.exp(min(-log_odds, 30.0)))


@inner_kernel
def decode_triggers(
    triggers: Triggers, state: TriggerState, encoded: NDArray[np.int16], age: int, output: StepOutput
) -> None:
    """Takes the encoder's state, and raises the output's scores and progress to the triggers' own."""
    table, outputs, count = triggers.table, state.outputs, len(triggers.table)
    apply(triggers.linear, encoded, outputs)
    for own in range(count):
        if age == 0:
            state.waiting[own] = state.excluded[own] = state.progress[own] = 0
        state.since[own] = state.since[own] + 1 if age else _LONG_AGO
        state.scores[own] = _probability(outputs[SCORE * count + own])
        state.excluded[own] = max(state.excluded[own] - 1, 0)
        if state.waiting[own]:
            low = state.scores[own] < _LOW * triggers.thresholds[own]
            state.waiting[own] = state.waiting[own] - 1 if low else table[own, REST]
        progress = max(_probability(outputs[PROGRESS * count + own]), state.scores[own])
        shown = progress > (_STILL_SHOWN if state.progress[own] else _SHOWN) and not state.waiting[own]
        state.progress[own] = min(progress, 0.99) if shown else 0
    for own in range(count):
        if state.scores[own] < triggers.thresholds[own] or state.waiting[own]:
            continue
        duration = math.exp(min(outputs[DURATION * count + own], 5.7))
        wins = not state.excluded[own] and _OVERLAP * duration < state.since[own]
        state.waiting[own], state.progress[own] = table[own, REST], 0
        for other in range(count):
            rival = other != own and table[other, LIMBS] == table[own, LIMBS]
            wins &= not (
                rival
                and not state.waiting[other]
                and state.scores[other] > max(state.scores[own], triggers.thresholds[other])
            )
        for other in range(count if wins else 0):
            if other != own and table[other, LIMBS] == table[own, LIMBS]:
                state.excluded[other] = _EXCLUSIVE
        state.since[own] *= not wins
        if wins and table[own, GESTURE] != NO_GESTURE:
            side = _BOTH if table[own, TWO_SIDED] else _RIGHT if outputs[RIGHT * count + own] > 0 else _LEFT
            fire(output, table[own, GESTURE], state.scores[own], side, duration)
    for own in range(count):
        gesture = table[own, GESTURE]
        if gesture != NO_GESTURE:
            output.scores[gesture] = max(output.scores[gesture], state.scores[own])
            output.progress[gesture] = max(output.progress[gesture], state.progress[own])
