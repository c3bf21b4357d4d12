"""Times the Python API and the commands on recordings of two lengths: python -m benchmarks.files [MINUTES]

The longer one lasts ten times MINUTES, which is 6 by default. Times are CPU seconds, so other load hardly matters.
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.peers import plain_sweep_seconds, times
from benchmarks.protocols import data, heading, show
from gestured import Recording, detect, evaluate, features, load_model, read_recording, write_recording
from gestured_drivers.recording import joined
from tests.support import GESTURED, together


def looped(minutes):
    """Real people's labelled takes, one after another."""
    takes, parts, start = [each for each in data("precog", "odd") if each.tracks], [], 0.0
    while start < 60 * minutes:
        take = takes[len(parts) % len(takes)]
        labels = [replace(each, start=each.start + start, end=each.end + start) for each in take.labels]
        parts.append(replace(take, times=take.times + start, labels=labels))
        start += take.seconds + 1 / 30
    return replace(joined(parts), labels=tuple(label for part in parts for label in part.labels))


def cpu_seconds(job):
    began = time.process_time() + sum(os.times()[2:4])
    job()
    return time.process_time() + sum(os.times()[2:4]) - began


def command(*arguments):
    return lambda: subprocess.run([*GESTURED, *map(str, arguments)], capture_output=True, check=True)


def jobs(minutes, folder):
    """Each with the seconds that its peer takes for the same frames."""
    model, one, table, native = load_model(), looped(minutes), folder / "table.csv", folder / "native.skel"
    two = replace(together(one, one), labels=tuple(replace(label, body=1) for label in one.labels))
    joints = one.tracks[0].positions
    write_recording(table, one)
    write_recording(native, one)
    load = "numpy.loadtxt", cpu_seconds(lambda: np.loadtxt(table, delimiter=",", skiprows=1))
    save = "numpy.savetxt", cpu_seconds(lambda: np.savetxt(folder / "peer", joints.reshape(len(joints), -1), "%.6f"))
    sweep = "a plain sweep", plain_sweep_seconds() * len(one)
    return {
        "read_recording, table": (lambda: read_recording(table), load),
        "read_recording, .skel": (lambda: read_recording(native), load),
        "write_recording, table": (lambda: write_recording(table, one), save),
        "write_recording, .skel": (lambda: write_recording(native, one), save),
        "Recording.from_array": (lambda: Recording.from_array(joints, one.layout), load),
        "detect": (lambda: detect(model, one), sweep),
        "detect, poses": (lambda: detect(model, one, topics="pose"), sweep),
        "detect, two people": (lambda: detect(model, two), (sweep[0], 2 * sweep[1])),
        "evaluate": (lambda: evaluate(model, one), sweep),
        "evaluate, two people": (lambda: evaluate(model, two), (sweep[0], 2 * sweep[1])),
        "features": (lambda: features(model, one), sweep),
        "gestured info": (command("info", table), load),
        "gestured convert": (command("convert", native, folder / "out.csv", "--force"), save),
        "gestured detect": (command("detect", native), sweep),
        "gestured evaluate --report": (command("evaluate", native, "--report", folder / "report.html"), sweep),
    }


def timed(minutes):
    with tempfile.TemporaryDirectory() as folder:
        return {name: (cpu_seconds(job), peer) for name, (job, peer) in jobs(minutes, Path(folder)).items()}


if __name__ == "__main__":
    minutes = float(sys.argv[1]) if sys.argv[1:] else 6.0
    _, short, long = map(timed, (0.1, minutes, 10 * minutes))  # the first run loads the compiled code
    heading("Call", f"{minutes:g} minutes, s", f"{10 * minutes:g} minutes, s", "Growth", "Peer", "Faster by")
    for name, (took, (peer, theirs)) in long.items():
        less = short[name][0]
        show(name, f"{less:.2f}", f"{took:.2f}", times(took / less), peer, times(theirs / took))
