"""Makes many performances of few: in other styles, from other stances and before other sensors."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from gestured_drivers.skeleton import Floats
from gestured_models.body.bones import ARMS, AT_REST, LEGS, LIMBS, TRUNK, wander
from gestured_models.body.channels import ELBOW, HAND, KNEE, TORSO
from gestured_models.methods.sss.training.chains import Chain
from gestured_models.methods.sss.training.takes import Performance
from gestured_models.methods.sss.training.windows import UNTAUGHT, Window

_GLITCHES = 0.012  # a step, in which a limb jumps away for a moment
_TAKES_PART = 0.5  # the share of a gesture's movement from which a limb belongs to it
_BLEND = 6  # steps before a performance from which it leaves the other stance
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


def varied(rng: Generator, bones: Floats, amount: float) -> Floats:
    """Restyled, and seen by a noisy sensor. The tempo stays, since neither DTW nor the encoder depends much on it."""
    bones = restyled(rng, bones, amount)
    bones += rng.standard_normal(bones.shape, np.float32) * np.float32(amount * rng.exponential(0.003))
    for _ in range(rng.poisson(amount * _GLITCHES * len(bones))):
        first, joints = rng.integers(len(bones)), LIMBS[rng.integers(len(LIMBS))][rng.integers(2) :]
        bones[first : first + rng.integers(1, 6), joints] += rng.normal(0, 0.15, (len(joints), 3))
    return bones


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
