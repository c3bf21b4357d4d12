"""The pose tracker on real video: python -m benchmarks.camera [accuracy] [cpu] [live] [delay] [memory]

In utd_mhad, subject 1 is for tuning and subject 2 for test. `live` and `delay` need gcc, for a stand-in webcam.
"""

import os
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.latency import processor_seconds
from benchmarks.protocols import folder, heading, show
from gestured import detect, load_model, read_recording, subscribe, train
from gestured.testing import Daemon
from gestured_drivers.recording import Label
from gestured_drivers.vision.network import Network
from gestured_drivers.vision.shots import Shot
from gestured_drivers.vision.tracker import PoseTracker
from gestured_drivers.vision.weights import LANDMARKS, load_weights
from tests.drivers.standins.building import build
from tests.drivers.standins.rig import ImageRig
from tests.drivers.vision.footage import WEBCAM, images_of, moved, two_people, write_video
from tests.support import resident_megabytes

UTD_MHAD = {"a1": "swipe_left", "a2": "swipe_right", "a3": "wave", "a4": "clap", "a5": "throw"}
WEBCAM_CLIPS = {"handclapping": "clap", "handwaving": "wave_both"}
VISITS = (14, 34, 60, 81, 107, 130)  # seconds at which each visitor in video/people stands at the table; model-labelled
SECONDS, LOOPED_MINUTES = 20, 10
# As sitecustomize.py, this has a sensor's child note when each call of a network begins and ends.
STOPWATCH = """
import os, sys, time
if "gestured_drivers.sensors.child" in sys.orig_argv:
    from ai_edge_litert.interpreter import Interpreter
    invoke, notes = Interpreter.invoke, os.open(__file__ + ".calls", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    def timed(self):
        began = time.monotonic_ns()
        invoke(self)
        os.write(notes, b"%d %d\\n" % (began, time.monotonic_ns()))
    Interpreter.invoke = timed
"""


def fired_in(model, recording):
    return {event.gesture for event in detect(model, recording)}


def utd_mhad(subject):
    """Each clip, labelled as a whole, by its gesture and its take."""
    clips = {}
    for path in sorted(folder("video/utd_mhad").glob(f"*_s{subject}_*")):
        clip, gesture = read_recording(path), UTD_MHAD[path.name[:2]]
        clips[gesture, path.stem[-1]] = replace(clip, labels=(Label(gesture, 0, clip.seconds),), clip=True)
    return clips


def clip_f(model, clips):
    answers = [(right, fired_in(model, clip)) for (right, _), clip in clips.items()]
    shown, fired = Counter(right for right, _ in answers), Counter(name for _, names in answers for name in names)
    hits = Counter(right for right, names in answers if right in names)
    return 100 * np.mean([2 * hits[name] / (shown[name] + fired[name]) for name in shown])


def own_takes(clips):
    """How many clips give their gesture and no other, when the three other takes of each have been taught."""
    right = 0
    for left_out in "1234":
        model = train([clip for (_, take), clip in clips.items() if take != left_out])
        right += sum(fired_in(model, clip) == {name} for (name, take), clip in clips.items() if take == left_out)
    return right


def accuracy():
    heading("Test", "Measured")
    starter, subjects = load_model(), [utd_mhad(1), utd_mhad(2)]
    show(
        "The starter on utd_mhad, clip F: subject 1; subject 2",
        "; ".join(f"{clip_f(starter, each):.1f}" for each in subjects),
    )
    show("Three examples, the own fourth take", f"{sum(map(own_takes, subjects))} of {sum(map(len, subjects))}")
    for name, gesture in WEBCAM_CLIPS.items():
        found = [
            gesture in fired_in(starter, read_recording(clip)) for clip in folder(f"video/webcam/{name}").iterdir()
        ]
        show(f"webcam: {gesture} found", f"{sum(found)} of {len(found)}")
    visits = read_recording(next(folder("video/people").glob("*.mp4")))
    spans = [visits.times[track.frames[[0, -1]]] for track in visits.tracks]
    found = sum(any(first < moment < last for first, last in spans) for moment in VISITS)
    show(
        "people: visitors found; false bodies; gesture events",
        f"{found} of 6; {len(spans) - found}; {len(detect(starter, visits))}",
    )


def waving():
    return images_of(folder("video/utd_mhad/a3_s1_t1.mp4"))


def milliseconds(call, *arguments):
    began = time.thread_time()
    call(*arguments)
    return 1000 * (time.thread_time() - began)


