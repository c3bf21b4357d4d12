"""What the shape of a body says about the numbers that describe it: their unit, axes and order."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from gestured_drivers.errors import InputError
from gestured_drivers.files.hints import METRES_PER_UNIT
from gestured_drivers.skeleton import AZURE, Floats, Layout

Numbers = NDArray[np.float64]

_UPPER_ARM = (0.12, 0.5)  # metres, from a small child to a bad guess at a tall adult
_NEARLY_ALWAYS = 0.9
_LEAP, _LEAPS = 0.25, 16  # metres from one row to the next; and more in a row than a tracker's errors make
_AZURE_TO_SDK = (-1.0, -1.0, 1.0)  # its x is to the sensor's right, and its y points down
# Metres. These are far wider than people vary, because a tracker that guesses makes limbs long and short.
_POSSIBLE = {"upper arms": (0.07, 0.7), "forearms": (0.05, 0.9), "shoulders": (0.05, 0.9)}


def _joint(layout: Layout, positions: Numbers, part: str, side: str = "") -> Numbers:
    """(frames, 3), NaN where it is missing."""
    found = positions[:, layout.side(part, side)]
    return np.where((np.abs(found) < 1e9).all(axis=1, keepdims=True) & found.any(axis=1, keepdims=True), found, np.nan)


def _pair(layout: Layout, positions: Numbers, part: str) -> Numbers:
    return np.stack([_joint(layout, positions, part, side) for side in ("Left", "Right")])


def _median(values: Numbers) -> float:
    known = values[np.isfinite(values)]
    return float(np.median(known)) if len(known) else np.nan


def _share(values: Numbers, above: float) -> float:
    known = values[np.isfinite(values)]
    return float((known > above).mean()) if len(known) else 0.0


def upper_arm(layout: Layout, positions: Numbers) -> float:
    """Its usual length, or NaN if nobody is there."""
    arms = _pair(layout, positions, "Elbow") - _pair(layout, positions, "Shoulder")
    return _median(np.linalg.norm(arms, axis=2))


def to_sdk_axes(layout: Layout, positions: Numbers, unit: str | None) -> Numbers:
    """(3,) factors that turn a sample of (frames, joints, 3) into metres in the SDK's axes."""
    arm = upper_arm(layout, positions)
    if not arm > 0:
        return np.full(3, METRES_PER_UNIT[unit or "m"])
    shoulders = _pair(layout, positions, "Shoulder")
    neck, trunk = _neck_and_trunk(layout, positions)
    depth = _median(np.ptp(_pair(layout, positions, "Hand")[..., 2] - shoulders[..., 2], axis=0))
    flat = depth < arm / 2000 and arm > 3
    upside_down = _share(-neck[:, 1], arm / 4) > _NEARLY_ALWAYS
    if flat:
        raise InputError("its joints have no depth to match, as pixels have not: save the camera-space joints instead")
    if upside_down and layout is not AZURE:
        raise InputError(
            "its y axis points down: if these are pixels, save the camera-space joints instead; otherwise negate y"
        )
    metres = METRES_PER_UNIT[unit or _unit_of(arm)]
    _require_possible(layout, positions, metres)
    if _share(trunk[:, 2] - 3 * np.abs(trunk[:, :2]).sum(axis=1), 0) > _NEARLY_ALWAYS:
        raise InputError("its z axis points up: swap the columns so that y is up and z is the distance")
    if upside_down:
        return metres * np.array(_AZURE_TO_SDK, np.float64)
    # Some engines turn x or z round. A negative distance gives z away. Sides that are swapped give x away, unless
    # the elbows bend away from the sensor: then the person has their back to it.
    z = -1.0 if _median(shoulders[..., 2]) < -2 * arm else 1.0
    forearms = _pair(layout, positions, "Hand") - _pair(layout, positions, "Elbow")
    swapped = _share(shoulders[0, :, 0] - shoulders[1, :, 0], arm / 4) > _NEARLY_ALWAYS
    x = -1.0 if swapped and not z * _median(forearms[..., 2]) > 0 else 1.0
    return metres * np.array([x, 1.0, z], np.float64)


