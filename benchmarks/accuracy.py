"""The default method's accuracy on real recordings: python -m benchmarks.accuracy [targets] [ablation]"""

import resource
import sys
import time
from dataclasses import replace

import numpy as np
from gestured_models.methods.sss.recipe import Recipe
from scipy.spatial.transform import Rotation

from benchmarks.protocols import (
    MODALITIES,
    by_people,
    cut_after,
    data,
    everyday,
    heading,
    modality_split,
    odd_and_even,
    on_each_core,
    scored,
    show,
)
from gestured import Recognizer, load_model
from gestured_drivers.recording import Recording
from gestured_models.body import channels
from gestured_models.evaluation.scoring import Scores, match
from gestured_models.method import TrainOptions
from gestured_models.methods.sss import training
from gestured_models.training import train
from scripts import train_starter


def changed(recording, keep=slice(None), tempo=1.0, turn=0.0, size=1.0):
    (track,) = recording.tracks
    middle = np.median(track.positions[:, 0], axis=0)
    positions = (track.positions - middle) @ Rotation.from_euler("y", turn, degrees=True).as_matrix() * size + middle
    labels = (
        replace(each, start=each.start / tempo, end=each.end / tempo, point=each.point / tempo)
        for each in recording.labels
    )
    moved = Recording.of_one_body(
        recording.layout, recording.times[track.frames][keep] / tempo, positions[keep], track.confidence[keep]
    )
    return replace(moved, labels=tuple(labels))


CHANGES = {
    "15 fps": lambda each: changed(each, keep=slice(None, None, 2)),
    "0.7× tempo": lambda each: changed(each, tempo=0.7),
    "1.4× tempo": lambda each: changed(each, tempo=1.4),
    "turned 30°": lambda each: changed(each, turn=30),
    "scaled to a child": lambda each: changed(each, size=0.6),
    "10% of frames dropped": lambda each: changed(
        each, keep=np.random.default_rng(0).random(len(each.tracks[0].frames)) > 0.1
    ),
}


def percents(*shares):
    return ", ".join(f"{100 * share:.1f}" for share in shares)


def timed_training(recordings):
    began = time.monotonic()
    return train(recordings), time.monotonic() - began


def one_modality(modality):
    taught, tested = modality_split(modality)
    scores = scored(train(taught), tested + everyday())
    return scores.span_f, scores.point_f, scores.false_events_per_hour


def own_examples(job):
    """A person's first recording of each gesture: its first performances are taught, and the rest tested."""
    person, count = job
    first = {each.labels[0].gesture: each for each in reversed(data("msrc12", str(person))) if len(each.labels) > 5}
    taught, tested = zip(*(cut_after(each, count) for each in first.values()), strict=True)
    scores = scored(train(taught), [*tested, *everyday()])
    return scores.span_f, scores.false_events_per_hour


def calibration(model, tested):
    """For each band of confidence: how many events, their mean confidence, and the share that is right."""
    recognizer, events = Recognizer(model), []
    for each in tested:
        found = recognizer.fresh().run(each)
        right = match(each.labels, found)
        events += [(event.confidence, index in right) for index, event in enumerate(found)]
    events = np.array(events)
    bands = [
        events[(events[:, 0] >= low) & (events[:, 0] < high)]
        for low, high in ((0, 0.7), (0.7, 0.9), (0.9, 0.97), (0.97, 2))
    ]
    return "; ".join(f"{100 * band[:, 0].mean():.0f} → {100 * band[:, 1].mean():.0f}" for band in bands if len(band))


