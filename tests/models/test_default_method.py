"""How the default method behaves. The performer is synthetic, so nothing here is a figure of accuracy."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from gestured import Recognizer, read_recording
from gestured_drivers.motion import performer
from gestured_drivers.motion.actor import ARMS
from gestured_drivers.motion.performer import STARTER_MOVES, perform
from gestured_drivers.motion.scenes import random_acts, scene_of
from gestured_drivers.motion.sensor_faults import observed
from gestured_drivers.recording import Label, Recording
from gestured_drivers.skeleton import INFERRED, LOST, NITE
from gestured_models.method import TrainOptions
from gestured_models.methods.sss.parameters import without
from gestured_models.methods.sss.training.takes import takes_of
from gestured_models.model_file import STARTER, load_model
from gestured_models.training import train
from tests.support import changed, mirrored, names

OUT, IN = (-0.15, 0.15, 0.97), (0, -0.2, 0.35)
RELEASED = Path(__file__).parents[1] / "released"
SIDES = {"swipe_left": "swipe_right", "swipe_right": "swipe_left"}


def jabs(a, count):
    a.move(0.4, hand=IN)
    for _ in range(count):
        a.move(0.25, hand=OUT)
        a.move(0.35, hand=IN)


def held(a, **targets):
    a.move(0.8, **targets)
    a.wait(8)


def long_wave(a):
    a.move(0.6, hand=(0.35, 0.4, 0.35))
    a.oscillate(1.8, 15, hand=(0.2, 0, 0))


def held_kick(a):
    a.move(0.4, 0.3, leg=(1.0, 0.1, 1.5))
    a.move(0.3, leg=(1.2, 0.1, 0.1))
    a.wait(8)


def punch_during_a_kick(a):
    began = a.now
    with a.holding_still(ARMS):
        performer.MOVES["kick"](a)
    a.now = began
    jabs(a, 1)


@pytest.fixture(scope="module", autouse=True)
def more_moves():
    added = {
        "jab": partial(jabs, count=1),
        "three_jabs": partial(jabs, count=3),
        "long_t_pose": partial(held, hand=(0.99, 0, 0.05), other=(0.99, 0, 0.05)),
        **{move.__name__: move for move in (long_wave, held_kick, punch_during_a_kick)},
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, move in added.items():
            patch.setitem(performer.MOVES, name, move)
        yield


def background(recording):
    return replace(recording, labels=())


@pytest.fixture(scope="module")
def mine():
    return train([perform(["jab", "salute", "t_pose"] * 3)], TrainOptions(either_side=frozenset({"salute"})))


def test_the_starter_is_small_and_has_the_gestures_of_the_demo(starter):
    assert STARTER.stat().st_size < 3e6
    assert sorted(STARTER_MOVES) == list(starter.gestures)


@pytest.mark.parametrize("side", ["right", "left"])
@pytest.mark.parametrize("move", STARTER_MOVES)
def test_the_starter_knows_each_of_its_gestures_on_either_side(starter, move, side):
    performed = perform(STARTER_MOVES)
    label = performed.labels[STARTER_MOVES.index(move)]
    events = Recognizer(starter).run(performed if side == "right" else mirrored(performed))
    assert len(events) == len(STARTER_MOVES)
    (event,) = [each for each in events if label.start <= each.time <= label.end + 0.5]
    assert event.gesture == (move if side == "right" else SIDES.get(move, move))
    assert event.side == ("both" if move in ("clap", "wave_both", "bend", "jump") else side)
    assert event.start == pytest.approx(label.start, abs=0.6)


def test_poses_and_exercise_are_no_starter_gestures(starter):
    moves = ["raise_hand", "hands_up", "t_pose", "lean_left", "crouch", "running", "salute"]
    assert Recognizer(starter).run(perform(moves)) == []


def test_an_arm_and_a_leg_gesture_can_fire_together(starter):
    assert sorted(names(Recognizer(starter).run(perform(["punch_during_a_kick"])))) == ["kick", "punch"]


@pytest.mark.parametrize("degrees", [-45, 45])
def test_a_tilted_sensor_changes_no_event(starter, degrees):
    turn = Rotation.from_euler("x", degrees, degrees=True).as_matrix()
    tilted = changed(perform(STARTER_MOVES), lambda positions: (positions - (0, 0, 2.5)) @ turn + (0, 0, 2.5))
    assert names(Recognizer(starter).run(tilted)) == list(STARTER_MOVES)


@pytest.mark.parametrize("taught", ["salute", "raise_hand"])
def test_a_taught_gesture_claims_none_of_the_starter_ones(starter, taught):
    model = train([perform([taught] * 3, pause=3)], TrainOptions(base=starter))
    moves = [*STARTER_MOVES, taught]
    assert names(Recognizer(model).run(perform(moves, seed=5))) == moves


def test_gestures_that_were_never_taught_are_rejected(mine):
    untaught = [move for move in STARTER_MOVES if move not in ("punch", "push")]  # those two are much like a jab
    assert Recognizer(mine).run(perform([*untaught, "hands_up", "crouch", "running"], seed=6)) == []


@pytest.mark.parametrize(
    ("name", "moves"), [("starter", ["punch", "side_kick", "kick"]), ("mine", ["jab", "salute", "t_pose"])]
)
def test_a_counter_example_removes_that_movement_and_no_other(request, name, moves):
    base = request.getfixturevalue(name)
    model = train([background(perform(moves[1:2], seed=7))], TrainOptions(base=base))
    assert model.gestures == base.gestures
    assert names(Recognizer(model).run(perform(moves, seed=8))) == moves[::2]


def test_a_removed_gesture_is_not_taken_for_another(starter, mine):
    assert names(Recognizer(without(starter, ["punch"])).run(perform(["punch", "kick"]))) == ["kick"]
    assert names(Recognizer(without(mine, ["jab"])).run(perform(["jab", "salute"]))) == ["salute"]


def test_a_gesture_can_be_added_to_a_model_of_version_1():
    old = load_model(RELEASED / "sss.model")
    model = train([perform(["t_pose"] * 3)], TrainOptions(base=old))
    recording = read_recording(RELEASED / "take.skel")
    assert names(Recognizer(model).run(recording)) == names(Recognizer(old).run(recording)) != []
    assert names(Recognizer(model).run(perform(["t_pose"], seed=3))) == ["t_pose"]


def test_more_examples_of_all_of_a_models_gestures_can_be_added(mine):
    moves = ["jab", "salute", "t_pose"]
    model = train([perform(moves * 2, seed=1)], TrainOptions(base=mine))
    assert names(Recognizer(model).run(perform(moves, seed=2))) == moves


def test_a_long_wave_and_a_held_pose_fire_once(starter, mine):
    assert names(Recognizer(starter).run(perform(["long_wave"]))) == ["wave"]
    assert names(Recognizer(starter).run(perform(["held_kick"]))) == ["kick"]
    assert names(Recognizer(mine).run(perform(["long_t_pose"]))) == ["t_pose"]


def test_quick_repeats_each_count(starter, mine):
    assert names(Recognizer(mine).run(perform(["three_jabs"], seed=3))) == ["jab"] * 3
    assert names(Recognizer(starter).run(perform(["three_jabs"]))) == ["punch"] * 3
    assert names(Recognizer(starter).run(perform(["kick"] * 3, pause=0))) == ["kick"] * 3


def test_different_gestures_may_follow_each_other_at_once(starter):
    moves = ["wave", "kick", "clap", "side_kick", "bend"]
    assert names(Recognizer(starter).run(perform(moves, pause=0))) == moves


def test_left_and_right_stay_distinct_unless_either_side_is_asked_for(mine):
    events = Recognizer(mine).run(mirrored(perform(["jab", "salute"], seed=4)))
    assert [(each.gesture, each.side) for each in events] == [("salute", "left")]


def test_a_pose_is_learnt_from_clips_that_only_hold_it():
    clips = [perform(["long_t_pose"], seed=seed).between(3, 5) for seed in range(2)]
    model = train([replace(clip, times=clip.times - 3, labels=(Label("t", 0, 2),), clip=True) for clip in clips])
    assert names(Recognizer(model).run(perform(["long_t_pose", "kick"], seed=5))) == ["t"]


@pytest.mark.parametrize("confidence", [LOST, INFERRED])
def test_joints_that_are_briefly_lost_or_guessed_cause_no_event(starter, confidence):
    rng, still = np.random.default_rng(0), perform([], pause=120)
    (track,) = still.tracks
    for first in range(30, len(still), 25):
        frames, limb = (
            slice(first, first + rng.integers(1, 8)),
            slice(limb_start := rng.choice([5, 9, 13, 17]), limb_start + 3),
        )
        track.confidence[frames, limb] = confidence
        track.positions[frames, limb] += rng.normal(0, 0.25, 3).astype(np.float32)
    assert Recognizer(starter).run(still) == []


def test_a_long_gap_starts_afresh_and_cancels_what_was_under_way(starter):
    recognizer, updates = Recognizer(starter), []
    for frame in perform(["bend"]):
        recognizer.step(replace(frame, time=frame.time + 1) if updates else frame)
        if len(updates := updates + [each for each in recognizer.progress() if each.gesture == "bend"]) > 1:
            break
    assert [update.cancelled for update in updates] == [False, True]


def test_a_seated_model_needs_no_legs():
    model = train([perform(["salute", "clap"] * 3)], TrainOptions(joints="upper"))
    seated = perform(["clap", "salute"], seed=6)
    seated.tracks[0].confidence[:, [0, 1, *range(12, 20)]] = LOST
    assert "LeftKnee" not in model.description.joints
    assert names(Recognizer(model).run(seated)) == ["clap", "salute"]


def test_sensitivity_trades_misses_against_false_events(starter):
    scenes = (scene_of(random_acts(Random(seed), 8, 0), 600, seed) for seed in range(60))
    poses = np.concatenate([observed(scene.joints, np.random.default_rng(5)) for scene in scenes])
    restless = Recording.of_one_body(NITE, np.arange(len(poses)) / 30, poses)
    strict, usual, eager = (len(Recognizer(starter, each).run(restless)) for each in (0, 0.5, 1))
    assert strict <= usual < eager
    one_eager = Recognizer(starter, 0, per_gesture={"push": 1})
    assert one_eager.thresholds == Recognizer(starter, 0).thresholds | {
        "push": Recognizer(starter, 1).thresholds["push"]
    }


def test_training_twice_gives_the_same_model():
    one, other = (train([perform(["jab"] * 2)]) for _ in range(2))
    assert all(np.array_equal(array, other.arrays[name]) for name, array in one.arrays.items())


def test_a_performance_is_learnt_though_the_body_is_lost_at_its_action_point():
    whole = perform(["salute"])
    (label,) = whole.labels
    point = label.end - 0.3
    lost = replace(whole.between(0, point - 0.1), labels=(replace(label, point=point),))
    (take,) = takes_of([lost], upper_only=False)
    assert [(each.gesture, each.pointed) for each in take.performances] == [("salute", False)]
