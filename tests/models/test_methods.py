"""One contract that every method passes."""

import zlib
from dataclasses import replace

import msgspec
import numpy as np
import pytest

from gestured import Recognizer, load_model, save_model
from gestured_drivers.motion.performer import perform
from gestured_drivers.recording import Label
from gestured_drivers.skeleton import KINECT1, NITE, Body, Frame
from gestured_models import model_file
from gestured_models.errors import ModelError
from gestured_models.evaluation.scoring import match
from gestured_models.method import METHODS, TrainOptions
from gestured_models.model import Model
from gestured_models.training import classifier, train
from tests.support import in_layout, names, together

MOVES = ["wave", "kick", "bend"]
TAUGHT = [replace(in_layout(perform(MOVES * 2, seed=seed), NITE), person=seed) for seed in range(4)]
NEW = perform(MOVES[::-1], seed=9)


@pytest.fixture(scope="module", params=METHODS)
def model(request):
    return train(TAUGHT, TrainOptions(request.param))


def test_one_event_a_performance_from_any_sensor(model):
    for recording in (NEW, in_layout(NEW, KINECT1), in_layout(NEW, NITE)):
        events = Recognizer(model).run(recording)
        assert len(match(NEW.labels, events)) == len(events) == 3
        assert all(0 <= event.confidence <= 1 and 0 <= event.start < event.time for event in events)
    assert all(gesture.recall > 0.8 and gesture.examples == 8 for gesture in model.description.gestures)


def test_frames_parts_and_the_whole_give_the_same_events_for_each_body(model):
    pair = together(NEW, perform(MOVES, seed=8))
    stepper, parter = Recognizer(model), Recognizer(model)
    whole = Recognizer(model).run(pair)
    assert [event for frame in pair for event in stepper.step(frame)] == whole
    assert [event for first in range(0, len(pair), 77) for event in parter.run(pair.cut(first, first + 77))] == whole
    assert names(event for event in whole if event.body == 1) == MOVES[::-1]


def test_a_model_survives_its_file(model, tmp_path):
    save_model(model, tmp_path / "my.model")
    loaded = load_model(tmp_path / "my.model")
    assert loaded.description == model.description
    assert Recognizer(loaded).run(NEW) == Recognizer(model).run(NEW)
    assert [path.name for path in tmp_path.iterdir()] == ["my.model"]


def test_clips_are_classified(model):
    assert [classifier(model)(perform([move], seed=7))[0] for move in MOVES] == MOVES
    with pytest.raises(ModelError, match="nobody in it"):
        classifier(model)(replace(NEW, tracks=()))


FAULTS = {
    "zeros": lambda time, positions: (time, positions * 0),
    "nan": lambda time, positions: (time, positions * np.nan),
    "one nan joint": lambda time, positions: (time, np.where(np.arange(25)[:, None] == 10, np.nan, positions)),
    "infinite": lambda time, positions: (time, positions + np.inf),
    "huge": lambda time, positions: (time, positions * 1e30),
    "coincident": lambda time, positions: (time, positions * 0 + (0.1, 0.2, 2.5)),
    "a coincident arm": lambda time, positions: (time, positions[[*range(9), 8, 8, 8, *range(12, 25)]]),
    "repeated time": lambda time, positions: (2.0, positions),
    "backward time": lambda time, positions: (4 - time, positions),
    "nan time": lambda time, positions: (np.nan, positions),
    "far time": lambda time, positions: (1e300, positions),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_bad_frames_invent_nothing_and_recognition_resumes(model, fault):
    recognizer, events = Recognizer(model), []
    for frame in perform(["kick"], pause=7.5):
        time, positions = frame.time, frame.bodies[0].positions
        if 2 <= time < 3:
            time, positions = FAULTS[fault](time, positions)
        events += recognizer.step(
            Frame(time, frame.layout, (replace(frame.bodies[0], positions=positions.astype(np.float32)),))
        )
        assert all(0 <= score <= 1 for scores in recognizer.scores().values() for score in scores.values())
    assert names(events) == ["kick"]


def test_a_body_that_does_not_fit_its_layout_is_refused(model):
    with pytest.raises(ModelError, match="do not fit"):
        Recognizer(model).step(Frame(0, KINECT1, (Body(1, np.ones((15, 3), np.float32), np.ones(15, np.float32)),)))


def test_arrays_that_do_not_fit_are_refused_before_a_kernel_sees_them(model):
    for name, array in model.arrays.items():
        if array.size and not name.startswith(("sample", "clip")):  # which a stream does not need
            indices = array.dtype == np.int64 and name != "parts"
            for damaged in (array[None], array.astype(np.float64), array + 10**6 if indices else array[..., :-1]):
                with pytest.raises(ModelError, match="damaged"):
                    Recognizer(Model(model.description, {**model.arrays, name: damaged}))


def test_a_damaged_or_newer_file_gets_a_clear_error(tmp_path):
    good, start = model_file.STARTER.read_bytes(), len(model_file.MAGIC)
    strange = msgspec.msgpack.encode({"description": 1})
    for data, words in [
        (b"", "is not a model"),
        (good[:start], "damaged"),
        (good[:-9], "damaged"),
        (good[:5000] + b"?" + good[5001:], "checksum"),
        (good[:start] + bytes([model_file.VERSION + 1]) + good[start + 1 :], "newer gestured"),
        (good[: start + 1] + zlib.crc32(strange).to_bytes(4, "little") + strange, "damaged"),
    ]:
        (tmp_path / "bad.model").write_bytes(data)
        with pytest.raises(ModelError, match=words):
            load_model(tmp_path / "bad.model")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("labels", "words"),
    [
        ((), "at least one performance"),
        ((Label("a", 900, 901),), "nobody is tracked"),
        ((Label("a", 1, 2), Label("A", 3, 4)), "spell them alike"),
    ],
)
def test_training_data_that_teaches_nothing_is_refused(method, labels, words):
    with pytest.raises(ModelError, match=words):
        train([replace(NEW, labels=labels)], TrainOptions(method))


@pytest.mark.parametrize("method", METHODS)
def test_one_example_is_enough_to_train(method):
    model = train([perform(["bend"], pause=3)], TrainOptions(method))
    assert model.description.gestures[0].recall is None
    assert names(Recognizer(model).run(perform(["bend"], pause=2, seed=1))) == ["bend"]
