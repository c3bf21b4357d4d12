"""A day of stream time through a real daemon, at full speed: python -m benchmarks.soak

Six real people at a time, each of whom leaves after one recording. An hour of them is played 24 times over.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.protocols import data, heading, show
from gestured import save_model, subscribe
from gestured.testing import Daemon
from gestured_drivers.files import write_recording
from gestured_drivers.recording import Recording, Track
from gestured_drivers.skeleton import KINECT1
from gestured_models.evaluation.scoring import Scores
from gestured_models.training import train
from tests.support import resident_megabytes

HOURS, HOUR, PLACES = 24, 3600, 6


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


if __name__ == "__main__":
    recording, labels = one_hour([each for each in data("msrc12", "2-12") if each.labels and each.person % 2 == 0])
    events, memory, entered = {}, {}, 0
    with tempfile.TemporaryDirectory() as folder:
        write_recording(Path(folder, "hour.skel"), recording)
        save_model(train(data("msrc12", "1,3,5,7")), Path(folder, "model"))
        with Daemon(
            "replay",
            Path(folder, "hour.skel"),
            "--loop",
            "--speed",
            "max",
            "--model",
            Path(folder, "model"),
            "--wait-for-subscriber",
        ) as daemon:
            subscription = subscribe(daemon.endpoint, topics=["gesture", "body"])
            while (hour := int((event := next(subscription)).time // HOUR)) < HOURS:
                if event.type == "gesture":
                    events.setdefault((hour, event.body), []).append(event)
                elif event.state == "entered":
                    entered += 1
                    memory.setdefault(hour, []).append(resident_megabytes(daemon.process.pid))
    heading("Hour", "Span F", "Events", "Median memory, MB")
    for hour in (0, 1, HOURS // 2, HOURS - 1):
        scores, shift = Scores(), hour * HOUR
        for body, own in labels.items():
            scores.add(
                [
                    replace(each, start=each.start + shift, end=each.end + shift, point=each.point + shift)
                    for each in own
                ],
                events.get((hour, body), []),
                0,
            )
        show(hour + 1, 100 * scores.span_f, sum(each.events for each in scores.span.values()), np.median(memory[hour]))
    print(f"\n{entered:,} people came and went; {subscription.missed} messages were missed.")
