"""The SSS paper's tables: python -m benchmarks.sss_paper [streams] [halves] [clips] [departures]"""

import resource
import sys
import time
from itertools import product

import numpy as np
from sklearn.metrics import balanced_accuracy_score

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
from gestured_models.body.resampling import FRAME_RATE, segments
from gestured_models.evaluation.cross_validation import Event, folds_of
from gestured_models.evaluation.scoring import Scores
from gestured_models.method import TrainOptions
from gestured_models.methods.sss_paper.clips import DEPTH_WEIGHT, clip_series, whole_costs
from gestured_models.methods.sss_paper.distances import distances_of, informative_pairs, new_pairs
from gestured_models.methods.sss_paper.runtime import LENGTH, decisions
from gestured_models.methods.sss_paper.training import FOLDS, clip_arrays, examples_of
from gestured_models.methods.sss_paper.training.clips import PENALTIES, fit_clips, less_channel_means
from gestured_models.methods.sss_paper.training.dictionary import learn_templates
from gestured_models.methods.sss_paper.training.fitting import fit
from gestured_models.methods.whole_clips import all_poses
from gestured_models.model import Description, Gesture, Model
from gestured_models.stream import NO_GESTURE
from gestured_models.training import classifier, silently, train

PUBLISHED = {"hinge-l2": (75.9, 65.8, 72.5), "squared-l2": (79.9, 68.7, 79.2), "squared-l21": (78.5, 65.5, 81.7)}
PAIRS = new_pairs(KINECT1, informative_pairs(KINECT1))
DEPARTURES = (
    "Clips pass through the resampler, and have 35 steps",
    "Depth counts half",
    "Each channel's mean cost is taken out",
)
_FACTORS = (0.2, 1, 5)  # of the product's λ for clips
_WINDOW_STEP = 2  # every other frame of the window, which keeps the baseline's features as many as SSS's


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
        silently,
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
    name, (taught, tested) = job[0], modality_split(job[1])
    if name == "baseline":
        return baseline_f(taught, tested)
    model = train(taught, TrainOptions("sss-paper", classifier=name))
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
        "MSRC-12, odd against even subjects",
        "Span F",
        "Point F",
        "False events an hour",
        "Training, s",
        "Peak memory so far, GB",
    )
    for name in ("squared-l2", "squared-l21"):
        began = time.monotonic()
        model = train(data("msrc12", "odd"), TrainOptions("sss-paper", classifier=name))
        cost = time.monotonic() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        scores = scored(model, data("msrc12", "even") + everyday())
        show(name, 100 * scores.span_f, 100 * scores.point_f, scores.false_events_per_hour, *cost)


def _series(clip, departures):
    """The first `departures` of DEPARTURES apply."""
    if departures < 1:
        return distances_of(PAIRS, clip.tracks[0].positions)
    return clip_series(all_poses(clip, KINECT1), KINECT1, PAIRS, LENGTH, 1 if departures < 2 else DEPTH_WEIGHT)


def _mean_recall(truths, answers):
    return 100 * balanced_accuracy_score(truths, answers)


def _recalls(job):
    """For each classifier and penalty, with one half of the subjects against the other."""
    departures, direction = job
    halves = odd_and_even("msr_action3d")[::direction]
    series = [[_series(clip, departures) for clip in half] for half in halves]
    truths = [np.array([ACTION3D_GESTURES.index(clip.labels[0].gesture) for clip in half]) for half in halves]
    templates = learn_templates(series[0], 0, silently)
    taught, tested = (np.array(list(map(whole_costs(templates), half))) for half in series)
    if departures >= 3:
        taught, tested = less_channel_means(taught, templates), less_channel_means(tested, templates)
    fitted = (fit_clips(taught, truths[0], name, each * PENALTIES[name]) for name in PUBLISHED for each in _FACTORS)
    return [_mean_recall(truths[1], (tested @ weights + bias).argmax(axis=1)) for weights, bias in fitted]


def with_each_departure():
    """Section 4.3. The paper chose λ on its test sets, so this does too. `on_clips` has the figures without that."""
    heading("MSR-Action3D, λ chosen on the test subjects, adding one departure a row", *PUBLISHED)
    results = on_each_core(_recalls, list(product(range(len(DEPARTURES) + 1), (1, -1))))
    best = np.reshape(results, (-1, 2, len(PUBLISHED), len(_FACTORS))).mean(axis=1).max(axis=2)
    for title, row in zip(["The literal method", *DEPARTURES], best, strict=True):
        show(title, *row)


def _answers(job):
    """(test clips, 2) the true gesture and the answer."""
    name, direction = job
    taught, tested = odd_and_even("msr_action3d")[::direction]
    # The part of what `train` learns that classifies clips.
    arrays = {"pairs": informative_pairs(KINECT1), **clip_arrays(taught, KINECT1, PAIRS, name, 0, silently)}
    gestures = tuple(Gesture(each, 0.5) for each in sorted(ACTION3D_GESTURES))
    description = Description("sss-paper", gestures, (), FRAME_RATE, {}, {"layout": KINECT1.name})
    classify = classifier(Model(description, arrays))
    pairs = [(clip.labels[0].gesture, classify(clip)[0]) for clip in tested]
    return np.vectorize(ACTION3D_GESTURES.index)(pairs)


def on_clips():
    """Figure 5's diagonal gives the paper's measure: the mean recall, with each half of the subjects training once."""
    heading("MSR-Action3D", "Published", "Ours", "Accuracy when odd-numbered subjects train")
    for name, published in PUBLISHED.items():
        both = on_each_core(_answers, [(name, 1), (name, -1)])
        show(name, published[2], np.mean([_mean_recall(*each.T) for each in both]), 100 * np.equal(*both[0].T).mean())
    draw_confusions(np.concatenate(both), ACTION3D_GESTURES, "SSS with Squared+L21 on MSR-Action3D", "sss-action3d.png")


if __name__ == "__main__":
    parts = {"halves": on_halves, "streams": on_streams, "clips": on_clips, "departures": with_each_departure}
    for part in sys.argv[1:] or parts:
        parts[part]()
