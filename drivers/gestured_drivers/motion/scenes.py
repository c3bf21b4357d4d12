"""Random scenes: someone of any build, standing, walking or seated, who does one thing after another."""

import math
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from gestured_drivers.motion import daily_life
from gestured_drivers.motion import other_movement as other
from gestured_drivers.motion.actor import (
    ARMS,
    FPS,
    HANGING,
    LOWER_BODY,
    Actor,
    Cue,
    Doubt,
    Numbers,
    Program,
    Side,
    Vector,
    wander,
)
from gestured_drivers.motion.arm_gestures import ARM_GESTURES
from gestured_drivers.motion.body_gestures import BODY_GESTURES
from gestured_drivers.motion.kinematics import Build, joints_of

GESTURES = ARM_GESTURES | BODY_GESTURES
OF_THE_LEGS = (
    *map(GESTURES.__getitem__, ("kick", "kick", "kick", "side_kick", "jump")),
    other.on_the_spot,
    other.leg_lift,
    daily_life.footwork,
    other.squat,
    daily_life.stairs,
)
# The most varied gestures come up more often.
_OF_THE_ARMS = (
    *ARM_GESTURES.values(),
    *map(GESTURES.__getitem__, ("punch", "push", "wave", "wave", "throw", "circle", "draw_tick")),
    *map(GESTURES.__getitem__, ("swipe_left", "swipe_right", "clap")),
)
_OF_THE_BODY = (*BODY_GESTURES.values(), GESTURES["bend"])
_GUARD = ((-0.1, -0.25, 0.42), 0.1)
_RESTING = (
    *[(HANGING, 0.0)] * 14,
    daily_life.HOLDING,
    daily_life.CLASPED,
    daily_life.HIP,
    daily_life.BEHIND,
    daily_life.CROSSED,
    daily_life.LAP,
    _GUARD,
)
_RESTING_SEATED = (
    daily_life.LAP,
    daily_life.LAP,
    daily_life.LAP,
    daily_life.TABLE,
    daily_life.HOLDING,
    daily_life.CROSSED,
    (HANGING, 0.0),
)
# How much each part drifts while its owner means to keep it still, in the order of PARTS.
_RESTLESSNESS = np.array([0.025, 0.025, 0.002, 0.002, 0.025, 0.025, 0.1, 0.025, 0.0, 0.06])[:, None]


class Act(NamedTuple):
    program: Program
    plan: int
    side: Side
    legs: Program | None = None  # done at the same time


class Scene(NamedTuple):
    joints: Numbers  # (frames, 15, 3) metres, as a perfect sensor would see them
    cues: list[Cue]
    doubts: list[Doubt]
    beats: dict[int, list[float]]  # of each act's plan
    stance: str  # standing, walking, seated or wheelchair


def random_acts(rng: Random, count: int, gesture_share: float) -> list[Act]:
    arms_only, acts = rng.random() < 0.4, []
    for _ in range(count):
        whole_body = not arms_only and rng.random() < 0.42
        if rng.random() < gesture_share:
            program = rng.choice(_OF_THE_BODY if whole_body else _OF_THE_ARMS)
        else:
            program = rng.choice(other.OTHER_BODY_MOVEMENT if whole_body else other.OTHER_ARM_MOVEMENT)
        both = not arms_only and not whole_body and rng.random() < (0.6 if program is GESTURES["punch"] else 0.17)
        also = rng.choice(OF_THE_LEGS) if both else None
        acts.append(Act(program, rng.getrandbits(48), rng.choice(("left", "right")), also))
    return acts


def everyday_acts(rng: Random, count: int) -> list[Act]:
    """What someone does who pays the sensor no attention."""
    programs = rng.choice(daily_life.EVERYDAY)
    return [Act(rng.choice(programs), rng.getrandbits(48), rng.choice(("left", "right"))) for _ in range(count)]


