"""Trains action graphs: the samples, then the graphs, then thresholds for streams."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import Floats
from gestured_models.body.joints import is_upper
from gestured_models.errors import ModelError
from gestured_models.evaluation.cross_validation import expected, folds_of
from gestured_models.method import OnProgress, TrainOptions
from gestured_models.methods.action_graphs.assembly import assemble
from gestured_models.methods.action_graphs.graphs import parts_of
from gestured_models.methods.action_graphs.training.learning import Hyperparameters, final_costs, learn
from gestured_models.methods.action_graphs.training.samples import (
    Sample,
    as_arrays,
    samples_in,
    samples_of,
    time_scales,
)
from gestured_models.methods.action_graphs.training.thresholds import best_threshold, stream_scores, usual_values
from gestured_models.methods.instances import common_layout, refuse_either_side
from gestured_models.model import Model

_MOST_SAMPLES = 80  # of a gesture
_STRANGERS_COST = 3  # times that of the very examples that were learnt, for when none can be held out


def train(recordings: Sequence[Recording], options: TrainOptions, on_progress: OnProgress) -> Model:
    refuse_either_side(options)
    if not any(recording.labels for recording in recordings):
        raise ModelError("`method='action-graphs'` learns nothing from background alone: give labelled recordings")
    chosen, folds, base = starting_point(recordings, options), folds_of(recordings, 2), options.base
    # Graphs learn from whole clips, which is what they classify. On a stream only the movement itself counts.
    halves = halves_of(recordings, folds.of, chosen, trim_clips=False)
    trimmed = halves_of(recordings, folds.of, chosen, trim_clips=True)
    if base and "profiles" not in base.arrays:  # of version 0.1, whose costs are on another scale: it is learnt afresh
        stored = samples_in(base)
        for each in (halves, trimmed):
            each[0] += stored[::2]
            each[1] += stored[1::2]
        chosen, base = replace(chosen, threshold=Hyperparameters.threshold, weight=Hyperparameters.weight), None
    new = halves[0] + halves[1]
    samples = [*(samples_in(base) if base else ()), *new]
    chosen = replace(chosen, lags=chosen.lags or time_scales(new))

    on_progress("Learning graphs", 0, 2)
    model = learn(new, chosen, base)

    on_progress("Choosing thresholds", 1, 2)
    held_out = [learn(other, chosen, base) for other in halves[::-1]] if all(trimmed) else []
    usual = _usual(model, held_out, trimmed)
    if base:
        usual[: len(base.gestures)] = base.arrays["usual"]
    held_out = [Model(each.description, {**each.arrays, "usual": usual}) for each in held_out]
    tallies = stream_scores(held_out, recordings, folds.of)
    gestures = list(options.base.description.gestures) if options.base else []
    for index in range(len(gestures), len(chosen.gestures)):
        name, examples = chosen.gestures[index], sum(sample.gesture == index for sample in new)
        threshold = best_threshold(tallies, name)
        gestures.append(expected(name, threshold, examples, tallies[threshold]))
    how = {
        "eta": round(chosen.threshold, 3),
        "C": chosen.weight,
        "time_scales": str(chosen.lags),
        "clusters": len(model.arrays["clusters"]),
        "validation": folds.how,
    }
    description = msgspec.structs.replace(model.description, gestures=tuple(gestures), training=how)
    return Model(description, {**model.arrays, "usual": usual, **as_arrays(samples)})


def starting_point(recordings: Sequence[Recording], options: TrainOptions) -> Hyperparameters:
    names = sorted({label.gesture for recording in recordings for label in recording.labels or ()})
    if base := options.base:
        layout, graphs = assemble(base)
        gestures = [*base.gestures, *(name for name in names if name not in base.gestures)]
        threshold, weight, _ = graphs.settings.tolist()
        lags = graphs.lags[1:].tolist()
        return Hyperparameters(layout, graphs.parts, lags, gestures, threshold, weight, options.seed)
    layout = common_layout(recordings)
    used = [is_upper(name) or options.joints == "all" for name in layout.joints]
    return Hyperparameters(layout, np.where(used, parts_of(layout), -1), [], names, seed=options.seed)


def halves_of(
    recordings: Sequence[Recording], folds: list[int], chosen: Hyperparameters, *, trim_clips: bool
) -> list[list[Sample]]:
    """The samples of each of the two folds. A gesture that has too many is thinned out evenly."""
    found = [
        (fold, sample)
        for recording, fold in zip(recordings, folds, strict=True)
        for sample in samples_of(recording, chosen.layout, chosen.gestures, trim_clips=trim_clips)
    ]
    halves: list[list[Sample]] = [[], []]
    for name in sorted({label.gesture for recording in recordings for label in recording.labels or ()}):
        own = [(fold, sample) for fold, sample in found if chosen.gestures[sample.gesture] == name]
        if not own:
            raise ModelError(f"nobody is tracked during the labels of {name}: check their times")
        for fold, sample in own[:: 1 + len(own) // _MOST_SAMPLES]:
            halves[fold].append(sample)
    return halves


def _usual(model: Model, held_out: list[Model], halves: list[list[Sample]]) -> Floats:
    samples = halves[0] + halves[1]
    costs, movements = final_costs(model, samples)
    if not held_out:
        return usual_values(samples, _STRANGERS_COST * costs, movements)
    costs = np.concatenate([final_costs(each, half)[0] for each, half in zip(held_out, halves, strict=True)])
    return usual_values(samples, costs, movements)
