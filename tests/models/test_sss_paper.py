from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import MultiTaskLasso, Ridge
from sklearn.svm import SVC

from gestured import Label, Recognizer
from gestured_drivers.motion.performer import perform
from gestured_drivers.skeleton import NITE
from gestured_models.body.resampling import segments
from gestured_models.errors import ModelError
from gestured_models.kernels.dtw import Template, pairwise_costs
from gestured_models.method import TrainOptions
from gestured_models.methods.instances import Instance, instance_of
from gestured_models.methods.sss_paper import runtime
from gestured_models.methods.sss_paper.clips import whole_costs
from gestured_models.methods.sss_paper.training.classifiers import Sums, hinge_l2, squared_l2, squared_l21
from gestured_models.methods.sss_paper.training.clips import less_channel_means
from gestured_models.methods.sss_paper.training.dictionary import medoids
from gestured_models.model import Model
from gestured_models.stream import NO_GESTURE
from gestured_models.training import classifier, clip_probabilities, train
from tests.models import naive, naive_published
from tests.support import changed, in_layout, names

RNG = np.random.default_rng(0)
FEATURES = RNG.normal(0.3, 1, (400, 12)).astype(np.float32)
TARGETS = np.where(FEATURES[:, :3] @ RNG.normal(size=(3, 2)) + RNG.normal(0, 0.5, (400, 2)) > 0.4, 1, -1).astype(
    np.float32
)


def test_squared_l2_equals_scikit_learns_and_sums_can_be_taken_apart():
    ours = squared_l2(Sums.of(FEATURES, TARGETS) - Sums.of(FEATURES[300:], TARGETS[300:]), 30)
    theirs = Ridge(30).fit(FEATURES[:300], TARGETS[:300])
    np.testing.assert_allclose(
        np.vstack([ours.weights, ours.bias]), np.vstack([theirs.coef_.T, theirs.intercept_]), atol=1e-4
    )


def test_squared_l21_equals_scikit_learns_and_prunes_what_says_nothing():
    ours, theirs = squared_l21(Sums.of(FEATURES, TARGETS), 100), MultiTaskLasso(100 / 2 / 400).fit(FEATURES, TARGETS)
    np.testing.assert_allclose(ours.weights, theirs.coef_.T, atol=0.01)
    assert not ours.weights[3:].any()


def test_hinge_l2_equals_scikit_learns():
    (ours,) = hinge_l2([(FEATURES[:150], TARGETS[:150]), (FEATURES[150:], TARGETS[150:])], [5])
    theirs = SVC(kernel="linear", C=1 / 2 / 5).fit(FEATURES, TARGETS[:, 1])
    np.testing.assert_allclose([*ours.weights[:, 1], ours.bias[1]], [*theirs.coef_[0], *theirs.intercept_], atol=0.03)


