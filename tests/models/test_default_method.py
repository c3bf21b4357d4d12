"""How the default method behaves. The performer is synthetic, so nothing here is a figure of accuracy."""

from dataclasses import replace

import numpy as np
import pytest
from gestured_models.methods.sss.everyday import everyday

from gestured import Recognizer
from gestured_drivers.motion import performer
from gestured_drivers.motion.performer import STARTER_MOVES, perform
from gestured_drivers.recording import Label, Recording
from gestured_drivers.skeleton import INFERRED, LOST, NITE
from gestured_models.body.bones import poses_of
from gestured_models.evaluation.scoring import match
from gestured_models.method import TrainOptions
from gestured_models.model_file import STARTER
from gestured_models.training import train
from tests.support import mirrored, names

OUT, IN = (-0.15, 0.15, -0.97), (0, -0.2, -0.35)


@pytest.fixture(scope="module", autouse=True)
def more_moves():
    wave = performer.MOVES["wave"]["hand"]
    cycles = [(1.0 + half / 2, *wave[2 + half % 2][1:]) for half in range(16)]
    added = {
        "long_wave": {"hand": [*wave[:2], *cycles, (9.0, *wave[-1][1:])]},
        "jab": {"hand": [(0.3, *IN), (0.55, *OUT), (0.85, *IN)]},
        "two_jabs": {"hand": [(0.3, *IN), (0.55, *OUT), (0.85, *IN), (1.15, *OUT), (1.45, *IN)]},
        "long_t_pose": {part: [(0.8, 0.99, 0, -0.05), (9, 0.99, 0, -0.05)] for part in ("hand", "other hand")},
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, move in added.items():
            patch.setitem(performer.MOVES, name, move)
        yield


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
    assert len(match(performed.labels, events)) == len(events)
    (event,) = [each for each in events if label.start <= each.time <= label.end + 1]
    assert (event.gesture, event.side) == (move, "both" if move in ("clap", "wave_both", "bend") else side)
    assert event.start == pytest.approx(label.start, abs=0.6)


def test_a_taught_gesture_claims_none_of_the_starter_ones(starter):
    model = train([perform(["salute"] * 3, pause=3)], TrainOptions(base=starter))
    moves = [*STARTER_MOVES, "salute"]
    assert names(Recognizer(model).run(perform(moves, seed=5))) == moves


def test_more_examples_of_all_of_a_models_gestures_can_be_added(mine):
    moves = ["jab", "salute", "t_pose"]
    model = train([perform(moves * 2, seed=1)], TrainOptions(base=mine))
    assert names(Recognizer(model).run(perform(moves, seed=2))) == moves


def test_a_long_wave_and_a_held_pose_fire_once(starter, mine):
    assert names(Recognizer(starter).run(perform(["long_wave"]))) == ["wave"]
    assert names(Recognizer(mine).run(perform(["long_t_pose"]))) == ["t_pose"]


def test_quick_repeats_each_count(starter, mine):
    assert names(Recognizer(mine).run(perform(["two_jabs"], seed=3))) == ["jab", "jab"]
    assert names(Recognizer(starter).run(perform(["kick"] * 3, pause=0))) == ["kick"] * 3


def test_different_gestures_may_follow_each_other_at_once(starter):
    moves = ["wave", "kick", "clap", "side_kick", "bend"]
    assert names(Recognizer(starter).run(perform(moves, pause=0))) == moves


def test_left_and_right_stay_distinct_unless_either_side_is_asked_for(mine):
    events = Recognizer(mine).run(mirrored(perform(["jab", "salute"], seed=4)))
    assert [(each.gesture, each.side) for each in events] == [("salute", "left")]


def test_a_pose_is_learnt_from_clips_that_only_hold_it():
    held = [perform(["long_t_pose"], seed=seed).between(3, 5) for seed in range(2)]
    model = train([replace(clip, times=clip.times - 3, labels=(Label("t", 0, 2),), clip=True) for clip in held])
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
    performed = perform(["wave"])
    for frame in performed.between(0, 2.6):
        assert recognizer.step(frame if frame.time < 2.4 else replace(frame, time=frame.time + 1)) == []
        updates += [update for update in recognizer.progress() if update.gesture == "wave"]
    assert [update.cancelled for update in updates] == [False] * (len(updates) - 1) + [True]


def test_a_seated_model_needs_no_legs():
    model = train([perform(["salute", "clap"] * 3)], TrainOptions(joints="upper"))
    seated = perform(["clap", "salute"], seed=6)
    seated.tracks[0].confidence[:, [0, 1, *range(12, 20)]] = LOST
    assert "LeftKnee" not in model.description.joints
    assert names(Recognizer(model).run(seated)) == ["clap", "salute"]


def test_sensitivity_trades_misses_against_false_events(starter):
    rng = np.random.default_rng(5)
    poses = np.concatenate([poses_of(everyday(rng, 600)) for _ in range(60)])
    restless = Recording.of_one_body(NITE, np.arange(len(poses)) / 30, poses)
    strict, usual, eager = (len(Recognizer(starter, each).run(restless)) for each in (0, 0.5, 1))
    assert strict <= usual < eager
    assert names(Recognizer(starter, per_gesture={"throw": 0}).run(perform(["throw", "kick"]))) == ["kick"]


def test_training_twice_gives_the_same_model():
    one, other = (train([perform(["jab"] * 2)]) for _ in range(2))
    assert all(np.array_equal(array, other.arrays[name]) for name, array in one.arrays.items())
