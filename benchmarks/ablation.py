"""What each ingredient of training earns, over five seeds: python -m benchmarks.ablation [SEEDS]

It runs on odd-numbered subjects alone, since choices are made by it.
"""

import sys
from dataclasses import replace
from itertools import product

import numpy as np

from benchmarks import rejection
from benchmarks.protocols import by_people, data, everyday, heading, on_each_core, scored, show
from gestured_models.method import TrainOptions
from gestured_models.methods.sss import training
from gestured_models.training import silently

LEFT_OUT = {
    "Nothing": {},
    "The SSS costs": {"templates": 0},
    "The encoder's state": {"state_weight": 0},
    "Rejection": {"rejection": False},
    "Synthetic negatives": {"negatives": 0},
    "Changes of style, and sensor noise": {"style": 0},
    "Other stances": {"restage": 0},
}


def ablated(job):
    """Each seed has other subjects teach."""
    name, seed = job

    def trained(recordings):
        usable, chosen = [each for each in recordings if each.tracks], replace(training.DEFAULTS, **LEFT_OUT[name])
        return training.train(usable, TrainOptions(seed=seed), silently, chosen)

    rng = np.random.default_rng(seed)
    taught, tested = by_people(data("msrc12", "odd"), rng.permutation(range(1, 31, 2))[:3])
    msrc12 = scored(trained(taught), tested[::2] + everyday("odd"))
    taught, tested = by_people(data("precog", "odd"), rng.permutation(range(1, 13, 2))[:3])
    lesson = rejection.counts_of(lambda: rejection.msrc12_lesson("odd", 3, 1 + 6 * (seed % 5)), trained)
    shares = msrc12.span_f, msrc12.point_f, scored(trained(taught), tested).span_f
    return (*(100 * share for share in shares), *rejection.percentages([lesson])[1:], msrc12.false_events_per_hour)


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else 5)
    results = np.reshape(on_each_core(ablated, product(LEFT_OUT, seeds)), (len(LEFT_OUT), len(seeds), -1))
    heading(
        "Left out",
        "MSRC-12 span F",
        "Point F",
        "PRECOG span F",
        "Other people's recall",
        "Untaught gestures that fire",
        "False events an hour",
    )
    show("Nothing", *results[0].mean(axis=0))
    for name, changes in zip(list(LEFT_OUT)[1:], results[1:] - results[0], strict=True):
        errors = changes.std(axis=0, ddof=1) / np.sqrt(len(seeds))
        show(name, *(f"{mean:+.1f} ± {error:.1f}" for mean, error in zip(changes.mean(axis=0), errors, strict=True)))
