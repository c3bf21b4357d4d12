from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from gestured import Label, Recognizer, load_model, read_recording
from gestured_drivers.motion.performer import perform
from gestured_drivers.skeleton import LAYOUTS, NITE
from gestured_models.errors import ModelError
from gestured_models.method import TrainOptions
from gestured_models.methods.action_graphs import runtime
from gestured_models.methods.action_graphs.assembly import assemble
from gestured_models.methods.action_graphs.graphs import STRIDE, UNSEEN, WHOLE_BODY, parts_of, running_costs
from gestured_models.methods.action_graphs.training import clusters, postures, samples, thresholds
from gestured_models.methods.whole_clips import all_poses
from gestured_models.training import classifier, train
from tests.models import naive_published
from tests.support import changed, in_layout, names

RELEASED = Path(__file__).parents[1] / "released"
RIGHT_ARM, RIGHT_LEG = 0b00010, 0b01000
NEW = perform(["kick", "wave"], seed=7)


def trained(moves, base=None):
    return train([perform(moves * 2, seed=seed) for seed in range(3)], TrainOptions("action-graphs", base=base))


@pytest.fixture(scope="module")
def model():
    return trained(["wave", "kick"])


@pytest.fixture(params=["of today", "of 0.1.0"])
def any_model(request, model):
    return model if request.param == "of today" else load_model(RELEASED / "action-graphs.model")


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_the_relevance_vector_names_the_parts_that_move(layout):
    moves = [all_poses(perform([move]), layout) for move in ("raise_hand", "hands_up", "kick")]
    variances = np.array([clusters.part_variances(each, parts_of(layout)) for each in moves])
    assert clusters.relevance(variances, 0.4).tolist() == [RIGHT_ARM, 0b00011, RIGHT_LEG]


def test_only_a_gestures_most_common_vector_makes_a_cluster():
    found = clusters.sort_into_clusters(np.array([2, 2, 3, 8, 8, 2]), np.array([0, 0, 0, 1, 1, 1]))
    assert {code: list(members) for code, members in found.items()} == {
        2: [0, 1, 5],
        8: [3, 4],
        WHOLE_BODY: [*range(6)],
    }


def test_the_axes_are_the_principal_components_of_the_papers_features():
    windows = np.random.default_rng(0).normal(size=(200, 5, 4, 3)) * np.linspace(1, 3, 60).reshape(5, 4, 3)
    features = np.array([naive_published.motion_features(each) for each in windows])
    left, sizes, _ = np.linalg.svd(features - features.mean(axis=0), full_matrices=False)
    ours = windows.reshape(200, -1) @ clusters.learn_axes([windows], np.zeros(1, int), whiten=False)
    np.testing.assert_allclose(abs(ours - ours.mean(axis=0))[:, ::-1], abs(left * sizes)[:, :16] / 80**0.5, atol=1e-6)


def test_whitening_shrinks_the_direction_in_which_people_differ():
    path = np.outer(np.linspace(0, 5, 30), np.eye(16)[0])
    lengths = np.linalg.norm(clusters.style_whitening([path, path + np.eye(16)[3]], np.zeros(2, int)), axis=1)
    np.testing.assert_allclose(lengths, np.where(np.arange(16) == 3, 16.1, 0.1) ** -0.25, rtol=1e-3)


def test_a_graph_counts_its_transitions():
    graph = postures.graph_of(np.zeros((3, 16)), [np.array([0, 0, 1, 2]), np.array([0, 2])])
    probabilities = dict(zip(map(tuple, graph.edges.tolist()), np.exp(-graph.edge_costs), strict=True))
    assert probabilities == pytest.approx(
        {(0, 0): 3 / 7, (0, 1): 2 / 7, (0, 2): 2 / 7, (1, 1): 1 / 3, (1, 2): 2 / 3, (2, 2): 1}
    )
    np.testing.assert_allclose(graph.node_costs, [[0, UNSEEN, UNSEEN], [UNSEEN, UNSEEN, 0]], atol=0.01)


@pytest.mark.parametrize(
    ("lengths", "lags"), [((30, 30), [1, 5]), ((30, 48), [1, 5, 10]), ((9, 99), [1, 5, 10, 15, 20])]
)
def test_time_scales_reach_the_deviation_of_the_lengths(lengths, lags):
    assert samples.time_scales([samples.Sample(0, np.zeros((each, 15, 3)), 0) for each in lengths]) == lags