def test_spectral_clustering_gives_one_medoid_for_each_shape():
    shapes = [np.linspace(0, 1, 12), np.linspace(1, 0, 12), np.full(12, 2.0)]
    series = [(shape + RNG.normal(0, 0.02, 12)).astype(np.float32) for shape in shapes for _ in range(10)]
    assert sorted(index // 10 for index in medoids(pairwise_costs(series), 3, 0)) == [0, 1, 2]


@pytest.fixture(scope="module", params=["hinge-l2", "squared-l2", "squared-l21"])
def model(request):
    recordings = [in_layout(perform(["kick", "bend"] * 3, seed=seed), NITE) for seed in range(2)]
    return train(recordings, TrainOptions("sss-paper", classifier=request.param))


def test_each_classifier_recognises_and_only_l21_prunes(model):
    assert names(Recognizer(model).run(perform(["bend", "kick"], seed=5))) == ["bend", "kick"]
    assert bool(model.description.training["pruned"]) == (model.description.training["classifier"] == "squared-l21")


def test_a_stream_equals_its_plain_twin(model):
    recording = in_layout(perform(["bend", "kick", "kick"], seed=5), NITE)
    ((times, poses),) = segments(recording, NITE)
    features, arrays = runtime.prepare_features(model)(recording), model.arrays
    for index in range(0, len(arrays["templates"]), 400):
        series = [naive.pair_distance(NITE, pose, *arrays["pairs"][arrays["channels"][index]]) for pose in poses]
        plain = naive.dtw_last_row(series, arrays["templates"][index], anywhere=True)
        np.testing.assert_allclose(features[:, index], plain, atol=1e-3)
    fired = naive_published.runs(features @ arrays["weights"].T + arrays["bias"], model.description.training["beta"])
    events = Recognizer(model).run(recording)
    assert [(each.time, each.gesture) for each in events] == [(times[at], model.gestures[each]) for at, each in fired]
    assert len(events) == 3


def test_one_example_is_mostly_recognised_again_and_other_movement_never_is():
    recognizer = Recognizer(train([perform(["wave"], pause=3)], TrainOptions("sss-paper")))
    waves, others = (
        [names(recognizer.fresh().run(perform(moves, seed=seed))) for seed in range(1, 11)]
        for moves in (["wave"], ["clap", "punch"])
    )
    assert waves.count(["wave"]) > len(waves) / 2
    assert not any(others)


def fired_in(scores, beta):
    return [(step, each) for step, each in enumerate(runtime.decisions(scores, beta).tolist()) if each != NO_GESTURE]


def test_a_run_of_frames_fires_once_and_a_short_break_does_not_end_it():
    scores = np.full((120, 2), -1.0)
    scores[:5, 0] = 1  # before there is anything to match
    scores[30:35, 0] = scores[54:58, 0] = 0.5  # 20 steps apart
    scores[78, 0] = 0.5  # 21 steps later
    scores[100] = 0.3, 0.4
    assert fired_in(scores, 0) == [(30, 0), (78, 0), (100, 1)]
    assert fired_in(scores, 0.45) == [(30, 0), (78, 0)]


@pytest.mark.parametrize("seed", range(4))
def test_decisions_equal_their_twin(seed):
    scores = np.random.default_rng(seed).normal(-1, 0.6, (400, 3))
    assert fired_in(scores, 0.1) == naive_published.runs(scores, 0.1) != []


def test_whole_costs_equal_a_plain_dtw():
    rng = np.random.default_rng(0)
    series = rng.random((23, 3), np.float32)
    templates = [Template(index % 3, rng.random(length, np.float32)) for index, length in enumerate((1, 9, 9, 35))]
    plain = [naive.dtw_last_row(series[:, channel], values, anywhere=False)[-1] for channel, values in templates]
    np.testing.assert_allclose(whole_costs(templates)(series), plain, rtol=1e-5)


def test_each_channel_loses_its_own_mean():
    templates = [Template(channel, np.zeros(1)) for channel in (0, 0, 4, 4, 4)]
    assert less_channel_means(np.array([[1, 3, 10, 10, 13]], np.float32), templates).tolist() == [[-1, 1, -1, -1, 2]]


MOVES = ["bend", "clap", "kick"]


def clip_of(move, seed):
    recording = in_layout(perform([move], seed=seed, pause=0.6), NITE)
    return replace(recording, labels=(Label(move, 0, recording.seconds),), clip=True)


@pytest.fixture(scope="module")
def of_clips():
    return train([clip_of(move, seed) for move in MOVES for seed in range(2)], TrainOptions("sss-paper"))


def test_a_model_of_clips_classifies_whole_clips_from_any_side(of_clips):
    assert [classifier(of_clips)(clip_of(move, 7))[0] for move in MOVES] == MOVES
    probabilities, clip = clip_probabilities(of_clips), clip_of("clap", 7)
    side_on = changed(clip, lambda positions: positions[..., ::-1] * (1, 1, -1))
    np.testing.assert_allclose(probabilities(side_on), probabilities(clip), atol=1e-3)
    assert classifier(of_clips)(clip.cut(0, 1))[0] in MOVES
    with pytest.raises(ModelError, match="nobody in it"):
        probabilities(replace(clip, tracks=()))


def test_one_clip_of_each_gesture_is_enough():
    model = train([clip_of(move, 0) for move in MOVES], TrainOptions("sss-paper"))
    assert [classifier(model)(clip_of(move, 7))[0] for move in MOVES] == MOVES


@pytest.mark.parametrize("name", ["clip_templates", "clip_channels", "clip_weights", "clip_bias"])
def test_damaged_arrays_for_clips_are_refused(of_clips, name):
    with pytest.raises(ModelError, match="damaged"):
        classifier(Model(of_clips.description, {**of_clips.arrays, name: of_clips.arrays[name][1:]}))


@pytest.mark.parametrize(
    ("label", "instance"),
    [
        (Label("a", 1, 2, 1.5), Instance("a", 30, 60, 45)),
        (Label("a", -1, 1, 0.5), Instance("a", 0, 30, 15)),
        (Label("a", 2.5, 4, 3.5), None),  # the point is after the body was lost
        (Label("a", 1, 1, 1), Instance("a", 27, 30, 30)),  # only the point was marked
        (Label("a", 2.7, 5), None),  # the body was lost as it began
        (Label("a", 1, 1.02), None),
        (Label("a", 5, 6), None),
    ],
)
def test_a_label_becomes_steps(label, instance):
    assert instance_of(label, np.arange(90) / 30) == instance
