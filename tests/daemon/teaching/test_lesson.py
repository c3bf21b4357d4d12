from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest

from gestured.teaching.pose_lesson import PoseLesson
from gestured_drivers.motion.performer import perform
from tests.daemon.teaching.scenes import in_turn, lesson_of
from tests.support import changed, together

GRAVITY = 9.81


def moved(recording, x=0.0, z=0.0):
    return changed(recording, lambda positions: positions + np.array([x, 0, z]))


def test_each_take_is_labelled_from_its_start_to_its_end():
    performed = perform(["t_pose"] * 3, pause=3)
    lesson, prompts = lesson_of(in_turn(performed, perform([], pause=8)))
    stages = [stage for stage, _ in groupby(each.stage for each in prompts)]
    assert stages == ["countdown", "perform"] * 3 + ["ordinary", "done"]
    assert lesson.ordinary.labels == ()
    for take, true in zip(lesson.takes, performed.labels, strict=True):
        (label,) = take.labels
        assert label.end - label.start == pytest.approx(true.end - true.start, abs=0.5)


@pytest.mark.parametrize(
    ("fault", "words"), [("still", "Nothing moved"), ("lost", "The sensor lost you"), ("other", "unlike the others")]
)
def test_a_bad_take_is_rejected_and_asked_for_again(fault, words):
    bad = {"still": perform([], pause=10), "other": perform(["kick"], pause=3), "lost": perform(["salute"], pause=5)}
    bad["lost"] = in_turn(bad["lost"].between(0, 3.9), replace(bad["lost"].cut(0, 30), tracks=()))
    lesson, prompts = lesson_of(in_turn(bad[fault], perform(["salute"] * 3, pause=3), perform([], pause=8)))
    assert any(words in prompt.text for prompt in prompts)
    assert (prompts[-1].stage, len(lesson.takes)) == ("done", 3)


def test_a_lesson_in_which_nothing_ever_moves_gives_up():
    assert lesson_of(perform([], pause=70))[1][-1].stage == "failed"


@pytest.mark.parametrize(
    "moves", [("salute", "punch", "throw"), ("wave", "draw_x", "clap"), ("wave", "throw", "punch")]
)
def test_three_different_movements_are_no_gesture(moves):
    lesson, prompts = lesson_of(in_turn(perform(moves, pause=3), perform([], pause=4)))
    assert any("unlike the others" in prompt.text for prompt in prompts)
    assert len(lesson.takes) < 3


@pytest.mark.parametrize("dip", [0.0, 0.12])
def test_a_jump_of_20_cm_with_the_arms_down_is_one_take(dip):
    standing, flight = perform([], pause=4), 2 * np.sqrt(2 * 0.2 / GRAVITY)
    since = standing.times - 2.5
    height = (0.2 - GRAVITY / 2 * since**2).clip(0)
    height -= dip * np.sin(np.pi * ((np.abs(since) - flight / 2) / 0.4).clip(0, 1))
    jump = changed(standing, lambda positions: positions + height[:, None, None] * [0, 1, 0])
    lesson, prompts = lesson_of(in_turn(jump, jump, jump, perform([], pause=8)))
    assert prompts[-1].stage == "done"
    assert not any("unlike" in prompt.text for prompt in prompts)
    assert [np.ptp(take.tracks[0].positions[:, 0, 1]) > 0.18 for take in lesson.takes] == [True] * 3


@pytest.mark.parametrize(("odd_one", "words"), [("kick", "That was no pose"), ("hands_up", "unlike the others")])
def test_a_pose_has_to_be_held_and_to_be_the_same_each_time(odd_one, words):
    lesson, prompts = lesson_of(perform(["t_pose", odd_one, "t_pose", "t_pose"], pause=4), kind=PoseLesson)
    assert any(words in prompt.text for prompt in prompts)
    assert (prompts[-1].stage, len(lesson.takes)) == ("done", 3)


def test_three_jumps_with_a_crouch_and_an_arm_swing_make_a_lesson():
    lesson, prompts = lesson_of(in_turn(*(perform(["jump"], seed=n, pause=4) for n in range(3)), perform([], pause=8)))
    assert (prompts[-1].stage, len(lesson.takes)) == ("done", 3)


def test_someone_who_steps_up_nearer_is_watched_and_is_told_so():
    onlooker, teacher = perform(["kick"] * 8, pause=3), in_turn(perform(["salute"] * 3, pause=3), perform([], pause=8))
    scene = together(moved(onlooker, z=1), teacher)
    late = scene.tracks[1]
    late = replace(late, frames=late.frames[15:], positions=late.positions[15:], confidence=late.confidence[15:])
    lesson, prompts = lesson_of(replace(scene, tracks=(scene.tracks[0], replace(late, hands=None))))
    assert [take.tracks[0].body for take in lesson.takes] == [2, 2, 2]
    assert prompts[-1].body == 2
    assert prompts[-1].watching.startswith("Watching body 2") and prompts[-1].watching.endswith("to the right")


def test_a_still_onlooker_in_front_gives_way_to_whoever_performs():
    teacher = in_turn(perform(["salute"] * 6, pause=3), perform([], pause=8))
    lesson, prompts = lesson_of(together(perform([], pause=teacher.seconds), moved(teacher, z=1)))
    assert (prompts[0].body, prompts[-1].stage) == (1, "done")
    assert {take.tracks[0].body for take in lesson.takes} == {2}


def test_an_onlooker_does_not_take_over_while_the_teacher_is_hidden():
    onlooker = moved(perform(["salute"] * 8, pause=3, seed=4), z=1)
    both = together(perform(["salute"], pause=5), onlooker)
    alone = replace(onlooker, tracks=(replace(onlooker.tracks[0], body=2),))
    lesson, prompts = lesson_of(in_turn(both, alone))
    assert [take.tracks[0].body for take in lesson.takes] == [1]
    assert "Step back into view" in prompts[-1].text
