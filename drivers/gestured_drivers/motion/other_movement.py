"""Deliberate movement that is no starter gesture: exercise, mime, and gestures that nobody has taught."""

import math

import numpy as np

from gestured_drivers.motion.actor import HANGING, ZERO, Actor, Program, Vector, in_front
from gestured_drivers.motion.arm_gestures import arc, on_a_screen
from gestured_drivers.motion.body_gestures import balancing, crouched
from gestured_drivers.motion.daily_life import (
    BEHIND,
    BROW,
    CHEST,
    CROSSED,
    CROWN,
    HIP,
    LAP,
    MOUTH,
    anywhere,
    daily,
    footwork,
    handling,
    housework,
    lounging,
    near,
    stairs,
)

SWIPES = ("swipe_left", "swipe_right")
# Where a hand goes to make a shape or a sign: to the side, up, in a Y, low to the side, over the head, ahead.
_SIGNS = (
    *(((0.98, 0.0, 0.05), 0.2), ((0.15, 0.97, 0.12), 0.3), ((0.68, 0.72, 0.1), 0.3), ((0.68, -0.7, 0.1), 0.2)),
    *(((-0.27, 0.88, 0.1), 0.8), ((-0.1, 0.0, 0.97), 0.2), ((0.5, 0.48, 0.1), 0.6), ((-0.5, 0.05, 0.45), 0.3)),
    *(((-0.28, -0.1, 0.85), 0.2), ((0.3, 0.05, 0.35), 0.0), CROWN, BROW, HIP, CHEST, MOUTH, CROSSED, BEHIND),
)
_LETTERS: tuple[list[list[tuple[float, float]]], ...] = (
    [[(-1, 1), (1, 1), (1, -1), (-1, -1), (-1, 1)]],
    [[(-1, 1), (-1, -1), (1, -1), (1, 1), (-1, 1)]],
    [[(-1, -1), (-1, 1), (1, 1), (1, -1), (-1, -1)]],
    [[(0, 1), (1, -1), (-1, -1), (0, 1)]],
    [[(-1, -1), (0, 1), (1, -1), (-1, -1)]],
    [[(-1, -1), (0, 1), (1, -1)], [(-0.6, -0.1), (0.6, -0.1)]],
    [[(0, 1), (-1, -1)], [(0, 1), (1, -1)], [(-0.6, -0.1), (0.6, -0.1)]],
    [[(-1, -1), (-0.7, 1), (0, -0.6), (0.7, 1), (1, -1)]],
    [[(-1, 1), (-1, -1)], [(-1, 1), (0, -0.4), (1, 1), (1, -1)]],
    [[(-0.7, 1), (-0.7, -1)], [(0.8, 1), (-0.7, 0), (0.8, -1)]],
    [[(-0.7, 1), (-0.7, -1)], [(-0.7, 0), (0.8, 1)], [(-0.7, 0), (0.8, -1)]],
    [[(-1, -1), (-1, 1), (1, -1), (1, 1)]],
    [[(-0.7, 1), (-0.7, -1), (0.7, -1)]],
    [[(0, 1), (0, -1)], [(-1, 0), (1, 0)]],
    [[(-1, 1), (-1, -1)], [(1, 1), (1, -1)], [(-1, 0), (1, 0)]],
    [[(0, 1), (0, -1)]],
)


def _resemblances(start: Vector, end: Vector, both: bool) -> tuple[str, ...]:
    """The gestures that a move between two places could fairly be taken for."""
    level = max(abs(start[1]), abs(end[1])) < 0.6
    if both:
        return ("clap",) if level and start[0] > 0.1 and end[0] < -0.15 and end[2] > 0.3 else ()
    across = abs(end[0] - start[0]) > max(0.4, 2 * abs(end[1] - start[1])) and max(start[2], end[2]) > 0.35
    ahead = end[2] > 0.65 and abs(end[0]) < 0.4 and abs(end[1]) < 0.4
    return SWIPES * (level and across) + ("push", "punch") * ahead + ("throw",) * (ahead and start[1] > 0.2)


