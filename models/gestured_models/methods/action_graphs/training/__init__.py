"""Trains action graphs: C and η by the paper's two-fold cross-validation, then thresholds for streams."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import msgspec
import numpy as np
from threadpoolctl import ThreadpoolController

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import Floats, Layout
from gestured_models.body.joints import is_upper
from gestured_models.body.resampling import FRAME_RATE
from gestured_models.errors import ModelError
from gestured_models.evaluation.cross_validation import Event, expected, folds_of
from gestured_models.evaluation.scoring import Counts, Scores
from gestured_models.method import OnProgress, TrainOptions
from gestured_models.methods.action_graphs import runtime
from gestured_models.methods.action_graphs.assembly import assemble
from gestured_models.methods.action_graphs.graphs import NEVER, STRIDE, Indices, parts_of, running_costs
from gestured_models.methods.action_graphs.training.clusters import (
    Sample,
    learn_cluster,
    sort_into_clusters,
    time_scales,
)
from gestured_models.methods.instances import common_layout, labelled_segments, refuse_either_side
from gestured_models.model import Arrays, Description, Gesture, Model

RELEVANCE_THRESHOLDS = (0.15, 0.07, 0.3)  # η; of equally good values, the first is taken
WEIGHTS = (30.0, 10.0)  # C
_THRESHOLDS = (0.5, 0.35, 0.65, 0.2, 0.8)
_MOST_SAMPLES = 80  # of a gesture; the model keeps them, so that an action can be added later
_LEAD = 20  # steps kept from before a performance, for the longest time scale
_THREADS = ThreadpoolController()
_MOST_VALIDATED = 3600  # seconds of recordings on which the thresholds are tried


@dataclass(frozen=True)
class Design:
    """All that shapes the graphs, besides the samples."""

    layout: Layout
    parts: Indices
    lags: list[int]
    gestures: list[str]
    threshold: float = RELEVANCE_THRESHOLDS[0]
    weight: float = WEIGHTS[0]
    seed: int = 0


def samples_of(
    recording: Recording, layout: Layout, gestures: list[str], *, trim_clips: bool = True
) -> Iterator[Sample]:
    for segment in labelled_segments(recording, layout, trim_clips=trim_clips):
        for instance in segment.instances:
            lead = min(_LEAD, instance.start // STRIDE)
            poses = segment.poses[instance.start - lead * STRIDE : instance.end + 1 : STRIDE]
            yield Sample(gestures.index(instance.gesture), poses, lead)


def learn(samples: Sequence[Sample], design: Design, kept: Arrays | None = None) -> Model:
    """Clusters that are in `kept` are not learnt again. The model can classify, but not yet follow a stream."""
    clusters = sort_into_clusters(samples, design.parts, design.threshold)
    arrays = dict(kept or {})
    with _THREADS.limit(limits=1):  # the problems are small
        for code, members in clusters.items():
            if f"{code}.postures" not in arrays:
                learnt = learn_cluster(code, members, design.layout, design.parts, design.lags, design.seed)
                arrays |= {f"{code}.{name}": array for name, array in learnt.items()}
    arrays |= {
        "clusters": np.array(list(clusters), np.int64),
        "parts": design.parts,
        "lags": np.array(design.lags, np.int64),
        "settings": np.array([design.threshold, design.weight], np.float32),
    }
    joints = tuple(name for name, part in zip(design.layout.joints, design.parts, strict=True) if part >= 0)
    gestures = tuple(Gesture(name, _THRESHOLDS[0]) for name in design.gestures)
    return Model(
        Description("action-graphs", gestures, joints, FRAME_RATE / STRIDE, {}, {"layout": design.layout.name}), arrays
    )


def final_costs(model: Model, samples: Sequence[Sample], weight: float) -> tuple[Floats, Floats]:
    """(samples, gestures) costs a step, and (samples,) how far the joints movement."""
    graphs = assemble(model)[1]
    graphs.settings[1] = weight
    runs = [running_costs(graphs, sample.poses, len(model.gestures), sample.first) for sample in samples]
    return np.array([costs[-1] for costs, _ in runs]), np.array([movements[-1] for _, movements in runs])


def tuned(
    halves: Sequence[Sequence[Sample]], design: Design, thresholds: Sequence[float] = RELEVANCE_THRESHOLDS
) -> Design:
    """Section 4.2: each half is classified by graphs learnt from the other."""
    right = dict.fromkeys(product(thresholds, WEIGHTS), 0)
    for taught, tested in (halves, halves[::-1]) if all(halves) else ():
        whole_body = dict(learn(taught, replace(design, threshold=0)).arrays)  # the same for every η
        for threshold in thresholds:
            model = learn(taught, replace(design, threshold=threshold), whole_body)
            for weight in WEIGHTS:
                answers = final_costs(model, tested, weight)[0].argmin(axis=1)
                right[threshold, weight] += int((answers == [sample.gesture for sample in tested]).sum())
    threshold, weight = max(right, key=right.__getitem__)
    return replace(design, threshold=threshold, weight=weight)


def _usual(samples: Sequence[Sample], costs: Floats, movements: Floats) -> Floats:
    """(gestures, 5), as `runtime.State` has it. A few examples understate the deviations, hence the floor."""
    of = np.array([sample.gesture for sample in samples])
    own = costs[np.arange(len(of)), of]
    lengths, movements = np.log([len(sample.poses) - sample.first for sample in samples]), np.log(movements + 1e-6)
    rows = []
    for gesture in range(costs.shape[1]):
        mine = of == gesture if (of == gesture).any() else of >= 0
        answered = own[mine & (own < NEVER / 1e3)]
        cost = np.log(np.median(answered) + 1e-3) if len(answered) else 0
        rows.append(
            [
                cost,
                np.median(lengths[mine]),
                np.hypot(lengths[mine].std(), 0.15),
                np.median(movements[mine]),
                np.hypot(movements[mine].std(), 0.2),
            ]
        )
    return np.array(rows, np.float32)


def _stream_scores(models: list[Model], recordings: Sequence[Recording], folds: list[int]) -> dict[float, Scores]:
    every = 1 + int(sum(recording.seconds for recording in recordings) // _MOST_VALIDATED)
    tallies = {threshold: Scores() for threshold in _THRESHOLDS}
    for (threshold, tally), (fold, model) in product(tallies.items(), enumerate(models)):
        new_stream = runtime.prepare(model, np.full(len(model.gestures), threshold, np.float32))
        for recording in [each for each, own in zip(recordings, folds, strict=True) if own == fold][::every]:
            track = recording.tracks[0]
            times = recording.times[track.frames]
            fired = new_stream(recording.layout).advance(times, track.positions, track.confidence)
            tally.add(
                recording.labels or (), [Event(model.gestures[each.gesture], times[each.row]) for each in fired], 0
            )
    return tallies


def _kept_samples(model: Model) -> list[Sample]:
    index = model.array("sample_index", "<i8", None, 3)
    poses = model.array("samples", "<i2", int(index[:, 1].sum()), len(model.arrays["parts"]), 3) / np.float32(1000)
    return [
        Sample(gesture, each, first)
        for (gesture, _, first), each in zip(index.tolist(), np.split(poses, np.cumsum(index[:-1, 1])), strict=True)
    ]


def _design(recordings: Sequence[Recording], options: TrainOptions) -> Design:
    names = sorted({label.gesture for recording in recordings for label in recording.labels or ()})
    if base := options.base:
        layout, graphs = assemble(base)
        gestures = [*base.gestures, *(name for name in names if name not in base.gestures)]
        threshold, weight = graphs.settings.tolist()
        return Design(layout, graphs.parts, graphs.lags[1:].tolist(), gestures, threshold, weight, options.seed)
    layout = common_layout(recordings)
    used = [is_upper(name) or options.joints == "all" for name in layout.joints]
    return Design(layout, np.where(used, parts_of(layout), -1), [], names, seed=options.seed)


def train(recordings: Sequence[Recording], options: TrainOptions, on_progress: OnProgress) -> Model:
    refuse_either_side(options)
    design, folds = _design(recordings, options), folds_of(recordings, 2)
    found = [
        (fold, sample)
        for each, fold in zip(recordings, folds.of, strict=True)
        for sample in samples_of(each, design.layout, design.gestures)
    ]
    old = _kept_samples(options.base) if options.base else []
    if missing := sorted(
        set(range(len(design.gestures))) - {sample.gesture for sample in (*old, *(each for _, each in found))}
    ):
        raise ModelError(f"nobody is tracked during the labels of {design.gestures[missing[0]]}: check their times")
    by_gesture = [[each for each in found if each[1].gesture == gesture] for gesture in range(len(design.gestures))]
    found = [each for own in by_gesture for each in own[:: 1 + len(own) // _MOST_SAMPLES]]
    halves = [[sample for fold, sample in found if fold == half] for half in (0, 1)]
    new = [sample for _, sample in found]

    on_progress("Choosing C and η", 0, 3)
    kept = None
    if options.base:
        touched = sort_into_clusters(new, design.parts, design.threshold)
        kept = {
            name: array
            for name, array in options.base.arrays.items()
            if "." in name and int(name.split(".")[0]) not in touched
        }
    else:
        design = tuned(halves, replace(design, lags=time_scales(new)))
    on_progress("Learning graphs", 1, 3)
    model = learn(old + new, design, kept)

    on_progress("Choosing thresholds", 2, 3)
    validated = all(halves)
    others = [learn(old + half, design, kept) for half in halves[::-1]] if validated else [model]
    measured = [
        final_costs(other, half, design.weight)
        for other, half in zip(others, halves if validated else [new], strict=True)
    ]
    costs, movements = (np.concatenate(each) for each in zip(*measured, strict=True))
    usual = _usual(halves[0] + halves[1] if validated else new, costs if validated else 3 * costs, movements)
    if options.base:
        usual[: len(options.base.gestures)] = options.base.arrays["usual"]
    others = [Model(other.description, {**other.arrays, "usual": usual}) for other in others]
    tallies = _stream_scores(others if validated else [], recordings, folds.of)

    gestures = list(options.base.description.gestures) if options.base else []
    for index, name in list(enumerate(design.gestures))[len(gestures) :]:
        best = max(tallies, key=lambda each: tallies[each].span.get(name, Counts()).f + (tallies[each].span_f or 0))
        gestures.append(expected(name, best, len(by_gesture[index]), tallies[best]))
    how = {
        "eta": round(design.threshold, 3),
        "C": design.weight,
        "time_scales": str(design.lags),
        "clusters": len(model.arrays["clusters"]),
        "validation": folds.how,
    }
    samples = old + new
    arrays = {
        **model.arrays,
        "usual": usual,
        "samples": (np.concatenate([each.poses - each.poses[0, 0] for each in samples]) * 1000)
        .round()
        .clip(-32000, 32000)
        .astype(np.int16),
        "sample_index": np.array([(each.gesture, len(each.poses), each.first) for each in samples], np.int64),
    }
    return Model(msgspec.structs.replace(model.description, gestures=tuple(gestures), training=how), arrays)
