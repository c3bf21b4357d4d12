"""Trained models on real recordings: python -m benchmarks.accuracy [streams] [clips]"""

import resource
import sys
import time
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.protocols import (
    MODALITIES,
    by_people,
    clips_of,
    cut_after,
    data,
    everyday,
    heading,
    modality_split,
    odd_and_even,
    on_each_core,
    sample_of_splits,
    scored,
    show,
)
from benchmarks.strangers import cmu_background
from gestured import Recognizer, train
from gestured_drivers.recording import Recording
from gestured_models.evaluation.scoring import match
from gestured_models.training import classifier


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


def streams():
    heading("Test", "Measured")
    model, seconds = timed_training(data("msrc12", "odd"))
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    tested = [each for each in data("msrc12", "even") if each.labels]
    halves = scored(model, tested + everyday())
    show("MSRC-12, odd against even subjects: span F, point F", percents(halves.span_f, halves.point_f))
    show("Median delay after the action point, ms", 1000 * halves.delay)
    show("False events an hour: MSR DailyActivity3D", halves.false_events_per_hour)
    show("The same: CMU", scored(model, cmu_background()).false_events_per_hour)
    show("Mean confidence → share that is right, %, in four bands", calibration(model, tested))
    for name, change in CHANGES.items():
        show(f"Change in span F: {name}", 100 * (scored(model, map(change, tested)).span_f - halves.span_f))
    by_modality = np.mean(on_each_core(one_modality, MODALITIES), axis=0)
    show(
        "MSRC-12 per modality: span F, point F; false events an hour",
        f"{percents(*by_modality[:2])}; {by_modality[2]:.1f}",
    )
    for count in (3, 1):
        f, false_events = np.mean(on_each_core(own_examples, [(person, count) for person in range(2, 31, 2)]), axis=0)
        show(
            f"A person's first {count} of each gesture: span F; false events an hour",
            f"{100 * f:.1f}; {false_events:.1f}",
        )
    for name in ("precog", "utkinect"):
        taught, others = odd_and_even(name)
        show(f"{name}, odd against even subjects: span F", 100 * scored(train(taught), others).span_f)
    ten = {each.labels[0].gesture: cut_after(each, 3)[0] for each in data("msrc12", "2") if len(each.labels) > 5}
    show("Training 10 gestures × 3 examples, s", timed_training(list(ten.values())[:10])[1])
    show("Training on half of MSRC-12: s; GB", f"{seconds:.0f}; {memory:.1f}")


def classified(job):
    name, people = job
    taught, tested = by_people(data(name) if name == "msr_action3d" else clips_of(data(name)), people)
    classify = classifier(train(taught))
    return 100 * np.mean([classify(clip)[0] == clip.labels[0].gesture for clip in tested])


def clips():
    heading("Pre-cut clips", "Right, %")
    jobs = [*(("msr_action3d", people) for people in sample_of_splits(30)), ("utkinect", (1, 3, 5, 7, 9))]
    *action3d, utkinect = on_each_core(classified, jobs)
    show("MSR-Action3D, the mean of 30 splits", np.mean(action3d))
    show("UTKinect, odd against even subjects", utkinect)


if __name__ == "__main__":
    parts = {"streams": streams, "clips": clips}
    for part in sys.argv[1:] or parts:
        parts[part]()
