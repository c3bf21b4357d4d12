"""The starter's arm gestures, in the many ways that people do them when they are only told the name."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from gestured_drivers.motion.actor import PATIENCE, ZERO, Actor, Program, Vector, in_front

_TOUCHING = -0.29  # how far out each hand is when the two meet


def wave(a: Actor, *, both: bool = False) -> None:
    """From a flutter of the wrist beside the shoulder to a whole arm swinging overhead."""
    if both and a.chance(0.22):
        return _wave_from_the_sides(a)
    style = a.pick("forearm", "forearm", "wrist", "wrist", "wrist", "arm")
    if style == "wrist":
        size, hertz, cycles = a.vary_ratio(0.018, 0.09), a.vary(1.5, 3.4), a.vary(4, 11)
    elif style == "forearm":
        size, hertz, cycles = a.vary_ratio(0.08, 0.42), a.vary(0.75, 3.0), a.vary_ratio(1.5, 6)
    else:
        size, hertz, cycles = a.vary(0.25, 0.7), a.vary(0.5, 1.6), a.vary(1.2, 4)
    up = a.vary(0.45, 0.92) if style == "arm" else a.vary(0.05 if both else -0.25, 0.85)
    place = (a.vary(0.02, 0.72), up, a.vary(0, 0.92 - 0.35 * max(up, 0)))
    swing = (a.pick(1, -1) * size, size * a.vary(-0.5, 0.25), size * a.vary(-0.7, 0.5))
    hands, wrists = (("hand", "other"), ("wrist", "other_wrist")) if both else (("hand",), ("wrist",))
    if a.chance(0.6 if style == "arm" else 0.15):  # up by the side
        a.move(a.vary(0.3, 0.6), 0.5, **dict.fromkeys(hands, (0.92, a.vary(-0.2, 0.3), 0.15)))
    out = a.vary(0, 0.6)
    a.move(a.vary(0.35, 0.95), a.vary(0, 0.35), elbows=(out, out * both, 0), **dict.fromkeys(hands, place))
    began, swings = a.now, dict.fromkeys(wrists if style == "wrist" else hands, swing)
    if both and a.chance(0.25):  # both to the left, then both to the right
        swings[list(swings)[1]] = (-swing[0], *swing[1:])
    if style != "wrist":  # the hand follows an arc about the elbow or the shoulder, and the body sways with it
        a.oscillate(2 * hertz, 2 * cycles, **dict.fromkeys(wrists, ((0, 0, 0), (0, size**2 * a.vary(0, 0.5), 0))))
        a.now, swings["trunk"] = began, (0, swing[0] * a.vary(0, 0.25) * (not both), 0)
    a.oscillate(hertz, cycles, **swings)
    cycle = (a.now - began) / cycles
    seen = min(began + cycle * (3 if style == "wrist" else 1.6), a.now)
    a.cue("wave_both" if both else "wave", began + 0.7 * cycle, seen, a.now + 0.4)
    a.wait(a.vary(0, 0.25))
    if style == "arm" and a.chance(0.6):
        a.move(a.vary(0.3, 0.6), 0.5, **dict.fromkeys(hands, (0.92, 0, 0.15)))
    return None


def _wave_from_the_sides(a: Actor) -> None:
    """As if to stop a train: straight arms swing up from the sides until they meet or cross overhead."""
    low, high, ahead = a.vary(0.15, 1.6), a.vary(3.2, 3.75), a.vary(0.1, 0.45)
    cycles, reach = a.pick(2, 1, 3, 4), a.vary(0.8, 1)
    angles = low + (high - low) * np.sin(np.linspace(0, np.pi * cycles, 16 * cycles)) ** 2
    path = np.column_stack([reach * np.sin(angles), -reach * np.cos(angles), np.full_like(angles, ahead)])
    a.move(a.vary(0.3, 0.6), 0.3, hand=tuple(path[0]), other=tuple(path[0]))
    began = a.now
    a.trace(cycles * a.vary(0.35, 0.7) * (high - low), hand=path, other=path)
    cycle = (a.now - began) / cycles
    a.cue("wave_both", began + 0.7 * cycle, began + min(1.4, cycles) * cycle, a.now + 0.3)


def swipe(a: Actor, *, towards: str) -> None:
    """One stroke across the front, at any height from the belly to the face. The way back is slower, or lower."""
    if a.chance(0.18):
        return _swipe_in_passing(a, towards)
    up, reach, slope = a.vary(-0.7, 0.4), a.vary(0.62, 1.0), a.vary(-0.25, 0.25)
    wound_up = a.chance(0.12)  # from behind, and swung right round
    length = a.vary_ratio(1.2 if wound_up else 0.38, 1.7)
    outer = a.vary(max(length - 0.8, 0.1), min(length + 0.15, 0.97))
    ends = [in_front(outer - length, up, reach * a.vary(0.85, 1)), in_front(outer, up + slope * length, reach)]
    if outer > 0.75:  # the arm ends beside the body
        ends[1] = (*ends[1][:2], ends[1][2] - a.rng.uniform(0, 0.25))
    first, last = ends if towards == a.side else ends[::-1]
    seconds = a.vary_ratio(0.3, 0.85) * (0.6 + 0.45 * length)
    twist = a.vary(0, 0.35) * length * (1 if towards == a.side else -1)
    arch = np.array([0, a.vary(-0.06, 0.2), a.vary(0, 0.2)]) * length
    if wound_up:
        first = (first[0], first[1] - 0.2, a.vary(-0.5 if towards != a.side else 0.1, 0.3))
        arch[2], twist = a.vary(0.4, 0.7), 1.5 * twist
    a.move(a.vary(0.4, 1.0), a.vary(0, 0.55), hand=first, trunk=(0, 0, twist), elbows=(a.vary(0, 0.6), 0, 0))
    a.wait(a.pick(0.15, 0, 0, 0.3, 0.7) * a.vary(0.5, 1.5))
    start = a.began
    for stroke in range(a.pick(1, 1, 1, 2, 3)):
        if stroke:
            _return_stroke(a, first, seconds)
            start = a.now
        began = a.now
        a.trace(seconds, hand=np.sin(np.linspace(0, np.pi, 9))[:, None] ** 2 * arch)
        a.now = began
        end = a.move(seconds, a.vary(0, 0.3), hand=last, trunk=(0, 0, -twist))
        a.cue(f"swipe_{towards}", began + 0.8 * (end - began), end, end + 2 * PATIENCE, start)
        a.wait(a.pick(0.1, 0, 0, 0.4, 1.0) * a.vary(0.5, 1.5))
    if a.chance(0.15):
        _return_stroke(a, in_front(0.6 * first[0], first[1] - 0.1, 0.7), seconds)
    elif a.chance(0.1):  # a swipe back, which a pause and an equal pace set apart from a return
        a.wait(a.vary(0.6, 1.2))
        began, end = a.now, a.move(0.85 * seconds, hand=first)
        back = "swipe_left" if towards == "right" else "swipe_right"
        a.cue(back, began + 0.8 * (end - began), end, end + 2 * PATIENCE, began)
    return None


def _swipe_in_passing(a: Actor, towards: str) -> None:
    """The hand never stops: it rises on one side, goes over the top of an arch, and drops on the other."""
    length, top, reach = a.vary(0.45, 1.0), a.vary(-0.35, 0.4), a.vary(0.6, 0.98)
    outer, seconds = a.vary(max(length - 0.6, 0.1), min(length - 0.1, 0.75)), a.vary(0.4, 0.85)
    ends = [in_front(out, top - a.vary(0, 0.25) * length, reach) for out in (outer - length, outer)]
    first, last = ends if towards == a.side else ends[::-1]
    a.move(a.vary(0.55, 1.0), a.vary(0.25, 0.55), hand=first, elbows=(a.vary(0, 0.6), 0, 0))
    began = a.now
    end = a.move(seconds, a.vary(0.15, 0.45), hand=last)
    a.cue(f"swipe_{towards}", began + 0.8 * (end - began), end + PATIENCE, end + 3 * PATIENCE)
    a.move(a.vary(0.55, 0.95), 0.2, hand=a.within((-0.1, 0.25), (-0.97, -0.85), (0.1, 0.3)))


def _return_stroke(a: Actor, to: Vector, stroke_seconds: float) -> None:
    seconds = stroke_seconds * a.vary(1.45, 2.8)
    if a.chance(0.4):
        a.move(0.6 * seconds, 0.5, hand=((to[0] + a.at("hand")[0]) / 2, to[1] - a.vary(0, 0.3), a.vary(0.3, 0.55)))
        seconds *= 0.65
    a.move(seconds, hand=to)
    a.wait(a.vary(0, 0.35))


def push(a: Actor) -> None:
    """At an unhurried pace, as at a button: from a hand held up, or in one move from below."""
    goal = in_front(a.vary(-0.3, 0.2), a.vary(-0.32, 0.25), a.vary(0.65, 1.05))
    ready = (goal[0] + a.vary(0, 0.2), goal[1] + a.vary(-0.25, 0.1), max(goal[2] - a.vary(0.12, 0.6), 0.3))
    prepared, hold = a.chance(0.55), a.pick(0.3, 0.1, 0.6, 1.0, 2.2) * a.vary(0.5, 1.5)
    if prepared:
        a.move(a.vary(0.45, 1.0), a.vary(0, 0.35), hand=ready)
        a.wait(a.pick(0.2, 0, 0, 0.7) * a.vary(0.5, 1.5))
    elif a.chance(0.5):  # the forearm comes up first
        a.move(a.vary(0.4, 0.7), 0.6, hand=(goal[0] + 0.1, a.vary(-0.65, -0.3), a.vary(0.45, 0.7)))
    end = a.move(a.vary(0.42, 0.95) + 0.15 * (not prepared), hand=goal, trunk=(a.vary(0, 0.12), 0, a.vary(0, 0.25)))
    a.wait(hold)
    # A hand that only came up may be about to draw or swipe, until it has stayed or begun to go back.
    settled = min(a.now + 0.3 / a.tempo, end + 0.9)
    plain = prepared and goal[2] - ready[2] > 0.3
    a.cue("push", end - 0.15, end + 0.1 if plain else settled, (end if plain else a.now) + 0.7)
    if a.chance(0.55):
        a.move(a.vary(0.35, 0.8), 0.35, hand=ready)


def punch(a: Actor) -> None:
    """From a guard, from the ribs or from below; alone or in a flurry; snapped back or left out."""
    guard = a.within((-0.2, 0.1), (-0.45, 0.05), (0.28, 0.52))
    ready = a.pick(guard, guard, a.within((0.05, 0.35), (-0.6, 0.05), (-0.05, 0.4)))
    guarded, count = a.chance(0.55), a.pick(1, 1, 1, 2, 3)
    a.move(
        a.vary(0.35, 0.85),
        a.vary(0, 0.35),
        hand=ready,
        trunk=(0, 0, -a.vary(0, 0.4)),
        **({"other": guard} if guarded else {}),
    )
    a.wait(a.pick(0.15, 0, 0, 0.5) * a.vary(0.5, 1.5))
    start, alternate = a.began, guarded and a.chance(0.5)
    for number in range(count):
        goal = in_front(a.vary(-0.35, 0.15), a.vary(-0.2, 0.38), a.vary(0.88, 1.1))
        body: dict[str, Vector] = {"trunk": (a.vary(0, 0.25), 0, a.vary(0, 0.7)), "elbows": (a.vary(0, 0.7), 0, 0)}
        if a.chance(0.3):
            body |= {"support": (0.35, 0.1, 0.35), "leg": (-0.15, 0.1, 0.2)}
        if guarded and a.chance(0.4):
            body["other"] = a.within((-0.1, 0.2), (-0.65, -0.1), (0, 0.4))
        began, end = a.now, a.move(a.vary(0.17, 0.42 if count == 1 else 0.3), hand=goal, **body)
        a.cue("punch", began + 0.7 * (end - began), end - 0.03, end + PATIENCE, start)
        a.wait(a.pick(0.05, 0, 0.3, 0.7) * a.vary(0.5, 1.5) if count == 1 else a.vary(0, 0.1))
        if count > 1 or a.chance(0.7):
            a.move(a.vary(0.22, 0.55 if count == 1 else 0.35), 0.1, hand=ready, trunk=ZERO)
            a.wait(a.vary(0, 0.2))
        start = a.now
        if alternate and number + 1 < count:
            a.side = "left" if a.side == "right" else "right"


def throw(a: Actor) -> None:
    """Overarm, from a dart's flick to a pitch with the whole body; now and then underarm, or with both hands."""
    style, effort = a.pick(*["overarm"] * 12, "sidearm", "sidearm", "underarm", "both"), a.vary(0, 1)
    back = a.within((0.0, 0.35 + 0.4 * effort), (0.1, 0.75), (0.1 - 0.65 * effort, 0.3 - 0.3 * effort))
    top = a.within((0, 0.4), (max(back[1], 0.35), 0.9), (0.3, 0.6))
    release = in_front(a.vary(-0.35, 0.25), a.vary(-0.3, 0.6), a.vary(0.85, 1.05))
    if style == "underarm":
        back, top = a.within((0.1, 0.3), (-0.85, -0.6), (-0.75, -0.4)), (0.15, -0.9, 0.3)
    if style == "sidearm":
        back, top = a.within((0.5, 0.85), (-0.3, 0.4), (-0.7, -0.3)), a.within((0.5, 0.8), (0.25, 0.65), (0.1, 0.4))
    hands = ("hand", "other") if style == "both" else ("hand",)
    if style == "both":
        back, top = (-0.15, 0.6, back[2]), (-0.15, *top[1:])
    elif a.chance(0.4):  # the ball is first held in front, or swung down and back
        held = a.within((-0.28, -0.1), (-0.5, -0.05), (0.35, 0.55))
        a.move(
            a.vary(0.35, 0.7), 0.3, **a.pick({"hand": held}, {"hand": held, "other": held}, {"hand": (0.6, -0.5, -0.5)})
        )
    body = {"trunk": (-0.2 * effort, 0.15 * effort, -effort * a.vary(0.2, 1.1)), "elbows": (a.vary(0.2, 1), 0, 0)}
    if style == "overarm" and a.chance(0.4):
        body["other"] = a.within((-0.3, 0.3), (-0.6, 0.3), (0.45, 0.9))
    stride = {}
    if a.chance(0.45):
        body |= {"support": (a.vary(0.2, 0.7), 0.1, a.vary(0.1, 0.7)), "leg": (-0.2, 0.1, 0.2)}
    elif a.chance(0.3):  # the front knee comes up, and the rear leg follows through
        body["support"] = a.within((0.4, 1.4), (-0.2, 0.3), (0.7, 1.7))
        stride = {"support": (0.45, 0.1, 0.5), "leg": a.within((-0.7, -0.2), (0, 0.5), (0.2, 1.4))}
    if a.chance(0.35):  # side on, as a pitcher stands
        body["heading"] = (-effort * a.vary(0.4, 1.1), 0, 0)
    a.move(a.vary(0.4, 1.0), a.vary(0, 0.25), **dict.fromkeys(hands, back), **body)
    a.wait(a.pick(0.1, 0, 0, 0.5) * a.vary(0.5, 1.5))
    seconds = a.vary(0.18, 0.48)
    a.move(seconds, 0.55, **dict.fromkeys(hands, top), **stride)
    after = {"other": a.within((0, 0.3), (-0.95, -0.5), (-0.4, 0.3))} if "other" in body else {}
    lean = (effort * a.vary(0, 0.65), -0.15 * effort, effort * a.vary(0.1, 0.8))
    end = a.move(seconds, 0.3, trunk=lean, heading=ZERO, **dict.fromkeys(hands, release), **after)
    a.cue("throw", end, end + PATIENCE, end + 3 * PATIENCE)
    if a.chance(0.55):
        a.move(a.vary(0.25, 0.55), 0.1, hand=a.within((-0.8, 0.1), (-0.9, -0.3), (0.1, 0.7)))
    a.wait(a.pick(0.1, 0, 0.4, 0.8) * a.vary(0.5, 1.5))


