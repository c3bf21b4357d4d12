"""Poses and the pointer on real people: python -m benchmarks.poses [tuning] [test]

`tuning` is what the rules were chosen on: Kinder-Gator and odd-numbered subjects. `test` is everything else.
"""

import re
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
from scipy.ndimage import median_filter, uniform_filter1d
from scipy.spatial.transform import Rotation

from benchmarks.protocols import data, everyday, folder, heading, show, trials
from benchmarks.strangers import held, of_poses
from gestured import read_recording
from gestured_drivers.skeleton import NITE
from gestured_models.body.measure_names import MEASURES
from gestured_models.poses.detector import detect_poses, measures_of
from tests.support import changed, in_layout

KINDER_GATOR = {
    "raise_hand": "Raise-your-(other-)?hand",
    "hands_up": "Make-the-letter-Y",
    "t_pose": "Make-the-letter-T",
    "lean": "and-lean-to",
    "running": "Run-in-place",
}
_OPENING = 1.0  # seconds; many of Kinder-Gator's clips open with the arms held out, whatever was asked for
_BOX = np.array([1.1, 0.8])  # the screen's width and height, in arm lengths


@cache
def kinder_gator(words):
    paths = sorted(folder("kinder_gator").glob("*/*.csv"))
    return [held(read_recording(path)) for path in paths if re.search(words, path.name)]


def holds(recording, pose):
    """When each one began and ended, and its name and side. `lean` stands for both leans."""
    changes = [each for each in detect_poses(recording) if each.pose.startswith(pose)]
    began = {(each.pose, each.side, each.start): each.time for each in changes if each.state == "began"}
    return [
        (began[each.pose, each.side, each.start], each.time, (each.pose, each.side))
        for each in changes
        if each.state == "ended"
    ]


def found_once(recording, pose):
    """Whether the pose is found, and no side of it begins twice."""
    kinds = [kind for began, _, kind in holds(recording, pose) if began > _OPENING or pose != "t_pose"]
    return 0 < len(kinds) == len(set(kinds))


def tilted(recording, degrees):
    return changed(recording, lambda positions: positions @ Rotation.from_euler("x", degrees, degrees=True).as_matrix())


def squat_sets(parity):
    """Each person's ten good squats as one recording, and their ten bad ones as another."""
    sets = defaultdict(list)
    for row, poses in trials("ui_prmd"):
        if row["description"] == "deep squat" and int(row["subject"][1:]) % 2 == parity:
            sets[row["subject"], row["trial"].endswith("_inc")].append(poses)
    return [(len(each), of_poses(np.concatenate(each))) for each in sets.values()]


def everyday_counts(people):
    """The `began` events of three poses, the hours, and whether each clip of drinking or phoning has a raised hand."""
    began = [(each, [c.pose for c in detect_poses(each) if c.state == "began"]) for each in everyday(people)]
    counts = {pose: sum(poses.count(pose) for _, poses in began) for pose in ("hands_up", "t_pose", "running")}
    at_the_head = ["raise_hand" in poses for each, poses in began if Path(each.name).name[:3] in ("a01", "a04")]
    return counts, sum(each.seconds for each, _ in began) / 3600, at_the_head


def _joints(recording):
    """The times, and each joint's (frames, 3) metres by its name."""
    (track,) = in_layout(recording, NITE).tracks
    return recording.times[track.frames], dict(zip(NITE.joints, track.positions.swapaxes(0, 1), strict=True))


def _arm_length(at):
    return np.median(sum(np.linalg.norm(at[f"Right{end}"] - at["RightElbow"], axis=1) for end in ("Hand", "Shoulder")))


def _in_pose(at, pose):
    """By plain geometry on the sensor's own joints, which shares nothing with the detector and has no lag."""
    left, right = (at[f"{side}Hand"] - at[f"{side}Shoulder"] for side in ("Left", "Right"))
    above = [at[f"{side}Hand"][:, 1] > at["Head"][:, 1] for side in ("Left", "Right")]
    hips = (at["LeftHip"] + at["RightHip"]) / 2
    spine, standing = at["Head"] - hips, np.percentile(hips[:, 1], 90)
    level = [np.abs(arm[:, 1]) < np.abs(arm[:, 0]) * np.tan(np.radians(20)) for arm in (left, right)]
    return {
        "raise_hand": above[0] ^ above[1],
        "hands_up": above[0] & above[1],
        "t_pose": level[0] & level[1] & (right[:, 0] - left[:, 0] > 1.5 * _arm_length(at)),
        "lean": np.abs(spine[:, 0]) > spine[:, 1] * np.tan(np.radians(12)),
        "crouch": hips[:, 1] < standing - 0.15,
    }[pose]


def delays(recordings, pose):
    """(holds, 2) seconds from reaching the pose to `began`, and from leaving it to `ended`."""
    found = []
    for recording in recordings:
        (times, at), reported = _joints(recording), holds(recording, pose)
        inside = median_filter(_in_pose(at, pose).astype(int), 9, mode="nearest")
        for reached in np.flatnonzero(np.diff(inside) > 0) + 1:
            start, end = times[reached], times[reached + inside[reached:].argmin()]
            overlapping = [(began, ended) for began, ended, _ in reported if began < end and ended > start]
            if end - start > 0.5 and overlapping:
                found.append((overlapping[0][0] - start, overlapping[-1][1] - end))
    return np.array(found)


