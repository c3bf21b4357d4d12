"""Poses in recordings: detect and evaluate, from Python and as commands."""

from dataclasses import asdict, replace

from gestured import Label, detect, evaluate, write_recording
from gestured_drivers.motion.performer import perform
from tests.support import json_lines, refused

TAKE = perform(["t_pose", "kick"])


def test_detect_gives_poses_and_gestures_in_the_order_of_time(tmp_path):
    write_recording(file := tmp_path / "take.skel", TAKE)
    printed = json_lines("detect", file, "--topic", "pose", "--topic", "gesture")
    assert [each["time"] for each in printed] == sorted(each["time"] for each in printed)
    assert [each["state"] for each in printed if each.get("pose") == "t_pose"] == ["began", "ended"]
    assert "kick" in [each["gesture"] for each in printed if each["type"] == "gesture"]
    assert [each for each in printed if each["type"] == "pose"] == [
        {"file": str(file), "type": "pose", **asdict(change)} for change in detect("starter", TAKE, topics="pose")
    ]
    assert "--topic has 'status'" in refused("detect", file, "--topic", "status")


def test_a_pose_of_ones_own_that_is_held_to_the_end_ends_there():
    changes = detect("starter", TAKE, topics="pose", poses={"upright": {"bow": (-45, 45)}})
    own = [change for change in changes if change.pose == "upright"]
    assert ([change.state for change in own], own[-1].time) == (["began", "ended"], TAKE.times[-1])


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
