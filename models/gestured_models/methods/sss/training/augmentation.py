"""Makes many performances of few: at other tempos, in other styles, from other stances and before other sensors."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from gestured_drivers.skeleton import Floats
from gestured_models.body.bones import ARMS, AT_REST, LEGS, LIMBS, TRUNK, at_steps, wander
from gestured_models.body.channels import ELBOW, HAND, KNEE, TORSO
from gestured_models.methods.sss.training.chains import Chain
from gestured_models.methods.sss.training.hyperparameters import Hyperparameters
from gestured_models.methods.sss.training.takes import Performance
from gestured_models.methods.sss.training.windows import UNTAUGHT, Classes, Window

_BRISK_LEAD = 30  # steps; a gesture that is shown more slowly than this gets quicker once people are used to it
_HURRY = 0.8  # how much of the way to that lead, at most, on a log scale
_GLITCHES = 0.012  # a step, in which a limb jumps away for a moment
_LEAD_IN = 45  # steps of the performance before, in a copy that follows one
_TAKES_PART = 0.5  # the share of a gesture's movement from which a limb belongs to it
_BLEND = 6  # steps in which one performance fades into the next
_BOTH_ARMS = slice(ELBOW, HAND + 2)
_LOOSENESS = np.full((len(AT_REST), 1), 0.13, np.float32)  # radians by which each bone's direction varies
_LOOSENESS[TRUNK] *= 0.5
_LOOSENESS[KNEE:] *= 0.6
_LOOSENESS[TORSO] = 0


def _cross(one: Floats, other: Floats) -> Floats:
    """np.cross, at a third of its cost on arrays as small as these."""
    return one[..., [1, 2, 0]] * other[..., [2, 0, 1]] - one[..., [2, 0, 1]] * other[..., [1, 2, 0]]


def restyled(rng: Generator, bones: Floats, amount: float) -> Floats:
    """Larger or smaller, with raised arms aimed a little elsewhere, and every bone a little off its course."""
    steps, style = len(bones), np.float32(amount)
    bones = bones[0] + (bones - bones[0]) * (1 + 0.12 * style * wander(rng, steps, 90, 1, 1))
    lengths = np.sqrt((bones * bones).sum(axis=2, keepdims=True)) + np.float32(1e-3)
    raised = (1 + bones[:, _BOTH_ARMS, 1:2] / lengths[:, _BOTH_ARMS]).clip(0, 1.3)
    aim = rng.normal(0, (0.2, 0.14, 0.14)) * style
    turn = np.array([aim * (1, -1, -1), aim] * 2, np.float32) * np.tile((raised[:, :2] + raised[:, 2:]) / 2, (1, 2, 1))
    bones[:, _BOTH_ARMS] += _cross(turn, bones[:, _BOTH_ARMS])
    looseness = style * _LOOSENESS
    bones += _cross(looseness * wander(rng, steps, 70, len(AT_REST), 3), bones)
    return np.asarray(bones + np.float32(0.4) * lengths * looseness * wander(rng, steps, 12, len(AT_REST), 3))


def varied(
    rng: Generator, bones: Floats, classes: Classes, chosen: Hyperparameters, lead: float = 0
) -> tuple[Floats, Classes]:
    """At a tempo that drifts, restyled, and seen by a noisy sensor. A long `lead` to the action point is shortened."""
    hurry = _HURRY * rng.random() * np.log(max(lead / _BRISK_LEAD, 1)) * bool(chosen.tempo)
    drift = 0.8 * rng.normal() + 0.6 * wander(rng, 2 * len(bones) + 1, 25)
    rates = np.exp(hurry + chosen.tempo * drift).clip(0.5, 2.6)
    steps = np.cumsum(rates) - rates[0]
    steps = steps[steps <= len(bones) - 1]
    bones = restyled(rng, at_steps(bones, steps), chosen.style)
    bones += rng.standard_normal(bones.shape, np.float32) * np.float32(chosen.style * rng.exponential(0.003))
    for _ in range(rng.poisson(chosen.style * _GLITCHES * len(steps))):
        first, joints = rng.integers(len(steps)), LIMBS[rng.integers(len(LIMBS))][rng.integers(2) :]
        bones[first : first + rng.integers(1, 6), joints] += rng.normal(0, 0.15, (len(joints), 3))
    return bones, classes[steps.round().astype(np.int64)]


def _ramp(steps: int, start: float, stop: float) -> Floats:
    share = ((np.arange(steps, dtype=np.float32) - start) / max(stop - start, 1)).clip(0, 1)
    return np.asarray(share * share * (3 - 2 * share), np.float32)[:, None, None]


def restaged(
    rng: Generator, window: Window, performance: Performance, chain: Chain, scenes: Sequence[Floats]
) -> Window:
    """By someone who comes to it from the stance of one of the scenes, and whose idle limbs rest as they do there."""
    bones, steps = window.bones.copy(), np.arange(len(window.bones))
    stance = scenes[int(rng.integers(len(scenes)))][0] if rng.random() < 0.5 else AT_REST
    start, lead = performance.start - _BLEND, min(performance.point - performance.start, 45)
    under_way = _ramp(len(steps), start, performance.start + 0.35 * lead)
    under_way *= 1 - _ramp(len(steps), max(performance.point + 3, performance.end - 8), performance.end + 8)
    shares = chain.limb_shares
    for arm, share in zip(ARMS, shares, strict=False):
        idle = share < _TAKES_PART and rng.random() < 0.7
        bones[:, arm] = stance[arm] + (0 if idle else under_way) * (bones[:, arm] - stance[arm])
    if shares[len(ARMS) :].max() < 0.6 and rng.random() < 0.7:
        others = [*TRUNK, TORSO, *LEGS[0], *LEGS[1]]
        bones[:, others] = stance[others] + 0.6 * rng.random() * (bones[:, others] - bones[0, others])
    return replace(window, bones=bones, classes=np.where((steps >= start)[:, None], window.classes, UNTAUGHT))


def spliced(rng: Generator, window: Window, performance: Performance, other: Window, earlier: Performance) -> Window:
    """Straight after another performance, with no rest between them."""
    cut = int(earlier.point + (earlier.end - earlier.point) * rng.uniform(0.15, 1))
    first = int(performance.start + (performance.point - performance.start) * rng.uniform(0, 0.45))
    lead_in, bones = other.bones[: cut + 1][-_LEAD_IN:].copy(), window.bones[first:]
    lead_in[:, TORSO] += bones[0, TORSO] - lead_in[-1, TORSO]
    bones = lead_in[-1] + _ramp(len(bones), -1, _BLEND) * (bones - lead_in[-1])
    classes = np.concatenate([np.full((len(lead_in), 2), UNTAUGHT), window.classes[first:]])
    return replace(window, bones=np.concatenate([lead_in, bones]), classes=classes)