def _pointers(recording, relative=False):
    """For each hand: its (frames, 2) pointer, where the hand is on the same scale, and whether it points on screen."""
    values, (_, at) = measures_of(recording), _joints(recording)
    for side in ("Left", "Right"):
        x, y, active = (values[:, MEASURES.index(f"{side.lower()}_pointer_{name}")] for name in ("x", "y", "active"))
        place = at[f"{side}Hand"] - (at[f"{side}Shoulder"] if relative else np.median(at[f"{side}Shoulder"], axis=0))
        middle = (0.15 if side == "Right" else -0.15, 0)
        pointer, hand = np.column_stack([x, y]), 0.5 + (place[:, :2] / _arm_length(at) - middle) * (1, -1) / _BOX
        yield pointer, hand, (active > 0) & (np.abs(pointer - 0.5).max(axis=1) < 0.48)


def jitter(recordings):
    """(seconds, 2) the RMS distance from its mean of the pointer and of the bare hand, as shares of the screen.

    A hand is still for a second if its mean over a third of a second stays within 3% of the screen, about 1.5 cm,
    in that second and the half second before it.
    """
    found = []
    for pointer, hand, on_screen in (each for recording in recordings for each in _pointers(recording)):
        steady, first = uniform_filter1d(hand, 10, axis=0), 15
        while first + 30 <= len(hand):
            around, second = slice(first - 15, first + 30), slice(first, first + 30)
            still = on_screen[around].all() and np.ptp(steady[around], axis=0).max() < 0.03
            if still and np.diff(hand[around], axis=0).any(axis=1).mean() > 0.8:  # a repeated frame is no real hand
                found.append([np.sqrt(each[second].var(axis=0).sum()) for each in (pointer, hand)])
            first += 30 if still else 1
    return np.array(found)


def lags(recordings):
    """Seconds by which the pointer trails the hand, in each clip's frames of over one screen a second.

    The hand is taken from its shoulder, and shifted in time until it best matches the pointer.
    """
    found, shifts = [], np.arange(-2, 6, 0.05)
    for pointer, hand, on_screen in (each for recording in recordings for each in _pointers(recording, relative=True)):
        frames = np.arange(len(hand))
        brisk = on_screen & (np.abs(np.gradient(hand[:, 0])) > 1 / 30)
        if brisk.sum() >= 6:
            errors = [(pointer[:, 0] - np.interp(frames - by, frames, hand[:, 0]))[brisk] for by in shifts]
            found.append(shifts[np.square(errors).mean(axis=1).argmin()] / 30)
    return np.array(found)


def _share(flags):
    return f"{sum(flags)} of {len(flags)}"


def _by_subjects(people):
    sets = squat_sets(people == "odd")
    counted = [len(holds(each, "crouch")) == count for count, each in sets]
    show(f"UI-PRMD, {people} subjects: sets of ten squats counted exactly", _share(counted))
    counts, hours, at_the_head = everyday_counts(people)
    show(f"MSR DailyActivity3D, {people} subjects, {60 * hours:.0f} minutes: false poses", counts)
    show("Its clips of drinking or phoning with a raised hand", _share(at_the_head))
    kard = [each for each in data("kard", people) if each.labels[0].gesture in ("drink", "phone_call")]
    show("The same in KARD", _share([bool(holds(each, "raise_hand")) for each in kard]))
    jogs = [each for each in data("msr_action3d", people) if each.labels[0].gesture == "jogging" and each.tracks]
    show("MSR-Action3D's jogging: running, once", _share([found_once(held(each), "running") for each in jogs]))
    _show_delays("crouch", [each for _, each in sets])
    still = 100 * jitter(everyday(people))
    show(f"Pointer, {len(still)} still seconds: median and 90th percentile, % of the screen", *_spread(still[:, 0], 2))
    show("The bare hand", *_spread(still[:, 1], 2))


def _spread(values, digits=0):
    return ["; ".join(f"{each:.{digits}f}" for each in np.percentile(values, (50, 90)))]


def _show_delays(pose, recordings):
    began, ended = 1000 * delays(recordings, pose).T
    show(
        f"{pose}, {len(began)} holds: median and 90th percentile, ms",
        f"began {_spread(began)[0]}, ended {_spread(ended)[0]}",
    )


def tuning():
    for pose, words in KINDER_GATOR.items():
        shares = [_share([found_once(tilted(each, by), pose) for each in kinder_gator(words)]) for by in (0, 30, -30)]
        show(f"Kinder-Gator: {pose}, once; with the sensor tilted by 30° each way", "; ".join(shares))
    for pose, words in KINDER_GATOR.items():
        if pose != "running":
            _show_delays(pose, kinder_gator(words))
    still = 100 * jitter(kinder_gator("Point|Signal|Push|Make-the|Raise-your"))
    show(f"Pointer, {len(still)} still seconds: median and 90th percentile, % of the screen", *_spread(still[:, 0], 2))
    show("The bare hand", *_spread(still[:, 1], 2))
    show("Pointer's lag in swipes: median and 90th percentile, ms", *_spread(1000 * lags(kinder_gator("Swipe"))))
    _by_subjects("odd")


def test():
    for description, pose in (("crouch", "crouch"), ("side bend", "lean")):
        clips = [held(of_poses(poses)) for row, poses in trials("gtu") if row["description"] == description]
        show(f"GTU: {description}", _share([bool(holds(each, pose)) for each in clips]))
    _by_subjects("even")


if __name__ == "__main__":
    heading("Test", "Measured")
    for part in sys.argv[1:] or ("tuning", "test"):
        {"tuning": tuning, "test": test}[part]()
