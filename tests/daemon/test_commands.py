"""The commands that work on files, and how every command refuses a mistake."""

import logging
import os
import shutil
from dataclasses import replace
from importlib import metadata
from pathlib import Path

import numpy as np
import pytest

from gestured import read_recording
from gestured.commands._formatting import table
from gestured.config import Config, load_config
from gestured.evaluation.summary import gesture_rows, headlines
from gestured.service.logs import _Ration
from gestured_drivers.errors import InputError
from gestured_drivers.files import write_recording
from gestured_drivers.files.labels import read_labels
from gestured_drivers.motion.performer import perform
from gestured_drivers.recording import Label
from gestured_models.evaluation.cross_validation import Event
from gestured_models.evaluation.scoring import Scores
from tests.support import gestured, json_lines, on_linux, refused


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["detect", "nowhere.csv"], "nowhere.csv: No such file"),
        (["detect", "TAKE", "--model", "TAKE"], "is not a model"),
        (["detect", "TAKE", "--sensitivity", "wav=0.7"], "did you mean wave?"),
        (["detect", "TAKE", "--sensitivity", "7"], "sensitivity is wrong"),
        (["detect", "TAKE", "--people", "odd"], "no recording is of the people odd"),
        (["replay", "TAKE", "--speed", "fast"], "--speed takes a number"),
        (["replay", "TAKE", "--publish", "7557"], "write it like tcp://127.0.0.1:7557"),
        (["train", "TAKE", "--out", "TAKE"], "is not a model"),
        (["train", "TAKE", "--out", "nowhere/my.model"], "No such file"),
        (["train", "TAKE", "--out", "starter"], "always means the starter model"),
        (["train", "TAKE"], "Missing option '--out'"),
        (["train", "TAKE", "--out", "OUT", "--either-side", "wav"], "--either-side names 'wav'"),
        (["train", "TAKE", "--out", "OUT", "--folds", "people"], "--folds people needs each gesture from"),
        (["train", "TAKE", "--out", "OUT", "--add-to", "starter", "--method", "sss-paper"], "give --method sss"),
        (["convert", "TAKE", "TAKE"], "--force"),
        (["listen", "--topic", "gestures"], "choose from gesture"),
        (["teach", "<b>../x"], "cannot name a gesture"),
        (["bridge", "keys"], "no gesture has a key"),
        (["dettect"], "No such command"),
    ],
)
def test_a_mistake_is_one_line_with_its_fix(arguments, words, take, tmp_path):
    files = {"TAKE": take, "OUT": tmp_path / "my.model"}
    assert words in refused(*(files.get(each, each) for each in arguments))


def test_info_describes_recordings_and_models(take, starter):
    (recording,), (model,) = json_lines("info", take), json_lines("info", "starter")
    assert (recording["frames"], recording["layout"], recording["bodies"]) == (len(read_recording(take)), "kinect2", 1)
    assert recording["seconds"] == pytest.approx((recording["frames"] - 1) / 30, abs=1e-5)
    assert (model["method"], model["gestures"], model["frame_rate"]) == ("sss", list(starter.gestures), 30)
    assert "side_kick (either side)" in gestured("info").stdout


def test_convert_keeps_frames_and_labels(take, tmp_path):
    assert gestured("convert", take, tmp_path / "copy.csv").returncode == 0
    original, copy = read_recording(take), read_recording(tmp_path / "copy.csv")
    np.testing.assert_allclose(copy.tracks[0].positions, original.tracks[0].positions, atol=1e-6)
    assert copy.labels == original.labels


def test_train_classify_and_evaluate_on_clip_folders(tmp_path):
    for folder, seeds in (("taught", range(3)), ("new", [9])):
        for move in ("wave", "bend", "background"):
            (tmp_path / folder / move).mkdir(parents=True)
            for seed in seeds:
                clip = perform([move] * (move != "background"), seed=seed, pause=2)
                write_recording(tmp_path / folder / move / f"{seed}.csv", clip, with_labels=False)
    model = tmp_path / "my.model"
    trained = gestured("train", tmp_path / "taught", "--out", model)
    assert "recall %" in trained.stdout, trained.stderr
    clips = [tmp_path / "new/wave/9.csv", tmp_path / "new/bend/9.csv"]
    assert [(each["file"], each["gesture"]) for each in json_lines("classify", *clips, "--model", model)] == [
        (str(clip), clip.parent.name) for clip in clips
    ]
    (scores,) = json_lines("evaluate", tmp_path / "new", "--model", model)
    assert (scores["span_f"], scores["false_events_per_hour"], scores["gestures"]["bend"]["hits"]) == (1, 0, 1)


