"""What a tracker makes of a body: a tilted view, biased and noisy joints, lost limbs, smoothing and slow frames."""

import numpy as np
from numpy.random import Generator

from gestured_drivers.motion.actor import Numbers, interpolated, wander
from gestured_drivers.motion.kinematics import rotated
from gestured_drivers.skeleton import NITE

_HEAD, _NECK, _TORSO = (NITE.joints.index(name) for name in ("Head", "Neck", "Torso"))
_SHOULDERS, _ELBOWS, _HANDS, _HIPS, _KNEES, _FEET = (
    slice(NITE.side(part, "Left"), NITE.side(part, "Right") + 1)
    for part in ("Shoulder", "Elbow", "Hand", "Hip", "Knee", "Foot")
)
_LIMBS = [
    (middle.start + side, end.start + side) for middle, end in ((_ELBOWS, _HANDS), (_KNEES, _FEET)) for side in (0, 1)
]
_CAMERAS = 0.18  # the share of sensors


def _unit(vectors: Numbers) -> Numbers:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6))


def _snapping(rng: Generator, frames: int, hold: float, *shape: int) -> Numbers:
    """Noise that keeps a value for about `hold` frames, and then jumps to another."""
    changes = np.cumsum(rng.random(frames) < 1 / hold)
    return rng.standard_normal((changes[-1] + 1, *shape))[changes]


def _uncertainty(joints: Numbers, size: float, collapse: float) -> Numbers:
    """(frames, 15) from 0 to about 1: how hard each joint is to see. `collapse` is how much a deep bow adds."""
    hard = np.zeros(joints.shape[:2])
    for root, middle, end in ((_SHOULDERS, _ELBOWS, _HANDS), (_HIPS, _KNEES, _FEET)):
        end_on = (abs(_unit(joints[:, end] - joints[:, root])[..., 2]) - 0.75).clip(0) * 4
        hard[:, middle], hard[:, end] = end_on, 0.4 * end_on
    hands = joints[:, _HANDS]
    for neighbour in (hands[:, ::-1], joints[:, None, _HEAD], joints[:, None, _TORSO]):
        hard[:, _HANDS] += 0.5 * (1 - np.linalg.norm(hands - neighbour, axis=2) / 0.22).clip(0)
    hard[:, _HANDS] += (5 * (hands[..., 2] - joints[:, _SHOULDERS, 2])).clip(0, 0.8) * (
        hands[..., 1] > joints[:, None, _TORSO, 1]
    )
    side_on = (abs(_unit(joints[:, _SHOULDERS.start] - joints[:, _SHOULDERS.start + 1])[:, 2]) - 0.6).clip(0)
    hard += 8 * side_on[:, None] * (0.2 + (joints[..., 2] > joints[:, None, _TORSO, 2]))  # the far side is hidden
    hard[1:] += (12 * np.linalg.norm(np.diff(joints, axis=0), axis=2) / size - 0.9).clip(0, 1.5)  # it is blurred
    bowed = (0.72 - _unit(joints[:, _NECK] - joints[:, _TORSO])[:, 1]).clip(0, 0.7)
    hard[:, _HANDS] += 0.5 * (hands[..., 1] > joints[:, None, _HEAD, 1])
    return np.asarray(hard + collapse * bowed[:, None])


def _through_a_camera(joints: Numbers, rng: Generator, size: float) -> Numbers:
    """A pose model has to guess depth. It flattens the arms, takes them to reach forwards, and keeps hands apart."""
    upper, lower = joints[:, _ELBOWS] - joints[:, _SHOULDERS], joints[:, _HANDS] - joints[:, _ELBOWS]
    for bones, forwards in ((upper, 0.06), (lower, 0.12)):
        bones[..., 2] *= rng.uniform(0.5, 0.95)
        bones[..., 2] += size * (
            0.05 * rng.random() * wander(rng, len(joints), rng.uniform(4, 20), 2) - rng.uniform(0, forwards)
        )
    lower += size * rng.uniform(0.1, 1) * rng.normal(0, (0.008, 0.009, 0.015), lower.shape)
    lower[..., 0] += size * rng.uniform(0, 0.05) * np.array([-1, 1]) * (lower[..., 0] * (1, -1) > 0)
    joints = joints.copy()
    joints[:, _ELBOWS] = joints[:, _SHOULDERS] + upper
    joints[:, _HANDS] = joints[:, _ELBOWS] + lower
    return joints


