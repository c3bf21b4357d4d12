"""Stick figures whose angles are known, for the tests of measures and poses."""

import numpy as np
from scipy.spatial.transform import Rotation

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import NITE
from gestured_models.body.measure_names import MEASURES
from gestured_models.poses.detector import measures_of

ARM, LEG, HALF_WIDTH = 0.56, 0.84, 0.18
DOWN, UP = (0, -1, 0), (0, 1, 0)
OUT, FORWARD = (1, 0, 0), (0, 0, 1)


def figure(*, lean=0, bow=0, turn=0, squat=0, knees=(0, 0), left=(DOWN, DOWN), right=(DOWN, DOWN), at=(0, 0, 2.5)):
    """(15, 3) metres. Angles are degrees. An arm is the direction of each of its bones: outwards, up and forwards.

    `squat` bends both legs over the feet, and `knees` lifts each thigh.
    """
    trunk = Rotation.from_euler("zx", (-lean, -bow), degrees=True)
    hips = np.array([0, LEG * np.cos(np.radians(squat)), 0])
    joints = {name: hips + trunk.apply((0, up, 0)) for name, up in (("Torso", 0.24), ("Neck", 0.48), ("Head", 0.72))}
    for side, sign, arm, lift in (("Left", -1, left, knees[0]), ("Right", 1, right, knees[1])):
        place = joints[f"{side}Shoulder"] = hips + trunk.apply((sign * HALF_WIDTH, 0.48, 0))
        for name, bone in zip(("Elbow", "Hand"), arm, strict=True):
            place = joints[side + name] = place + np.multiply(bone, (sign, 1, -1)) / np.linalg.norm(bone) * ARM / 2
        place = joints[f"{side}Hip"] = hips + np.array([sign * 0.1, 0, 0])
        for name, angle in zip(("Knee", "Foot"), np.radians((squat + lift, -squat)), strict=True):
            place = joints[side + name] = place - np.array([0, np.cos(angle), np.sin(angle)]) * LEG / 2
    return Rotation.from_euler("y", -turn, degrees=True).apply([joints[name] for name in NITE.joints]) + at


def filmed(poses, fps=30):
    return Recording.of_one_body(NITE, np.arange(len(poses)) / fps, np.array(poses, np.float32))


def holding(seconds=2.0, **pose):
    """Stands for a second, holds the pose, and stands for a second more."""
    return filmed([figure()] * 30 + [figure(**pose)] * round(30 * seconds) + [figure()] * 30)


def measured(recording):
    """Each measure's (frames,) values by its name."""
    return dict(zip(MEASURES, measures_of(recording).T, strict=True))
