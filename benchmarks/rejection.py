"""Gestures taught from a few examples, against others that were not: python -m benchmarks.rejection [odd]

It runs on even-numbered subjects. The design was chosen on `odd` ones. Subjects take turns to teach either half of
a set's gestures.
"""

import sys
from functools import partial

import numpy as np

from benchmarks.protocols import cut_after, data, heading, on_each_core, show
from gestured import Recognizer, train
from gestured_drivers.files.datasets import MSRC12_GESTURES
from gestured_models.evaluation.scoring import match, span_window

_OTHERS = 4  # people whose recordings each model is also run on


def found_and_fired(recognizer, recordings):
    """How many labels have their gesture's event, how many have any event, and how many there are."""
    counts = np.zeros(3)
    for each in recordings:
        events = recognizer.fresh().run(each)
        spans = map(span_window, each.labels)
        fired = sum(any(opens <= event.time <= closes for event in events) for opens, closes in spans)
        counts += len(match(each.labels, events)), fired, len(each.labels)
    return counts


def first_recordings(people, person):
    """Of each MSRC-12 gesture."""
    own = [each for each in data("msrc12", people) if each.person == person and len(each.labels) > 5]
    return {each.labels[0].gesture: each for each in reversed(own)}


def msrc12_lesson(people, count, person):
    """What is taught; and the teacher's other performances, other people's, and the teacher's other gestures."""
    names, own = MSRC12_GESTURES[person // 2 % 2 :: 2], first_recordings(people, person)
    taught, rest = zip(*(cut_after(each, count) for name, each in own.items() if name in names), strict=True)
    others = (first_recordings(people, (person + 2 * step - 1) % 30 + 1) for step in range(1, _OTHERS + 1))
    theirs = [each for other in others for name, each in other.items() if name in names and name in own]
    return taught, rest, theirs, [each for name, each in own.items() if name not in names]


def action3d_lesson(people, half, person):
    clips = [each for each in data("msr_action3d", people) if each.tracks]
    names = sorted({each.labels[0].gesture for each in clips})[half::2]
    takes = [[each for each in clips if each.person == person and each.labels[0].gesture == name] for name in names]
    takes = [own for own in takes if len(own) == 3]
    known = {own[0].labels[0].gesture for own in takes}
    theirs = [each for each in clips if each.person != person and each.labels[0].gesture in known]
    untaught = [each for each in clips if each.person == person and each.labels[0].gesture not in names]
    return [each for own in takes for each in own[:2]], [own[2] for own in takes], theirs, untaught


def lessons(people):
    first = 1 if people == "odd" else 2
    return {
        "Six MSRC-12 gestures from three examples": [
            partial(msrc12_lesson, people, 3, each) for each in range(first, 31, 2)
        ],
        "The same from one example": [partial(msrc12_lesson, people, 1, each) for each in range(first, 31, 2)],
        "Ten MSR-Action3D actions from two takes": [
            partial(action3d_lesson, people, half, each) for each in range(first, 11, 2) for half in (0, 1)
        ],
    }


def counts_of(lesson, training=train):
    taught, *tested = lesson()
    recognizer = Recognizer(training(taught))
    return [found_and_fired(recognizer, each) for each in tested]


def percentages(counts):
    own, theirs, untaught = np.sum(counts, axis=0)
    return 100 * own[0] / own[2], 100 * theirs[0] / theirs[2], 100 * untaught[1] / untaught[2]


if __name__ == "__main__":
    heading("Taught", "The teacher's recall", "Other people's", "Untaught gestures that fire")
    for name, jobs in lessons(sys.argv[1] if sys.argv[1:] else "even").items():
        show(name, *percentages(on_each_core(counts_of, jobs)))