def _warped(joints: Numbers, rng: Generator, metres: tuple[float, float, float]) -> Numbers:
    """A tracker's error depends on the pose, so it comes back whenever an arm passes through the same place."""
    reach = joints[:, _HANDS] - joints[:, _SHOULDERS]
    waves = np.sin((reach * np.array([[-1, 1, 1], [1, 1, 1]])) @ rng.normal(0, 5, (3, 6)) + rng.uniform(0, 7, 6))
    errors = waves.reshape(-1, 2, 2, 3) * metres * np.array([[-1, 1, 1], [1, 1, 1]])[:, None] * rng.random()
    joints = joints.copy()
    joints[:, _ELBOWS] += errors[:, :, 0]
    joints[:, _HANDS] += 0.7 * errors[:, :, 1]
    return joints


def _misread(joints: Numbers, rng: Generator) -> Numbers:
    """A depth tracker takes a back for a front, and lets a limb hang when it is hidden or points at the sensor."""
    away = joints[:, _SHOULDERS.start, 0] > joints[:, _SHOULDERS.start + 1, 0]
    joints = np.where(away[:, None, None], joints[:, NITE.opposites], joints)
    overhead = joints[:, _HANDS, 1].max(axis=1) > joints[:, _NECK, 1]  # then a hand may be taken for the head
    stretched = overhead * _snapping(rng, len(joints), rng.uniform(4, 30)).clip(0) * rng.exponential(0.04)
    joints[:, : _TORSO + 1, 1] += stretched[:, None]
    upper, lower = joints[:, _KNEES] - joints[:, _HIPS], joints[:, _FEET] - joints[:, _KNEES]
    end_on = (_unit(upper + lower)[..., 2] < -rng.uniform(0.8, 1.15)) & (_snapping(rng, len(joints), 5, 2) > -0.6)
    behind = joints[:, _HANDS, 2] - joints[:, None, _NECK, 2] > rng.uniform(0.12, 0.6)
    for middle, end, hidden in ((_KNEES, _FEET, end_on), (_ELBOWS, _HANDS, behind)):
        length = np.linalg.norm(joints[:, end] - joints[:, middle], axis=2, keepdims=True)
        guess = joints[:, middle] + length * _unit(0.6 * _snapping(rng, len(joints), 6, 2, 3) - (0, 1, 0.3))
        joints[:, end] = np.where(hidden[..., None], guess, joints[:, end])
    return joints


def _guess_legs(joints: Numbers, rng: Generator, seated: bool) -> None:
    """Behind furniture, or at the edge of the view: they stray, snap between guesses, or are not there at all."""
    frames, kind = len(joints), rng.random()
    if kind < 0.2:
        joints[:, _KNEES] = joints[:, _FEET] = joints[:, _HIPS]
        return
    if seated and rng.random() < 0.35:  # they are taken to hang, as if the person stood
        joints[:, _KNEES], joints[:, _FEET] = joints[:, _HIPS] - (0, 0.4, 0), joints[:, _HIPS] - (0, 0.8, 0)
    for knee, foot in _LIMBS[2:]:
        hold = rng.lognormal(2.8, 0.8) + 1
        if kind < 0.6:
            snaps = _snapping(rng, frames, hold, 7)
            lift = (snaps[:, :1] > 0) * abs(snaps[:, 1:2]) * np.array([0, 0.25, -0.35])  # mostly forwards and up
            errors = np.stack([lift, 2 * lift], axis=1) + rng.uniform(0, 0.12) * snaps[:, 1:].reshape(-1, 2, 3)
        else:
            errors = _snapping(rng, frames, hold / 3, 2, 3) + wander(rng, frames, rng.uniform(5, 30), 2, 3)
            errors = rng.uniform(0.02, 0.16) * np.cumsum(errors, axis=1)
        joints[:, [knee, foot]] += errors