def _unit_of(arm: float) -> str:
    if arm < 3:
        return "m"
    fits = [unit for unit, metres in METRES_PER_UNIT.items() if _UPPER_ARM[0] < arm * metres < _UPPER_ARM[1]]
    if fits != ["mm"]:
        raise InputError(
            f"an upper arm measures {arm:.0f} in it, which is neither metres nor millimetres: if these are pixels, "
            "save the camera-space joints instead; "
            + ("if centimetres, read it with `unit='cm'`" if fits else "otherwise scale them to metres")
        )
    return "mm"


def _require_possible(layout: Layout, positions: Numbers, metres: float) -> None:
    for (part, (least, most)), bones in zip(_POSSIBLE.items(), _arms_and_shoulders(layout, positions), strict=True):
        length = _median(np.linalg.norm(bones, axis=2)) * metres
        if length < least or length > most:
            raise InputError(
                f"its {part} measure {100 * length:.3g} cm, which is no body's: check the unit, and which values are "
                "which joint's"
            )


def _arms_and_shoulders(layout: Layout, positions: Numbers) -> tuple[Numbers, Numbers, Numbers]:
    """(bones, frames, 3) of the upper arms, of the forearms with the hands, and from shoulder to shoulder."""
    shoulders, elbows, hands = (_pair(layout, positions, part) for part in ("Shoulder", "Elbow", "Hand"))
    return elbows - shoulders, hands - elbows, np.diff(shoulders, axis=0)


def jumps_about(layout: Layout, positions: Floats) -> bool:
    """Whether rows that are meant to show one person show several in turn, for a while: they leap, and get nowhere."""
    shoulders = positions[:, [layout.side("Shoulder", side) for side in ("Left", "Right")]]
    places = shoulders[np.abs(shoulders).max(axis=2).min(axis=1) > 0].mean(axis=1)
    if len(places) <= _LEAPS:
        return False
    leaps = sliding_window_view(np.linalg.norm(np.diff(places, axis=0), axis=1), _LEAPS)
    gained = np.linalg.norm(places[_LEAPS:] - places[:-_LEAPS], axis=1)
    return bool(((leaps.min(axis=1) > _LEAP) & (gained < leaps.sum(axis=1) / 4)).any())


def _neck_and_trunk(layout: Layout, positions: Numbers) -> tuple[Numbers, Numbers]:
    shoulders, hips = (_pair(layout, positions, part).mean(axis=0) for part in ("Shoulder", "Hip"))
    return _joint(layout, positions, "Head") - shoulders, shoulders - hips


def has_proportions(layout: Layout, positions: Numbers) -> bool:
    """Whether a sample of (frames, joints, 3), in any unit, has a person's proportions."""
    arm = upper_arm(layout, positions)
    if not arm > 0:
        return False
    parts = (*_arms_and_shoulders(layout, positions), _neck_and_trunk(layout, positions)[0][None])
    in_arms = ((0.7, 1.4), (0.6, 1.9), (0.7, 2.2), (0.4, 1.8))  # the least and greatest length of each part
    for bones, (least, most) in zip(parts, in_arms, strict=True):
        for size in np.linalg.norm(bones, axis=2) / arm:
            if not _share(np.minimum(size - least, most - size), 0) > 0.6:
                return False
    return True


def is_plausible(layout: Layout, positions: Numbers) -> bool:
    """Whether it is also someone upright who faces the sensor."""
    if not has_proportions(layout, positions):
        return False
    arm, shoulders = upper_arm(layout, positions), _pair(layout, positions, "Shoulder")
    neck, trunk = _neck_and_trunk(layout, positions)
    upright = all(not abs(_median(part[:, 1])) < 0.7 * _median(np.linalg.norm(part, axis=1)) for part in (neck, trunk))
    left_is_left = _median(shoulders[1, :, 0] - shoulders[0, :, 0]) > -arm / 4 or layout is AZURE
    away = _median(shoulders[..., 2]) > -arm and _median(np.abs(np.diff(shoulders[..., 1], axis=0))) < arm / 2
    return upright and left_is_left and away and not _median(neck[:, 1] * trunk[:, 1]) < 0
