"""Held poses: the built-in ones, when they begin and end, and learning one from takes."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.poses import KINDER_GATOR, everyday_counts, found_once, holds, jitter, kinder_gator, lags, squat_sets
from benchmarks.protocols import everyday
from gestured_drivers.skeleton import HandState
from gestured_models.errors import ModelError
from gestured_models.poses.definitions import pose_from
from gestured_models.poses.detector import detect_poses
from gestured_models.poses.learning import learn_pose
from tests.models.figures import DOWN, FORWARD, OUT, UP, figure, filmed, holding, measured
from tests.support import changed

AKIMBO = ((1, -1, 0), (-1, -1, 0))


def changes(recording, poses=None):
    return [(each.pose, each.side, each.state) for each in detect_poses(recording, poses)]


def once(pose, side=None):
    return [(pose, side, "began"), (pose, side, "ended")]


def jittering(recording, metres=0.008):
    return changed(recording, lambda joints: joints + np.random.default_rng(0).normal(0, metres, joints.shape))


@pytest.mark.parametrize(
    ("pose", "name", "side"),
    [
        ({"left": (UP, UP)}, "raise_hand", "left"),
        ({"right": (OUT, UP)}, "raise_hand", "right"),
        ({"left": (UP, UP), "right": (UP, UP)}, "hands_up", "both"),
        (dict.fromkeys(("left", "right"), ((3, -1, 0), UP)), "hands_up", "both"),
        ({"left": (OUT, OUT), "right": (OUT, OUT)}, "t_pose", "both"),
        ({"lean": -15}, "lean_left", None),
        ({"lean": 15, "turn": 30}, "lean_right", None),
        ({"squat": 50, "bow": 25}, "crouch", None),
    ],
)
def test_a_built_in_pose_begins_once_and_ends_once_in_good_time(pose, name, side):
    recording = jittering(holding(10, **pose))
    assert changes(recording) == once(name, side)
    began, ended = detect_poses(recording)
    assert 1 <= began.start == ended.start < began.time <= 1.45
    assert 11 < ended.time <= 11.2


@pytest.mark.parametrize(
    "pose",
    [
        {"right": ((0, -1, 1), (-0.3, 1, -0.6))},  # a phone
        {"right": (FORWARD, FORWARD)},
        {"right": (OUT, OUT)},
        {"left": AKIMBO, "right": AKIMBO, "lean": 5},
        {"bow": 70},
        {"knees": (90, 90), "at": (0, -0.42, 2.5)},  # a chair
    ],
)
def test_everyday_postures_are_no_pose(pose):
    assert changes(jittering(holding(5, **pose))) == []


def test_a_child_who_is_given_an_adults_id_is_not_crouching():
    assert changes(filmed([figure()] * 60 + [0.6 * figure(at=(1, 0, 5))] * 60)) == []


def test_a_grip_outlasts_a_moment_of_doubt_but_not_an_open_hand():
    still = filmed([figure()] * 90)
    hands = np.full((90, 2), HandState.OPEN, np.uint8)
    hands[20:60, 1], hands[35:42, 1] = HandState.CLOSED, HandState.UNKNOWN
    recording = replace(still, tracks=(replace(still.tracks[0], hands=hands),))
    assert changes(recording) == once("grip", "right")
    assert detect_poses(recording)[1].time == pytest.approx(2.07, abs=0.01)


def test_a_passing_limb_begins_nothing_and_a_glitch_ends_nothing():
    assert changes(holding(0.13, right=(UP, UP))) == []
    poses = [figure(right=(DOWN, DOWN) if frame % 30 in (20, 21) else (UP, UP)) for frame in range(150)]
    assert changes(filmed(poses)) == once("raise_hand", "right")


def test_swaying_at_the_edge_of_a_pose_does_not_flicker():
    leans = 10 + 2 * np.sin(2 * np.pi * 0.5 * np.arange(300) / 30)
    assert changes(jittering(filmed([figure(lean=each) for each in leans]), 0.003)) == once("lean_right")


@pytest.mark.parametrize("seed", range(4))
def test_beginnings_and_ends_are_those_of_the_plain_rule(seed):
    """The twin of the kernel, on a measure that has no margin and no filter."""
    rng = np.random.default_rng(seed)
    up = np.repeat(np.arange(80) % 2, rng.integers(1, 16, 80))
    recording = filmed([figure(right=(FORWARD, FORWARD) if each else (DOWN, DOWN)) for each in up])
    assert measured(recording)["right_pointer_active"].tolist() == up.tolist()
    held, against, expected = False, 0, []
    for frame, inside in enumerate(up):
        against = against + 1 if inside != held else 0
        if against > (2 if held else 9):
            held, against = not held, 0
            expected.append(frame)
    found = detect_poses(recording, {"points": pose_from("points", {"right_pointer_active": (1, 1)}, hold=0.3)})
    assert [round(30 * each.time) for each in found] == expected + [len(up) - 1] * held


def test_a_taught_pose_is_found_in_another_body_and_on_its_own_side_only():
    takes = [jittering(holding(left=AKIMBO, right=((1, tilt, 0), OUT))) for tilt in (-0.1, 0, 0.15)]
    poses = {"teapot": pose_from("teapot", learn_pose(takes))}
    child = changed(holding(left=AKIMBO, right=(OUT, OUT), turn=20), lambda joints: 0.65 * joints)
    assert changes(child, poses) == once("teapot")
    for other in ({"right": AKIMBO, "left": (OUT, OUT)}, {"left": (OUT, OUT), "right": (OUT, OUT)}, {}):
        assert changes(holding(**other), poses) == []


@pytest.mark.parametrize(
    ("takes", "words"),
    [
        ([holding()], "too like standing"),
        ([holding(left=(UP, UP)), holding(right=(UP, UP))], "not the same pose"),
        ([filmed([figure(lean=25 * np.sin(frame / 5)) for frame in range(90)])], "take 1 holds no pose"),
    ],
)
def test_takes_that_show_no_one_pose_are_refused(takes, words):
    with pytest.raises(ModelError, match=words):
        learn_pose(takes)


@pytest.mark.parametrize("pose", ["raise_hand", "hands_up", "lean", "running"])
def test_nine_in_ten_strangers_are_found_in_each_pose_once(pose, datasets):
    assert np.mean([found_once(each, pose) for each in kinder_gator(KINDER_GATOR[pose])]) >= 0.9


def test_real_squats_are_counted_and_everyday_life_is_left_alone(datasets):
    assert all(len(holds(each, "crouch")) == count for count, each in squat_sets(1))
    counts, hours, at_the_head = everyday_counts("odd")
    assert max(counts.values()) / hours <= 2
    assert np.mean(at_the_head) <= 0.1


def test_a_real_hands_pointer_is_steady_and_quick(datasets):
    assert np.median(jitter(everyday("odd"))[:, 0]) <= 0.005
    assert np.median(lags(kinder_gator("Swipe"))) <= 0.05
