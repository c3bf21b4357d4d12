"""Made-up everyday movement, so that a model learns what to ignore without background recordings."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats
from gestured_models.body.bones import ARMS, AT_REST, LEGS, at_steps, smoothed, turned, wander
from gestured_models.body.channels import FOOT, HEAD, HIP, KNEE, NECK, SHOULDER, TORSO

# Where a right hand goes, from its shoulder in arm lengths (x outwards, y up, z behind): centre, spread, share.
_HAND_PLACES = (
    ((0.10, -0.95, -0.10), 0.08, 0.21),  # hanging
    ((-0.10, -0.65, -0.50), 0.16, 0.25),  # on the lap, or a table
    ((-0.20, -0.25, -0.50), 0.16, 0.19),  # holding something
    ((-0.25, 0.18, -0.35), 0.11, 0.12),  # at the mouth
    ((-0.08, 0.28, -0.18), 0.10, 0.06),  # at the ear
    ((0.20, -0.55, -0.45), 0.33, 0.11),  # reaching for something
    ((0.20, 0.00, -0.30), 0.55, 0.06),  # anywhere
)
_LOUNGING = 0.25  # the share of people who do not sit straight
_LENGTHS = np.linalg.norm(AT_REST, axis=1)


def _unit(vectors: NDArray[np.floating]) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6), np.float32)


def _schedule(rng: Generator, ticks: int, hold: float, moves: tuple[float, float]) -> NDArray[np.float64]:
    """(ticks,) an index into key poses that rests on each for about `hold` ticks and eases to the next."""
    keys = int(ticks / moves[0]) + 2
    durations = np.column_stack([rng.exponential(hold, keys) + 1, rng.uniform(*moves, keys)]).ravel()
    position = np.interp(np.arange(ticks), np.cumsum(durations), np.arange(1, 2 * keys + 1) // 2)
    return np.asarray(position - np.sin(2 * np.pi * position) / (2 * np.pi))


def _arm(rng: Generator, ticks: int) -> Floats:
    """(ticks, 2, 3) a right upper arm and forearm."""
    schedule = _schedule(rng, ticks, rng.choice([10, 30, 90]), (10, 35))
    centres, spreads, shares = (np.array(column) for column in zip(*_HAND_PLACES, strict=True))
    places = rng.choice(len(shares), int(schedule[-1]) + 2, p=shares)
    keys = centres[places] + spreads[places, None] * rng.standard_normal((len(places), 3))
    fidget = rng.exponential(0.03) * wander(rng, ticks, rng.uniform(4, 14), 3)
    hand = at_steps(keys.astype(np.float32), schedule) + fidget
    along, reach = _unit(hand), np.linalg.norm(hand, axis=1, keepdims=True).clip(0.2, 0.99)
    towards = np.array([0.45, -1.0, 0.3]) + 0.3 * wander(rng, ticks, 50, 3)
    bend = _unit(towards - (towards * along).sum(axis=1, keepdims=True) * along) * np.sqrt(1 - reach**2)
    return np.asarray(np.stack([along * reach + bend, along * reach - bend], axis=1) * _LENGTHS[ARMS[1], None])


def _legs(rng: Generator, bones: Floats, seated: Floats, walking: Floats) -> None:
    ticks = len(bones)
    gait = np.cumsum(walking) * 2 * np.pi / rng.uniform(28, 42)
    lap, tuck, stride = rng.uniform(0.8, 1.7), rng.normal(0, 0.4), rng.uniform(0.7, 1.5)
    for side, leg in enumerate(LEGS):
        swing = stride * walking * np.sin(gait + side * np.pi)
        thigh = lap * seated + 0.35 * swing
        shin = tuck * seated + 0.35 * swing - 0.35 * walking * (1 + np.cos(gait + side * np.pi))
        pitch = np.stack([thigh, shin], axis=1)
        directions = np.stack([np.full_like(pitch, 0.1 * side - 0.05), -np.cos(pitch), -np.sin(pitch)], axis=2)
        # A sensor sees little of a seated person's legs, and its guesses jump about.
        unrest = 0.03 + seated[:, None, None] * rng.exponential(0.2)
        shifting = wander(rng, ticks, 60, 2, 3) + rng.uniform(0, 1) * wander(rng, ticks, rng.uniform(1, 8), 2, 3)
        bones[:, leg] = _unit(directions + unrest * shifting) * _LENGTHS[leg, None]


def everyday(rng: Generator, ticks: int) -> Floats:
    """(ticks, 15, 3) bones of someone who stands, sits, walks about and handles things."""
    bones = np.tile(AT_REST, (ticks, 1, 1))
    schedule = _schedule(rng, ticks, 150, (25, 55))
    doing = np.eye(3, dtype=np.float32)[rng.choice(3, int(schedule[-1]) + 2, p=(0.4, 0.42, 0.18))]
    _, seated, walking = at_steps(doing, schedule).T
    _legs(rng, bones, seated, walking)
    # Of someone who walks across its view, a sensor sees shoulders that face it and legs that swing sideways.
    aside = rng.choice([0, rng.uniform(-1.6, 1.6)]) * walking
    bones[:, [*LEGS[0], *LEGS[1]]] = turned(bones[:, [*LEGS[0], *LEGS[1]]], aside)
    lounging = rng.random() < _LOUNGING
    if lounging:  # sideways on a sofa, or with crossed legs
        for leg in LEGS:
            sprawl = 0.7 * rng.normal() + 0.4 * wander(rng, ticks, rng.uniform(10, 50), 2)
            bones[:, leg, 0] += seated[:, None] * sprawl * _LENGTHS[leg]

    right = _arm(rng, ticks)
    left = right + 0.03 * wander(rng, ticks, 30, 2, 3) if rng.random() < 0.3 else _arm(rng, ticks)
    bones[:, ARMS[1]], bones[:, ARMS[0]] = right, left * (-1, 1, 1)

    # People lean forward to sit down and to get up.
    lean = rng.uniform(0.2, 0.9) * 4 * seated * (1 - seated) + seated * rng.normal(-0.05, 0.25)
    lean += rng.exponential(0.08) * wander(rng, ticks, 40)
    tilt = rng.exponential(0.07) * wander(rng, ticks, 40) + seated * rng.normal(0, 0.5 if lounging else 0.1)
    spine = _unit(np.stack([np.sin(tilt), np.cos(lean) * np.cos(tilt), -np.sin(lean)], axis=1))
    bones[:, NECK] = spine * _LENGTHS[NECK]
    bones[:, HEAD] = _unit(spine + 0.15 * wander(rng, ticks, 40, 3)) * _LENGTHS[HEAD]
    for side in (0, 1):
        bones[:, HIP + side] = AT_REST[HIP + side] * (1, 0, 0) - bones[:, NECK]
        bones[:, SHOULDER + side, 1] = (0.5 - side) * 0.3 * np.sin(tilt)

    heading = rng.exponential(0.15) * wander(rng, ticks, 40) + np.cumsum(walking * wander(rng, ticks, 30)) / 40
    bones = turned(bones, heading)
    steps = turned(np.outer(walking, rng.normal((0, 0, -0.012), 0.012)).astype(np.float32)[:, None], heading + aside)
    ankles = [bones[:, [HIP + side, KNEE + side, FOOT + side]].sum(axis=1) for side in (0, 1)]
    bones[:, TORSO] = np.cumsum(steps[:, 0], axis=0) - smoothed((ankles[0] + ankles[1]) / 2, 15) + (0, -1, 2.5)
    return bones
