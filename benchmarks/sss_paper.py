"""The SSS paper's tables: python -m benchmarks.sss_paper [streams] [halves] [clips]"""

import resource
import sys
import time
from itertools import product

import numpy as np

from benchmarks.protocols import (
    MODALITIES,
    data,
    draw_confusions,
    everyday,
    heading,
    modality_split,
    odd_and_even,
    on_each_core,
    scored,
    show,
)
from gestured_drivers.files.datasets import ACTION3D_GESTURES
from gestured_drivers.skeleton import KINECT1
from gestured_models.body.resampling import segments
from gestured_models.evaluation.cross_validation import Event, folds_of
from gestured_models.evaluation.scoring import Scores
from gestured_models.kernels.dtw import pairwise_costs
from gestured_models.method import TrainOptions
from gestured_models.methods.sss_paper.distances import distances_of, informative_pairs, new_pairs
from gestured_models.methods.sss_paper.runtime import LENGTH, decisions
from gestured_models.methods.sss_paper.training import FOLDS, classifiers, examples_of
from gestured_models.methods.sss_paper.training.dictionary import learn_templates
from gestured_models.methods.sss_paper.training.fitting import fit
from gestured_models.stream import NO_GESTURE
from gestured_models.training import train

PUBLISHED = {"hinge-l2": (75.9, 65.8, 72.5), "squared-l2": (79.9, 68.7, 79.2), "squared-l21": (78.5, 65.5, 81.7)}
PAIRS = new_pairs(KINECT1, informative_pairs(KINECT1))
_WINDOW_STEP = 2  # every other frame of the window, which keeps the baseline's features as many as SSS's


def quietly(*_):
    pass


def sliding_window(poses):
    """The baseline: the pair distances of the last 35 frames, side by side."""
    distances = distances_of(PAIRS, poses)
    yield distances[(np.arange(len(poses))[:, None] - np.arange(0, LENGTH, _WINDOW_STEP)).clip(0)].reshape(
        len(poses), -1
    )


def baseline_f(taught, tested):
    names = sorted({label.gesture for each in taught for label in each.labels})
    fitted = fit(
        examples_of(taught, KINECT1, folds_of(taught, FOLDS).of),
        names,
        sliding_window,
        "squared-l2",
        quietly,
        [1e1, 1e2, 1e3],
    )
    scores = Scores()
    for recording in tested:
        events = []
        for times, poses in segments(recording, KINECT1):
            fired = decisions(next(sliding_window(poses)) @ fitted.linear.weights + fitted.linear.bias, fitted.beta)
            events += [Event(names[fired[step]], times[step]) for step in np.flatnonzero(fired != NO_GESTURE)]
        scores.add(recording.labels, events, 0)
    return 100 * scores.span_f, 0, 0


def one_modality(job):
    classifier, (taught, tested) = job[0], modality_split(job[1])
    if classifier == "baseline":
        return baseline_f(taught, tested)
    model = train(taught, TrainOptions("sss-paper", classifier=classifier))
    scores, how = scored(model, tested), model.description.training
    return 100 * scores.span_f, 100 * scores.point_f, 100 * how["pruned"] / (how["pruned"] + how["templates"])


def on_streams():
    results = np.reshape(
        on_each_core(one_modality, list(product([*PUBLISHED, "baseline"], MODALITIES))), (-1, len(MODALITIES), 3)
    )
    heading("MSRC-12, span F", *MODALITIES, "Mean", "Published", "Point F", "Pruned, %")
    for (name, published), own in zip(PUBLISHED.items(), results, strict=False):
        show(name, *own[:, 0], own[:, 0].mean(), published[0], *own[:, 1:].mean(axis=0))
    show("sliding window, squared-l2", *results[-1, :, 0], results[-1, :, 0].mean(), PUBLISHED["squared-l2"][1], "", "")


def on_halves():
    heading(
        "MSRC-12, odd against even people",
        "Span F",
        "Point F",
        "False events an hour",
        "Training, s",
        "Peak memory so far, GB",
    )
    for classifier in ("squared-l2", "squared-l21"):
        began = time.monotonic()
        model = train(data("msrc12", "odd"), TrainOptions("sss-paper", classifier=classifier))
        cost = time.monotonic() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        scores = scored(model, data("msrc12", "even") + everyday())
        show(classifier, 100 * scores.span_f, 100 * scores.point_f, scores.false_events_per_hour, *cost)


def _fitted(classifier, features, targets, penalty):
    if classifier == "hinge-l2":
        return classifiers.hinge_l2([(features, targets)], [penalty])[0]
    return (classifiers.squared_l2 if classifier == "squared-l2" else classifiers.squared_l21)(
        classifiers.Sums.of(features, targets), penalty
    )


def on_clips():
    """Section 4.3: a clip's features are its DTW distances to the templates."""
    halves = odd_and_even("msr_action3d")
    series = [
        [distances_of(PAIRS, np.concatenate([poses[::2] for _, poses in segments(clip, KINECT1)])) for clip in half]
        for half in halves
    ]
    truths = [np.array([ACTION3D_GESTURES.index(clip.labels[0].gesture) for clip in half]) for half in halves]
    templates = learn_templates(series[0], 0, quietly)
    by_channel = [
        [each.values for each in templates if each.channel == channel] for channel in range(len(PAIRS.joints))
    ]
    taught, tested = (
        np.hstack([pairwise_costs([each[:, channel] for each in half], own) for channel, own in enumerate(by_channel)])
        for half in series
    )
    taught, tested = taught - taught.mean(axis=0), tested - taught.mean(axis=0)
    targets, people = 2 * np.eye(20, dtype=np.float32)[truths[0]] - 1, np.array([clip.person for clip in halves[0]])

    def answers(classifier, penalty, rows, features):
        linear = _fitted(classifier, taught[rows], targets[rows], penalty)
        return (features @ linear.weights + linear.bias).argmax(axis=1)

    heading(
        "MSR-Action3D, odd against even people", "Published, tuned on the test set", "Ours, tuned on training people"
    )
    for classifier, published in PUBLISHED.items():
        penalties = (3, 10, 30) if classifier == "squared-l21" else (30, 300, 3000)
        right = [
            sum(
                (answers(classifier, penalty, people != out, taught[people == out]) == truths[0][people == out]).sum()
                for out in set(people)
            )
            for penalty in penalties
        ]
        answered = answers(classifier, penalties[np.argmax(right)], slice(None), tested)
        show(classifier, published[2], 100 * (answered == truths[1]).mean())
    draw_confusions(
        np.column_stack([truths[1], answered]),
        ACTION3D_GESTURES,
        "SSS with Squared+L21 on MSR-Action3D",
        "sss-action3d.png",
    )


if __name__ == "__main__":
    parts = {"halves": on_halves, "streams": on_streams, "clips": on_clips}
    for part in sys.argv[1:] or parts:
        parts[part]()
