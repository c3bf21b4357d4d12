"""What the shape of a body says about the numbers that describe it: their unit, axes and order."""

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.errors import InputError
from gestured_drivers.files.hints import METRES_PER_UNIT
from gestured_drivers.skeleton import Layout

Numbers = NDArray[np.float64]

_UPPER_ARM = (0.12, 0.5)  # metres, from a small child to a bad guess at a tall adult
_NEARLY_ALWAYS = 0.9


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
    neck = _joint(layout, positions, "Head") - shoulders.mean(axis=0)
    depth = _median(np.ptp(_pair(layout, positions, "Hand")[..., 2] - shoulders[..., 2], axis=0))
    flat = depth < arm / 2000 and arm > 3
    if _share(-neck[:, 1], arm / 4) > _NEARLY_ALWAYS or flat:
        cause = "have no depth to match" if flat else "have y pointing down"
        raise InputError(
            f"its coordinates {cause}, so they are pixels of an image, not positions in the room: "
            "save the camera-space joints (metres or millimetres) instead"
        )
    unit = unit or ("m" if arm < 3 else "mm")
    if (unit != "m" and not _UPPER_ARM[0] < arm * METRES_PER_UNIT[unit] < _UPPER_ARM[1]) or (arm > 3 and unit == "m"):
        raise InputError(
            f"an upper arm measures {arm:.0f} in it, which is neither metres nor millimetres: if these are "
            "pixels, save the camera-space joints instead; if centimetres, run gestured convert with --unit cm"
        )
    trunk = shoulders.mean(axis=0) - _pair(layout, positions, "Hip").mean(axis=0)
    if _share(trunk[:, 2] - 3 * np.abs(trunk[:, :2]).sum(axis=1), 0) > _NEARLY_ALWAYS:
        raise InputError("its z axis points up: swap the columns so that y is up and z is the distance")
    across = shoulders[1, :, 0] - shoulders[0, :, 0]
    # Some engines turn x or z round. The names of the joints, and a distance that is negative, give it away.
    flips = [_share(-across, arm / 4) > _NEARLY_ALWAYS, False, _median(shoulders[..., 2]) < -2 * arm]
    return np.where(flips, -1.0, 1.0) * METRES_PER_UNIT[unit]


def jumps_about(layout: Layout, positions: Numbers) -> bool:
    """Whether rows that are meant to show one person show several in turn."""
    steps = np.linalg.norm(np.diff(_pair(layout, positions, "Shoulder"), axis=1), axis=2)
    arm = upper_arm(layout, positions)
    two_apart = np.linalg.norm(
        _pair(layout, positions[2:], "Shoulder") - _pair(layout, positions[:-2], "Shoulder"), axis=2
    )
    return _median(steps) > max(arm, 4 * _median(two_apart)) or _share(steps, 4 * arm) > 0.4


def is_plausible(layout: Layout, positions: Numbers) -> bool:
    """Whether a sample of (frames, joints, 3), in any unit, is someone upright with a person's proportions."""
    arm = upper_arm(layout, positions)
    if not arm > 0:
        return False
    shoulders, elbows, hands, hips = (_pair(layout, positions, part) for part in ("Shoulder", "Elbow", "Hand", "Hip"))
    neck, trunk = _joint(layout, positions, "Head") - shoulders.mean(axis=0), (shoulders - hips).mean(axis=0)
    in_arms = (  # each a bone, or a pair of them, with its least and greatest length in upper arms
        (elbows - shoulders, 0.7, 1.4),
        (hands - elbows, 0.6, 1.9),
        (np.diff(shoulders, axis=0), 0.7, 2.2),
        (neck[None], 0.4, 1.8),
    )
    lengths = [(np.linalg.norm(bone, axis=1) / arm, least, most) for bones, least, most in in_arms for bone in bones]
    proportioned = all(_share(np.minimum(size - least, most - size), 0) > 0.6 for size, least, most in lengths)
    upright = all(not abs(_median(part[:, 1])) < 0.7 * _median(np.linalg.norm(part, axis=1)) for part in (neck, trunk))
    left_is_left = _median(shoulders[1, :, 0] - shoulders[0, :, 0]) > -arm / 4
    away = _median(shoulders[..., 2]) > -arm and _median(np.abs(np.diff(shoulders[..., 1], axis=0))) < arm / 2
    return proportioned and upright and left_is_left and away and not _median(neck[:, 1] * trunk[:, 1]) < 0
