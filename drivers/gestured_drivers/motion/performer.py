"""A procedural person with fixed bone lengths, who performs the starter gestures. No accuracy figure uses it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.errors import InputError
from gestured_drivers.recording import Label, Recording
from gestured_drivers.skeleton import KINECT2

Numbers = NDArray[np.float64]
Key = tuple[float, float, float, float]  # seconds, then x outwards, y up and z behind, in lengths of the limb

FPS = 30
_UPPER_ARM, _FOREARM, _HAND, _THIGH, _SHIN, _TRUNK = 0.28, 0.24, 0.07, 0.43, 0.40, 0.50  # metres
_NOISE = 0.002  # metres, as a Kinect's at two and a half metres
_REST = {
    "hand": (0.12, -0.97, -0.12),
    "other hand": (0.12, -0.97, -0.12),
    "foot": (0.04, -0.99, 0.03),
    "head": (0, 1, 0),
}

_WAVE: list[Key] = [
    *((0.4, 0.92, 0.1, -0.25), (0.7, 0.45, 0.82, -0.25), (1.0, -0.3, 0.85, -0.25), (1.5, 0.7, 0.62, -0.25)),
    *((2.0, -0.3, 0.85, -0.25), (2.4, 0.6, 0.7, -0.25), (2.7, 0.92, -0.1, -0.2)),
]
_CLAP: list[Key] = [(0.45 + 0.22 * beat, (0.15, -0.3)[beat % 2], -0.25, -0.68) for beat in range(6)]
_GUARD = (-0.05, -0.35, -0.5)

# Where each part passes on its way from rest to rest. The right side leads.
MOVES: dict[str, dict[str, list[Key]]] = {
    "wave": {"hand": _WAVE},
    "clap": {"hand": _CLAP, "other hand": _CLAP},
    "kick": {"foot": [(0.3, 0.05, -0.7, -0.3), (0.6, 0.05, -0.35, -0.92), (0.9, 0.05, -0.75, -0.4)]},
    "sweep": {
        "hand": [
            (0.6, -0.5, -0.05, -0.7),
            (0.9, -0.55, 0.05, -0.65),
            (1.35, 0.2, 0.05, -0.96),
            (1.8, 0.95, 0, -0.25),
            (2.1, 0.9, -0.3, -0.15),
        ]
    },
    "punch": {
        "hand": [
            (0.35, *_GUARD),
            (0.55, -0.07, 0.03, -0.55),
            (0.67, 0, 0.29, -0.97),
            (0.92, 0.1, 0.25, -0.95),
            (1.22, *_GUARD),
        ],
        "other hand": [(0.35, -0.08, -0.6, -0.5), (0.85, -0.08, -0.78, -0.3), (1.3, 0, -0.6, -0.5)],
    },
    "wave_both": {"hand": _WAVE, "other hand": _WAVE},
    "draw_x": {
        "hand": [
            (0.63, -0.3, 0.4, -0.82),
            (1.21, 0.35, -0.68, -0.58),
            (1.66, 0.38, 0.45, -0.76),
            (2.25, -0.35, -0.62, -0.62),
        ]
    },
    "side_kick": {
        "foot": [(0.3, 0.35, -0.85, -0.05), (0.6, 0.85, -0.5, -0.05), (0.9, 0.45, -0.85, 0)],
        "head": [(0.3, -0.1, 1, 0), (0.6, -0.3, 0.95, 0), (0.9, -0.15, 1, 0)],
    },
    "throw": {
        "hand": [
            (0.5, 0.3, 0.1, -0.45),
            (0.9, 0.25, 0.55, 0.15),
            (1.15, 0.1, 0.75, -0.5),
            (1.4, 0, 0.05, -0.97),
            (1.65, 0, -0.7, -0.65),
        ]
    },
    "draw_tick": {
        "hand": [
            (0.7, -0.39, 0.2, -0.65),
            (1.2, 0.05, -0.8, -0.55),
            (1.75, 0.45, 0.55, -0.55),
            (2.05, 0.45, 0.75, -0.3),
            (2.55, 0.55, -0.3, -0.55),
        ]
    },
    "bend": {"head": [(0.5, 0, 0.8, -0.6), (1.0, 0, 0.25, -0.97), (1.3, 0, 0.25, -0.97), (1.8, 0, 0.8, -0.6)]},
    # None of the starter's, for trying `gestured teach`.
    "salute": {"hand": [(0.5, 0.7, -0.1, -0.3), (0.9, 0, 0.38, -0.2), (1.5, 0, 0.38, -0.2), (1.9, 0.7, -0.1, -0.3)]},
    "t_pose": {part: [(0.8, 0.99, 0, -0.05), (2.2, 0.99, 0, -0.05)] for part in ("hand", "other hand")},
}
STARTER_MOVES = tuple(MOVES)[:-2]
_RETURN = 0.5  # seconds from the last key back to rest


def _path(keys: list[Key], rest: tuple[float, float, float], seconds: Numbers) -> Numbers:
    """(frames, 3) through the keys, with the corners rounded as a limb's weight rounds them."""
    points = np.array([(0, *rest), *keys, (keys[-1][0] + _RETURN if keys else 1, *rest)])
    lags = np.linspace(-0.12, 0.12, 9)
    weights = np.hanning(11)[1:-1] / np.hanning(11).sum()
    return np.stack(
        [np.interp(seconds[:, None] + lags, points[:, 0], axis) @ weights for axis in points[:, 1:].T], axis=1
    )


