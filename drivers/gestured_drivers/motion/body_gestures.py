"""The starter's gestures of the legs and trunk."""

import math

import numpy as np

from gestured_drivers.motion.actor import PATIENCE, ZERO, Actor, Program, Vector

_GRAVITY = 9.81


def balancing(a: Actor) -> dict[str, Vector]:
    """What the arms do while a leg is off the floor."""
    out, guard = a.within((0.2, 0.9), (-0.9, -0.1), (-0.2, 0.4)), a.within((-0.2, 0.2), (-0.6, -0.05), (0.3, 0.55))
    back, forth = a.within((0.1, 0.6), (-0.9, -0.6), (-0.6, 0)), a.within((-0.3, 0.4), (-0.7, -0.1), (0.3, 0.65))
    return a.pick({}, {}, {"hand": out, "other": out}, {"hand": guard, "other": guard}, {"hand": back, "other": forth})


def _strike(a: Actor, gesture: str, ready: Vector, goal: Vector, trunk: Vector, turn: float = 0) -> None:
    start, arms, wide = a.began, balancing(a), {}
    if a.chance(0.2):  # the other arm goes out, and swings across against the leg
        wide = {"other": a.within((0.6, 0.95), (-0.5, 0.2), (-0.2, 0.4))}
        arms = {
            "other": a.within((-0.6, 0), (-0.7, -0.1), (0.4, 0.8)),
            "hand": a.within((0.2, 0.8), (-0.9, -0.4), (-0.6, 0)),
        }
    # A leg that goes a little way to the side and stays there is a stance, and no kick.
    high = min(max(2 * math.hypot(*goal[:2]) - 1.5, 0), 1) if gesture == "side_kick" else 1
    for _ in range(a.pick(*[1] * 7, 2)):
        a.move(
            a.vary(0.22, 0.6),
            a.vary(0.1, 0.45),
            leg=ready,
            support=(0.1, 0, a.vary(0, 0.35)),
            heading=(turn / 2, 0, 0),
            **wide,
        )
        end = a.move(a.vary(0.18, 0.5), leg=goal, trunk=trunk, heading=(turn, 0, 0), **arms)
        peak = end - 0.03 + 1.5 * (1 - high) * PATIENCE
        a.cue(gesture, peak + 0.03, peak + 0.05, peak + 1.7 * PATIENCE, start)
        a.wait(a.pick(0, 0, 0, 0, 0.1, 0.3, 2.5) * a.vary(0.4, 1.6) * high)  # some leave the leg out
        if a.chance(0.4):
            a.move(a.vary(0.2, 0.4), 0.4, leg=(0.7 * goal[0], 0.6 * goal[1], a.vary(0.5, 1.5)))
        a.move(a.vary(0.3, 0.65), leg=(a.vary(-0.3, 0.25), 0.05, 0.1), trunk=ZERO, heading=ZERO)
        start = a.now


def kick(a: Actor) -> None:
    """At a ball, with a backswing; from a raised knee; with a straight leg; or with the body turned, as in karate.

    What makes it a kick and no side kick is that the foot goes where the person faced before it.
    """
    if a.chance(0.25):
        turn, height = a.vary(0.4, 1.4), a.vary(0.8, 1.6)
        aside = turn + a.vary(-0.3, 0.45)  # of the leg from the turned body's front
        abduction = math.asin(math.sin(height) * math.sin(aside))
        flexion = math.atan2(math.sin(height) * math.cos(aside), math.cos(height))
        chamber, trunk = a.within((0.7, 1.6), (0.1, 0.7), (1.0, 2.0)), (a.vary(-0.2, 0.3), -a.vary(0.1, 0.7) * turn, 0)
        return _strike(a, "kick", chamber, (flexion, abduction, a.vary(0, 0.6)), trunk, turn)
    if a.chance(0.25):  # a step up to the ball
        x, _, z = a.at("place")
        a.move(a.vary(0.3, 0.6), 0.3, support=(a.vary(0.2, 0.5), 0, 0.2), leg=(-0.25, 0, 0.2), place=(x, 0, z + 0.2))
    if a.chance(0.25):  # with the instep: the leg swings out, round and across
        out, across = a.within((-0.6, 0.1), (0.3, 0.8), (0.1, 1.2)), a.within((0.6, 1.4), (-0.8, -0.1), (0, 0.4))
        return _strike(a, "kick", out, across, a.within((-0.3, 0.3), (-0.35, 0.1), (-0.6, 0.3)), a.vary(-0.1, 0.4))
    backswing, chamber = a.within((-0.75, 0), (0, 0.4), (0.3, 1.7)), a.within((0.6, 1.6), (-0.1, 0.35), (1.1, 2.0))
    ready = a.pick(chamber, backswing, backswing, a.within((-0.2, 0.3), (0, 0.1), (0.1, 0.7)))
    flexion = a.vary(0.9, 1.7) if ready is chamber else a.vary(0.55, 1.5)
    goal = (flexion, min(flexion, 1.1) * a.vary(-0.4, 0.5), a.vary(0, 0.4))
    return _strike(a, "kick", ready, goal, a.within((-0.35, 0.3), (-0.35, 0.1), (-0.6, 0.5)), a.vary(-0.1, 0.3))


