"""Decodes the taught gestures: a hidden Markov filter over background and a left-to-right HMM, or chain, for each.

All gestures compete for one unit of probability. A gesture fires when most of that has reached its action
point. What fired is then marked as spent: it runs on to the chain's end and cannot fire again, so a
performance gives one event, and a repeat has to come through the early phases again.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats
from gestured_models.kernels.compilation import inner_kernel
from gestured_models.stream import NO_GESTURE, StepOutput

GESTURE, SIDE, CYCLIC, POINT = range(4)  # the columns of `Chains.table`; POINT is the phase in which it fires
BEFORE, PHASES = 3, 6  # phases up to and with the one that holds the action point, and in all
CERTAIN = 0.78  # the probability at which a gesture fires, at the default sensitivity

# Probabilities of a step.
_ENTER, _AGAIN, _GIVE_UP = 0.08, 0.12, 4e-4  # from background; from a last phase, as a share of that; back to it
_REPEAT = 0.3  # from a gesture's own way back into its first phase, and half that into its second: a double punch
_SKIP, _LATE_ENTRY = 2e-3, 1e-4  # a phase is missed; the first one is
_LINGER = 0.45  # a last phase is left this much more slowly than its length says
_FLOOR = 0.06  # of a step's likelihoods, against the best one: no single step can rule anything out
# The phases of a cyclic gesture look alike, so each may stand in for the best one to this degree.
_CYCLIC_BEFORE, _CYCLIC_AFTER = 0.35, 0.7
_RIVALS_KEPT = 0.7  # when one fires, so that a longer gesture with the same beginning still can
_TINY = 1e-20  # keeps denormals, which are slow, out of the filter
_MARGIN_LIMIT, _MEMORY = 1.5, 0.7  # of a step's margin; and the share of a gesture over which those are averaged
_NOTICED = 0.82  # the share of a performance so far that is spent in its chain; the very beginning is background
_SHOWN, _STILL_SHOWN = 0.5, 0.2  # the probability from which progress is reported, and down to which it then is


class Chains(NamedTuple):
    table: NDArray[np.int64]  # (chains, 4) a gesture of NO_GESTURE competes but never fires
    leave: Floats  # (chains, phases) the probability a step of moving on
    fade: Floats  # (chains,) the rate at which the margin forgets
    calibration: Floats  # (gestures, 2) from the margin to the log-odds of an event being right: slope, intercept
    thresholds: Floats  # (gestures,) confidence
    certain: Floats  # (gestures,) probability


class Filter(NamedTuple):
    """One body's state."""

    likelihoods: Floats  # (chains, phases) the input: tempered log-odds against background
    fresh: Floats  # (chains, phases) probability
    spent: Floats
    aged: Floats  # `fresh`, times the steps since the chain was entered
    background: Floats  # (1,)
    margins: Floats  # (chains,) by which its phases have lately beaten everything else
    best: Floats  # (chains,) scratch for each one's best likelihood
    reached: (
        Floats  # (gestures, 4) scratch: the probability past the point and past the first phase; the best chain's too
    )


def new_filter(chains: Chains) -> Filter:
    likelihoods, fresh, spent, aged = (np.zeros_like(chains.leave) for _ in range(4))
    return Filter(
        likelihoods,
        fresh,
        spent,
        aged,
        np.ones(1, np.float32),
        np.zeros_like(chains.fade),
        np.zeros_like(chains.fade),
        np.zeros((len(chains.certain), 4), np.float32),
    )


def rates_of(durations: Floats, table: NDArray[np.int64]) -> tuple[Floats, Floats]:
    """`Chains.leave` and `Chains.fade`, from (chains, phases) usual steps."""
    leave = np.minimum(1 / durations, 0.7).astype(np.float32)
    leave[:, -1] *= _LINGER
    return leave, np.minimum(
        1 / (_MEMORY * durations.cumsum(axis=1)[np.arange(len(table)), table[:, POINT]]), 1
    ).astype(np.float32)


@inner_kernel
def _weigh(chains: Chains, state: Filter, afresh: bool) -> np.float32:
    """Updates the margins, and turns the log-odds into likelihoods. Returns that of background."""
    values, top, second, leader = state.likelihoods, np.float32(0), np.float32(0), NO_GESTURE - 1
    for chain in range(len(values)):
        best = values[chain, 0]
        for phase in range(1, values.shape[1]):
            best = max(best, values[chain, phase])
        state.best[chain], gesture = best, chains.table[chain, GESTURE]
        if gesture != leader:
            second = max(second, min(top, best))
        if best > top:
            top, leader = best, gesture
    for chain in range(len(values)):
        rival = second if chains.table[chain, GESTURE] == leader else top
        margin = 0 if afresh else state.margins[chain]
        state.margins[chain] = margin + chains.fade[chain] * (
            min(max(state.best[chain] - rival, -_MARGIN_LIMIT), _MARGIN_LIMIT) - margin
        )
        state.best[chain] = _falling(top - state.best[chain]) * chains.table[chain, CYCLIC]
        for phase in range(values.shape[1]):
            values[chain, phase] = _falling(top - values[chain, phase])
    return _falling(top)


@inner_kernel
def _falling(gap: np.float32) -> np.float32:
    """exp(-gap), near enough beside the floor, at a tenth of the cost."""
    root = max(np.float32(1) - gap * np.float32(1 / 32), np.float32(0.5))
    for _ in range(5):
        root *= root
    return root


