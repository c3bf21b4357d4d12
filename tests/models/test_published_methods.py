import numpy as np
import pytest
from sklearn.linear_model import MultiTaskLasso, Ridge
from sklearn.svm import SVC

from gestured import Recognizer
from gestured_drivers.motion.performer import perform
from gestured_drivers.skeleton import LAYOUTS, NITE
from gestured_models.kernels.dtw import pairwise_costs
from gestured_models.method import TrainOptions
from gestured_models.methods.action_graphs import graphs, training
from gestured_models.methods.action_graphs.assembly import assemble
from gestured_models.methods.action_graphs.features import pose_windows
from gestured_models.methods.action_graphs.runtime import prepare_early_classifier
from gestured_models.methods.action_graphs.training import clusters
from gestured_models.methods.sss_paper.training.classifiers import Sums, hinge_l2, squared_l2, squared_l21
from gestured_models.methods.sss_paper.training.dictionary import medoids
from gestured_models.training import train
from tests.models import naive
from tests.support import in_layout, names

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


@pytest.mark.parametrize("classifier", ["hinge-l2", "squared-l2", "squared-l21"])
def test_each_classifier_recognises_and_only_l21_prunes(classifier):
    model = train(
        [in_layout(perform(["wave", "bend"] * 3, seed=seed), NITE) for seed in range(2)],
        TrainOptions("sss-paper", classifier=classifier),
    )
    assert names(Recognizer(model).run(perform(["bend", "wave"], seed=5))) == ["bend", "wave"]
    assert (len(model.arrays["templates"]) < 91 * 12) == (classifier == "squared-l21")


def samples(moves, layout=NITE, seeds=range(3)):
    return [sample for seed in seeds for sample in training.samples_of(perform(moves, seed=seed), layout, moves)]


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_the_relevance_vector_names_the_parts_that_move(layout):
    codes = [
        clusters.relevance(each, graphs.parts_of(layout), 0.15)
        for each in samples(["wave", "clap", "kick"], layout, [0])
    ]
    assert codes == [0b00010, 0b00011, 0b01000]


def test_the_pose_metric_gives_the_inner_product_of_the_papers_features():
    one, other = RNG.normal(size=(2, 5, 4, 3))
    ours = np.einsum("ia,ij,ja", one.reshape(20, 3), clusters.pose_metric(4, 5), other.reshape(20, 3))
    assert ours == pytest.approx(naive.motion_features(one) @ naive.motion_features(other))


def test_the_graphs_score_as_a_plain_viterbi_does():
    parts, moves = graphs.parts_of(NITE), ["wave", "throw"]
    model = training.learn(samples(moves), training.Design(NITE, parts, [1, 5], moves, threshold=0))
    (sample,) = samples(moves, seeds=[8])[:1]
    cluster = {name.split(".")[1]: array for name, array in model.arrays.items() if "." in name}
    features = np.einsum(
        "tfja,dfja->td", pose_windows(sample.poses, sample.first, NITE, parts, [1, 5]), cluster["projection"]
    )
    transitions = np.full((len(cluster["nodes"]),) * 2, graphs.UNSEEN)
    transitions[tuple(cluster["edges"].T)] = cluster["edge_costs"]
    plain = [
        naive.viterbi(
            features,
            cluster["postures"][cluster["nodes"][a:b]],
            *cluster["node_costs"][:, a:b],
            transitions[a:b, a:b],
            training.WEIGHTS[0],
        )
        for _, a, b in cluster["graphs"]
    ]
    np.testing.assert_allclose(
        graphs.running_costs(assemble(model)[1], sample.poses, 2, sample.first)[0][-1], plain, rtol=0.02
    )


def test_adding_an_action_retrains_only_the_clusters_that_it_touches(monkeypatch):
    base = train([perform(["wave", "kick"] * 2, seed=seed) for seed in range(2)], TrainOptions("action-graphs"))
    learnt = []
    monkeypatch.setattr(
        training, "learn_cluster", lambda code, *rest: learnt.append(code) or clusters.learn_cluster(code, *rest)
    )
    model = train([perform(["throw"] * 2, seed=seed) for seed in range(2)], TrainOptions("action-graphs", base=base))
    assert set(learnt) == {0b00010, graphs.WHOLE_BODY}
    assert model.arrays["8.postures"] is base.arrays["8.postures"]
    assert names(Recognizer(model).run(perform(["kick", "throw", "wave"], seed=7))) == ["kick", "throw", "wave"]

    early = prepare_early_classifier(model)(perform(["throw"], seed=7, pause=0))
    assert model.gestures[early[2 * len(early) // 3].argmax()] == "throw"
    np.testing.assert_allclose(early.sum(axis=1), 1, rtol=1e-5)
