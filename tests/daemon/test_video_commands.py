"""A video is a recording for every command that takes one. These run on real clips of one person."""

import shutil

import pytest

from tests.drivers.vision.footage import require_pose_model
from tests.support import gestured, json_lines, on_linux

ACTIONS = {"wave": "a3", "clap": "a4"}


@pytest.fixture
def video(datasets):
    require_pose_model()
    return lambda gesture, take: datasets / f"video/utd_mhad/{ACTIONS[gesture]}_s1_t{take}.mp4"


def test_a_video_is_described_searched_and_converted_with_its_labels(video, tmp_path):
    clip, copy = shutil.copy(video("wave", 1), tmp_path / "clip.MP4"), tmp_path / "copy.skel"
    (tmp_path / "clip.labels.csv").write_text("gesture,start,end\nwave,0.2,3")
    assert gestured("convert", clip, copy).returncode == 0
    (facts,), (copied,) = json_lines("info", clip), json_lines("info", copy)
    assert (facts["bodies"], facts["labels"], round(facts["seconds"], 1)) == (1, {"wave": 1}, 3.3)
    assert copied == facts | {"file": str(copy)}
    first, second = json_lines("detect", clip, copy)
    assert (first["gesture"], second) == ("wave", first | {"file": str(copy)})


def test_gestures_are_taught_from_folders_of_video_clips(video, tmp_path):
    for gesture in ACTIONS:
        (tmp_path / gesture).mkdir()
        for take in (1, 2):
            shutil.copy(video(gesture, take), tmp_path / gesture)
    trained = gestured("train", tmp_path, "--out", tmp_path / "my.model")
    assert (trained.returncode, "(4 of 4)" in trained.stderr) == (0, True), trained.stderr
    named = json_lines("classify", *(video(gesture, 4) for gesture in ACTIONS), "--model", tmp_path / "my.model")
    assert [each["gesture"] for each in named] == list(ACTIONS)


@on_linux
def test_the_camera_driver_names_a_bad_video_whose_name_is_not_utf8(video, tmp_path):
    (clip := tmp_path / "caf\udce9.mp4").write_text("no video")
    done = gestured("record", tmp_path / "take.skel", "--driver", "camera", "--source", clip)
    assert (done.returncode, "caf\\udce9.mp4: this is no video" in done.stderr) == (2, True), done.stderr