def side_kick(a: Actor) -> None:
    ready = a.pick(a.within((0.4, 1.3), (0.1, 0.6), (0.9, 1.8)), *[a.within((-0.1, 0.2), (0, 0.25), (0, 0.5))] * 2)
    goal = a.within((-0.25, 0.4), (0.6, 1.45), (0, 0.3))
    _strike(a, "side_kick", ready, goal, (a.vary(-0.1, 0.25), -goal[1] * a.vary(0.05, 0.55), a.vary(-0.2, 0.3)))


def crouched(knee: float, pitch: float) -> dict[str, Vector]:
    leg = (0.55 * knee, 0.08 + 0.1 * knee, knee)
    return {"leg": leg, "support": leg, "trunk": (pitch, 0, 0)}


def jump(a: Actor) -> None:
    """From a hop of a few centimetres to a leap with the arms thrown up and the knees tucked."""
    height, start = a.vary(0.06, 0.5), a.began
    depth, tuck = a.vary(0.3, 0.8) + 2 * height * a.vary(0.3, 1), a.pick(0.1, 0.1, 0.5, 1.5) * a.vary(0.5, 1.3)
    low, high = a.within((0.1, 0.3), (-0.95, -0.7), (-0.6, 0.3)), a.within((0, 0.7), (-0.7, 0.95), (0.1, 0.6))
    back, up = ({"hand": each, "other": each} for each in (low, high)) if a.chance(0.6) else ({}, {})
    flight, drift = 2 * math.sqrt(2 * height / _GRAVITY), a.pick(0, 0, 0, 1) * a.vary(-0.3, 0.7)
    a.move(a.vary(0.25, 0.7), **crouched(depth, depth * a.vary(0.1, 0.65)), **back)
    a.wait(a.pick(0, 0, 0, 0.3))
    for _ in range(a.pick(1, 1, 1, 1, 2, 3)):
        a.move(a.vary(0.2, 0.32), 0.4, **crouched(0.05, 0), **up)
        began, share = a.now, np.linspace(0, 1, 13)
        folded = np.sin(np.pi * share)[:, None] ** 2 * (a.vary(0.1, 0.6) * tuck, 0, tuck)
        # Folding the legs lifts the feet. It does not lower the body.
        lift = 4 * height * share * (1 - share) + 0.4 * (2 - np.cos(folded[:, 0]) - np.cos(folded[:, 2] - folded[:, 0]))
        a.trace(flight, place=np.column_stack([0 * share, lift, drift * share]), leg=folded, support=folded)
        top = (began + a.now) / 2  # until then, it could be someone who stands up briskly
        a.cue("jump", top, top + 0.03, top + 2.5 * PATIENCE, start)
        a.now -= 0.06 / a.tempo
        a.move(a.vary(0.18, 0.3), **crouched(depth * a.vary(0.5, 1), depth * a.vary(0.1, 0.5)), **back)
        start = a.now


def bend(a: Actor) -> None:
    """From a polite bow to touching the toes. The knees stay nearly straight, unlike in sitting down."""
    pitch = a.vary(0.55, 1.45) if a.chance(0.72) else a.vary(1.4, 2.1)
    knee, along = a.vary(0, 0.6), (0.1, -math.cos(0.6 * pitch), -math.sin(0.6 * pitch))
    hanging, belly = (
        a.within((-0.15, 0.15), (-1, -0.9), (-0.2, 0.35)),
        (-0.25, -0.5 * math.cos(pitch) - 0.15, 0.2 - 0.5 * math.sin(pitch)),
    )
    hand, other = a.pick((hanging, hanging), (hanging, hanging), (along, along), (belly, along), (belly, belly))
    if a.chance(0.12):
        overhead = a.within((-0.1, 0.5), (-0.2, 0.95), (0.2, 0.7))
        a.move(a.vary(0.5, 1), 0.2, hand=overhead, other=overhead)
    leg = (0.15 * pitch + knee / 2, 0.06, knee)
    began = a.now
    end = a.move(
        a.vary(0.4, 1.5),
        trunk=(pitch, a.vary(-0.1, 0.1), a.vary(-0.2, 0.2)),
        leg=leg,
        support=leg,
        hand=hand,
        other=other,
        heading=(0, a.vary(-0.3, 0.5), 0),
    )
    a.wait(a.pick(0.3, 0, 0.1, 1, 2.5) * a.vary(0.4, 1.4))
    a.cue("bend", began + 0.5 * (end - began), end, a.now + 0.5)
    a.relax(a.vary(0.45, 1.4))


BODY_GESTURES: dict[str, Program] = {"kick": kick, "side_kick": side_kick, "jump": jump, "bend": bend}
