"""The motion generator."""

from random import Random

import numpy as np
import pytest

from gestured_drivers.motion.actor import FPS
from gestured_drivers.motion.scenes import GESTURES, Act, random_acts, scene_of
from gestured_drivers.motion.sensor_faults import observed
from gestured_drivers.skeleton import NITE


def joint(scene, name):
    return scene.joints[:, NITE.joints.index(name)]


@pytest.mark.parametrize("seed", range(40))
def test_a_scene_is_a_body_that_holds_together_and_two_performances_of_it_can_be_aligned(seed):
    acts = random_acts(Random(seed), 4, 0.5)
    one, again, other = (scene_of(acts, 20 * FPS, each) for each in (seed, seed, seed + 1000))
    np.testing.assert_array_equal(one.joints, again.joints)
    for ends in (("RightShoulder", "RightElbow"), ("LeftKnee", "LeftFoot"), ("LeftHip", "RightHip")):
        lengths = np.linalg.norm(joint(one, ends[0]) - joint(one, ends[1]), axis=1)
        assert 0.07 < lengths.min() <= lengths.max() < min(1.1 * lengths.min(), 0.6)
    assert all(len(one.beats[plan]) == len(other.beats[plan]) for plan in one.beats.keys() & other.beats.keys())
    assert all(cue.start < cue.earliest <= cue.peak <= cue.latest for cue in one.cues)
    assert np.isfinite(observed(one.joints, np.random.default_rng(seed), stance=one.stance)).all()


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize(("gesture", "way"), [("swipe_left", -1), ("swipe_right", 1)])
def test_a_swipe_goes_the_way_of_its_name_with_either_hand(gesture, way, side):
    for seed in range(10):
        scene = scene_of([Act(lambda a: a.wait(2), -1, side), Act(GESTURES[gesture], seed, side)], 10 * FPS, seed)
        cue, across = scene.cues[0], (joint(scene, f"{side.title()}Hand") - joint(scene, "Neck"))[:, 0]
        assert (cue.gesture, cue.side) == (gesture, side)
        stroke = way * across[round((cue.earliest - 0.3) * FPS) : round(cue.peak * FPS) + 1]
        assert stroke.max() - stroke[: stroke.argmax() + 1].min() > 0.05