def clap(a: Actor) -> None:
    """One wide clap, or a round of applause, which is still one gesture."""
    count, up = a.pick(3, 1, 1, 1, 2, 4, 6), a.pick(*[a.vary(-0.6, 0.38)] * 12, 0.75)
    count += up > 0.5  # hands that meet overhead only once make a shape
    together = (_TOUCHING + a.vary(-0.05, 0.14), up, a.vary(0.25, 1.05 - 0.5 * abs(up)))
    gap = a.vary(0.4, 1.25) if count == 1 or a.chance(0.4) else a.vary_ratio(0.12, 0.85)
    apart = (_TOUCHING + gap, up - a.vary(-0.2, 0.5) * gap, together[2] * (1 - a.vary(0.1, 0.9) * gap**2 / 1.3))
    seconds, contacts = a.vary(0.1, 0.22) + gap * a.vary(0.05, 0.4), []
    a.move(a.vary(0.35, 0.85), a.vary(0, 0.45), hand=apart, other=apart, elbows=(a.vary(0, 0.4),) * 2 + (0,))
    for number in range(count):
        contacts.append(a.move(seconds, hand=together, other=together))
        if number + 1 < count or a.chance(0.5):
            a.move(seconds * a.vary(1, 1.6), hand=apart, other=apart)
    a.cue("clap", contacts[0] - 0.15, contacts[min(1, count - 1)] + 0.05, a.now + 0.3)
    a.wait(a.vary(0, 0.45))


