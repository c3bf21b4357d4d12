"""The data sets, the ways in which they are split, and scoring a model on them."""

import csv
import os
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from itertools import combinations
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from gestured import Recognizer
from gestured_drivers.files.corpus import find_recordings
from gestured_drivers.files.datasets import MSRC12_GESTURES
from gestured_drivers.recording import Label
from gestured_models.evaluation.scoring import Scores

PICTURES = Path(__file__).parents[1] / "docs/pictures"
MODALITIES = ("video", "images", "text", "video+text", "images+text")
# For gestures n and n + 6 of MSRC-12, the files of each modality, as its documentation assigns them.
_MODALITY_FILES = (
    ("P1", "P2", "P3", "P1_1 P3_1", "P2_1 P3_2"),
    ("P3", "P1", "P2", "P3_1 P2_1", "P1_1 P2_2"),
    ("P2", "P3", "P1", "P2_1 P1_1", "P3_1 P1_2"),
    ("P1", "P2", "P3", "P1_2 P3_2", "P2_2 P3_1"),
    ("P3", "P1", "P2", "P3_2 P2_2", "P1_2 P2_1"),
    ("P2", "P3", "P1", "P2_2 P1_2", "P3_2 P1_1"),
)
SPLITS = list(combinations(range(1, 11), 5))  # the 252 ways to pick five training people of ten


def folder(name):
    if "GESTURED_DATASETS" not in os.environ:
        sys.exit("Set GESTURED_DATASETS to the folder that holds the data sets")
    return Path(os.environ["GESTURED_DATASETS"], name)


@cache
def data(name, people=None):
    return [entry.read() for entry in find_recordings([folder(name)], people, labelled=True)]


def trials(name):
    """Each row of the index of a set that is kept as arrays, with its (frames, 15, 3) metres."""
    with (folder(name) / "index.csv").open(encoding="utf-8") as index:
        for row in csv.DictReader(index):
            yield row, np.load(folder(name) / f"{row['trial']}.npy").astype(np.float32) / 1000


def cmu(*, held_out):
    """Subjects whose number is a multiple of six are kept out of pretraining. Trials with glitches are left out."""
    for row, poses in trials("cmu"):
        subjects = [int(trial.split("_")[0]) for trial in (row["trial"], *row["duplicates"].split())]
        if any(subject % 6 == 0 for subject in subjects) == held_out and float(row["max_step_mm"]) <= 400:
            yield row, poses


def odd_and_even(name):
    return data(name, "odd"), data(name, "even")


def everyday(people="even"):
    return data("msr_daily_activity3d", people)


def modality_of(recording):
    group, part, gesture, combined = re.match(r"(P\d)_(\d)_(\d+)(A?)", Path(recording.name).name).groups()
    files = _MODALITY_FILES[(int(gesture) - 1) % 6]
    return MODALITIES[files.index(group) if not combined else 3 + (f"{group}_{part}" not in files[3])]


def modality_split(modality):
    """For each gesture, the first five people train and the others test."""
    taught, tested = [], []
    labelled = [
        each for half in odd_and_even("msrc12") for each in half if each.labels and modality_of(each) == modality
    ]
    for gesture in MSRC12_GESTURES:
        own = [each for each in labelled if each.labels[0].gesture == gesture]
        first = sorted({each.person for each in own})[:5]
        for each in own:
            (taught if each.person in first else tested).append(each)
    return taught, tested


def cut_after(recording, count):
    """The first `count` performances, and the rest."""
    moment = (recording.labels[count - 1].end + recording.labels[count].start) / 2
    return (
        replace(recording.between(0, moment), labels=recording.labels[:count]),
        replace(recording.between(moment, np.inf), labels=recording.labels[count:]),
    )


def clips_of(recordings):
    """Each labelled span as a clip of its own."""
    spans = ((each.between(label.start, label.end), label) for each in recordings for label in each.labels)
    return [
        replace(clip, times=clip.times - clip.times[0], labels=(Label(label.gesture, 0, clip.seconds),), clip=True)
        for clip, label in spans
    ]


def by_people(recordings, taught):
    return [each for each in recordings if each.person in taught], [
        each for each in recordings if each.person not in taught
    ]


def sample_of_splits(count):
    return [SPLITS[index] for index in np.random.default_rng(0).permutation(len(SPLITS))[:count]]


def scored(model, recordings, scores=None):
    scores, recognizer = scores or Scores(), Recognizer(model)
    for each in recordings:
        scores.add(each.labels, recognizer.fresh().run(each), each.seconds)
    return scores


def on_each_core(job, items):
    """Each process gets one BLAS thread. BENCHMARK_PROCESSES sets how many there are."""
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
    with ProcessPoolExecutor(int(os.environ.get("BENCHMARK_PROCESSES", os.cpu_count())), get_context("spawn")) as pool:
        return list(pool.map(job, items))


def show(*cells):
    """A row of a Markdown table."""
    print(
        "| " + " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )


def heading(*cells):
    print()
    show(*cells)
    show(*["---"] * len(cells))


def draw_confusions(pairs, names, title, file):
    """From (true, answered) indices."""
    from matplotlib import pyplot

    counts = np.zeros((len(names),) * 2)
    np.add.at(counts, tuple(np.transpose(pairs)), 1)
    shares = 100 * counts / counts.sum(axis=1, keepdims=True).clip(1)
    figure, axes = pyplot.subplots(figsize=(7.5, 7), layout="constrained")
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=100)
    axes.set_xticks(range(len(names)), names, rotation=90)
    axes.set_yticks(range(len(names)), names)
    axes.set(title=title, xlabel="answered, % of each row", ylabel="performed")
    for row, column in np.argwhere(shares >= 1):
        axes.text(
            column,
            row,
            f"{shares[row, column]:.0f}",
            ha="center",
            va="center",
            size=7,
            color="white" if shares[row, column] > 55 else "black",
        )
    figure.savefig(PICTURES / file, dpi=90)
