from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest

from gestured import Recognizer, read_recording, subscribe
from gestured.teaching.lesson import Lesson
from gestured.teaching.library import Library
from gestured.testing import Daemon
from gestured_drivers.motion.performer import perform
from gestured_drivers.recording import joined
from tests.support import free_port, gestured, names, refused, until


def in_turn(*recordings):
    starts = np.cumsum([0, *(each.seconds + 1 / 30 for each in recordings)])
    return joined([replace(each, times=each.times + start) for each, start in zip(recordings, starts, strict=False)])


def lesson_of(recording, name="mine"):
    lesson = Lesson(name)
    return lesson, [lesson.step(frame) for frame in recording]


def test_a_running_daemon_learns_a_gesture_beside_the_starter_ones():
    with Daemon("run", "--driver", "synthetic", "--source", "salute", "--speed", "6") as daemon:
        done = gestured("teach", "salute", "--connect", daemon.endpoint)
        assert (done.returncode, "Warning" in done.stderr) == (0, False), done.stderr
        assert "GO  Do it once" in done.stderr
        events = subscribe(daemon.endpoint)
        assert names(events.get(10) for _ in range(3)) == ["salute"] * 3
        assert names(Recognizer(Library().model()).run(perform(["wave", "salute", "kick"], seed=5))) == [
            "wave",
            "salute",
            "kick",
        ]
        assert [line.split()[:2] for line in gestured("gestures", "list").stdout.splitlines()].count(
            ["salute", "taught"]
        ) == 1

        assert "removed" in gestured("gestures", "remove", "salute").stdout
        assert gestured("gestures", "remove", "kick").returncode == 0
        until(lambda: (events.poll(), not {"salute", "kick"} & set(events.status.gestures))[1])
    assert names(Recognizer(Library().model()).run(perform(["kick", "side_kick"]))) == ["side_kick"]
    assert gestured("gestures", "restore", "kick").returncode == 0
    assert "kick" in Library().model().gestures


def test_the_takes_are_bounded_and_saved_as_ordinary_recordings():
    performed = perform(["t_pose"] * 3, pause=3)
    lesson, prompts = lesson_of(in_turn(performed, perform([], pause=8)))
    assert [stage for stage, _ in groupby(each.stage for each in prompts)] == ["countdown", "perform"] * 3 + [
        "ordinary",
        "done",
    ]
    Library().add("mine", [*lesson.takes, lesson.ordinary])
    saved = [read_recording(path).labels for path in Library().recordings()]
    assert [len(labels) for labels in saved] == [1, 1, 1, 0]
    for (label,), true in zip(saved, performed.labels, strict=False):
        assert label.end - label.start == pytest.approx(true.end - true.start, abs=0.5)


@pytest.mark.parametrize(
    ("fault", "words"), [("still", "Nothing moved"), ("lost", "The sensor lost you"), ("other", "unlike the others")]
)
def test_a_bad_take_is_rejected_and_asked_for_again(fault, words):
    bad = {"still": perform([], pause=10), "other": perform(["kick"], pause=3), "lost": perform(["salute"], pause=5)}[
        fault
    ]
    if fault == "lost":
        bad = in_turn(bad.between(0, 4.2), replace(bad.cut(0, 30), tracks=()))
    lesson, prompts = lesson_of(in_turn(bad, perform(["salute"] * 3, pause=3), perform([], pause=8)))
    assert any(words in prompt.text for prompt in prompts)
    assert (prompts[-1].stage, len(lesson.takes)) == ("done", 3)


def test_a_lesson_in_which_nothing_ever_moves_gives_up():
    assert lesson_of(perform([], pause=90))[1][-1].stage == "failed"


def test_a_collision_is_warned_of_and_the_users_own_gesture_wins():
    lesson, _ = lesson_of(perform(["wave"] * 5, pause=2), "hello")
    outcome = Library().learn("hello", lesson.takes, lesson.ordinary, False, lambda *_: None)
    assert outcome.warnings[0].startswith("hello looks like wave (3 of 3 takes)")
    assert names(Recognizer(outcome.model).run(perform(["wave"], seed=7))) == ["hello"]


def test_teaching_without_a_daemon_says_so():
    done = gestured("teach", "salute", "--connect", f"tcp://127.0.0.1:{free_port()}")
    assert (done.returncode, "no daemon answers" in done.stderr) == (2, True)
    assert "spell it like that" in refused("teach", "Wave")
