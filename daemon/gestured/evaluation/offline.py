"""Recognition over files, several at a time. The kernels let other threads run, so each core gets work."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from gestured_drivers.errors import InputError
from gestured_drivers.files import read_parts
from gestured_drivers.files.corpus import Entry
from gestured_drivers.recording import Label
from gestured_models.detection import Detection
from gestured_models.evaluation.scoring import Scores
from gestured_models.recognizer import Recognizer

Item = TypeVar("Item")
Result = TypeVar("Result")
_MOST_THREADS = 4  # parsing holds the interpreter's lock, so more gain nothing


def in_parallel(job: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """In the order of the items."""
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
    try:
        yield from pool.map(job, items)
    finally:
        pool.shutdown(cancel_futures=True)


def detect(recognizer: Recognizer, path: Path) -> list[Detection]:
    """In flat memory, however long the file."""
    own = recognizer.fresh()
    return [detection for part in read_parts(path) for detection in own.run(part)]


@dataclass(frozen=True)
class Trial:
    """One labelled recording, and what each of several recognisers found in it."""

    name: str
    seconds: float
    labels: tuple[Label, ...]
    detections: list[list[Detection]]


def trials(recognizers: Sequence[Recognizer], entries: Sequence[Entry]) -> list[Trial]:
    def tried(entry: Entry) -> Trial:
        recording = entry.read()
        if recording.labels is None:
            raise InputError(f"{entry.path} has no labels: put its data set's label files beside it")
        return Trial(
            str(entry.path), recording.seconds, recording.labels, [each.fresh().run(recording) for each in recognizers]
        )

    return list(in_parallel(tried, entries))


def scores_of(found: Sequence[Trial], recognizer: int = 0) -> Scores:
    scores = Scores()
    for trial in found:
        scores.add(trial.labels, trial.detections[recognizer], trial.seconds)
    return scores
