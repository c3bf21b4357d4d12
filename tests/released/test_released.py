"""What release 0.1.0 wrote opens whole, and its models give the events that they gave then."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest

from gestured import Label, Recognizer, load_model, read_recording, save_model
from gestured.paths import library_folder
from tests.support import gestured, json_lines

HERE = Path(__file__).parent
MODELS = ["sss.model", "sss-paper.model", "action-graphs.model", "library/library.model"]


def lines_of(name):
    return [json.loads(line) for line in (HERE / name).read_text().splitlines()]


def events_then(model):
    events = [event for event in lines_of("take.events.jsonl") if event.pop("model") == model]
    assert events
    return [pytest.approx(event, abs=1e-3) for event in events]


@pytest.mark.parametrize("name", ["pair.skel", "pair.csv"])
def test_a_recording_has_its_frames_and_labels(name):
    recording = read_recording(HERE / name)
    assert recording.labels == (Label("wave", 0, 0.1, 0.067), Label("high five", 0.1, 0.5))
    for frame, then in zip(recording, lines_of("pair.frames.jsonl"), strict=True):
        assert frame.time == pytest.approx(then["time"])
        for body, was in zip(frame.bodies, then["bodies"], strict=True):
            assert (body.id, list(body.hands), body.confidence.sum()) == (was["id"], was["hands"], was["confidence"])
            assert [*body.positions[3], body.positions.sum()] == pytest.approx([*was["head"], was["sum"]], abs=1e-4)


@pytest.mark.parametrize("name", MODELS)
def test_a_model_gives_the_same_events_also_when_saved_again(name, tmp_path):
    save_model(load_model(HERE / name), tmp_path / "again.model")
    for file in (HERE / name, tmp_path / "again.model"):
        events = Recognizer(load_model(file)).run(read_recording(HERE / "take.skel"))
        assert list(map(asdict, events)) == events_then(name)


def test_a_library_keeps_its_taught_and_removed_gestures():
    shutil.copytree(HERE / "library", library_folder())
    assert "salute" in gestured("gestures", "list").stdout
    assert "salute" in [event["gesture"] for event in json_lines("detect", HERE / "take.skel")]
    assert "kick" not in json_lines("info")[0]["gestures"]
