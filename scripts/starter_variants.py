"""Other ways of doing the starter gestures, made from KARD's own performances, which are all large and slow."""

from dataclasses import replace

import numpy as np

from gestured_drivers.recording import Label, Recording
from gestured_drivers.skeleton import NITE
from gestured_models.body.bones import ARMS, at_steps, bones_of, facing_the_sensor, mirrored, poses_of
from gestured_models.body.resampling import FRAME_RATE, segments

LEFT, RIGHT = ARMS
# The directions of a right upper arm and forearm, around which a small performance moves.
POINTING = (0.35, -0.35, -0.8), (-0.2, 0.55, -0.78)
WAVING = (0.65, 0.2, -0.55), (0.0, 0.95, -0.25)


def _raised(arm):
    """(ticks, 1, 1) rises from 0 to 1 with the hand, and stays there until that comes down for good."""
    height = (arm.sum(axis=1)[:, 1] / np.linalg.norm(arm, axis=2).sum(axis=1) + 0.9).clip(0)
    share = (height / (0.7 * min(height.max(), 1.2) + 1e-6)).clip(0, 1)
    return np.minimum(np.maximum.accumulate(share), np.maximum.accumulate(share[::-1])[::-1])[:, None, None]


def _right_handed(bones):
    left, right = (np.ptp(bones[:, arm], axis=0).sum() for arm in ARMS)
    return mirrored(bones) if left > 1.2 * right else bones


def _from_the_other_corner(bones):
    """The same hand, with its sideways movement reversed."""
    bones = bones.copy()
    across = bones[:, RIGHT, :1].sum(axis=1, keepdims=True) * _raised(bones[:, RIGHT])
    bones[:, RIGHT, :1] -= 2 * across * np.float32([[0.4], [0.6]])
    return bones


def _smaller_and_quicker(rng, bones, centre, both_arms=False):
    bones, pull = bones.copy(), rng.uniform(0.35, 0.7)
    centre = np.array(centre) + rng.normal(0, (0.1, 0.2, 0.1))
    for arm, side in ((RIGHT, 1), (LEFT, (-1, 1, 1)))[: 1 + both_arms]:
        lengths = np.linalg.norm(bones[:, arm], axis=2, keepdims=True)
        bones[:, arm] += pull * _raised(bones[:, arm]) * (centre * side * lengths - bones[:, arm])
    return at_steps(bones, np.arange(0, len(bones) - 1, rng.uniform(1.3, 2.1)))


def _variants(rng, gesture, bones):
    if gesture == "draw_x":  # most of KARD's people begin it at the top left
        other = _from_the_other_corner(bones)
        return [other, *(_smaller_and_quicker(rng, each, POINTING) for each in (bones, other))]
    if gesture == "draw_tick":
        return [_smaller_and_quicker(rng, bones, POINTING)]
    if gesture in ("wave", "wave_both"):
        return [_smaller_and_quicker(rng, bones, WAVING, both_arms=gesture == "wave_both")]
    return []


def variants_of(recordings):
    """As clips of the same people."""
    rng = np.random.default_rng(0)
    for clip in (each for each in recordings if each.clip and each.labels):
        gesture, bones = clip.labels[0].gesture, bones_of(segments(clip, NITE)[0].poses)
        for varied in _variants(rng, gesture, _right_handed(facing_the_sensor(bones))):
            made = Recording.of_one_body(NITE, np.arange(len(varied)) / FRAME_RATE, poses_of(varied))
            yield replace(
                clip, layout=NITE, times=made.times, tracks=made.tracks, labels=(Label(gesture, 0, made.seconds),)
            )
