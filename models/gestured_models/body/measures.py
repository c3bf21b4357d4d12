"""Analog values of one body, such as its lean or a hand's pointer. They need no model.

They come from the 15 joints that every sensor has. Lengths are in the person's own arm or leg lengths, so a child
and an adult in one pose have the same values.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import INFERRED, NITE, Floats, HandState, Layout
from gestured_models.body import measure_names
from gestured_models.body.cadence import cadence, new_cadence
from gestured_models.body.channels import ELBOW, FOOT, HAND, HEAD, HIP, KNEE, SHOULDER
from gestured_models.body.measure_names import MEASURES, UNITS
from gestured_models.body.resampling import FRAME_RATE, Resampler, new_resampler
from gestured_models.body.smoothing import OneEuro, new_one_euro, smooth
from gestured_models.body.tilt import estimate_tilt, new_tilt
from gestured_models.body.vectors import (
    SHORTEST_BONE,
    Vector,
    clipped,
    degrees_between,
    direction,
    dot,
    joint_at,
    length,
    midway,
    minus,
)
from gestured_models.kernels.compilation import inner_kernel

Values = NDArray[np.float64]

_X, _Z, _SPEED, _TRAVEL, _LEAN, _BOW, _TURN, _CROUCH, _RISE, _FEET_FORWARD, _HAND_GAP, _STEPS = range(12)
_ELBOW, _SHOULDER, _HIP, _KNEE, _OUT, _UP, _FORWARD, _TO_HEAD, _HAND_SPEED, _FOOT_UP = range(12, 32, 2)
_POINTER_X, _POINTER_Y, _PUSH, _ACTIVE, _GRIP = range(32, len(MEASURES), 2)

# What is remembered of a body: sizes, heights and places in metres, and the state of each hand.
_ARM, _LEG, _WIDTH, _STANDING, _ANCHOR_X, _ANCHOR_Y, _RECENT_X, _RECENT_Z, _SPOT_X, _SPOT_Z, _BORN, _CLOSED = range(12)
_RECENT_REACH = _CLOSED + 2  # out, up and forward, each for the left and the right hand

_LEAP = 0.4  # metres in a step; the tracker has then given the id to someone else, who is measured afresh
_SIZE_RATE = 1 / 300  # a step, at which limb lengths follow the sensor's, which change with the pose
_ARM_IN_WIDTHS, _LEG_IN_WIDTHS = 1.55, 2.4  # in shoulder widths, for limbs that the sensor does not see
_NARROWEST = 0.15  # metres between the shoulders; a toddler's are wider
_UPRIGHT, _BENT = 0.97, 0.88  # the hips' height above the feet, in leg lengths: usually, and at least, when standing
_SQUAT = 0.6  # leg lengths that the hips drop until the thighs are level with the floor
_CROUCHED, SEATED = 0.4, 0.35  # the crouch, and the feet_forward, beyond which a sensor's legs are mostly noise
_SIDE_ON = 55.0  # degrees of turn beyond which one leg hides the other
_STANDING_RATE = 0.15  # a step, at which the standing height follows the hips of someone who stands
_STANDING_SPEED = 0.002  # leg lengths a step at most, so that a jump does not move it
_SLOPE = 0.5  # but for each metre walked it may move this much more, since a sensor is never quite level
_STRAIGHT_KNEE = 160.0  # degrees; whoever stands or walks has one
_SINKING_SPEED = 0.0003  # leg lengths a step at most without one, so that a slow squat does not move it either
_SETTLING_RATE = 1 / 900  # a step, at which it sinks when no legs show whether the person stands or has sat down
_PLACE_RATE = 0.12  # a step, at which the recent place follows the body; slow enough to ignore the sway of a stride
_SPOT_RATE = 1 / 30  # the same for the spot on which someone has been standing
_REACH_RATE = 0.33  # and for a hand; slow enough to ignore jitter

# The pointer's box, in arm lengths. A bent arm reaches all of it, without crossing the face or rising far.
_BOX_WIDTH, _BOX_HEIGHT, _BOX_OUT, _BOX_UP = 1.1, 0.8, 0.15, 0.0
_BOX_SLACK = 0.05  # arm lengths by which the shoulders move before the box follows; at twice that it is at full speed
_BOX_RATE = 0.3  # a step, which is that full speed
_LEAST_DEPTH = 0.7  # arm lengths; the reach towards the screen that counts as a full push at the box's corners
_POINTING, _RESTING = -0.5, -0.65  # the heights from the shoulder at which a hand takes and drops its pointer

# Each value's resting cutoff in Hz, beta and slack. Most gain 1 Hz for each three margins a second.
_POINTER_FILTER = (0.05, 7.0, 0.02)  # a held hand sways by about a centimetre
_UNFILTERED = (1e30, 0.0, 0.0)
_FILTERS = [
    _UNFILTERED
    if unit in (measure_names.FLAG, measure_names.RATE, measure_names.HAND_SPEED)
    else _POINTER_FILTER
    if name.endswith(("pointer_x", "pointer_y"))
    else (1.0, 0.33 / unit.margin, 0.0)
    for name, unit in UNITS.items()
]
_HAND_OPEN, _HAND_CLOSED, _HAND_LASSO = int(HandState.OPEN), int(HandState.CLOSED), int(HandState.LASSO)
_GRIP_MEMORY = 15  # steps for which a closed hand stays closed while the sensor cannot tell


class Measures(NamedTuple):
    """One body's state. `filters.smoothed` has its values, in the order of MEASURES."""

    resampler: Resampler
    tilt: Values
    pose: Floats  # (15, 3) as a level sensor would see it
    raw: Values
    filters: OneEuro
    memory: Values
    cadence: Values