def invented(a: Actor) -> None:
    """A gesture that someone might make up: one to four key poses of one or both arms, held or shaken."""
    arms, doubts = a.pick("one", "one", "one", "mirrored", "mirrored", "unlike"), set[str]()
    for _ in range(a.pick(1, 1, 2, 2, 3, 4)):
        place, elbow = a.pick(*_SIGNS)
        place = near(a, place, 0.12) if a.chance(0.6) else anywhere(a)
        other = {"one": {}, "mirrored": {"other": place}, "unlike": {"other": near(a, a.pick(*_SIGNS)[0], 0.15)}}[arms]
        body = {"trunk": a.within((-0.2, 0.3), (-0.4, 0.4), (-0.6, 0.6))} if a.chance(0.15) else {}
        if a.chance(0.25 if arms == "unlike" else 0.05):  # a foot is set out too, as for the shape of a K
            body["leg"] = a.within((-0.2, 0.4), (0.2, 0.7), (0, 0.3))
        doubts.update(_resemblances(a.at("hand"), place, arms == "mirrored"))
        doubts.update(_resemblances(a.at("other"), other["other"], False) if arms == "unlike" else ())
        a.move(
            a.vary_ratio(0.35, 1.2), a.vary(0, 0.3), hand=place, elbows=(elbow, elbow * bool(other), 0), **other, **body
        )
        if a.chance(0.2):
            swing = near(a, ZERO, a.vary_ratio(0.1, 0.45))
            if abs(swing[0]) > 0.6 * math.hypot(*swing[1:]):
                doubts.update(("wave", "wave_both", "clap", *SWIPES))
            doubts.update(("push", "punch") if abs(swing[2]) > 0.15 and arms == "one" else ())
            a.oscillate(a.vary(0.8, 2.6), a.pick(2, 1, 3, 4), **dict.fromkeys(("hand", *other), swing))
        a.wait(a.pick(0.5, 0, 0, 0.2, 1.5, 2.5) * a.vary(0.5, 1.5))
    a.doubt(*doubts)


def raised_hand(a: Actor) -> None:
    """As in a classroom, or to greet without waving. An arm that is held up sways and settles."""
    hands = a.pick(("hand",), ("hand",), ("hand", "other"))
    place = a.within((0, 0.7), (0.0, 0.97), (0, 0.6))
    via = a.pick(None, None, (0.92, 0, 0.15), (0.1, -0.1, 0.9), (0.15, -0.1, 0.4))
    if via:
        a.move(a.vary(0.3, 0.7), 0.5, **dict.fromkeys(hands, via))
    a.move(a.vary(0.35, 1.0), 0.2, elbows=(a.vary(0, 0.6),) * 2 + (0,), **dict.fromkeys(hands, place))
    for _ in range(a.pick(1, 2, 3)):
        a.move(a.vary(0.25, 1.4), **dict.fromkeys(hands, near(a, place, 0.05)))
    if via and a.chance(0.7):
        a.move(a.vary(0.35, 0.7), 0.5, **dict.fromkeys(hands, via))


def stretching(a: Actor) -> None:
    """Straight arms go up by the sides or the front, and come down again. They stay apart, or they pause."""
    hands, ahead = (
        a.pick(("hand", "other"), ("hand", "other"), ("hand",)),
        a.pick(0.1, 0.1, 0.4, 1.3) * a.vary(0.3, 1.2),
    )
    held = a.chance(0.5)
    share, top = np.linspace(0, 1, 16), a.vary(2.2, 3.4 if held else 2.95)
    angles = 0.15 + (top - 0.15) * share**2 * (3 - 2 * share)
    path = np.column_stack([np.sin(angles) * math.cos(ahead), -np.cos(angles), np.sin(angles) * math.sin(ahead) + 0.1])
    a.move(a.vary(0.2, 0.5), 0.5, **dict.fromkeys(hands, tuple(path[0])))
    a.trace(a.vary(0.6, 1.8), **dict.fromkeys(hands, path))
    a.wait(a.vary(0.6, 2.2) if held else a.vary(0, 0.3))
    a.trace(a.vary(0.6, 1.8), **dict.fromkeys(hands, path[::-1]))