def confused(joints: Numbers, rng: Generator) -> Numbers:
    """A tracker that is given furniture or a held object for a limb flickers between a few guesses for seconds."""
    frames, joints = len(joints), joints.copy()
    aside, _, back = _unit(joints[:, _NECK] - joints[:, _TORSO]).T
    lying = np.hypot(aside, back.clip(0)) > rng.uniform(0.55, 0.9)
    parts = [list(limb) for limb in _LIMBS] + [[_HEAD, _NECK, _SHOULDERS.start, _SHOULDERS.start + 1]]
    for part, chance in zip(parts, (0.6, 0.6, 0.4, 0.4, 0.15), strict=True):
        during = lying | ((_snapping(rng, frames, 120) > -0.5) & (rng.random() < chance))
        guesses = rng.normal(0, rng.uniform(0.03, 0.2), (3, 1, 3)) + rng.normal(0, 0.04, (3, len(part), 3))
        guesses[0], guesses[:, 0] = 0, guesses[:, 0] * rng.random()
        chosen = np.digitize(_snapping(rng, frames, np.exp(rng.uniform(0.7, 3))), (0, 0.8))
        joints[:, part] += (during * (1 + lying))[:, None, None] * guesses[chosen]
    return joints


def observed(joints: Numbers, rng: Generator, *, stance: str = "standing", severity: float = 1.0) -> Numbers:
    """Takes and gives (frames, 15, 3) metres. A recording that has a tracker's faults already needs less `severity`.

    Legs are guessed only in a `stance` other than standing, since nothing could be learnt about a kick from them.
    """
    frames, count = joints.shape[:2]
    size = np.linalg.norm(joints[0, _NECK] - joints[0, _TORSO]) / 0.24
    noisy = severity * min(rng.lognormal(-0.35, 0.7), 2.5)
    axes = (1, 1, rng.choice([1, 1, 2.5]))
    if rng.random() < _CAMERAS * severity:
        joints = _warped(_through_a_camera(joints, rng, size), rng, (0.03 * size, 0.04 * size, 0.14 * size))
    elif rng.random() < 0.6 * severity:
        joints = _warped(_misread(joints, rng), rng, (0.04 * size, 0.04 * size, 0.05 * size))
    offsets = rng.normal(0, 0.014 * size, (count, 3))
    errors = offsets + 0.7 * (offsets[NITE.opposites] * (-1, 1, 1))
    errors = errors + axes * (0.008 * noisy * wander(rng, frames, rng.uniform(8, 40), count, 3))
    errors += 0.0025 * noisy * rng.standard_normal(joints.shape)
    guesses = _snapping(rng, frames, np.exp(rng.uniform(0.2, 2.5)), count, 3)
    joints = (
        joints
        + errors
        + noisy * rng.uniform(0.005, 0.045) * _uncertainty(joints, size, rng.choice([2, 4, 20]))[..., None] * guesses
    )

    for _ in range(rng.poisson(noisy * frames / 130)):  # a limb is lost: it sticks, or jumps away
        first, limb = rng.integers(frames), list(_LIMBS[rng.integers(len(_LIMBS))][rng.integers(2) :])
        lost = slice(first, first + int(rng.lognormal(0.9, 0.7)) + 1)
        joints[lost, limb] = (
            joints[first, limb] if rng.random() < 0.4 else joints[lost, limb] + rng.normal(0, 0.14, (len(limb), 3))
        )
    if stance != "standing" and rng.random() < (0.3 if stance == "walking" else 0.7):
        _guess_legs(joints, rng, seated=stance != "walking")

    if rng.random() < 0.2:  # 10 or 15 frames a second
        every = rng.choice([2, 2, 3])
        joints = interpolated(joints[::every], np.arange(frames) / every)
    for _ in range(rng.integers(3)):  # the tracker's own smoothing
        joints[1:] += rng.uniform(0.1, 0.45) * (joints[:-1] - joints[1:])
    pitch = rng.normal(0, 0.1) if rng.random() < 0.9 else rng.uniform(-0.8, 0.8)
    return rotated(rotated(joints, pitch, 1, 2), rng.normal(0, 0.025), 0, 1)
