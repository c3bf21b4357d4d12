"""What a pose is, and the built-in ones. Importing this needs no numba."""

from collections.abc import Mapping
from difflib import get_close_matches
from math import inf
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

from gestured_drivers.recording import gesture_name_fault
from gestured_models.body.measure_names import MEASURES
from gestured_models.errors import ModelError
from gestured_models.method import Side
from gestured_models.model import Model

Ranges: TypeAlias = Mapping[str, tuple[float, float]]  # the lowest and highest value of some measures

DEFAULT_HOLD = 0.2  # seconds; a limb that only passes through a pose is quicker
MAX_HOLD = 3600.0  # seconds
MAX_POSES = 250


class Form(NamedTuple):
    """One way to be in a pose: every measure has lain in its range for `hold` seconds.

    Those of `to_begin` need not stay there afterwards.
    """

    ranges: Ranges
    side: Side | None = None
    to_begin: Ranges = MappingProxyType({})
    hold: float = DEFAULT_HOLD


Pose: TypeAlias = tuple[Form, ...]  # any of them will do, and each side begins and ends by itself

_SIDES: tuple[tuple[Side, Side], ...] = (("left", "right"), ("right", "left"))


def _on(this: Side, other: Side, ranges: Ranges) -> Ranges:
    return {name.replace("this", this).replace("other", other): span for name, span in ranges.items()}


def _either_side(ranges: Ranges, to_begin: Ranges, hold: float = DEFAULT_HOLD) -> Pose:
    """From ranges of `this_` side and of the `other_`."""
    return tuple(Form(_on(*sides, ranges), sides[0], _on(*sides, to_begin), hold) for sides in _SIDES)


def _this(ranges: Ranges) -> Ranges:
    return {f"this_{name}": span for name, span in ranges.items()}


def _both(ranges: Ranges) -> Ranges:
    return {f"{side}_{name}": span for name, span in ranges.items() for side, _ in _SIDES}


# A sensor only guesses at the limbs of someone who stands side-on or lies down.
_FACING = {"turn": (-50.0, 50.0), "bow": (-40.0, 40.0)}
_UPRIGHT = {**_FACING, "lean": (-25.0, 25.0)}

_TRUNK = 0.15  # seconds of hold; a trunk does not flick through a pose as a limb does
_BRIEF = 0.1  # where the measures have taken time to show it already, or the pose is often brief

_OTHER_DOWN = {"other_hand_up": (-inf, -0.1)}
_ABOVE_THE_HEAD = _either_side(
    {"this_hand_up": (0.65, inf), **_OTHER_DOWN}, {"this_hand_to_head": (0.45, inf), **_UPRIGHT}
)
# As for an oath. A phone or a cup passes here on its way to the head, and a hand that points is further forward.
_BESIDE = {"hand_up": (0.1, inf), "hand_out": (0.2, 0.7), "hand_forward": (-inf, 0.55)}
_STAYING = {"hand_to_head": (0.55, inf), "hand_speed": (0.0, 0.7)}
_BESIDE_THE_HEAD = _either_side({**_this(_BESIDE), **_OTHER_DOWN}, {**_this(_STAYING), **_UPRIGHT}, _BRIEF)
_HANDS_UP = (
    Form(_both({"hand_up": (0.45, inf)}), "both", {**_both({"hand_to_head": (0.55, inf)}), **_UPRIGHT}),
    Form(_both({**_BESIDE, "hand_up": (0.25, inf)}), "both", {**_both(_STAYING), **_UPRIGHT}, _BRIEF),
)
_T = Form(_both({"hand_out": (0.8, inf), "hand_up": (-0.3, 0.42)}), "both", _UPRIGHT)

# Someone who crouches balances over their feet, and someone who sits does not. A sensor also lowers the hips of
# someone who bows, so a shallow crouch needs a bent knee or an upright trunk.
_LOW = {"crouch": (0.2, inf), "feet_forward": (-inf, 0.35)}
_BALANCED = {"feet_forward": (-inf, 0.27)}
_NO_BOW: tuple[Ranges, ...] = (
    {"left_knee": (0.0, 145.0)},
    {"right_knee": (0.0, 145.0)},
    {"crouch": (0.3, inf), "bow": (-20.0, 20.0)},
    {"crouch": (0.5, inf)},
)
_CROUCH = (
    *(Form(_LOW, None, {**sign, **_BALANCED}, _BRIEF) for sign in _NO_BOW),
    Form({**_LOW, "crouch": (0.15, inf), **_both({"knee": (0.0, 135.0)})}, None, _BALANCED, _BRIEF),
)

_ON_THE_SPOT = {"speed": (0.0, 0.3), "travel": (0.0, 0.15), **_UPRIGHT}

BUILT_IN: dict[str, Pose] = {
    "raise_hand": _ABOVE_THE_HEAD + _BESIDE_THE_HEAD,
    "hands_up": _HANDS_UP,
    "t_pose": (_T,),
    "lean_left": (Form({"lean": (-inf, -10.0)}, None, _FACING, _TRUNK),),
    "lean_right": (Form({"lean": (10.0, inf)}, None, _FACING, _TRUNK),),
    "crouch": _CROUCH,
    # People walk at up to two steps a second, and jog at more. Their last steps before they stop are quicker.
    "running": (Form({"steps_per_second": (2.2, inf)}, None, _ON_THE_SPOT),),
    "grip": _either_side({"this_grip": (0.5, inf)}, {}, _BRIEF),
}


def pose_from(name: str, ranges: Ranges, hold: float = DEFAULT_HOLD) -> Pose:
    """A user's pose. Raises ModelError if it cannot be one."""
    if fault := gesture_name_fault(name):
        raise ModelError(fault.replace("gesture", "pose"))
    if not ranges:
        raise ModelError(f"the pose {name} has no ranges: give one, like lean = [10, 90]")
    if not 0 <= hold <= MAX_HOLD:
        raise ModelError(f"the pose {name} has a hold of {hold:g}: give 0 to {MAX_HOLD:g} seconds")
    for measure, (low, high) in ranges.items():
        if measure not in MEASURES:
            near = get_close_matches(measure.lower(), MEASURES, 2)
            fix = f"did you mean {' or '.join(near)}?" if near else f"choose from {', '.join(MEASURES)}"
            raise ModelError(f"the pose {name} uses {measure!r}, which is no measure: {fix}")
        if not low <= high:
            raise ModelError(f"the pose {name} has {measure} = [{low:g}, {high:g}]: give the smaller bound first")
    return (Form(ranges, hold=hold),)


def poses_of(model: Model, own: Mapping[str, Pose] | None = None) -> dict[str, Pose]:
    """The built-in poses, the model's taught ones, and `own`. A later one replaces an earlier one of its name."""
    taught = {name: pose_from(name, ranges) for name, ranges in model.description.poses.items()}
    poses = {**BUILT_IN, **taught, **(own or {})}
    if len(poses) > MAX_POSES:
        raise ModelError(f"there are {len(poses)} poses: remove some, to leave at most {MAX_POSES}")
    return poses
