"""Training, evaluating and scikit-learn's tools, from Python."""

import pickle
import re
import runpy
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import gestured
from gestured import GestureClassifier, Label, Recording, SSSFeatures, cross_validate, evaluate, features, train
from gestured_drivers.motion.performer import perform
from gestured_models.method import METHODS
from gestured_models.model import MAX_GESTURES, Gesture, Model
from tests.support import names


def clip(move, person, gesture=None):
    joints = perform([move], seed=person).tracks[0].positions
    return Recording.from_array(joints, layout="kinect2", fps=30, gesture=gesture or move, person=person)


CLIPS = [clip(move, person) for person in range(3) for move in ("wave", "bend")]
MOVES, PEOPLE = [each.labels[0].gesture for each in CLIPS], [each.person for each in CLIPS]
ROOT = Path(__file__).parents[2]
JOINTS = CLIPS[0].tracks[0].positions


def test_every_public_name_can_be_imported():
    assert all(callable(getattr(gestured, name)) for name in gestured.__all__)


def test_an_array_becomes_a_recording():
    joints = JOINTS[:4].copy()
    joints[1], joints[2, 7] = np.nan, 0
    recording = Recording.from_array(joints, fps=10)
    assert (recording.times.tolist(), recording.labels) == ([0, 0.1, 0.2, 0.3], None)
    assert (recording.tracks[0].frames.tolist(), recording.tracks[0].confidence[:, 7].tolist()) == (
        [0, 2, 3],
        [1, 0, 1],
    )


def test_an_array_called_background_is_no_gesture():
    recording = Recording.from_array(JOINTS, gesture="Background")
    assert (recording.labels, recording.clip) == ((), False)


def test_a_model_is_trained_saved_and_evaluated(tmp_path):
    accented = [clip("salute", person, "cafe\u0301") for person in range(3)]
    gestured.save_model(train(accented, either_side="cafe\u0301"), tmp_path / "my.model")
    (gesture,) = gestured.load_model(tmp_path / "my.model").description.gestures
    assert (gesture.name, gesture.either_side) == ("caf\xe9", True)
    scores = evaluate(tmp_path / "my.model", [clip("salute", 9, "caf\xe9")])
    assert (scores.span_f, scores.false_events) == (1, 0)


def test_detect_gives_the_events_of_a_recording():
    assert names(gestured.detect("starter", perform(["wave", "kick"]), sensitivity={"kick": 0.6})) == ["wave", "kick"]


def test_leaving_out_each_person_shows_what_only_they_do():
    """The third person's bends are labelled as waves, which no model of the others can agree with."""
    clips = [*CLIPS[:5], clip("bend", 2, "wave")]
    scores = cross_validate(clips, "people", method="action-graphs")
    assert (scores.gestures["wave"].labels, scores.confusions["wave", "bend"]) == (4, 1)
    about = train(clips, "action-graphs", folds="people").description
    assert about.training["validation"] == "3 folds of people"
    assert about.gestures[1].recall == scores.gestures["wave"].recall <= 0.75


def test_adding_never_makes_more_gestures_than_a_model_may_load(starter):
    many = tuple(Gesture(f"g{index}", 0.5) for index in range(MAX_GESTURES - 1))
    base = Model(msgspec.structs.replace(starter.description, gestures=many), starter.arrays)
    with pytest.raises(gestured.ModelError, match="251 gestures"):
        train(CLIPS, add_to=base)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: train(CLIPS, either_side=["wav"]), "`either_side` names 'wav'"),
        (lambda: train(CLIPS, joints="arms"), "`joints` is 'arms'"),
        (lambda: train(CLIPS, classifier="hinge-l2"), "classifier"),
        (lambda: train(CLIPS, people=[7, 8]), "no recording is of the people 7,8"),
        (lambda: train(CLIPS, folds=1), "`folds` is 1"),
        (lambda: train(CLIPS, method="hmm"), "no method 'hmm'"),
        (lambda: train(CLIPS, "sss-paper", add_to="starter"), "`method='sss'`"),
        (lambda: train("takes/"), "`recordings` holds a str"),
        (lambda: train([replace(CLIPS[0], labels=(Label("a/b", 0, 1),))]), "cannot name a gesture"),
        (lambda: evaluate(CLIPS, "starter"), "`model` is a list"),
        (lambda: evaluate("starter", [Recording.from_array(JOINTS)]), "has no labels"),
        (lambda: Recording.from_array(JOINTS, layout="nite"), "25 for kinect2"),
        (lambda: Recording.from_array(JOINTS * 1000), "in metres"),
        (lambda: Recording.from_array([JOINTS, JOINTS[1:]]), "`joints` is no array"),
        (lambda: Recording.from_array(JOINTS, labels=[("wave", 0, 1)]), "`labels` holds a tuple"),
        (lambda: Recording.from_array(JOINTS, fps=0), "`fps` is 0"),
        (lambda: GestureClassifier().fit([JOINTS], ["a"]), "`X` holds a ndarray"),
    ],
)
def test_a_mistake_names_the_argument_and_no_flag(call, words):
    with pytest.raises((gestured.InputError, gestured.ModelError), match=words) as raised:
        call()
    assert "--" not in str(raised.value)


@pytest.mark.parametrize("method", METHODS)
def test_each_method_is_a_classifier_with_features(method):
    targets = [{"wave": -1, "bend": 7}[move] for move in MOVES]
    estimator = clone(GestureClassifier(method))
    with pytest.raises(NotFittedError):
        estimator.predict(CLIPS)
    fitted = pickle.loads(pickle.dumps(estimator.fit(CLIPS[:4], targets[:4])))
    assert fitted.predict(CLIPS[4:]).tolist() == targets[4:]
    np.testing.assert_allclose(fitted.predict_proba(CLIPS[4:]).sum(axis=1), 1)
    steps = features(fitted.model_, CLIPS[4])
    assert (len(steps), np.isfinite(steps).all(), steps.std(axis=0).any()) == (len(CLIPS[4]), True, True)


def test_the_features_work_in_pipelines_and_searches():
    grid = {"sssfeatures__method": [None, "sss-paper"]}
    search = GridSearchCV(make_pipeline(SSSFeatures(), SVC()), grid, cv=GroupKFold(2), error_score="raise")
    assert search.fit(CLIPS, MOVES, groups=PEOPLE).predict([clip("bend", 9), clip("wave", 9)]).tolist() == MOVES[1:3]


def test_the_manuals_code_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder, clips in (("takes", CLIPS[:4]), ("test", CLIPS[4:])):
        for each in clips:
            (own := Path(folder, each.labels[0].gesture)).mkdir(parents=True, exist_ok=True)
            gestured.write_recording(own / f"p{each.person}.skel", each, with_labels=False)
    found = {"joints": JOINTS}
    for block in re.findall("```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S):
        exec(block, found)
    assert (found["event"].name, found["found"].gesture, found["accuracy"].tolist()) == ("wave", "wave", [1, 1])


def test_the_example_trains_a_model_that_finds_a_strangers_gestures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["train.py"])
    runpy.run_path(str(ROOT / "examples/train.py"), run_name="__main__")
    assert names(gestured.detect(tmp_path / "my.model", perform(["salute", "bend"], seed=99))) == ["salute", "bend"]