def drawing(a: Actor) -> None:
    """Letters and shapes that share strokes with an X, a tick, a circle or a swipe."""
    if a.chance(0.2):
        arc(a, a.vary(0.45, 0.75))
    elif a.chance(0.85):
        way = a.pick(1, 1, -1)
        on_a_screen(
            a, [[(way * x, y) for x, y in stroke] for stroke in a.pick(*_LETTERS, *_LETTERS[:5])] * a.pick(1, 1, 1, 2)
        )
    else:
        on_a_screen(a, [[(a.vary(-1, 1), a.vary(-1, 1)) for _ in range(a.pick(4, 5, 6))]])
        a.doubt("draw_x", "draw_tick", "circle")
    a.wait(a.vary(0, 0.4))


def mime(a: Actor) -> None:
    """Repeated arm movement: climbing, swimming, flying, beckoning, drumming, rolling, stirring, sawing, cheering."""
    place, sine, cosine, other = a.pick(
        ((0.1, 0.3, 0.5), (0, 0.5, 0.05), (0, 0, 0.15), -1),
        ((0.2, 0.05, 0.3), (0, 0.7, 0), (0, 0, a.pick(0.6, -0.6)), a.pick(-1, -1, 1)),
        ((0.2, -0.15, 0.55), (0.45, 0, 0), (0, 0.2, 0.42), 1),
        ((0.9, 0, 0.1), (0, 0.55, 0), (0, 0, 0.1), 1),
        ((0.9, 0, 0.1), (0, 0.25, 0), (0, 0, 0.25), 1),
        ((0, -0.1, 0.58), (0, -0.15, 0.22), ZERO, a.pick(0, 0, 0, 1)),
        ((0.1, -0.3, 0.6), (0, 0.25, 0.05), ZERO, a.pick(-1, 0, 1)),
        ((-0.2, -0.3, 0.5), (0, 0.18, 0), (0, 0, 0.18), a.pick(-1, 1)),
        ((0.25, -0.2, 0.3), (0, 0.5, 0), (0, 0, 0.5), 1),
        ((-0.1, -0.55, 0.55), (0.18, 0, 0), (0, 0, 0.18), 0),
        ((0.1, -0.65, 0.45), (0, 0.08, 0.35), ZERO, a.pick(0, 1)),
        ((0.3, 0.55, 0.3), (0, 0.3, 0), (0, 0, 0.1), a.pick(-1, 0, 1)),
        ((0.3, 0.4, 0.4), (0, 0.18, -0.25), ZERO, a.pick(1, 1, 0, -1)),
    )
    size, place, sine = a.vary(0.5, 1.25), near(a, place, 0.15), near(a, sine, 0.3 * math.hypot(*sine))
    swings = {
        part: tuple((sign * size * x, sign * size * y, sign * size * z) for x, y, z in (sine, cosine))
        for part, sign in (("hand", 1), ("other", other))
        if sign
    }
    a.move(a.vary(0.4, 0.9), 0.3, elbows=(a.vary(0, 0.6),) * 2 + (0,), **dict.fromkeys(swings, place))
    hertz = a.vary(0.45, 0.9) / (0.12 + size * math.hypot(*sine)) ** 0.8
    if other == -1 and a.chance(0.5):  # the legs join in, as on a ladder
        began = a.now
        _steps(a, hertz, 3, a.vary(0.3, 1.2))
        a.now = began
    a.oscillate(hertz, a.pick(3, 2, 4), **swings)  # type: ignore[arg-type]


def hand_over_hand(a: Actor) -> None:
    """The crawl, or climbing a ladder: each arm goes round the same loop, half a turn after the other."""
    if ladder := a.chance(0.45):
        top = a.within((0, 0.25), (0.3, 0.9), (0.35, 0.7))
        loop = [top, (top[0], top[1] - 0.4, top[2]), a.within((0, 0.25), (-0.6, -0.1), (0.3, 0.55)), (0.15, 0.1, 0.35)]
    else:
        over, ahead = a.within((0.2, 0.7), (0.3, 0.9), (-0.1, 0.4)), a.within((-0.2, 0.2), (-0.2, 0.5), (0.8, 1))
        loop = [
            over,
            ahead,
            a.within((-0.1, 0.2), (-0.9, -0.5), (0.3, 0.6)),
            a.within((0.2, 0.7), (-0.7, 0), (-0.6, 0)),
        ]
    seconds, lift = a.vary(0.16, 0.65), a.vary(0.4, 1.4) * ladder
    pitch, twist, knee = a.within((0, 0.1 if ladder else 0.6), (0, 0.15 if ladder else 0.6), (1.0, 1.8))
    for beat in range(a.pick(8, 6, 12)):
        raised, standing = ("leg", "support") if beat % 4 < 2 else ("support", "leg")
        legs = {raised: (lift, 0.05, knee * lift), standing: ZERO} if beat % 2 == 0 else {raised: ZERO}
        trunk = (pitch, 0, twist * math.sin(beat * math.pi / 2))
        a.move(1.5 * seconds, 0.35, hand=loop[beat % 4], other=loop[(beat + 2) % 4], trunk=trunk, **legs)