def new_measures(sensor: Layout) -> Measures:
    pose, raw, memory = (
        np.zeros((len(NITE.joints), 3), np.float32),
        np.zeros(len(MEASURES)),
        np.zeros(_RECENT_REACH + 6),
    )
    return Measures(new_resampler(NITE, sensor), new_tilt(), pose, raw, new_one_euro(_FILTERS), memory, new_cadence())


@inner_kernel
def measure(state: Measures, age: int, confidence: Floats, left_hand: int, right_hand: int) -> None:
    """Measures the resampler's pose. `confidence` and the hand states are those of the latest frame."""
    pose, raw, memory = state.pose, state.raw, state.memory
    sources = state.resampler.joints.sources
    x, _, z = midway(_middle(state.resampler.pose, HIP), _middle(state.resampler.pose, SHOULDER))
    if age == 0 or math.hypot(x - raw[_X], z - raw[_Z]) > _LEAP:
        memory[_BORN] = age
    age -= int(memory[_BORN])
    _sizes(memory, state.resampler.pose, age, raw[_CROUCH] > _CROUCHED)
    _level(state, age)
    right, spine = _trunk(raw, pose)
    _height(raw, memory, pose, age, max(confidence[sources[FOOT, 0]], confidence[sources[FOOT + 1, 0]]) > INFERRED)
    swing = _legs(raw, pose, right, spine)
    legs_clear = age > 0 and raw[_CROUCH] < _CROUCHED and raw[_FEET_FORWARD] < SEATED and abs(raw[_TURN]) < _SIDE_ON
    shoulders = _middle(state.resampler.pose, SHOULDER)[1] / memory[_LEG]
    raw[_STEPS] = cadence(state.cadence, swing, shoulders, age, legs_clear)
    _arms(raw, memory, pose, right, spine, age)
    _pointers(raw, memory, pose, age)
    for side in range(2):
        hand = right_hand if side else left_hand
        if hand == _HAND_CLOSED:
            memory[_CLOSED + side] = _GRIP_MEMORY
        elif age == 0 or hand in (_HAND_OPEN, _HAND_LASSO):
            memory[_CLOSED + side] = 0
        else:
            memory[_CLOSED + side] -= 1
        raw[_GRIP + side] = memory[_CLOSED + side] > 0
    smooth(state.filters, raw, age == 0)


@inner_kernel
def _bone(pose: Floats, joint: int, parent: int) -> Vector:
    return minus(joint_at(pose, joint), joint_at(pose, parent))


@inner_kernel
def _middle(pose: Floats, left: int) -> Vector:
    return midway(joint_at(pose, left), joint_at(pose, left + 1))


@inner_kernel
def _limb_length(pose: Floats, root: int, middle: int, end: int, unseen: float) -> float:
    total = 0.0
    for side in range(2):
        upper, lower = length(_bone(pose, middle + side, root + side)), length(_bone(pose, end + side, middle + side))
        total += upper + lower if min(upper, lower) > SHORTEST_BONE else unseen
    return total / 2


