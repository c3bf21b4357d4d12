"""The synthetic performer: typical performances of the generator's programs. No accuracy figure uses it."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np

from gestured_drivers.errors import InputError
from gestured_drivers.motion.actor import FPS, Actor, Program, Vector
from gestured_drivers.motion.body_gestures import crouched
from gestured_drivers.motion.daily_life import BROW
from gestured_drivers.motion.kinematics import Build, as_kinect2, joints_of
from gestured_drivers.motion.other_movement import on_the_spot
from gestured_drivers.motion.scenes import GESTURES
from gestured_drivers.recording import Label, Recording
from gestured_drivers.skeleton import KINECT2

_NOISE = 0.002  # metres, as a Kinect's at two and a half metres
_LOOSENESS = 0.03  # as of someone who has practised
_RETURN = 0.6  # seconds back to rest


def _held(seconds: float = 1.5, /, **targets: Vector) -> Program:
    def program(a: Actor) -> None:
        a.move(0.8, **targets)
        a.wait(seconds)

    return program


STARTER_MOVES = tuple(GESTURES)
MOVES: dict[str, Program] = GESTURES | {
    "raise_hand": _held(hand=(0.2, 0.93, 0.2)),
    "hands_up": _held(hand=(0.3, 0.92, 0.15), other=(0.3, 0.92, 0.15)),
    "t_pose": _held(hand=(0.99, 0, 0.05), other=(0.99, 0, 0.05)),
    "lean_left": _held(trunk=(0, -0.4, 0)),
    "lean_right": _held(trunk=(0, 0.4, 0)),
    "crouch": _held(**crouched(1.8, 0.4)),
    "running": on_the_spot,
    "salute": _held(0.6, hand=BROW[0], elbows=(BROW[1], 0, 0)),  # for trying `gestured teach`
}


def check_moves(moves: Sequence[str]) -> None:
    if unknown := [move for move in moves if move not in MOVES]:
        raise InputError(f"the synthetic performer knows no {unknown[0]!r}: choose from {', '.join(MOVES)}")


def perform(moves: Sequence[str], *, seed: int = 0, pause: float = 1.5, x: float = 0.0) -> Recording:
    """A labelled recording of the moves, with `pause` seconds of standing around each, `x` metres to the side."""
    check_moves(moves)
    a, labels = Actor(Random(seed), looseness=_LOOSENESS), []
    a.stance |= dict.fromkeys(("leg", "support"), (0.03, 0.04, 0.08))
    a.now = -1.0
    a.relax(1.0)
    for move in moves:
        a.wait(pause * 2 / 3)
        start = a.now
        a.perform(MOVES[move], None)
        a.relax(_RETURN)
        labels.append(Label(move, start, a.now))
        a.wait(pause / 3)
    frames = round(FPS * (a.now if moves else pause))
    positions = as_kinect2(joints_of(a.rendered(frames), Build())) + np.array([x, 0, 0])
    positions += np.random.default_rng(seed).normal(0, _NOISE, positions.shape)
    recording = Recording.of_one_body(KINECT2, np.arange(frames) / FPS, positions.astype(np.float32))
    return replace(recording, labels=tuple(labels), name="synthetic")
