"""The teach flow on real recordings: python -m benchmarks.teaching

Each is played through the replay driver into a lesson. The people in them follow no countdown, and go on with
the gesture when asked for ordinary movement. What comes after the lesson's end is the test.
"""

import os
import tempfile
from contextlib import closing
from dataclasses import replace
from itertools import product

import numpy as np

from benchmarks.protocols import data, everyday, heading, on_each_core, scored, show
from gestured import Recognizer, load_model
from gestured.teaching.lesson import Lesson
from gestured.teaching.library import Library
from gestured.teaching.session import learn_gesture
from gestured_drivers.driver import DriverSettings, EndOfStream
from gestured_drivers.files.datasets import MSRC12_GESTURES
from gestured_drivers.registry import open_driver
from gestured_models.evaluation.scoring import Counts
from gestured_models.method import TrainOptions
from gestured_models.training import train
from scripts.train_starter import renamed
from tests.support import names

PEOPLE = ("2", "4", "6", "8")
NEAR_THE_STARTER = ("hammer", "hand_catch", "draw_circle", "side_boxing", "tennis_swing")  # of MSR-Action3D


def taught_by(job):
    """The share of the remaining performances that is found, and of the events that is right; None if none remain."""
    recording = next(
        (each for each in data("msrc12", job[0]) if each.labels and each.labels[0].gesture == job[1]), None
    )
    if recording is None:
        return None
    lesson = Lesson("mine")
    with closing(open_driver("replay", DriverSettings((recording.name,), speed=np.inf))) as driver:
        try:
            while lesson.step(frame := driver.read(1)).stage not in ("done", "failed"):
                pass
        except EndOfStream:
            return 0.0, np.nan, np.nan
    remaining = tuple(replace(label, gesture="mine") for label in recording.labels if label.start >= frame.time)
    if lesson.prompt.stage == "failed" or not remaining:
        return (0.0, np.nan, np.nan) if lesson.prompt.stage == "failed" else None
    with tempfile.TemporaryDirectory() as home:
        os.environ["GESTURED_HOME"] = home
        model = learn_gesture(Library(), "mine", lesson.takes, lesson.ordinary)[0]
    rest = replace(recording.between(remaining[0].start - 1, np.inf), labels=remaining)
    scores = scored(model, [rest, *everyday("odd" if int(job[0]) % 2 else "even")])
    counts = scores.span.get("mine", Counts())
    return counts.recall, counts.precision, scores.false_events_per_hour


def beside_the_starter(job):
    """Teaches one action from two clips. Counts: the third clip found; the person's starter clips right before,
    and of those still right.
    """
    clips = data("msr_action3d", job[0])
    own = [
        replace(each, labels=(replace(each.labels[0], gesture="mine"),))
        for each in clips
        if each.labels[0].gesture == job[1]
    ]
    if len(own) < 3:
        return np.zeros(4, int)
    starter, others = load_model(), [each for each in renamed(clips) if each.labels]
    model = train(own[:2], TrainOptions(base=starter))

    def right(recognizer, tested):
        return [each for each in tested if names(recognizer.fresh().run(each)) == [each.labels[0].gesture]]

    before = right(Recognizer(starter), others)
    return np.array([1, len(right(Recognizer(model), own[2:3])), len(before), len(right(Recognizer(model), before))])


def neighbours():
    taught, found, before, after = sum(on_each_core(beside_the_starter, list(product(PEOPLE, NEAR_THE_STARTER))))
    heading("Gestures taught", "Found", "Starter clips right before", "Still right, %")
    show(taught, found, before, 100 * after / before)


def lessons():
    jobs = [(person, gesture) for person in PEOPLE for gesture in MSRC12_GESTURES]
    results = {job: result for job, result in zip(jobs, on_each_core(taught_by, jobs), strict=True) if result}
    table = np.array(list(results.values()))
    heading(
        "Recordings",
        "Lessons that did not finish",
        "Remaining performances found, %",
        "Events right, %",
        "False events an hour",
    )
    show(
        len(table),
        int(np.isnan(table[:, 1]).sum()),
        100 * table[:, 0].mean(),
        100 * np.nanmean(table[:, 1]),
        np.nanmean(table[:, 2]),
    )
    print(
        "\nBelow 90%:",
        ", ".join(
            f"{gesture} of {person} ({100 * row[0]:.0f}{'!' * np.isnan(row[1]).item()})"
            for (person, gesture), row in results.items()
            if row[0] < 0.9
        ),
    )


if __name__ == "__main__":
    lessons()
    neighbours()
