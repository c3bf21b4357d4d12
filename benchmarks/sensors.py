"""The sensor drivers against their stand-ins: python -m benchmarks.sensors [delay] [endurance]"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.protocols import heading, show
from gestured_drivers.driver import DriverSettings
from gestured_drivers.motion.performer import perform
from gestured_drivers.sensors import nite
from tests.drivers.standins.rig import Rig, environment_for
from tests.support import together

FRAMES = 300


def delay():
    """From the library handing a frame over to the loop having it, at 30 fps: in a child, and in this process."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(environment_for(Path(folder)), STANDIN_TAPE=f"{folder}/tape")
        rig = Rig("nite", together(perform(["wave"]), perform(["clap"])), Path(folder, "tape"))

        def median_delay(read):
            delays = [(read(), time.monotonic_ns() - rig["handed_over"])[1] for _ in range(FRAMES)]
            return np.median(delays) / 1e6

        with rig.running():
            with rig.driver() as driver:
                supervised = median_delay(lambda: driver.read(5))
            readings = nite.sense(DriverSettings())
            direct = median_delay(lambda: next(readings))
    heading("Frame to the loop, median ms", "In a child process", "In the daemon's own", "Added")
    show("nite, two people", *(f"{each:.2f}" for each in (supervised, direct, supervised - direct)))


def endurance():
    """100,000 frames, and 50 unplugs, hangs and crashes, through each driver."""
    chosen = ["tests/drivers/test_sensors.py", "-k", "leak or recovers"]
    environment = {**os.environ, "GESTURED_ENDURANCE": "1", "GESTURED_WINDOWS_TESTS": subprocess.list2cmdline(chosen)}
    for tests in (chosen, ["tests/drivers/test_under_wine.py", "-s"]):
        subprocess.run([sys.executable, "-m", "pytest", *tests], env=environment, check=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("delay", "endurance"):
        {"delay": delay, "endurance": endurance}[part]()