def scene_of(acts: Sequence[Act], frames: int, seed: int) -> Scene:
    """The acts that do not fit are cut short or left out."""
    rng, noise = Random(seed), np.random.default_rng(seed)
    tempo = math.exp(rng.gauss(-0.1, 0.17) if rng.random() < 0.7 else rng.uniform(-0.9, 0.65))
    a = Actor(rng, tempo=tempo, looseness=rng.uniform(0.03, 0.16), fluency=min(max(rng.uniform(-0.7, 1.5), 0), 1))
    needs_legs = any(act.legs or act.program not in (*ARM_GESTURES.values(), *other.OTHER_ARM_MOVEMENT) for act in acts)
    stance = (
        "standing" if needs_legs else rng.choice(("standing", "standing", "walking", "seated", "seated", "wheelchair"))
    )
    _take_stance(a, stance, frames / FPS)
    beats = {}
    for act in acts:
        if a.now < frames / FPS:
            beats[act.plan] = _perform(a, act)
            if (luck := rng.random()) < 0.2:  # the next begins while the arms are still on their way down
                a.relax(seconds := rng.uniform(0.5, 0.9))
                a.now -= rng.uniform(0.3, 0.8) * seconds / a.tempo
            elif luck < 0.88:  # otherwise straight on to the next
                a.now -= 0.15 * a.fluency / a.tempo
                a.relax(rng.uniform(0.4, 1.0))
                a.wait(rng.expovariate(2.5))
            else:
                a.relax(0.3, "leg", "support", "trunk", "heading")
    a.relax(0.7)
    state = a.rendered(frames)
    state[..., :3] += (
        _RESTLESSNESS
        * rng.uniform(0.2, 1.5)
        * (wander(noise, frames, 45, 10, 3) + 0.3 * wander(noise, frames, 12, 10, 3))
    )
    return Scene(joints_of(state, Build.random(noise)), a.cues, a.doubts, beats, stance)


def _perform(a: Actor, act: Act) -> list[float]:
    began = a.now
    with a.holding_still(LOWER_BODY if act.legs else set()):
        a.perform(act.program, act.plan, act.side)
    beats, ended = a.beats.copy(), a.now
    if act.legs:
        a.now = max(began, a.rng.uniform(began - 0.3, ended - 0.7))
        with a.holding_still(ARMS | {"trunk", "heading"}):
            a.perform(act.legs, act.plan + 1, a.rng.choice(("left", "right")))
        a.now = max(a.now, ended)
    return beats


def _take_stance(a: Actor, stance: str, seconds: float) -> None:
    rng, seated = a.rng, stance in ("seated", "wheelchair")

    def about(place: Vector, spread: float) -> Vector:
        x, y, z = (rng.gauss(each, spread) for each in place)
        return x, y, z

    places = _RESTING_SEATED if seated else _RESTING
    right = rng.choice(places)
    left = right if rng.random() < 0.8 else rng.choice((*places, daily_life.EAR, daily_life.HOLDING))
    right, left = rng.sample((right, left), 2)
    leg = (
        (rng.uniform(1.0, 1.6), rng.uniform(0, 0.35), rng.uniform(0.7, 1.8))
        if seated
        else (0.04, rng.uniform(0, 0.14), 0.1)
    )
    a.stance |= {"hand": about(right[0], 0.05), "other": about(left[0], 0.05), "elbows": (right[1], left[1], 0)}
    a.stance |= {"leg": about(leg, 0.2 if seated else 0.05), "support": about(leg, 0.2 if seated else 0.05)}
    pitch, roll, twist = about((-0.05, 0, 0), 0.17 if seated else 0.04)
    a.stance["trunk"] = (pitch, roll / 2, twist + (rng.gauss(0, 0.45) if right is _GUARD or rng.random() < 0.06 else 0))
    a.now = -2.0
    a.relax(0.1)
    if rng.random() < 0.12:  # some start with their arms out, as for a tracker's calibration
        a.move(0.1, **dict.fromkeys(("hand", "other"), about((0.95, rng.uniform(-0.3, 0.3), 0.1), 0.08)))
        a.now = rng.uniform(0, 0.9)
        a.relax(rng.uniform(0.5, 1.1))
        a.now -= rng.uniform(0, 0.25)
    start, a.now = max(a.now, rng.uniform(-0.6, 0.9)), -1.0
    seconds = (seconds + 2) * a.tempo
    if stance == "walking":
        hertz, stride = rng.uniform(0.7, 1.1) / a.tempo, rng.uniform(0.1, 0.45)
        across = rng.choice((0, 0, stride / 2))
        gait = np.array([(stride, across, -0.1), (0.1, 0, 0.35)])
        a.move(0.1, 1, leg=(0.15, 0.05, 0.35), support=(0.15, 0.05, 0.35))
        a.oscillate(
            hertz,
            hertz * seconds,
            leg=(tuple(gait[0]), tuple(gait[1])),
            support=(tuple(-gait[0]), tuple(-gait[1])),
            elbows=(0, 0, -stride),
        )
    if stance in ("walking", "wheelchair"):
        a.now = -1.0
        velocity = wander(np.random.default_rng(rng.getrandbits(32)), 40, 12, 3) * (0.5, 0, 0.6)
        velocity *= rng.uniform(0.6, 1.8)
        a.trace(seconds, place=np.cumsum(velocity, axis=0) * seconds / a.tempo / 40)
    a.now, a.still = start, set() if stance == "standing" else set(LOWER_BODY)