def on_a_screen(a: Actor, strokes: Sequence[Sequence[tuple[float, float]]]) -> list[float]:
    """Draws lines through corners given from -1 to 1, and returns the time at which each line ends."""
    size, reach, seconds = a.vary(0.15, 0.78), a.vary(0.65, 1.05), a.vary(0.22, 0.75)
    width, (out, up, shear) = size * a.vary(0.45, 1.15), a.within((-0.15, 0.25), (-0.3, 0.35), (-0.2, 0.2))
    blend, pause, ends = a.vary(0, 0.35), a.pick(0, 0, 0.15) * a.vary(0.3, 1.5), []
    for number, stroke in enumerate(strokes):
        first, *rest = (in_front(out + width * (x + shear * y), up + size * y, reach) for x, y in stroke)
        a.move(a.vary(0.5, 1.0) if number == 0 else seconds * a.vary(0.85, 1.35), blend, hand=first)
        a.wait(a.pick(0.1, 0, 0.35) * a.vary(0.3, 1.5) if number == 0 else pause)
        for corner in rest:
            length = math.dist(corner, a.at("hand")) / (2 * size)
            ends.append(a.move(seconds * (0.6 + 0.4 * length), blend, hand=corner))
            a.wait(pause)
    return ends


def draw_x(a: Actor) -> None:
    way = a.pick(1, -1)
    first, second = [(-way, 1), (way, -1)], [(way, 1), (-way, -1)]
    ends = on_a_screen(a, [first, second[:: a.pick(*[1] * 7, -1)]])
    a.cue("draw_x", ends[1] - 0.3, ends[1], ends[1] + 0.4)


