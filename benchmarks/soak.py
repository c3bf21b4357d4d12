"""A day of stream time through a real daemon, at full speed: python -m benchmarks.soak [HOURS]

Six real people at a time, each of whom leaves after one recording. An hour of them is played 24 times over,
with poses, measures and numbered players on.
"""

import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.protocols import data, heading, show
from gestured import save_model, subscribe, train
from gestured.testing import Daemon
from gestured_drivers.files import write_recording
from gestured_drivers.recording import Recording, Track
from gestured_drivers.skeleton import KINECT1
from gestured_models.evaluation.scoring import Scores
from tests.support import resident_megabytes

HOURS, HOUR, PLACES = int(sys.argv[1]) if sys.argv[1:] else 24, 3600, 6


def one_hour(people):
    """The recording, and each body's labels."""
    tracks, labels, rng = [], {}, np.random.default_rng(0)
    for place in range(PLACES):
        frame = 0
        while frame + len(person := people[rng.integers(len(people))]) < 30 * HOUR:
            (own,), body = person.tracks, len(tracks) + 1
            tracks.append(
                Track(body, frame + own.frames, own.positions + np.float32([place - 2.5, 0, 0]), own.confidence)
            )

            def moved(moment, person=person, frame=frame):
                return (frame + np.searchsorted(person.times, moment)) / 30

            labels[body] = [
                replace(each, start=moved(each.start), end=moved(each.end), point=moved(each.point))
                for each in person.labels
            ]
            frame += len(person) + 30
    return Recording(KINECT1, np.arange(30 * (HOUR - 1) + 1) / 30, tuple(tracks)), labels


def through_a_daemon(recording):
    """Each hour's and body's gestures, each hour's counts of other messages and its memory, and the messages missed."""
    gestures, counts, memory = defaultdict(list), defaultdict(Counter), defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        write_recording(Path(folder, "hour.skel"), recording)
        save_model(train(data("msrc12", "1,3,5,7")), Path(folder, "model"))
        # A number is kept for less time than a place stays empty, so each newcomer finds a free one.
        Path(folder, "toml").write_text(f"model = 'model'\n[players]\ncount = {PLACES}\nkeep = 0.8")
        options = "--loop", "--speed", "max", "--config", Path(folder, "toml"), "--wait-for-subscriber"
        with Daemon("replay", Path(folder, "hour.skel"), *options) as daemon:
            subscription = subscribe(daemon.endpoint, topics=["gesture", "pose", "measures", "player", "body"])
            while (hour := int((event := next(subscription)).time // HOUR)) < HOURS:
                counts[hour][getattr(event, "state", event.type)] += 1
                if event.type == "gesture":
                    gestures[hour, event.body].append(event)
                elif event.type == "body":
                    memory[hour].append(resident_megabytes(daemon.process.pid))
    return gestures, counts, memory, subscription.missed


if __name__ == "__main__":
    recording, labels = one_hour([each for each in data("msrc12", "2-12") if each.labels and each.person % 2 == 0])
    gestures, counts, memory, missed = through_a_daemon(recording)
    heading("Hour", "Span F", "Gestures", "Poses begun", "Poses ended", "Players joined", "Measures", "Median MB")
    for hour in sorted({0, 1 % HOURS, HOURS // 2, HOURS - 1}):
        scores, shift = Scores(), hour * HOUR
        for body, own in labels.items():
            moved = [replace(one, start=one.start + shift, end=one.end + shift, point=one.point + shift) for one in own]
            scores.add(moved, gestures[hour, body], 0)
        tally = (counts[hour][kind] for kind in ("gesture", "began", "ended", "joined", "measures"))
        show(hour + 1, 100 * scores.span_f, *tally, np.median(memory[hour]))
    entered = sum(each["entered"] for each in counts.values())
    print(f"\n{entered:,} people came and went; {missed} messages were missed.")