def test_usual_values_are_logs_of_each_gestures_medians():
    some = [samples.Sample(gesture, np.zeros((length, 15, 3)), 5) for gesture, length in ((0, 25), (0, 25), (1, 45))]
    usual = thresholds.usual_values(some, np.array([[2, 9], [4, 9], [9, 7]]), np.array([0.5, 0.5, 3]))
    np.testing.assert_allclose(np.exp(usual[:, [0, 1, 3]]), [[3, 20, 0.5], [7, 40, 3]], rtol=1e-3)


@pytest.mark.parametrize("for_clips", [False, True])
@pytest.mark.parametrize("first", [0, 14])
def test_costs_equal_their_twin(any_model, first, for_clips):
    layout, graphs = assemble(any_model, for_clips=for_clips)
    turn = np.array([[0.8, 0, 0.6], [0, 1, 0], [-0.6, 0, 0.8]])
    for move in ("kick", "clap", "bend"):
        poses = all_poses(changed(perform([move], seed=8), lambda positions: positions @ turn), layout, STRIDE)
        np.testing.assert_allclose(
            running_costs(graphs, poses, len(any_model.gestures), first)[0][-1],
            naive_published.gesture_costs(any_model, layout, graphs.settings, poses, first),
            rtol=1e-3,
        )


def test_a_stream_equals_its_twin(any_model):
    recording = NEW if "profiles" in any_model.arrays else read_recording(RELEASED / "take.skel").cut(0, 200)
    layout, graphs = assemble(any_model)
    poses = all_poses(recording, layout, STRIDE)

    def costs_between(first, last):
        return [each[-1] for each in running_costs(graphs, poses[: last + 1], len(any_model.gestures), first)]

    limits = [gesture.threshold for gesture in any_model.description.gestures]
    plain = naive_published.stream_events(
        costs_between, len(poses), any_model.arrays["usual"], limits, runtime.HYPOTHESES
    )
    events = Recognizer(any_model).run(recording)
    assert events
    assert [
        (15 * each.time, any_model.gestures.index(each.gesture), each.confidence, 15 * each.start) for each in events
    ] == [pytest.approx(each, abs=0.02) for each in plain]


def test_a_clip_is_recognised_before_it_ends(model):
    early = runtime.prepare_early_classifier(model)(perform(["kick"], seed=7, pause=0))
    assert model.gestures[early[2 * len(early) // 3].argmax()] == "kick"
    np.testing.assert_allclose(early.sum(axis=1), 1, rtol=1e-5)


def test_a_model_of_clips_with_rest_around_them_fires_once_a_performance():
    clips = [(move, perform([move], seed=seed, pause=2)) for move in ("wave", "bend") for seed in range(4)]
    whole = [replace(clip, labels=(Label(move, 0, clip.seconds),), clip=True) for move, clip in clips]
    model = train(whole, TrainOptions("action-graphs"))
    for seed in (8, 9, 10):
        assert names(Recognizer(model).run(perform(["wave", "bend"], seed=seed, pause=3))) == ["wave", "bend"]


def test_adding_a_gesture_keeps_the_graphs_of_clusters_that_it_does_not_join(model):
    larger = trained(["throw"], base=model)
    before, after = (postures.graphs_in(each, RIGHT_LEG) for each in (model, larger))
    np.testing.assert_equal([after[0], after[1]], [before[0], before[1]])
    assert len(after) == 3
    assert names(Recognizer(larger).run(perform(["kick", "throw", "wave"], seed=7))) == ["kick", "throw", "wave"]


def test_a_gesture_can_be_added_to_a_released_model():
    released, take = load_model(RELEASED / "action-graphs.model"), read_recording(RELEASED / "take.skel")
    larger = trained(["salute"], base=released)
    assert names(Recognizer(larger).run(take)) == names(Recognizer(released).run(take))
    assert names(Recognizer(larger).run(perform(["salute"], seed=7))) == ["salute"]


def test_background_alone_is_refused(model):
    with pytest.raises(ModelError, match="background alone"):
        train([perform([], pause=3)], TrainOptions("action-graphs", base=model))


def test_the_upper_body_alone_and_a_still_gesture_can_be_learnt():
    still = changed(perform([], pause=3), lambda positions: 0 * positions + positions[0])
    recordings = [perform(["wave", "clap"]), replace(still, labels=(Label("still", 0.5, 2.5),))]
    model = train([in_layout(each, NITE) for each in recordings], TrainOptions("action-graphs", "upper"))
    assert all(np.isfinite(array).all() for array in model.arrays.values())
    assert [classifier(model)(clip)[0] for clip in (perform(["clap"], seed=3, pause=0), still)] == ["clap", "still"]