def draw_tick(a: Actor) -> None:
    """A short stroke down and a long one up. It is how an X begins, so it is known only once the hand has stopped."""
    way = a.pick(*[1] * 6, -1)
    corners = [
        (-way * a.vary(0.0, 1.1), a.vary(-0.3, 0.7)),
        (way * a.vary(-0.4, 0.2), -1),
        (way * a.vary(0.7, 1.7), a.vary(0.7, 1.5)),
    ]
    end = on_a_screen(a, [corners])[1]
    a.wait(a.vary_ratio(0.03, 0.7))
    a.cue("draw_tick", end - 0.15, min(a.now + 0.25, end + 0.6), a.now + 0.5)


def arc(a: Actor, turns: float) -> float:
    """Part of a circle, or several. Returns the seconds that one turn takes."""
    size, reach, way = a.vary(0.16, 0.75), a.vary(0.7, 1.05), a.pick(1, -1)
    width, (out, up, slant) = size * a.vary(0.6, 1.15), a.within((-0.1, 0.25), (-0.3, 0.3), (-0.45, 0.45))
    share = np.linspace(0, 1, 8 + int(16 * turns))
    angles = (
        a.pick(0, 0, 0, 0.25, 0.5, 0.5, 0.75)
        + a.vary(-0.12, 0.12)
        + way * turns * (share - np.sin(2 * np.pi * share) / (10 * max(turns, 1)))
    )
    sizes = 1 + share * a.rng.gauss(0, 0.12)
    path = np.array(
        [
            in_front(out + width * grown * math.sin(angle + slant), up + size * grown * math.cos(angle), reach)
            for angle, grown in zip(2 * np.pi * angles, sizes, strict=True)
        ]
    )
    a.move(a.vary(0.45, 1.0), a.vary(0, 0.3), hand=tuple(path[0]))
    a.wait(a.pick(0.1, 0, 0.35) * a.vary(0.3, 1.5))
    period = a.vary_ratio(0.6, 2.8)
    a.now -= a.vary(0.05, 0.3) * a.fluency / a.tempo
    a.trace(period * turns, hand=path)
    return period / a.tempo


def circle(a: Actor) -> None:
    turns = a.pick(1, 1, 1, 1, 2, 3) * a.vary(0.88, 1.2)
    period = arc(a, turns)
    began = a.now - period * turns
    a.cue("circle", began + 0.8 * period, min(began + period, a.now), a.now + 0.5)
    a.wait(a.vary(0, 0.35))
    a.now -= a.rng.uniform(0, 0.12) * period * a.fluency  # the arm drops out of the last part of the turn


ARM_GESTURES: dict[str, Program] = {
    "wave": wave,
    "wave_both": partial(wave, both=True),
    "swipe_left": partial(swipe, towards="left"),
    "swipe_right": partial(swipe, towards="right"),
    "push": push,
    "punch": punch,
    "throw": throw,
    "clap": clap,
    "circle": circle,
    "draw_x": draw_x,
    "draw_tick": draw_tick,
}
