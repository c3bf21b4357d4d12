"""The action graphs paper's tables.

python -m benchmarks.action_graphs [clips] [subsets] [literal] [departures] [modules] [streams]
"""

import sys
import time
from dataclasses import replace
from functools import partial
from itertools import accumulate

import numpy as np

from benchmarks.literal_action_graphs import DEPARTURES, POSTURES_AN_ACTION, Variant, accuracy, clips
from benchmarks.protocols import (
    PICTURES,
    SPLITS,
    by_people,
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
from gestured_models.evaluation.cross_validation import folds_of
from gestured_models.method import TrainOptions
from gestured_models.methods.action_graphs.runtime import prepare_early_classifier
from gestured_models.methods.action_graphs.training import halves_of, starting_point
from gestured_models.methods.action_graphs.training.learning import learn
from gestured_models.methods.action_graphs.training.samples import time_scales
from gestured_models.training import train

SUBSETS = ((2, 3, 5, 6, 10, 13, 18, 20), (1, 4, 7, 8, 9, 11, 14, 12), (6, 14, 15, 16, 17, 18, 19, 20))  # table 2
MOMENTS = (1 / 4, 1 / 3, 5 / 12, 1 / 2, 2 / 3, 5 / 6, 1)
ODD = (1, 3, 5, 7, 9)
SOME_SPLITS = sample_of_splits(20)


def names_in(recordings):
    return sorted({clip.labels[0].gesture for clip in recordings})


def answers(people, name="msr_action3d", gestures=None):
    """(test clips, 1 + moments): the true gesture, and the answer at each moment.

    The graphs are those that `train` learns. Only its search for thresholds is left out, since clips need none.
    """
    wanted = [each for each in clips(name) if not gestures or each.labels[0].gesture in gestures]
    taught, tested = by_people(wanted, people)
    chosen = starting_point(taught, TrainOptions("action-graphs"))
    one, other = halves_of(taught, folds_of(taught, 2).of, chosen, trim_clips=False)
    model = learn(one + other, replace(chosen, lags=time_scales(one + other)))
    runs = map(prepare_early_classifier(model), tested)
    answered = [[run[round(moment * (len(run) - 1))].argmax() for moment in MOMENTS] for run in runs]
    return np.column_stack([[model.gestures.index(clip.labels[0].gesture) for clip in tested], answered])


def accuracies(results):
    """(splits, moments) percent."""
    return np.array([100 * (each[:, 1:] == each[:, :1]).mean(axis=0) for each in results])


def _show_splits(name, rates):
    figures = np.mean(rates), np.std(rates), np.max(rates), np.min(rates), rates[SPLITS.index(ODD)]
    show(name, *(f"{each:.2f}" for each in figures))


def on_clips():
    from matplotlib import pyplot

    heading("Action graphs, 252 splits", "Mean", "Deviation", "Best", "Worst", "Odd against even subjects")
    results = {}
    for name, title in (("msr_action3d", "MSR-Action3D"), ("utkinect", "UTKinect")):
        results[name] = on_each_core(partial(answers, name=name), SPLITS)
        _show_splits(title, accuracies(results[name])[:, -1])
        draw_confusions(
            np.concatenate(results[name])[:, [0, -1]],
            names_in(clips(name)),
            f"Action graphs on {title}, all 252 splits",
            f"action-graphs-{name.removeprefix('msr_')}.png",
        )
    rates = accuracies(results["msr_action3d"])
    _show_splits("MSR-Action3D, at 2/3 of each clip", rates[:, MOMENTS.index(2 / 3)])
    figure, axes = pyplot.subplots(figsize=(6, 3.5), layout="constrained")
    axes.errorbar(MOMENTS, rates.mean(axis=0), rates.std(axis=0), marker="o", capsize=3)
    axes.set(
        xlabel="share of the clip seen",
        ylabel="accuracy, %",
        ylim=(0, 100),
        title="Early recognition on MSR-Action3D, 252 splits",
    )
    figure.savefig(PICTURES / "action-graphs-early.png", dpi=90)


def on_subsets():
    heading("MSR-Action3D's three subsets, 20 splits", "Published", "Ours")
    jobs = (partial(answers, gestures=[ACTION3D_GESTURES[number - 1] for number in each]) for each in SUBSETS)
    show("Mean", 88.7, np.mean([accuracies(on_each_core(job, SOME_SPLITS))[:, -1] for job in jobs]))


def literally():
    heading("The literal method, 252 splits", "Mean", "Deviation", "Best", "Worst", "Odd against even subjects")
    for name in POSTURES_AN_ACTION:
        _show_splits(name, on_each_core(partial(accuracy, name=name, variant=Variant()), SPLITS))


def _mean_of_some_splits(job):
    name, variant = job
    return np.mean([accuracy(people, name, variant) for people in SOME_SPLITS])


def with_each_departure():
    heading("Mean of 20 splits, adding one departure a row", *POSTURES_AN_ACTION)
    variants = accumulate(DEPARTURES.values(), lambda before, change: replace(before, **change), initial=Variant())
    means = on_each_core(_mean_of_some_splits, [(name, each) for each in variants for name in POSTURES_AN_ACTION])
    for title, row in zip(["The literal method", *DEPARTURES], np.reshape(means, (-1, 2)), strict=True):
        show(title, *row)


def without_each_module():
    """Tables 5 and 6."""
    heading("The literal method on MSR-Action3D", "Published", "Ours, 20 splits")
    rows = [("Without part clustering", "73.08", Variant(thresholds=(0,)))]
    for count, published in enumerate(("81.51", "84.88", "87.05", "82.31", "79.78")):
        lags = (1, *range(5, 5 * count + 1, 5))
        rows.append((f"Time scales {', '.join(map(str, lags))}", published, Variant(lags=lags)))
    means = on_each_core(_mean_of_some_splits, [("msr_action3d", variant) for *_, variant in rows])
    for (title, published, _), mean in zip(rows, means, strict=True):
        show(title, published, mean)


def _on_a_stream(name):
    taught, tested = odd_and_even(name)
    model = train(taught, TrainOptions("action-graphs"))
    began, scores = time.process_time(), scored(model, tested + everyday())
    frames_a_second = 30 * sum(each.seconds for each in tested + everyday()) / (time.process_time() - began)
    return name, 100 * scores.span_f, scores.false_events_per_hour, f"{frames_a_second:,.0f}"


def on_streams():
    heading(
        "Action graphs on streams, odd against even subjects",
        "Span F",
        "False events an hour",
        "Frames a second on one core",
    )
    for row in on_each_core(_on_a_stream, ["msrc12", "precog", "utkinect"]):
        show(*row)


if __name__ == "__main__":
    parts = {
        "clips": on_clips,
        "subsets": on_subsets,
        "literal": literally,
        "departures": with_each_departure,
        "modules": without_each_module,
        "streams": on_streams,
    }
    for part in sys.argv[1:] or parts:
        parts[part]()