@inner_kernel
def _sizes(memory: Values, pose: Floats, age: int, crouched: bool) -> None:
    rate = max(_SIZE_RATE, 1 / (age + 1))
    memory[_WIDTH] += rate * (max(length(_bone(pose, SHOULDER + 1, SHOULDER)), _NARROWEST) - memory[_WIDTH])
    memory[_ARM] += rate * (_limb_length(pose, SHOULDER, ELBOW, HAND, _ARM_IN_WIDTHS * memory[_WIDTH]) - memory[_ARM])
    rate = 0.0 if crouched and age else rate
    memory[_LEG] += rate * (_limb_length(pose, HIP, KNEE, FOOT, _LEG_IN_WIDTHS * memory[_WIDTH]) - memory[_LEG])


@inner_kernel
def _trail(memory: Values, at: int, middle: Vector, rate: float) -> float:
    """Moves a remembered place towards the body, and says how far away it was."""
    x, z = middle[0] - memory[at], middle[2] - memory[at + 1]
    memory[at] += rate * x
    memory[at + 1] += rate * z
    return math.hypot(x, z)


@inner_kernel
def _place(raw: Values, memory: Values, middle: Vector, age: int) -> None:
    raw[_X], _, raw[_Z] = middle
    if age == 0:
        for at in range(_RECENT_X, _SPOT_Z, 2):
            memory[at], _, memory[at + 1] = middle
    raw[_SPEED] = _trail(memory, _RECENT_X, middle, _PLACE_RATE) * _PLACE_RATE * FRAME_RATE
    raw[_TRAVEL] = _trail(memory, _SPOT_X, middle, _SPOT_RATE)


@inner_kernel
def _level(state: Measures, age: int) -> None:
    seen, memory = state.resampler.pose, state.memory
    hips, shoulders, before = _middle(seen, HIP), _middle(seen, SHOULDER), state.tilt[0]
    _place(state.raw, memory, midway(hips, shoulders), age)
    tilt = estimate_tilt(state.tilt, minus(hips, _middle(seen, FOOT)), minus(shoulders, hips), memory[_LEG], age == 0)
    cos, sin = math.cos(tilt), math.sin(tilt)
    for joint in range(len(seen)):
        x, y, z = joint_at(seen, joint)
        state.pose[joint, 0], state.pose[joint, 1], state.pose[joint, 2] = x, y * cos + z * sin, z * cos - y * sin
    # A new estimate turns the whole room, which is no movement of the body.
    lift = hips[1] * (cos - math.cos(before)) + hips[2] * (sin - math.sin(before))
    memory[_STANDING] += lift
    memory[_ANCHOR_Y] += lift


@inner_kernel
def _ahead(vector: Vector, right: Vector) -> float:
    """How far a vector points the way that the person faces."""
    return vector[0] * right[2] - vector[2] * right[0]


@inner_kernel
def _trunk(raw: Values, pose: Floats) -> tuple[Vector, Vector]:
    """Returns two unit vectors: to the person's right, level with the floor, and up the spine."""
    hips, shoulders = _middle(pose, HIP), _middle(pose, SHOULDER)
    across = _bone(pose, SHOULDER + 1, SHOULDER)
    width = math.hypot(across[0], across[2])
    right = (across[0] / width, 0.0, across[2] / width) if width > SHORTEST_BONE else (1.0, 0.0, 0.0)
    # A spine curves as it bends, so the head shows more of a bend than the shoulders do.
    spine = direction(minus(midway(shoulders, joint_at(pose, HEAD)), hips), 1.0)
    raw[_TURN] = math.degrees(math.atan2(right[2], right[0]))
    raw[_LEAN] = 90 - degrees_between(spine, right)
    raw[_BOW] = math.degrees(math.atan2(_ahead(spine, right), spine[1]))
    return right, spine


@inner_kernel
def _legs(raw: Values, pose: Floats, right: Vector, spine: Vector) -> float:
    """Returns the signal in which footsteps are counted."""
    lowest, swing, feet_forward = 1.0, 0.0, 0.0
    for side in range(2):
        thigh = direction(_bone(pose, KNEE + side, HIP + side), -1.0)
        shin = direction(_bone(pose, FOOT + side, KNEE + side), -1.0)
        raw[_HIP + side], raw[_KNEE + side] = degrees_between(thigh, spine), 180 - degrees_between(thigh, shin)
        stride = midway(thigh, shin)
        raw[_FOOT_UP + side], lowest = stride[1], min(lowest, stride[1])
        feet_forward += _ahead(stride, right) / 2
        # A depth sensor sees a knee come forward much better than it sees a foot leave the floor.
        swing += (0.5 - side) * (_ahead(thigh, right) + thigh[1] + stride[1])
    for side in range(2):
        raw[_FOOT_UP + side] -= lowest
    raw[_FEET_FORWARD] = feet_forward - _ahead(spine, right) / 3  # the body's weight is a third of a leg up the spine
    return swing