def batting(a: Actor) -> None:
    """Both hands hold a bat or a club, and swing it from behind one shoulder to the other."""
    level = a.vary(-0.9, 0) if a.chance(0.5) else -0.85
    back, through = (a.within((0.1, 0.55), (-0.3, 0.55), (0.05, 0.45)) for _ in range(2))
    twist, stoop, seconds = a.vary(0.3, 1.1), -level * a.vary(0, 0.5), a.vary(0.25, 0.7)

    def swing(seconds: float, blend: float, grip: Vector, twist: float) -> None:
        a.move(seconds, blend, hand=grip, other=(-0.58 - grip[0], *grip[1:]), trunk=(stoop, 0, twist))

    middle = in_front(-0.29, level, 0.95)
    if a.chance(0.6):
        swing(a.vary(0.5, 1), 0, middle, 0)
    swing(a.vary(0.55, 1.2), 0, back, -twist)
    a.wait(a.pick(0.1, 0, 0.6))
    swing(seconds, 0.5, middle, 0)
    swing(seconds, 0, (-0.58 - through[0], *through[1:]), twist)
    a.wait(a.vary(0, 0.7))


def pointing(a: Actor) -> None:
    """Steering a pointer on a screen, without pushing."""
    reach = a.vary(0.55, 0.95)
    out, up, _ = a.within((-0.2, 0.4), (-0.35, 0.35), (0, 0))
    a.move(a.vary(0.5, 1), hand=in_front(out, up, reach))
    for _ in range(a.pick(4, 3, 6)):
        across, upwards = a.vary(-0.3, 0.3), a.vary(-0.3, 0.3)
        out, up = min(max(out + across, -0.4), 0.6), min(max(up + upwards, -0.45), 0.5)
        a.move(a.vary(0.5, 1.2), a.vary(0, 0.3), hand=in_front(out, up, reach))
        a.wait(a.pick(0, 0.2, 0.5))


def beckoning(a: Actor) -> None:
    """The arm is held out in front, and the hand or the forearm curls towards the body again and again."""
    place, size = in_front(a.vary(-0.25, 0.3), a.vary(-0.35, 0.3), a.vary(0.55, 0.98)), a.vary_ratio(0.035, 0.25)
    a.move(a.vary(0.4, 1), a.vary(0, 0.4), hand=place)
    swing = (size * a.vary(-0.3, 0.3), -size * a.vary(0, 0.9), size)
    a.oscillate(a.vary(1.2, 3.2), a.pick(3, 2, 4, 6), **{a.pick("wrist", "hand"): swing})


def _steps(a: Actor, hertz: float, cycles: int, lift: float) -> None:
    heels = a.vary(0.9, 2.2)
    for number in range(2 * cycles):
        up, down = ("leg", "support") if number % 2 else ("support", "leg")
        a.move(0.5 / hertz, **{up: (lift, 0.05, min(heels * lift, 2)), down: (0.05, 0.05, 0.15)})
    a.move(0.5 / hertz, leg=ZERO, support=ZERO)


def on_the_spot(a: Actor) -> None:
    """Running or marching, with the knees or the heels coming up."""
    running, began = a.chance(0.6), a.now
    hertz, cycles = a.vary(1.2, 2.3) if running else a.vary(0.6, 1.2), a.pick(5, 3, 4) if running else 2
    pump = a.within((-0.15, 0.05), (0, 0.35), (0.05, 0.4))
    if running:
        ready = a.within((0, 0.2), (-0.7, -0.3), (0.25, 0.45))
        a.move(0.35, 1, hand=ready, other=ready, trunk=(a.vary(0, 0.25), 0, 0))
        a.oscillate(2 * hertz, 2 * cycles, place=(0, a.vary(0.01, 0.08), 0))
        a.now = began
    a.oscillate(hertz, cycles, hand=pump, other=(-pump[0], -pump[1], -pump[2]), trunk=(0, 0.04, 0.15))
    a.now = began
    _steps(a, hertz, cycles, a.vary(0.35, 1.3))