def test_the_report_names_its_settings_and_lists_each_error_as_text(tmp_path, page):
    file = tmp_path / "a&b 'c'.skel"
    write_recording(file, perform(["wave", "kick"]))
    file.with_suffix(".labels.csv").write_text("gesture,start,end\nwave,1,4\nclap,5,8\n")
    done = gestured("evaluate", file, "--report", tmp_path / "report.html", "--sensitivity", "kick=0.6")
    assert "Span F: 50.0" in done.stdout
    page.goto((tmp_path / "report.html").as_uri())
    assert file.name in page.inner_text("h3")
    assert [page.locator(kind).count() for kind in (".found", ".missed", ".hit", ".false")] == [1, 1, 1, 1]
    errors = [row.split("\t")[1:3] for row in page.locator("details tr").all_inner_texts()[1:]]
    assert sorted(errors) == [["false", "kick"], ["missed", "clap"]]
    assert all(words in page.inner_text("body") for words in ("Model: starter (sss", "Sensitivity: 0.5, kick=0.6"))


def test_the_table_of_scores_adds_up_to_its_headlines():
    scores = Scores()
    scores.add([Label("a", 1, 2, 1.5), Label("[b]", 3, 4)], [Event("a", 1.5), Event("a", 9), Event("[b]", 4)], 10)
    scores.add([], [Event("a", 1), Event("c", 2)], 3600)
    assert table(gesture_rows(scores)).splitlines() == [
        "gesture  labels  missed  false  of which in background  span F  point F",
        "[b]           1       0      0                       0   100.0        -",
        "a             1       0      2                       1    66.7     66.7",
        "c             0       0      1                       1       -        -",
    ]
    assert ("False events in all", "3") in headlines(scores)


@on_linux
def test_a_file_name_that_is_not_utf8_survives_json(take, tmp_path):
    file = shutil.copy(take, tmp_path / os.fsdecode(b"caf\xe9.skel"))
    assert json_lines("info", file)[0]["file"] == str(file)


def test_an_error_names_an_option_of_convert_that_works(tmp_path):
    write_recording(tmp_path / "a.csv", replace(take := perform(["wave"]), times=take.times * 0))
    assert refused("info", tmp_path / "a.csv").endswith("gestured convert --fps 30\n")
    assert gestured("convert", tmp_path / "a.csv", tmp_path / "b.csv", "--fps", "30").returncode == 0
    assert read_recording(tmp_path / "b.csv").labels == read_labels(tmp_path / "a.labels.csv")


def test_the_example_configuration_holds_the_defaults():
    assert load_config(Path(__file__).parents[2] / "systemd/gestured.toml") == Config()


def test_flags_override_the_file_and_its_paths_are_its_own(own_home):
    (own_home / "gestured.toml").write_bytes(
        b"\xef\xbb\xbfmodel = 'my.model'\r\nsensitivity = 0.2\r\n[driver]\r\nname = 'nite'\r\nmirror = true"
    )
    config = load_config(driver__name="relay", driver__mirror=None, sensitivity=0.9)
    assert (config.model, config.sensitivity, config.driver.name, config.driver.mirror) == (
        str(own_home / "my.model"),
        0.9,
        "relay",
        True,
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("sensitivty = 0.5", "no key sensitivty; did you mean sensitivity?"),
        ("[Driver]", "did you mean driver?"),
        ("mirror = true", r"did you mean mirror under \[driver\]"),
        ("driver = 'nite'", r'write name = "..." under \[driver\]'),
        ("[players]\nlock = 'closest'", "choose off, nearest or first"),
        ("[players]\nz = [3, 1]", "smaller bound first"),
        ("[driver]\nspeed = 'fast'", "driver.speed is wrong"),
        ("model = ", "is not TOML"),
    ],
)
def test_a_wrong_key_is_named_with_a_suggestion(text, words, own_home):
    (own_home / "gestured.toml").write_text(text)
    with pytest.raises(InputError, match=words):
        load_config()


def test_one_noisy_cause_does_not_flood_the_log():
    ration = _Ration()
    passed = [ration.filter(logging.LogRecord("", 30, "a.py", line, "", (), None)) for line in [1] * 1000 + [2]]
    assert (sum(passed[:1000]), passed[1000]) == (20, True)


def test_info_says_how_a_folder_is_read(tmp_path):
    (tmp_path / "wave").mkdir()
    for name in ("wave/p1.csv", "wave/p3.csv", "loose.csv"):
        write_recording(tmp_path / name, perform(["wave"]), with_labels=False)
    (found,) = json_lines("info", tmp_path)
    assert [found[key] for key in ("recordings", "unlabelled", "people", "labels")] == [3, 1, [1, 3], {"wave": 2}]


def test_the_help_is_not_cut_short_and_the_version_is_given():
    assert "..." not in gestured("--help").stdout.partition("Commands:")[2]
    assert gestured("--version").stdout.split() == ["gestured", metadata.version("gestured")]
