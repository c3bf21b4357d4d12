"""The names and units of the measures. Importing this needs neither numpy nor numba."""

from typing import NamedTuple


class Unit(NamedTuple):
    name: str
    margin: float  # more than a sensor's jitter and a person's sway: a held pose may stray this far from its range


METRES = Unit("metres", 0.1)
TRUNK_DEGREES = Unit("degrees", 4.0)
DEGREES = Unit("degrees", 12.0)
ARMS = Unit("arm lengths", 0.14)
LEGS = Unit("leg lengths", 0.06)
SHARE = Unit("0 to 1", 0.1)
FLAG = Unit("0 or 1", 0.0)
SPEED = Unit("metres a second", 0.3)
HAND_SPEED = Unit("arm lengths a second", 0.5)
RATE = Unit("steps a second", 0.5)

_OF_THE_BODY = {
    "x": METRES,
    "z": METRES,
    "speed": SPEED,
    "travel": METRES,
    "lean": TRUNK_DEGREES,
    "bow": TRUNK_DEGREES,
    "turn": DEGREES,
    "crouch": SHARE,
    "rise": LEGS,
    "feet_forward": LEGS,
    "hand_gap": ARMS,
    "steps_per_second": RATE,
}
_OF_EACH_SIDE = {
    "elbow": DEGREES,
    "shoulder": DEGREES,
    "hip": DEGREES,
    "knee": DEGREES,
    "hand_out": ARMS,
    "hand_up": ARMS,
    "hand_forward": ARMS,
    "hand_to_head": ARMS,
    "hand_speed": HAND_SPEED,
    "foot_up": LEGS,
    "pointer_x": SHARE,
    "pointer_y": SHARE,
    "pointer_push": SHARE,
    "pointer_active": FLAG,
    "grip": FLAG,
}

# The right one of a pair follows the left, as with joints.
UNITS = _OF_THE_BODY | {f"{side}_{name}": unit for name, unit in _OF_EACH_SIDE.items() for side in ("left", "right")}
MEASURES = tuple(UNITS)