def leg_lift(a: Actor) -> None:
    """A knee, a heel, or a slow straight leg."""
    knee, heel = a.within((0.5, 1.8), (-0.1, 0.5), (1.0, 2.1)), a.within((-0.5, 0.2), (0, 0.2), (0.3, 2.1))
    aside, ahead = a.within((-0.1, 0.2), (0.3, 0.9), (0, 0.2)), a.within((0.3, 1.1), (0, 0.2), (0, 0.3))
    goal = a.pick(knee, knee, knee, heel, aside, aside, ahead)
    seconds = a.vary(0.3, 1.1) if goal in (knee, heel) else a.vary(0.6 if goal is aside else 1.1, 1.9)
    a.move(seconds, leg=goal, trunk=(a.vary(-0.15, 0.2), -0.3 * goal[1], 0), **balancing(a))
    a.wait(a.vary(0.5, 1.5) * (goal is aside))
    a.oscillate(a.vary(0.5, 1.5), a.vary(0.1, 1.6), leg=near(a, ZERO, 0.12), trunk=(0, a.vary(0, 0.1), 0))
    a.relax(max(0.7 * seconds, 0.4), "leg", "support")


def squat(a: Actor) -> None:
    """A duck, a squat, a bounce of the knees, or sitting down and getting up."""
    knee, arms = a.vary(0.5, 2.3), a.pick({}, balancing(a), dict.fromkeys(("hand", "other"), in_front(0, -0.15, 0.95)))
    if a.chance(0.4):
        seat, (x, _, z) = (a.vary(1.1, 1.6), 0.15, a.vary(1.2, 1.7)), a.at("place")
        a.move(a.vary(0.6, 1.1), 0.4, **crouched(1.2, a.vary(0.3, 0.85)))
        a.move(a.vary(0.6, 1.1), leg=seat, support=seat, trunk=(a.vary(-0.4, 0.15), 0, 0), hand=LAP[0], other=LAP[0])
        a.wait(a.vary(0.2, 1.5))
        a.move(a.vary(0.5, 0.9), 0.4, trunk=(a.vary(0.3, 0.85), 0, 0), place=(x, 0, z))
    else:
        a.move(a.vary(0.35, 1.3), **crouched(knee, knee * a.vary(0.05, 0.42)), **arms)
        a.wait(a.pick(0.5, 0, 1.5) * a.vary(0.3, 1.3))
    a.relax(a.vary(0.4, 1.2))


def sway(a: Actor) -> None:
    """Leaning or twisting to either side, with the arms down, on the hips, overhead or out like wings."""
    place, elbow = a.pick((HANGING, 0.0), HIP, HIP, *_SIGNS[:3])
    trunk = a.pick(
        a.within((-0.1, 0.2), (0.2, 0.75), (-0.2, 0.2)), (0, 0, a.vary(0.4, 1.3)), (a.vary(-0.45, 0.3), 0, 0)
    )
    a.move(a.vary(0.5, 1), 0.2, hand=place, other=place, elbows=(elbow, elbow, 0))
    for number in range(a.pick(1, 2, 4)):
        a.move(a.vary(0.45, 1.2), trunk=(trunk[0], (-1) ** number * trunk[1], (-1) ** number * trunk[2]))
        a.wait(a.pick(0.8, 0, 0.2) * a.vary(0.3, 1.5))
    a.move(a.vary(0.5, 1), 0.3, trunk=ZERO)


# Each program is listed as often as it should come up.
OTHER_ARM_MOVEMENT: tuple[Program, ...] = (
    *[invented] * 8,
    *[daily] * 3,
    *[drawing] * 5,
    *[mime] * 3,
    *[hand_over_hand] * 2,
    batting,
    pointing,
    *[beckoning] * 2,
    stretching,
    handling,
    *[raised_hand] * 2,
    sway,
)
OTHER_BODY_MOVEMENT: tuple[Program, ...] = (
    on_the_spot,
    leg_lift,
    footwork,
    footwork,
    squat,
    lounging,
    housework,
    hand_over_hand,
    stairs,
)
