"""The sensor drivers against their stand-ins: python -m benchmarks.sensors [delay] [endurance]"""

import os
import subprocess
import sys
import tempfile
import time
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.protocols import heading, show
from gestured_drivers.driver import DriverSettings
from gestured_drivers.motion.performer import perform
from gestured_drivers.sensors import nite, openni2
from tests.drivers.standins.rig import Panel, Rig, environment_for
from tests.support import together

FRAMES = 300


def delays(tape, read):
    """Milliseconds from the library handing a frame over until `read` returns it."""
    panel = Panel(tape)
    return [(read(), time.monotonic_ns() - panel["handed_over"])[1] / 1e6 for _ in range(FRAMES)]


def delays_without_a_child(tape):
    readings = nite.sense(DriverSettings())
    return delays(tape, lambda: next(readings))


def delay():
    """At 30 fps, with the library in a child, and in the process that reads."""
    with tempfile.TemporaryDirectory() as folder:
        tape = Path(folder, "tape")
        os.environ.update(environment_for(Path(folder)), STANDIN_TAPE=str(tape))
        os.environ.update(openni2.child_variables())
        rig = Rig("nite", together(perform(["wave"]), perform(["clap"])), tape)
        with rig.running():
            with rig.driver() as driver:
                supervised = np.median(delays(tape, lambda: driver.read(5)))
            with get_context("spawn").Pool(1) as pool:
                direct = np.median(pool.apply(delays_without_a_child, [tape]))
    heading("Frame to the loop, median ms", "In a child process", "In the daemon's own", "Added")
    show("nite, two people", *(f"{each:.2f}" for each in (supervised, direct, supervised - direct)))


def endurance():
    """100,000 frames, and 50 unplugs, hangs and crashes, through each driver."""
    chosen = ["tests/drivers/test_sensors.py", "-k", "leak or recovers or resumes"]
    environment = {**os.environ, "GESTURED_ENDURANCE": "1", "GESTURED_WINDOWS_TESTS": subprocess.list2cmdline(chosen)}
    for tests in (chosen, ["tests/drivers/test_under_wine.py", "-s"]):
        subprocess.run([sys.executable, "-m", "pytest", *tests], env=environment, check=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("delay", "endurance"):
        {"delay": delay, "endurance": endurance}[part]()