def _unit(vectors: Numbers) -> Numbers:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def _limb(reach: Numbers, upper: float, lower: float, bends_to: Numbers) -> tuple[Numbers, Numbers]:
    """The two bones that put a limb's end at `reach`, given in lengths of the limb."""
    along, distance = _unit(reach), np.linalg.norm(reach, axis=1, keepdims=True).clip(0.2, 0.999) * (upper + lower)
    run = (upper**2 - lower**2 + distance**2) / (2 * distance)
    aside = _unit(bends_to - (along @ bends_to)[:, None] * along)
    first = along * run + aside * np.sqrt(upper**2 - run**2)
    return first, along * distance - first


def _pose(paths: dict[str, Numbers]) -> Numbers:
    """(frames, 25, 3) metres from the base of the spine."""
    spine = _unit(paths["head"])
    joints = {"SpineBase": 0 * spine, "SpineMid": 0.55 * _TRUNK * spine, "SpineShoulder": _TRUNK * spine}
    joints |= {"Neck": (_TRUNK + 0.07) * spine, "Head": (_TRUNK + 0.22) * spine}
    standing = np.broadcast_to(_REST["foot"], spine.shape)
    for side, sign, hand, foot in (
        ("Left", -1, paths["other hand"], standing),
        ("Right", 1, paths["hand"], paths["foot"]),
    ):
        outwards = np.array([sign, 1, 1])
        upper_arm, forearm = _limb(hand * outwards, _UPPER_ARM, _FOREARM, np.array([0.6, -0.75, 0.45]) * outwards)
        thigh, shin = _limb(foot * outwards, _THIGH, _SHIN, np.array([0, 0.5, -1]))
        for joint, parent, bone in (
            ("Shoulder", "SpineShoulder", np.array([0.18 * sign, -0.03, 0])),
            ("Elbow", "Shoulder" + side, upper_arm),
            ("Wrist", "Elbow" + side, forearm),
            ("Hand", "Wrist" + side, _HAND * _unit(forearm)),
            ("HandTip", "Hand" + side, _HAND * _unit(forearm)),
            ("Thumb", "Wrist" + side, _HAND * _unit(forearm + np.array([-0.1 * sign, 0, -0.1]))),
            ("Hip", "SpineBase", np.array([0.09 * sign, -0.02, 0])),
            ("Knee", "Hip" + side, thigh),
            ("Ankle", "Knee" + side, shin),
            ("Foot", "Ankle" + side, np.array([0.02 * sign, -0.05, -0.12])),
        ):
            joints[joint + side] = joints[parent] + bone
    return np.stack([joints[name] for name in KINECT2.joints], axis=1)


def check_moves(moves: Sequence[str]) -> None:
    if unknown := [move for move in moves if move not in MOVES]:
        raise InputError(f"the synthetic performer knows no {unknown[0]!r}: choose from {', '.join(MOVES)}")


def perform(moves: Sequence[str], *, seed: int = 0, pause: float = 1.5, x: float = 0.0) -> Recording:
    """A labelled recording of the moves, with `pause` seconds of standing around each, `x` metres to the side."""
    check_moves(moves)
    rng = np.random.default_rng(seed)
    poses, labels, frames = [], [], 0
    for move in moves or [""]:
        keys, tempo, size = MOVES.get(move, {}), rng.uniform(0.92, 1.08), rng.uniform(0.96, 1.0)
        seconds = max((part[-1][0] + _RETURN for part in keys.values()), default=0) / tempo
        times = (np.arange(round((pause + seconds) * FPS)) / FPS - pause * 2 / 3) * tempo
        paths = {part: rest + size * (_path(keys.get(part, []), rest, times) - rest) for part, rest in _REST.items()}
        poses.append(_pose(paths))
        start = frames / FPS + pause * 2 / 3
        labels += [Label(move, start, start + seconds)] if move else []
        frames += len(times)
    positions = (
        np.concatenate(poses) + np.array([x, -0.05, 2.5]) + rng.normal(0, _NOISE, (frames, len(KINECT2.joints), 3))
    )
    recording = Recording.of_one_body(KINECT2, np.arange(frames) / FPS, positions.astype(np.float32))
    return replace(recording, labels=tuple(labels), name="synthetic")
