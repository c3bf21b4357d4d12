"""Measures, on figures whose angles are known."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import AZURE, KINECT1, KINECT2, NITE, Body, Frame
from gestured_models.body.measure_names import MEASURES, UNITS
from gestured_models.errors import ModelError
from gestured_models.poses.detector import PoseDetector, measures_of
from tests.models.figures import ARM, DOWN, FORWARD, HALF_WIDTH, LEG, OUT, UP, figure, filmed, holding, measured
from tests.support import changed, in_layout, mirrored

HELD = 89  # the last frame of a pose in `holding`
AWRY = {"lean": 12, "squat": 40, "left": (OUT, UP), "right": ((1, -1, 1), (0, 1, 1))}


@pytest.mark.parametrize(
    ("pose", "expected"),
    [
        ({}, {"x": 0, "z": 2.5, "lean": 0, "bow": 0, "crouch": 0, "rise": 0, "left_knee": 180, "right_hip": 180}),
        ({}, {"left_shoulder": 0, "right_elbow": 180, "left_hand_up": -1, "hand_gap": 2 * HALF_WIDTH / ARM}),
        ({"lean": 20}, {"lean": 20, "bow": 0}),
        ({"lean": -15, "turn": 40}, {"lean": -15, "turn": 40}),
        ({"bow": 35, "turn": -30}, {"bow": 35, "lean": 0, "left_hip": 145}),
        ({"squat": 60}, {"crouch": 0.5 / 0.6, "rise": -0.5, "left_knee": 60, "right_hip": 120, "feet_forward": 0}),
        ({"knees": (90, 0)}, {"left_hip": 90, "left_knee": 90, "left_foot_up": 0.5, "right_foot_up": 0}),
        ({"left": (OUT, UP)}, {"left_shoulder": 90, "left_elbow": 90, "left_hand_out": 0.5, "left_hand_up": 0.5}),
        ({"right": (FORWARD, FORWARD)}, {"right_hand_forward": 1, "right_pointer_push": 1, "left_pointer_active": 0}),
    ],
)
def test_a_figure_gives_its_own_angles(pose, expected):
    values = measured(holding(**pose))
    for name, value in expected.items():
        assert values[name][HELD] == pytest.approx(value, abs=0.5 if UNITS[name].name == "degrees" else 0.02), name


def assert_alike(one, other, margins=0.1, but=("x", "z", "speed", "travel")):
    for name in set(MEASURES) - set(but):
        assert one[name][HELD] == pytest.approx(other[name][HELD], abs=margins * UNITS[name].margin), name


@pytest.mark.parametrize("layout", [KINECT1, KINECT2, AZURE])
def test_they_are_the_same_on_every_sensor(layout):
    assert_alike(measured(in_layout(holding(**AWRY), layout)), measured(holding(**AWRY)))


def test_they_are_the_same_for_a_child():
    assert_alike(measured(changed(holding(**AWRY), lambda joints: 0.6 * joints)), measured(holding(**AWRY)))


@pytest.mark.parametrize("degrees", [-45, -20, 20, 45])
def test_they_are_the_same_on_a_tilted_sensor(degrees):
    turn = Rotation.from_euler("x", degrees, degrees=True).as_matrix()
    assert_alike(measured(changed(holding(**AWRY), lambda joints: joints @ turn)), measured(holding(**AWRY)))


def test_a_mirror_image_exchanges_the_sides():
    plain, other = measured(holding(**AWRY)), measured(mirrored(holding(**AWRY)))
    assert other["lean"][HELD] == pytest.approx(-plain["lean"][HELD], abs=0.01)
    for name in (name for name in MEASURES if name.startswith("left_")):
        value = other[name.replace("left", "right")][HELD]
        assert plain[name][HELD] == pytest.approx(1 - value if name.endswith("_x") else value, abs=0.01), name


@pytest.mark.parametrize("standing", [0, 30])
def test_a_bow_or_a_crouch_that_is_held_for_a_minute_does_not_fade(standing):
    for name, pose, value in (("bow", {"bow": 30}, 30), ("crouch", {"squat": 60}, 0.8)):
        values = measured(filmed([figure()] * standing + [figure(**pose)] * 1800))
        assert values[name][-1] == pytest.approx(value, rel=0.1)


def test_a_jump_is_a_rise_and_a_walk_is_a_speed():
    flight = 0.25 * np.sin(np.linspace(0, np.pi, 14))
    values = measured(filmed([figure(at=(0, up, 2.5)) for up in (*[0] * 30, *flight, *[0] * 30)]))
    assert values["rise"].max() == pytest.approx(0.25 / LEG, rel=0.15)
    values = measured(filmed([figure(at=(0, 0, 4 - frame / 30)) for frame in range(75)]))
    assert values["speed"][-1] == pytest.approx(1, abs=0.02)
    assert np.abs(values["rise"]).max() < 0.01


def stepping(rate, seconds):
    lifts = 40 * np.sin(np.pi * rate * np.arange(30 * seconds) / 30)
    return [figure(knees=(max(lift, 0), max(-lift, 0))) for lift in lifts]


@pytest.mark.parametrize("rate", [1.2, 2.0, 3.0, 5.0])
def test_footsteps_are_counted_until_they_stop(rate):
    values = measured(filmed(stepping(rate, 5) + [figure()] * 60))["steps_per_second"]
    assert values[120:150] == pytest.approx(rate, rel=0.1)
    assert not values[-15:].any()


def test_guessed_legs_that_jitter_make_no_footsteps():
    knees = np.random.default_rng(0).uniform(0, 40, (1800, 2))
    assert not measured(filmed([figure(knees=each) for each in knees]))["steps_per_second"].any()


def pointing(offsets):
    """The right hand at (frames, 2) arm lengths outwards and up from its shoulder."""
    poses = np.array([figure(right=(DOWN, FORWARD))] * len(offsets))
    poses[:, NITE.joints.index("RightHand"), :2] = poses[:, NITE.joints.index("RightShoulder"), :2] + ARM * offsets
    return poses


def test_the_pointer_reaches_each_corner_and_its_box_follows_the_body():
    for offset, corner in (((-0.6, 0.6), (0, 0)), ((0.8, -0.45), (1, 1)), ((0.15, 0), (0.5, 0.5))):
        poses = np.concatenate([[figure()] * 300, pointing(np.tile(offset, (90, 1)))])
        poses[330:] += (0.8, 0, 0.5)
        values = measured(filmed(poses))
        assert (values["right_pointer_x"][-1], values["right_pointer_y"][-1]) == pytest.approx(corner, abs=0.07)


def test_the_pointer_is_a_one_euro_filter_with_slack():
    """The plain twin. The hand circles at the elbow, so that the arm's length stays the same."""
    angles = np.cumsum(np.random.default_rng(0).normal(0, 0.08, 300))
    arms = [(FORWARD, (np.sin(angle), 0, np.cos(angle))) for angle in angles]
    raw = 0.5 + (np.sin(angles) / 2 - 0.15) / 1.1
    smoothed, speed = [raw[0]], 0.0

    def weight(cutoff):
        return 1 / (1 + 30 / (2 * np.pi * cutoff))

    for value in raw[1:].clip(0, 1):
        speed += weight(1.0) * (30 * (value - smoothed[-1]) - speed)
        smoothed.append(smoothed[-1] + weight(0.05 + 7 * max(abs(speed) - 0.6, 0)) * (value - smoothed[-1]))
    assert measured(filmed([figure(right=arm) for arm in arms]))["right_pointer_x"] == pytest.approx(smoothed, abs=2e-3)


@pytest.mark.parametrize("seed", range(5))
def test_any_joints_give_finite_values_in_their_ranges(seed):
    rng = np.random.default_rng(seed)
    poses = rng.normal(0, 10.0 ** rng.integers(-3, 2, (300, 1, 1)), (300, 15, 3))
    poses[rng.random((300, 15)) < 0.2] = rng.choice([0, np.nan, np.inf, 1e30])
    times = np.cumsum(rng.choice([0, 0.001, 1 / 30, 0.2, 2], 300))
    values = measures_of(Recording.of_one_body(NITE, times, poses.astype(np.float32)))
    assert np.isfinite(values).all()
    shares = values[:, [UNITS[name].name in ("0 to 1", "0 or 1") for name in MEASURES]]
    assert 0 <= shares.min() <= shares.max() <= 1


def test_a_body_that_does_not_fit_its_layout_is_refused():
    with pytest.raises(ModelError, match="do not fit"):
        PoseDetector().step(Frame(0.0, KINECT2, (Body(1, np.ones((15, 3), np.float32), np.ones(15, np.float32)),)))
