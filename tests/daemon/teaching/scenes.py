"""Performances for lessons."""

from dataclasses import replace

import numpy as np

from gestured.teaching.lesson import Lesson
from gestured_drivers.motion.performer import perform
from gestured_drivers.recording import joined


def in_turn(*recordings):
    starts = np.cumsum([0, *(each.seconds + 1 / 30 for each in recordings)])
    return joined([replace(each, times=each.times + start) for each, start in zip(recordings, starts, strict=False)])


def lesson_of(recording, name="mine", kind=Lesson):
    lesson = kind(name)
    return lesson, [lesson.step(frame) for frame in recording]


def takes_of(move, name=None, seeds=(1, 2, 3)):
    takes = (perform([move], seed=seed) for seed in seeds)
    return [replace(take, labels=(replace(take.labels[0], gesture=name or move),)) for take in takes]