def targets():
    heading("Test", "Target", "Measured")
    model, seconds = timed_training(data("msrc12", "odd"))
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    tested = [each for each in data("msrc12", "even") if each.labels]
    halves = scored(model, tested + everyday())
    by_modality = np.mean(on_each_core(one_modality, MODALITIES), axis=0)
    show("MSRC-12 per modality: span F, point F", "≥ 90, ≥ 78", percents(*by_modality[:2]))
    show("MSRC-12, odd against even people: span F, point F", "≥ 92, ≥ 80", percents(halves.span_f, halves.point_f))
    show("Median delay after the action point, ms", "≤ 100", 1000 * halves.delay)
    show(
        "False events an hour: that model; the modalities' mean",
        "≤ 10",
        f"{halves.false_events_per_hour:.1f}; {by_modality[2]:.1f}",
    )
    show("Mean confidence → share that is right, %, in four bands", "", calibration(model, tested))
    for name, change in CHANGES.items():
        show(f"Change in span F: {name}", "≥ −3", 100 * (scored(model, map(change, tested)).span_f - halves.span_f))
    for count, target in ((3, "≥ 96"), (1, "≥ 88")):
        f, false_events = np.mean(on_each_core(own_examples, [(person, count) for person in range(2, 31, 2)]), axis=0)
        show(
            f"A person's first {count} of each gesture: span F; false events an hour",
            target,
            f"{100 * f:.1f}; {false_events:.1f}",
        )

    for name, target in (("precog", "≥ 90"), ("utkinect", "≥ 85")):
        taught, others = odd_and_even(name)
        own = train(taught)
        show(f"{name}, odd against even people: span F", target, 100 * scored(own, others).span_f)
        if not all(each.tracks for each in others):
            show(
                "The same, without its two files in which nobody is tracked",
                "",
                100 * scored(own, [each for each in others if each.tracks]).span_f,
            )
    taught, others = (kard + precog for kard, precog in zip(odd_and_even("kard"), odd_and_even("precog"), strict=True))
    recipe = scored(train_starter.trained(taught), train_starter.renamed(others))
    show(
        "Starter recipe, odd against even KARD and PRECOG people: span F",
        "≥ 93",
        100 * recipe.span_f,
    )
    shipped = scored(
        load_model(), [each for each in train_starter.renamed(data("msr_action3d", "even")) if each.labels] + everyday()
    )
    show(
        "Shipped starter on MSR-Action3D's even people: span F; false events an hour",
        "≥ 85; ≤ 10",
        f"{100 * shipped.span_f:.1f}; {shipped.false_events_per_hour:.1f}",
    )

    ten = list(
        {each.labels[0].gesture: cut_after(each, 3)[0] for each in data("msrc12", "2") if len(each.labels) > 5}.values()
    )[:10]
    show("Training 10 gestures × 3 examples, s", "≤ 10", timed_training(ten)[1])
    show("Training on half of MSRC-12: s; GB", "≤ 180; ≤ 3", f"{seconds:.0f}; {memory:.1f}")
    heading("Starter gesture", "Span F, unseen KARD and PRECOG people", "Span F, MSR-Action3D")
    for name, counts in sorted(recipe.span.items()):
        show(name, 100 * counts.f, 100 * shipped.span[name].f)


SIGNED = tuple(vector for vector in range(channels.VECTORS) if vector < channels.HAND_DISTANCES)
ABLATIONS = {
    "Nothing": {},
    "Nothing, with another seed": {"seed": 1},
    "Phases before the point": {"before": 1},
    "Signed channels": {"without": SIGNED},
    "The hands' course and stroke": {"without": tuple(range(channels.HAND_COURSE, channels.SPINE))},
    "The long templates": {"templates": Recipe().templates[:1]},
    "Made-up everyday movement": {"everyday": 0},
    "Mirror images": {"mirror": False},
    "Changes of tempo": {"tempo": 0},
    "Changes of style, and glitches": {"style": 0, "glitches": 0},
    "Other stances": {"restage": 0},
    "Splices": {"splice": 0},
    "Two styles a gesture": {"styles": np.inf},
    "Waiting a phase": {"waiting": False},
    "Tied phases, and noise": {"tie": 0, "noise": 0},
}


def ablated(changes):
    """On odd people alone, since this is what choices are made by."""
    changes = dict(changes)
    options, recipe = TrainOptions(seed=changes.pop("seed", 0)), Recipe(**changes)

    def trained(recordings):
        return training.train([each for each in recordings if each.tracks], options, lambda *_: None, recipe)

    taught, tested = by_people(data("msrc12", "odd"), range(1, 31, 4))
    msrc, precog = scored(trained(taught), tested + everyday("odd")), Scores()
    for people in ((1, 5, 9), (3, 7, 11)):
        taught, tested = by_people(data("precog", "odd"), people)
        scored(trained(taught), tested, precog)
    starter = train_starter.trained(data("kard", "odd") + data("precog", "odd"), recipe=recipe, seed=options.seed)
    other = scored(
        starter, [each for each in train_starter.renamed(data("msr_action3d", "odd")) if each.labels] + everyday("odd")
    )
    return (
        100 * msrc.span_f,
        100 * msrc.point_f,
        100 * precog.span_f,
        100 * other.span_f,
        (msrc.false_events_per_hour + other.false_events_per_hour) / 2,
    )


def ablation():
    heading("Left out", "MSRC-12 span F", "Point F", "PRECOG", "Starter on MSR-Action3D", "False events an hour")
    for name, row in zip(ABLATIONS, on_each_core(ablated, ABLATIONS.values()), strict=True):
        show(name, *row)


if __name__ == "__main__":
    parts = {"targets": targets, "ablation": ablation}
    for part in sys.argv[1:] or parts:
        parts[part]()