@inner_kernel
def _predict_and_update(chains: Chains, state: Filter, background_likelihood: np.float32) -> None:
    fresh, spent, aged, leave, last = state.fresh, state.spent, state.aged, chains.leave, chains.leave.shape[1] - 1
    background = state.background[0]
    ready, returning = background, _GIVE_UP * (1 - background)
    for chain in range(len(leave)):
        ready += _AGAIN * (fresh[chain, last] + spent[chain, last])
        returning += leave[chain, last] * (fresh[chain, last] + spent[chain, last])
    total = state.background[0] = (background + returning) * (background_likelihood + _FLOOR)
    for chain in range(len(leave)):
        again = 0 if chains.table[chain, CYCLIC] else _REPEAT * _past(spent, chain, chains.table[chain, POINT] + 1)
        # `flow` enters a phase from the one before it; `far` will enter the next one, having skipped this.
        flow, far = _ENTER * ready + again, _ENTER * ready * _LATE_ENTRY + again / 2
        flow_aged = far_aged = flow_spent = far_spent = 0.0
        for phase in range(last + 1):
            go, likelihood = leave[chain, phase], state.likelihoods[chain, phase]
            was, was_aged, was_spent = fresh[chain, phase], aged[chain, phase], spent[chain, phase]
            seen = max(likelihood, _CYCLIC_BEFORE * state.best[chain] if phase else 0.0) + _FLOOR
            now = (was * (1 - go) + flow) * seen + _TINY
            seen_spent = max(likelihood, _CYCLIC_AFTER * state.best[chain]) + _FLOOR
            now_spent = (was_spent * (1 - go) + flow_spent) * seen_spent + _TINY
            fresh[chain, phase], spent[chain, phase] = now, now_spent
            aged[chain, phase] = (was_aged * (1 - go) + flow_aged) * seen + now
            total += now + now_spent
            flow, far = was * go + far, was * go * _SKIP
            flow_aged, far_aged = was_aged * go + far_aged, was_aged * go * _SKIP
            flow_spent, far_spent = was_spent * go + far_spent, was_spent * go * _SKIP
    scale = np.float32(1 / total)
    state.background[0] *= scale
    for chain in range(len(leave)):
        for phase in range(last + 1):
            fresh[chain, phase] *= scale
            spent[chain, phase] *= scale
            aged[chain, phase] *= scale


@inner_kernel
def _past(values: Floats, chain: int, first: int) -> np.float32:
    total = np.float32(0)
    for phase in range(first, values.shape[1]):
        total += values[chain, phase]
    return total


@inner_kernel
def _judge(chains: Chains, state: Filter, output: StepOutput) -> int:
    reached, fired = state.reached, NO_GESTURE
    for gesture in range(len(reached)):
        reached[gesture, 0], reached[gesture, 1], reached[gesture, 2], reached[gesture, 3] = 0, 0, -1, 0
    for chain in range(len(chains.table)):
        gesture = chains.table[chain, GESTURE]
        if gesture != NO_GESTURE:
            under_way = _past(state.fresh, chain, min(1, chains.table[chain, POINT]))
            if under_way > reached[gesture, 3]:
                reached[gesture, 2], reached[gesture, 3] = chain, under_way
            reached[gesture, 0] += _past(state.fresh, chain, chains.table[chain, POINT])
            reached[gesture, 1] += under_way
    for gesture in range(len(reached)):
        chain, score, progress = int(reached[gesture, 2]), 0.0, 0.0
        if reached[gesture, 1] > 0.01:
            age = _past(state.aged, chain, 0) / _past(state.fresh, chain, 0)
            log_odds = chains.calibration[gesture, 0] * state.margins[chain] + chains.calibration[gesture, 1]
            confidence = 1 / (1 + math.exp(-log_odds))
            arrived = reached[gesture, 0] / chains.certain[gesture]
            score = confidence if arrived >= 1 else min(confidence, chains.thresholds[gesture]) * arrived
            if reached[gesture, 1] > (_STILL_SHOWN if output.progress[gesture] else _SHOWN):
                elapsed = min(_MEMORY * age * chains.fade[chain], 1)  # of the usual steps to the point
                progress = min(0.7 * elapsed + 0.3 * min(arrived, 1), 0.99)
            if arrived >= 1 and confidence >= chains.thresholds[gesture]:
                fired = gesture
                output.confidence[gesture], output.side[gesture] = confidence, chains.table[chain, SIDE]
                output.duration[gesture] = age / _NOTICED
        output.scores[gesture], output.progress[gesture] = score, progress
    return fired


@inner_kernel
def decode(chains: Chains, state: Filter, age: int, output: StepOutput) -> int:
    """Takes `state.likelihoods` at one step, and returns the gesture that is due to fire, or NO_GESTURE."""
    if age == 0:
        state.background[0] = 1
        for chain in range(len(chains.leave)):
            for phase in range(chains.leave.shape[1]):
                state.fresh[chain, phase] = state.spent[chain, phase] = state.aged[chain, phase] = 0
    _predict_and_update(chains, state, _weigh(chains, state, age == 0))
    return _judge(chains, state, output)


@inner_kernel
def spend(chains: Chains, state: Filter, gesture: int) -> None:
    """The performance under way has had its event."""
    for chain in range(len(chains.leave)):
        kept = 0.0 if chains.table[chain, GESTURE] == gesture else _RIVALS_KEPT
        for phase in range(chains.leave.shape[1]):
            state.spent[chain, phase] += state.fresh[chain, phase]
            state.fresh[chain, phase] *= kept
            state.aged[chain, phase] *= kept
