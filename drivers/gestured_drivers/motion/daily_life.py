"""What people do when they pay the sensor no attention."""

import math

from gestured_drivers.motion.actor import HANGING, ZERO, Actor, Program, Vector
from gestured_drivers.motion.body_gestures import balancing, crouched

# Where a hand goes in daily life, and how far out its elbow is then.
LAP, TABLE, HOLDING = ((-0.08, -0.72, 0.45), 0.1), ((-0.05, -0.5, 0.65), 0.2), ((-0.2, -0.3, 0.45), 0.1)
MOUTH, EAR, CROWN = ((-0.27, 0.17, 0.3), 0.2), ((-0.1, 0.28, 0.12), 0.2), ((-0.18, 0.55, 0.05), 0.9)
HIP, CROSSED, BEHIND = ((0.03, -0.7, 0.03), 1.0), ((-0.5, -0.4, 0.3), 0.3), ((-0.15, -0.8, -0.3), 0.6)
CLASPED, CHEST, BROW = ((-0.26, -0.78, 0.3), 0.3), ((-0.35, -0.15, 0.25), 0.4), ((-0.14, 0.36, 0.25), 0.8)
_DAILY = (LAP, TABLE, TABLE, HOLDING, HOLDING, MOUTH, MOUTH, EAR, CROWN, HIP, CROSSED, CLASPED, CHEST, (HANGING, 0.0))


def near(a: Actor, place: Vector, spread: float) -> Vector:
    return a.within(*((each - spread, each + spread) for each in place))


def anywhere(a: Actor) -> Vector:
    around, up, reach = a.vary(-0.9, 1.8), a.vary(-0.85, 0.95), a.vary(0.45, 1.05)
    level = reach * math.sqrt(1 - up**2)
    return level * math.sin(around), reach * up, level * math.cos(around)


def handling(a: Actor) -> None:
    """Both hands are busy with one thing: a book, a phone, a guitar, food, or a coat's buttons."""
    centre, gap = a.within((-0.2, 0.2), (-0.75, -0.15), (0.3, 0.7)), a.vary(0.02, 0.4)
    for _ in range(a.pick(3, 4, 6)):
        x, y, z = near(a, centre, 0.12)
        half, tilt = gap * a.vary(0.3, 1.5) - 0.3, a.vary(-0.12, 0.12)
        a.move(a.vary_ratio(0.4, 1.2), a.vary(0, 0.4), hand=(half + x, y - tilt, z), other=(half - x, y + tilt, z))
        if a.chance(0.3):
            a.oscillate(a.vary(1.5, 4), a.pick(3, 5), wrist=near(a, ZERO, a.vary_ratio(0.03, 0.14)))
        a.wait(a.vary_ratio(0.05, 1))


def daily(a: Actor) -> None:
    """Drinking, phoning, handling things, reaching for them, scratching, brushing and talking with the hands."""
    together = a.chance(0.35)
    for _ in range(a.pick(2, 3, 4)):
        parts = ("hand", "other") if together else (a.pick("hand", "hand", "other"),)
        place, elbow = a.pick(*_DAILY, (a.within((-0.4, 0.9), (-0.85, -0.35), (0.2, 0.85)), 0.2))
        lean = {"trunk": a.within((-0.1, 0.48), (-0.25, 0.25), (-0.5, 0.5))} if a.chance(0.4) else {}
        targets = {part: near(a, place, 0.1) for part in parts}
        a.move(a.vary_ratio(0.35, 1.4), a.vary(0, 0.3), elbows=(elbow, elbow * together, 0), **targets, **lean)
        if a.chance(0.3):
            a.oscillate(a.vary(1, 4), a.pick(2, 4, 6), **{parts[0]: near(a, ZERO, a.vary_ratio(0.03, 0.12))})
        a.wait(a.vary_ratio(0.05, 1.5))


def footwork(a: Actor) -> None:
    """A step or a lunge in any direction and back, a turn, or a rise onto the toes."""
    (x, _, z), length, way = a.at("place"), a.vary(0.25, 1), a.pick("ahead", "ahead", "aside", "back", "turn", "toes")
    if way == "turn":
        a.move(a.vary(0.7, 1.8), heading=(a.vary(-1.5, 1.5), 0, 0))
    elif way == "toes":
        a.move(a.vary(0.3, 0.9), place=(x, 0.07, z))
    else:
        a.move(
            a.vary(0.25, 0.5), 0.4, leg=(a.vary(0.2, 1.0) * (way != "back"), 0.3 * (way == "aside"), a.vary(0.25, 1.2))
        )
        bent, straight = (1.3 * length, 0.08, 1.4 * length), (-0.45 * length, 0.05, a.vary(0.1, 1.1) * length)
        leg, support, place = {
            "ahead": (bent, straight, (x, 0, z + 0.45 * length)),
            "back": (straight, bent, (x, 0, z - 0.45 * length)),
            "aside": ((0.6 * length, 0.45 * length, length), (0.1, 0.6 * length, 0), (x + 0.45 * length, 0, z)),
        }[way]
        a.move(
            a.vary(0.45, 1),
            leg=leg,
            support=support,
            place=place,
            trunk=(a.vary(0, 0.45) * length, 0, 0),
            **balancing(a),
        )
    a.wait(a.vary(0, 1.2))
    a.move(a.vary(0.35, 1), leg=ZERO, support=ZERO, place=(x, 0, z))


