"""The action graphs paper's tables: python -m benchmarks.action_graphs [clips] [parts] [streams] [default]"""

import sys
import time
from dataclasses import replace
from functools import cache, partial

import numpy as np

from benchmarks.protocols import (
    PICTURES,
    SPLITS,
    by_people,
    clips_of,
    data,
    draw_confusions,
    everyday,
    heading,
    odd_and_even,
    on_each_core,
    sample_of_splits,
    scored,
    show,
)
from gestured_drivers.files.datasets import ACTION3D_GESTURES
from gestured_drivers.skeleton import KINECT1
from gestured_models.method import TrainOptions
from gestured_models.methods.action_graphs import training
from gestured_models.methods.action_graphs.assembly import assemble
from gestured_models.methods.action_graphs.graphs import parts_of, running_costs
from gestured_models.methods.action_graphs.training.clusters import time_scales
from gestured_models.training import classifier, train

SUBSETS = ((2, 3, 5, 6, 10, 13, 18, 20), (1, 4, 7, 8, 9, 11, 14, 12), (6, 14, 15, 16, 17, 18, 19, 20))  # table 2
MOMENTS = (1 / 4, 1 / 3, 5 / 12, 1 / 2, 2 / 3, 5 / 6, 1)
ODD = (1, 3, 5, 7, 9)


@cache
def clips(name):
    return data(name) if name == "msr_action3d" else clips_of(data(name))


@cache
def samples(name):
    """The gestures' names, and (person, sample) pairs."""
    names = (
        list(ACTION3D_GESTURES) if name == "msr_action3d" else sorted({clip.labels[0].gesture for clip in clips(name)})
    )
    found = ((clip, list(training.samples_of(clip, KINECT1, names, trim_clips=False))) for clip in clips(name))
    return names, [(clip.person, max(own, key=lambda each: len(each.poses))) for clip, own in found]


def answers(people, name="msr_action3d", actions=None, **design):
    """(test clips, 1 + moments): the true gesture, and the answer at each moment. C and η come from `people` alone."""
    names, found = samples(name)
    found = [(person, sample) for person, sample in found if actions is None or sample.gesture + 1 in actions]
    halves = [[sample for person, sample in found if person in people[half::2]] for half in (0, 1)]
    start = replace(training.Design(KINECT1, parts_of(KINECT1), time_scales(halves[0] + halves[1]), names), **design)
    chosen = training.tuned(halves, start, [0] if "threshold" in design else training.RELEVANCE_THRESHOLDS)
    graphs = assemble(training.learn(halves[0] + halves[1], chosen))[1]
    runs = (
        (sample, running_costs(graphs, sample.poses, len(names))[0]) for person, sample in found if person not in people
    )
    return np.array(
        [
            [sample.gesture, *(costs[round(moment * (len(costs) - 1))].argmin() for moment in MOMENTS)]
            for sample, costs in runs
        ]
    )


def accuracies(results):
    """(splits, moments) percent."""
    return np.array([100 * (each[:, 1:] == each[:, :1]).mean(axis=0) for each in results])


def on_clips():
    from matplotlib import pyplot

    heading("Action graphs on clips", "Published", "Ours")
    began, results = time.monotonic(), on_each_core(answers, SPLITS)
    rates = accuracies(results)
    show("MSR-Action3D, 252 splits: mean, best", "87.05, 95.56", f"{rates[:, -1].mean():.1f}, {rates[:, -1].max():.1f}")
    show("Minutes for the 252 splits", "", (time.monotonic() - began) / 60)
    show("At 2/3 of the clip", "-4", rates[:, MOMENTS.index(2 / 3)].mean() - rates[:, -1].mean())
    subsets = [
        accuracies(on_each_core(partial(answers, actions=each), sample_of_splits(30)))[:, -1].mean() for each in SUBSETS
    ]
    show("Its three subsets, 30 splits: mean", 88.7, np.mean(subsets))
    everyday_actions = answers(ODD, "utkinect")
    show("UTKinect, odd against even people", "95.96", accuracies([everyday_actions])[0, -1])

    draw_confusions(
        np.concatenate(results)[:, [0, -1]],
        ACTION3D_GESTURES,
        "Action graphs on MSR-Action3D, all 252 splits",
        "action-graphs-action3d.png",
    )
    draw_confusions(
        everyday_actions[:, [0, -1]], samples("utkinect")[0], "Action graphs on UTKinect", "action-graphs-utkinect.png"
    )
    figure, axes = pyplot.subplots(figsize=(6, 3.5), layout="constrained")
    axes.errorbar(MOMENTS, rates.mean(axis=0), rates.std(axis=0), marker="o", capsize=3)
    axes.set(
        xlabel="share of the clip seen",
        ylabel="right, %",
        ylim=(0, 100),
        title="Early recognition on MSR-Action3D, 252 splits",
    )
    figure.savefig(PICTURES / "action-graphs-early.png", dpi=90)


def without_each_part():
    heading("MSR-Action3D, 5 splits: mean", "Published, 252 splits", "Ours")
    variants = [("Without part clustering", 73.08, {"threshold": 0})]
    for count, published in enumerate((81.51, 84.88, 87.05, 82.31, 79.78)):
        lags = [1, *range(5, 5 * count + 1, 5)]
        variants.append((f"Time scales {', '.join(map(str, lags))}", published, {"lags": lags}))
    for name, published, design in variants:
        show(
            name,
            str(published),
            accuracies(on_each_core(partial(answers, **design), sample_of_splits(5)))[:, -1].mean(),
        )


def _on_a_stream(name):
    taught, tested = odd_and_even(name)
    model = train(taught, TrainOptions("action-graphs"))
    began, scores = time.process_time(), scored(model, tested + everyday())
    frames_a_second = 30 * sum(each.seconds for each in tested + everyday()) / (time.process_time() - began)
    return name, 100 * scores.span_f, scores.false_events_per_hour, f"{frames_a_second:,.0f}"


def on_streams():
    heading(
        "Action graphs on streams, odd against even people",
        "Span F",
        "False events an hour",
        "Frames a second on one core",
    )
    for row in on_each_core(_on_a_stream, ["msrc12", "precog", "utkinect"]):
        show(*row)


def _by_default_method(job):
    taught, tested = by_people(clips(job[0]), job[1])
    classify = classifier(train(taught))
    return 100 * np.mean([classify(clip)[0] == clip.labels[0].gesture for clip in tested])


def default_method():
    heading("The default method's classify", "Best published", "Ours")
    *action3d, utkinect = on_each_core(
        _by_default_method, [*(("msr_action3d", each) for each in sample_of_splits(30)), ("utkinect", ODD)]
    )
    show("MSR-Action3D, 30 splits: mean", "87.05", np.mean(action3d))
    show("UTKinect, odd against even people", "97.08", utkinect)


if __name__ == "__main__":
    parts = {"clips": on_clips, "parts": without_each_part, "streams": on_streams, "default": default_method}
    for part in sys.argv[1:] or parts:
        parts[part]()
