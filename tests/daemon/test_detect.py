"""The events in recordings: detect and evaluate, from Python and as commands."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from gestured import InputError, Label, Recording, detect, evaluate, write_recording
from gestured_drivers.motion.performer import perform
from tests.support import json_lines, names, together

TAKE = perform(["t_pose", "kick"])
PAIR = together(perform(["wave", "wave"]), perform(["kick", "kick", "kick"], seed=1))


def test_the_command_gives_the_events_of_its_topics_and_configuration(tmp_path):
    write_recording(file := tmp_path / "take.skel", TAKE)
    (config := tmp_path / "my.toml").write_text("[poses.upright]\nbow = [-45, 45]")
    printed = json_lines("detect", file, "--topic", "pose", "--topic", "gesture", "--config", config)
    assert [each["time"] for each in printed] == sorted(each["time"] for each in printed)
    assert [each["state"] for each in printed if each.get("pose") == "t_pose"] == ["began", "ended"]
    assert [each["gesture"] for each in printed if each["type"] == "gesture"] == ["kick"]
    events = detect("starter", TAKE, topics=["pose", "gesture"], poses={"upright": {"bow": (-45, 45)}})
    assert printed == [{"file": str(file), "type": each.type, "time": each.time, **each.own_fields} for each in events]
    upright = [event for event in events if event.name == "upright"]
    assert ([event.state for event in upright], upright[-1].time) == (["began", "ended"], TAKE.times[-1])


def test_one_persons_gestures_are_the_same_in_bulk_as_frame_by_frame():
    take = perform(["wave", "kick", "wave"])
    stepwise = [event for event in detect("starter", take, topics=["gesture", "body"]) if event.type == "gesture"]
    assert (detect("starter", take), names(stepwise)) == (stepwise, ["wave", "kick", "wave"])


def test_several_people_are_numbered_and_the_play_zone_applies():
    assert {(event.gesture, event.player) for event in detect("starter", PAIR)} == {("wave", 1), ("kick", 2)}
    zoned = detect("starter", PAIR, players={"x": (0, 2)})
    assert {(event.gesture, event.body, event.player) for event in zoned} == {("kick", 2, 1)}


def test_measures_come_for_each_frame_and_status_never():
    assert [event.time for event in detect("starter", TAKE, topics="measures")] == TAKE.times.tolist()
    with pytest.raises(InputError, match="`topics` has 'status'"):
        detect("starter", TAKE, topics="status")


def test_memory_does_not_grow_with_the_number_of_people_who_have_passed(starter):
    def peak(people):
        frames, pose = np.arange(people), TAKE.tracks[0].positions[:1]
        crowd = Recording.of_rows(TAKE.layout, frames / 30, frames, frames, pose.repeat(people, axis=0))
        tracemalloc.start()
        evaluate(starter, replace(crowd, labels=()))
        detect(starter, crowd)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    detect(starter, PAIR)  # so that loading compiled code is not counted
    assert peak(500) < 2 * peak(50)


def test_evaluate_scores_a_pose_that_has_labels_or_is_asked_for(tmp_path):
    write_recording(tmp_path / "take.skel", TAKE)
    (scores,) = json_lines("evaluate", tmp_path)
    assert [scores["gestures"][name]["hits"] for name in ("t_pose", "kick")] == [1, 1]
    background = replace(TAKE, labels=())
    assert "t_pose" not in evaluate("starter", background).gestures
    assert evaluate("starter", background, topics="pose").gestures["t_pose"].false == 1
    late = replace(TAKE, labels=(Label("t_pose", TAKE.seconds - 0.5, TAKE.seconds), TAKE.labels[1]))
    only_poses = evaluate("starter", late, topics="pose")
    assert (only_poses.gestures["t_pose"].missed, "kick" in only_poses.gestures) == (1, False)