def stairs(a: Actor) -> None:
    """Up a few steps, or onto a kerb or a stool, and down again."""
    rise, count, seconds = a.vary(0.1, 0.42), a.pick(1, 1, 2, 3), a.vary(0.35, 0.9)
    run, lead, trail = a.vary(0.1, 0.45), "leg", "support"
    for way in (1, -1):
        for _ in range(count):
            (x, y, z), lifted = a.at("place"), (0.3 + 2.6 * rise, 0.05, 0.4 + 3 * rise)
            a.move(0.7 * seconds, 0.3, **{lead: lifted if way > 0 else (0.35, 0.05, 0.15)})
            after = {lead: (0, 0.05, 0.15), trail: (-0.25, 0.05, 0.4) if way > 0 else (0.5 * lifted[0], 0, lifted[2])}
            a.move(seconds * (0.85 + 0.15 * way), 0.2, place=(x, y + way * rise, z + run), **after)
            lead, trail = trail, lead
        a.move(0.6 * seconds, leg=ZERO, support=ZERO)
        a.wait(a.pick(0, 0, 0.5, 1))


def housework(a: Actor) -> None:
    """Stooping a little over a broom or a table, with a step now and then."""
    held, trunk = a.within((-0.3, 0.3), (-0.85, -0.55), (0.3, 0.7)), a.within((0.25, 0.7), (-0.25, 0.25), (-0.6, 0.6))
    leg, support = a.within((0.1, 0.6), (0, 0.2), (0.1, 0.7)), a.within((-0.25, 0.3), (0, 0.2), (0.1, 0.5))
    stroke, arms = a.within((-0.25, 0.25), (0, 0.1), (0.05, 0.35)), a.pick(("hand",), ("hand", "other"))
    a.move(a.vary(0.8, 2), 0.5, trunk=trunk, leg=leg, support=support, **dict.fromkeys(arms, held))
    a.oscillate(
        a.vary(0.4, 1.2), a.pick(2, 1, 3), trunk=(0.1, 0, 0.15), leg=(0.2, 0, 0.2), **dict.fromkeys(arms, stroke)
    )


def sitting(a: Actor) -> None:
    """Sitting down and getting up, twice. It begins as ducking and bowing do, which users often teach."""
    seat = a.within((0.9, 1.6), (0, 0.3), (0.8, 1.8))
    hands = a.pick(HANGING, LAP[0], LAP[0], (0.3, -0.85, -0.3), (0, -0.8, 0.55))
    (x, _, z), back = a.at("place"), a.vary(0, 0.25)
    for _ in range(2):
        a.move(a.vary(0.5, 1.2), 0.5, **crouched(a.vary(0.8, 1.5), a.vary(0.15, 0.8)), hand=hands, other=hands)
        a.move(a.vary(0.5, 1.2), a.vary(0, 0.4), leg=seat, support=seat, place=(x, 0, z - back))
        a.move(a.vary(0.4, 1.0), trunk=(a.vary(-0.45, 0.15), 0, 0))
        a.move(a.vary(0.5, 0.9), 0.4, trunk=(a.vary(0.3, 0.8), 0, 0), place=(x, 0, z))
        a.relax(a.vary(0.4, 1.2))


def lounging(a: Actor) -> None:
    """Sitting down, then leaning over a table, stretching or crossing the legs, or lying down along a sofa."""
    seat = (a.vary(1.0, 1.6), 0.15, a.vary(1.0, 1.7))
    a.move(a.vary(0.7, 1.2), 0.3, **crouched(1.2, a.vary(0.3, 0.7)))
    a.move(a.vary(0.5, 1.0), leg=seat, support=seat, trunk=ZERO, hand=LAP[0], other=LAP[0])
    a.wait(a.vary(0, 0.6))
    way = a.pick("over", "over", "legs", "lying", "lying")
    if way == "over":
        a.move(a.vary(0.5, 1.5), trunk=a.within((0.3, 1.0), (-0.3, 0.3), (-0.4, 0.4)), hand=TABLE[0], other=TABLE[0])
    elif way == "legs":
        a.move(a.vary(0.7, 1.5), leg=a.within((1.0, 1.9), (-0.5, 0.5), (0.1, 1.5)), trunk=(a.vary(-0.7, 0), 0, 0))
    else:
        up, roll = a.within((0.6, 1.5), (0.6, 1.4), (0.2, 1.4)), -a.vary(0.6, 1.5)
        body = {"trunk": (a.vary(-0.6, 0.3), roll, a.vary(-0.8, 0.8)), "hand": anywhere(a), "other": anywhere(a)}
        a.move(a.vary(0.7, 1.8), leg=up, support=(up[0], -up[1], up[2]), **body)
    a.wait(a.vary(0.3, 2))
    a.move(a.vary(0.8, 1.5), leg=seat, support=seat, trunk=(0.4, 0, 0))


# The programs that go together in one scene of daily life.
EVERYDAY: tuple[tuple[Program, ...], ...] = (
    (daily, handling),
    (daily, daily, handling),
    (daily, handling, footwork, housework, lounging, stairs),
    (sitting, lounging),
)
