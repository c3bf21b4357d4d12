"""What tests of every area share."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from gestured_drivers.recording import Recording, Track
from gestured_models.body.joints import joint_map

GESTURED = [sys.executable, "-m", "gestured"]


def require(present, what):
    """Skips the test for want of `what`; in CI, where everything must run, fails it."""
    if not present:
        (pytest.fail if os.environ.get("GESTURED_SKIP_NOTHING") else pytest.skip)(f"needs {what}")


def gestured(*arguments, **options):
    """Runs the command to its end in a real process."""
    command = [*GESTURED, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=240, **options)


def until(condition, timeout=60):
    """Waits for something that another process or thread brings about."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return result


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(socket.AF_INET, kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def changed(recording, change):
    """With `change` applied to each track's (rows, joints, 3) positions."""
    tracks = (replace(track, positions=change(track.positions.copy()).astype(np.float32)) for track in recording.tracks)
    return replace(recording, tracks=tuple(tracks))


def in_layout(recording, layout):
    """As another sensor would have seen it."""
    sources = joint_map(layout, recording.layout).sources
    tracks = (
        Track(
            track.body,
            track.frames,
            *(
                np.ascontiguousarray(part)
                for part in (track.positions[:, sources].mean(axis=2), track.confidence[:, sources].min(axis=2))
            ),
        )
        for track in recording.tracks
    )
    return replace(recording, layout=layout, tracks=tuple(tracks))


def together(*recordings):
    """One-person recordings side by side, as bodies 1, 2, ..., for as long as the shortest."""
    length = min(map(len, recordings))
    moved = [
        changed(each.cut(0, length), lambda positions, place=place: positions + np.array([place - 0.5, 0, 0]))
        for place, each in enumerate(recordings)
    ]
    return replace(moved[0], tracks=tuple(replace(each.tracks[0], body=body) for body, each in enumerate(moved, 1)))


def mirrored(recording):
    frames = (frame.mirrored() for frame in recording)
    return replace(Recording.of_frames(recording.layout, frames), labels=recording.labels)


def names(events):
    return [event.gesture for event in events]


@contextmanager
def running(*command, **options):
    """A process that goes on, with its output to read line by line. It ends with the block."""
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, encoding="utf-8", **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def refused(*arguments):
    """The one line with which the command refuses."""
    done = gestured(*arguments)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
    return done.stderr


def json_lines(*arguments):
    done = gestured(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def resident_megabytes(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
