"""Finds gestures in motion capture by rule, since CMU describes only whole trials. Each rule is meant to be strict."""

import numpy as np
from scipy import ndimage, signal

from gestured_drivers.motion.actor import FPS, Cue
from gestured_models.body.channels import ELBOW, FOOT, HAND, HIP, KNEE, SHOULDER, TORSO

_SIDES = "left", "right"
_FALLING = -6.0  # metres a second squared; no leg is bearing a body that gathers speed downwards like this


def flights(poses, speed=0.3):
    """Spans in which the body falls freely, from going up at `speed` or more. A step up or down has none."""
    rise = np.gradient(poses[:, HIP : HIP + 2, 1].mean(axis=1)) * FPS
    for (flight,) in ndimage.find_objects(ndimage.label(np.gradient(rise) * FPS < _FALLING)[0]):
        if rise[flight.start] > speed and rise[flight.stop - 1] < -speed:
            yield flight.start / FPS, flight.stop / FPS


def jumps(poses):
    """Flights with both feet well off the floor, and without a run's speed."""
    for start, end in flights(poses, 0.6):
        during = poses[max(round(start * FPS) - 2, 0) : round(end * FPS)]
        feet, travel = during[:, FOOT : FOOT + 2, 1].min(axis=1), np.ptp(during[:, TORSO, ::2], axis=0).max()
        if feet.max() > max(feet[0], feet[-1]) + 0.05 and travel < 1.5 * (end - start) + 0.2:
            top = (start + end) / 2
            yield Cue("jump", "right", start - 0.7, top, top + 0.03, top + 0.4)


def _limbs(poses, root, middle, tip):
    """Each side's name, and its limb from root to tip in lengths of the limb."""
    for index, side in enumerate(_SIDES):
        joints = poses[:, [root + index, middle + index, tip + index]]
        yield side, (joints[:, 2] - joints[:, 0]) / np.linalg.norm(np.diff(joints[0], axis=0), axis=1).sum()


def punches(poses):
    """Each cue, and its direction. A bent arm straightens quickly, at about the height of the shoulder."""
    for side, arm in _limbs(poses, SHOULDER, ELBOW, HAND):
        reach = np.linalg.norm(arm, axis=1)
        for peak in signal.find_peaks(reach, 0.82, prominence=0.2)[0]:
            if peak > 9 and reach[peak] - reach[peak - 9 : peak].min() > 0.3 and -0.25 < arm[peak, 1] < 0.45:
                time = peak / FPS
                yield Cue("punch", side, time - 0.5, time - 0.1, time - 0.03, time + 0.2), arm[peak]


def throws(poses):
    """Overarm: the hand is fastest just after it has been above the shoulder, and then goes down."""
    for side, arm in _limbs(poses, SHOULDER, ELBOW, HAND):
        velocity = np.gradient(poses[:, HAND + _SIDES.index(side)], axis=0) * FPS
        for peak in signal.find_peaks(np.linalg.norm(velocity[:, ::2], axis=1), 3.0, distance=FPS)[0]:
            if peak > 9 and arm[peak - 3 : peak + 1, 1].max() > 0.35 and arm[peak : peak + 20, 1].min() < -0.2:
                time = peak / FPS
                yield Cue("throw", side, time - 1.2, time + 0.15, time + 0.3, time + 0.6), velocity[peak]


def kicks(poses):
    """A straight leg swings high and fast, towards where the hips faced a second before."""
    hips = poses[:, HIP + 1] - poses[:, HIP]
    ahead = np.cross((0, 1, 0), hips / np.linalg.norm(hips, axis=1, keepdims=True))
    for side, leg in _limbs(poses, HIP, KNEE, FOOT):
        out = np.linalg.norm(leg[:, ::2], axis=1)
        for peak in signal.find_peaks(out, 0.72, prominence=0.3, distance=FPS)[0]:
            quick = peak > 8 and np.linalg.norm(leg[peak] - leg[peak - 8 : peak], axis=1).max() > 0.6
            if quick and leg[peak] @ ahead[max(peak - FPS, 0)] > 0.7 * out[peak]:
                time = peak / FPS
                yield Cue("kick", side, time - 0.8, time + 0.03, time + 0.05, time + 0.3), leg[peak]