@inner_kernel
def _height(raw: Values, memory: Values, pose: Floats, age: int, feet_seen: bool) -> None:
    """Sensors lose folded legs but not the hips, so the legs only help to learn how high the hips stand."""
    hips, leg = _middle(pose, HIP)[1], memory[_LEG]
    above_feet = (hips - min(pose[FOOT, 1], pose[FOOT + 1, 1])) / leg
    sunk = _UPRIGHT - above_feet if feet_seen and above_feet < _BENT else 0.0
    error = hips + sunk * leg - memory[_STANDING]
    rate = _STANDING_RATE if sunk == 0 and (feet_seen or error > 0) else _SETTLING_RATE
    most = _STANDING_SPEED * leg + _SLOPE * raw[_SPEED] / FRAME_RATE
    may_sink = max(raw[_KNEE], raw[_KNEE + 1]) > _STRAIGHT_KNEE
    memory[_STANDING] += clipped(rate * error, -most if may_sink else -_SINKING_SPEED * leg, most) if age else error
    raw[_RISE] = (hips - memory[_STANDING]) / leg
    raw[_CROUCH] = clipped(-raw[_RISE] / _SQUAT, 0.0, 1.0)


@inner_kernel
def _arms(raw: Values, memory: Values, pose: Floats, right: Vector, spine: Vector, age: int) -> None:
    for side in range(2):
        upper = direction(_bone(pose, ELBOW + side, SHOULDER + side), -1.0)
        lower = direction(_bone(pose, HAND + side, ELBOW + side), -1.0)
        raw[_ELBOW + side] = 180 - degrees_between(upper, lower)
        raw[_SHOULDER + side] = 180 - degrees_between(upper, spine)
        reach = midway(upper, lower)
        raw[_OUT + side], raw[_UP + side] = (2 * side - 1) * dot(reach, right), reach[1]
        raw[_FORWARD + side] = _ahead(reach, right)
        squared = 0.0
        for index in range(side, 6, 2):
            change = (_REACH_RATE if age else 1.0) * (raw[_OUT + index] - memory[_RECENT_REACH + index])
            memory[_RECENT_REACH + index] += change
            squared += change * change
        raw[_HAND_SPEED + side] = math.sqrt(squared) * FRAME_RATE if age else 0.0
        raw[_TO_HEAD + side] = length(_bone(pose, HAND + side, HEAD)) / memory[_ARM]
    raw[_HAND_GAP] = length(_bone(pose, HAND + 1, HAND)) / memory[_ARM]


@inner_kernel
def _pointers(raw: Values, memory: Values, pose: Floats, age: int) -> None:
    """The box stays square to the sensor, as the screen does, and ignores the shoulders' small movements."""
    shoulders, arm = _middle(pose, SHOULDER), memory[_ARM]
    x, y = shoulders[0] - memory[_ANCHOR_X], shoulders[1] - memory[_ANCHOR_Y]
    rate = _BOX_RATE * clipped(math.hypot(x, y) / (_BOX_SLACK * arm) - 1, 0.0, 1.0) if age else 1.0
    memory[_ANCHOR_X] += rate * x
    memory[_ANCHOR_Y] += rate * y
    for side in range(2):
        hand, outwards = joint_at(pose, HAND + side), 2 * side - 1
        x = (hand[0] - memory[_ANCHOR_X] - outwards * memory[_WIDTH] / 2) / arm
        y = (hand[1] - memory[_ANCHOR_Y]) / arm
        raw[_POINTER_X + side] = clipped(0.5 + (x - outwards * _BOX_OUT) / _BOX_WIDTH, 0.0, 1.0)
        raw[_POINTER_Y + side] = clipped(0.5 - (y - _BOX_UP) / _BOX_HEIGHT, 0.0, 1.0)
        deepest = math.sqrt(max(1 - x * x - y * y, _LEAST_DEPTH**2))
        raw[_PUSH + side] = clipped((shoulders[2] - hand[2]) / arm / deepest, 0.0, 1.0)
        raw[_ACTIVE + side] = raw[_UP + side] > (_RESTING if age and raw[_ACTIVE + side] else _POINTING)
