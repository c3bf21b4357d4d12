"""Makes many performances of few: as other people would do them, from other stances, before other sensors."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from gestured_drivers.skeleton import Floats
from gestured_models.body.bones import ARMS, AT_REST, LEGS, LIMBS, TRUNK, at_steps, smoothed, wander
from gestured_models.body.channels import ELBOW, FOOT, HAND, KNEE, TORSO
from gestured_models.methods.sss.chains import Chain
from gestured_models.methods.sss.pieces import BACKGROUND, UNTAUGHT, Classes, Piece
from gestured_models.methods.sss.recipe import Recipe
from gestured_models.methods.sss.takes import Performance

_BOTH_ARMS = slice(ELBOW, HAND + 2)
_BRISK_LEAD = 30  # ticks; a gesture that is shown more slowly than this gets quicker once people are used to it
_HURRY = 0.8  # how much of the way to that lead, at most, on a log scale
_PAUSES = 0.2  # the share of copies that stop for a moment
_LEAD_IN = 45  # ticks of the performance before, in a copy that follows one
_TAKES_PART = 0.5  # the share of a gesture's movement from which a limb belongs to it
_RAISED = 0.18  # metres by which an arm's bone has left its place, when it no longer matters how the arm hung
_BLEND = 6  # ticks in which one performance fades into the next

_LOOSENESS = np.full((len(AT_REST), 1), 0.13, np.float32)  # radians by which each bone's direction varies
_LOOSENESS[TRUNK] *= 0.5
_LOOSENESS[KNEE:] *= 0.6
_LOOSENESS[TORSO] = 0


def _cross(one: Floats, other: Floats) -> Floats:
    """np.cross, at a third of its cost on arrays as small as these."""
    return one[..., [1, 2, 0]] * other[..., [2, 0, 1]] - one[..., [2, 0, 1]] * other[..., [1, 2, 0]]


def retimed(rng: Generator, bones: Floats, classes: Classes, lead: float, recipe: Recipe) -> tuple[Floats, Classes]:
    """At a tempo that drifts, sometimes with a pause where the limbs turn round."""
    if not recipe.tempo:
        return bones, classes
    hurry = _HURRY * rng.random() * np.log(max(lead / _BRISK_LEAD, 1))
    rates = np.exp(hurry + recipe.tempo * (0.8 * rng.normal() + 0.6 * wander(rng, 2 * len(bones) + 1, 25))).clip(
        0.5, 2.6
    )
    if rng.random() < _PAUSES and len(bones) > 30:
        speed = smoothed(np.abs(np.diff(bones[:, [*ARMS[0], *ARMS[1], FOOT, FOOT + 1]], axis=0)).sum(axis=(1, 2)), 3)
        turns = np.flatnonzero((speed[1:-1] < speed[2:]) & (speed[1:-1] < speed[:-2]) & (classes[1:-2] > BACKGROUND))
        if len(turns):
            rates = np.insert(
                rates, np.searchsorted(np.cumsum(rates), rng.choice(turns) + 1), np.full(rng.integers(4, 20), 0.1)
            )
    ticks = np.cumsum(rates) - rates[0]
    ticks = ticks[ticks <= len(bones) - 1]
    return at_steps(bones, ticks), classes[ticks.round().astype(np.int64)]


def restyled(rng: Generator, bones: Floats, classes: Classes, recipe: Recipe) -> Floats:
    """Larger or smaller, with raised arms aimed a little elsewhere, and seen by a noisy, tilted sensor."""
    ticks, style = len(bones), np.float32(recipe.style)
    idle = bones[classes == BACKGROUND]
    rest = idle.mean(axis=0) if len(idle) > 3 else bones[0]
    bones = rest + (bones - rest) * (1 + 0.12 * style * wander(rng, ticks, 90, 1, 1))

    lengths = np.sqrt((bones * bones).sum(axis=2, keepdims=True)) + np.float32(1e-3)
    raised = (1 + bones[:, _BOTH_ARMS, 1:2] / lengths[:, _BOTH_ARMS]).clip(0, 1.3)
    aim = rng.normal(0, (0.2, 0.14, 0.14)) * style
    turn = np.array([aim * (1, -1, -1), aim] * 2, np.float32) * np.tile((raised[:, :2] + raised[:, 2:]) / 2, (1, 2, 1))
    bones[:, _BOTH_ARMS] += _cross(turn, bones[:, _BOTH_ARMS])
    looseness = style * _LOOSENESS
    bones += _cross(looseness * wander(rng, ticks, 70, len(AT_REST), 3), bones)
    bones += np.float32(0.4) * lengths * looseness * wander(rng, ticks, 12, len(AT_REST), 3)
    bones += rng.standard_normal(bones.shape, np.float32) * np.float32(style * rng.exponential(0.003))

    for _ in range(rng.poisson(recipe.glitches * ticks)):
        first, joints = rng.integers(ticks), LIMBS[rng.integers(len(LIMBS))][rng.integers(2) :]
        bones[first : first + rng.integers(1, 6), joints] += rng.normal(0, 0.15, (len(joints), 3))
    pitch, roll = rng.normal(0, (0.1, 0.03)) * style
    return np.asarray(bones @ np.array([[1, roll, 0], [-roll, 1, pitch], [0, -pitch, 1]], np.float32))


def _ramp(ticks: int, start: float, stop: float) -> Floats:
    share = ((np.arange(ticks, dtype=np.float32) - start) / max(stop - start, 1)).clip(0, 1)
    return np.asarray(share * share * (3 - 2 * share), np.float32)[:, None, None]


def restaged(rng: Generator, piece: Piece, performance: Performance, chain: Chain, stances: Sequence[Floats]) -> Piece:
    """By someone who comes to it from another stance, and whose idle limbs do something else meanwhile."""
    bones, ticks = piece.bones.copy(), np.arange(len(piece.bones))
    stance = stances[int(rng.integers(len(stances)))] if rng.random() < 0.5 else AT_REST[None]
    stance = stance[(ticks + rng.integers(100)) % len(stance)]
    start, lead = performance.start - _BLEND, min(performance.point - performance.start, 45)
    under_way = _ramp(len(ticks), start, performance.start + 0.35 * lead)
    under_way *= 1 - _ramp(len(ticks), max(performance.point + 3, performance.end - 8), performance.end + 8)
    shares = chain.limb_shares
    for arm, share in zip(ARMS, shares, strict=False):
        idle = share < _TAKES_PART and rng.random() < 0.7
        bones[:, arm] = stance[:, arm] + (0 if idle else under_way) * (bones[:, arm] - stance[:, arm])
    if shares[len(ARMS) :].max() < 0.6 and rng.random() < 0.7:
        others = [*TRUNK, TORSO, *LEGS[0], *LEGS[1]]
        bones[:, others] = AT_REST[others] + 0.6 * rng.random() * (bones[:, others] - AT_REST[others])
    return replace(piece, bones=bones, classes=np.where((ticks >= start)[:, None], piece.classes, UNTAUGHT))


def grafted(bones: Floats, host: Piece, chain: Chain) -> Floats:
    """Someone else's movement, on the body of the person in `host`, who is performing `chain`.

    A counter-example that differs in stance or sensor too teaches the classifier who is there, not what they do.
    """
    own = np.flatnonzero(host.classes[:, 0] != UNTAUGHT)
    body = at_steps(host.bones, np.linspace(own[0], own[-1], len(bones)))
    for part, share in zip((*LIMBS, [*TRUNK, TORSO]), chain.limb_shares, strict=True):
        rest, moved = body[0, part], bones[:, part] - bones[0, part]
        away = np.linalg.norm(moved, axis=2).max(axis=1)[:, None, None]
        if part not in ARMS:
            body[:, part] = (rest if share > _TAKES_PART else body[:, part]) + moved
        elif share > _TAKES_PART or away.max() > _RAISED:
            body[:, part] = bones[:, part] + (1 - away / _RAISED).clip(0) * (rest - bones[0, part])
    return body


def spliced(rng: Generator, piece: Piece, performance: Performance, other: Piece, earlier: Performance) -> Piece:
    """Straight after another performance, with no rest between them."""
    cut = int(earlier.point + (earlier.end - earlier.point) * rng.uniform(0.5, 1))
    first = int(performance.start + (performance.point - performance.start) * rng.uniform(0, 0.25))
    lead_in, bones = other.bones[: cut + 1][-_LEAD_IN:].copy(), piece.bones[first:]
    lead_in[:, TORSO] += bones[0, TORSO] - lead_in[-1, TORSO]
    bones = lead_in[-1] + _ramp(len(bones), -1, _BLEND) * (bones - lead_in[-1])
    classes = np.concatenate([np.full((len(lead_in), 2), UNTAUGHT), piece.classes[first:]])
    return replace(piece, bones=np.concatenate([lead_in, bones]), classes=classes)