def cpu():
    """Searches for new people included. Each frame is followed by the bare calls, so that they share any load."""
    published = Network(load_weights()[LANDMARKS])
    scenes = {
        1: waving(),
        2: two_people(folder("video"))[0],
        4: [np.hstack([image[:, 240:400]] * 4) for image in waving()],
    }
    heading(
        "People", "CPU ms a frame", "Frames a second", "Against the published network", "Against its part that runs"
    )
    for count, images in scenes.items():
        tracker = PoseTracker()
        readings = tracker(Shot(at / 30, WEBCAM, image) for at, image in enumerate(cycle(images + images[::-1])))
        assert len(next(islice(readings, 30, None)).frame.bodies) == count
        calls = (lambda readings=readings: next(readings), published.run, tracker.model.landmarker.run)
        ours, *bare = np.mean([[milliseconds(call) for call in calls] for _ in range(240)], axis=0)
        show(count, ours, round(1000 / ours), *(f"{ours / each / count:.2f}×" for each in bare))


def family_of(daemon):
    """Its process, and that of its sensor."""
    pid = daemon.process.pid
    return [pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


@contextmanager
def watching(images, **variables):
    """A daemon on a stand-in for the kernel's side of a webcam, after two seconds. The caller lets more images go."""
    with tempfile.TemporaryDirectory() as scratch:
        tape, webcam = Path(scratch, "tape"), build("webcam.c", Path(scratch, "webcam.so"), "-ldl")
        rig = ImageRig("camera", tape, images + images[::-1])
        with patch.dict(os.environ, variables, STANDIN_TAPE=str(tape), LD_PRELOAD=str(webcam)):
            daemon = Daemon("run", "--driver", "camera", "--source", "7")
        with daemon, subscribe(daemon.endpoint, topics=["skeleton"]) as frames:
            with rig.running():
                while next(frames).time < 2:
                    pass
            while frames.get(0.3):
                pass
            yield rig, daemon, frames


def live():
    heading("Through a daemon on a webcam", "Measured")
    room = [image[:, :640] for image in images_of(next(folder("video/people").glob("*.mp4")), 15)]
    for name, images in {
        "still": room,
        "in which something moves": [moved(room[0], 4 * at) for at in range(15)],
    }.items():
        with watching(images) as (rig, daemon, frames), rig.running():
            before, began = sum(map(processor_seconds, family_of(daemon))), time.monotonic()
            assert not any(frame.bodies for frame in islice(frames, 30 * SECONDS))
            used = sum(map(processor_seconds, family_of(daemon))) - before
        show(f"An empty room, {name}: % of a core", 100 * used / (time.monotonic() - began))


def delay():
    """One person, at 30 fps. Only one image is under way at a time, and its own call of the network is timed."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "sitecustomize.py").write_text(STOPWATCH)
        paths, moments = os.pathsep.join(filter(None, (scratch, os.environ.get("PYTHONPATH")))), []
        with watching(waving(), PYTHONPATH=paths) as (rig, _, frames):
            for _ in range(30 * SECONDS):
                time.sleep(max(rig["handed_over"] / 1e9 + 1 / 30 - time.monotonic(), 0))
                rig["allowed"] += 1
                frame, now = frames.get(10), time.monotonic_ns()
                assert (len(frame.bodies), rig["played"]) == (1, rig["allowed"])
                moments.append((rig["handed_over"], now))
        calls = np.loadtxt(Path(scratch, "sitecustomize.py.calls"), np.int64)
    captured, heard = np.transpose(moments)
    began, ended = calls[np.searchsorted(calls[:, 0], captured)].T  # a search for more people follows the frame's call
    assert (ended < heard).all()
    heading("From a captured frame to a subscriber", "Median, ms", "p95", "p99")
    for name, nanoseconds in {
        "In all": heard - captured,
        "Beyond the network's call": heard - captured - (ended - began),
        "Before the call": began - captured,
        "After the call": heard - ended,
    }.items():
        show(name, *(f"{each / 1e6:.2f}" for each in np.percentile(nanoseconds, (50, 95, 99))))


def memory():
    """People come and go at each turn of the loop, with every topic subscribed to."""
    heading("Minute of looped video", "Daemon, MB", "Its child, MB", "People so far")
    with tempfile.TemporaryDirectory() as scratch:
        video = write_video(Path(scratch, "loop.mp4"), waving() + two_people(folder("video"))[0])
        with Daemon("run", "--driver", "camera", "--source", video, "--loop", "--players", "2") as daemon:
            topics = ["gesture", "progress", "pose", "measures", "body", "player", "skeleton", "scores", "status"]
            events, entered, began = subscribe(daemon.endpoint, topics=topics), 0, time.monotonic()
            for minute in range(1, LOOPED_MINUTES + 1):
                while time.monotonic() < began + 60 * minute:
                    entered += (event := next(events)).type == "body" and event.state == "entered"
                show(minute, *map(resident_megabytes, family_of(daemon)), entered)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("accuracy", "cpu", "live", "delay", "memory"):
        {"accuracy": accuracy, "cpu": cpu, "live": live, "delay": delay, "memory": memory}[part]()
