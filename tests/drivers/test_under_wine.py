"""Runs tests in a Windows Python under Wine: the Kinect SDK drivers, the pose tracker, and the whole daemon."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from gestured_drivers.vision import weights
from tests.drivers.standins.building import build_for_windows
from tests.support import require

ROOT = Path(__file__).parents[2]
TESTS = [
    *(f"tests/drivers/test_{name}.py" for name in ("sensors", "vendors", "contract", "logon_task", "saving")),
    *(f"tests/drivers/vision/test_{name}.py" for name in ("video", "image_drivers")),
    *(f"tests/daemon/test_{name}.py" for name in ("main_job", "publisher")),
    "tests/daemon/teaching/test_library.py",
]


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


@pytest.mark.timeout(1800 if os.environ.get("GESTURED_ENDURANCE") else 1100)
def test_the_drivers_and_the_daemon_on_windows(tmp_path):
    python = os.environ.get("GESTURED_WINDOWS_PYTHON")
    tools = shutil.which("wine") and shutil.which("x86_64-w64-mingw32-gcc")
    require(python and tools, "Wine, MinGW, and GESTURED_WINDOWS_PYTHON set to a folder made by .ci/windows-python")
    build_for_windows(tmp_path)
    site = tmp_path / "site"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-compile", "--target", site, ROOT], check=True
    )
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYTEST", "NUMBA"))} | {
        "WINEPREFIX": f"{python}/wine",
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe=;ucrtbase=n,b",  # numpy needs Microsoft's C runtime
        "PYTHONPATH": windows_path(site),
        weights.VARIABLE: windows_path(weights.weights_folder()),
        "STANDIN_DLLS": windows_path(tmp_path),
    }
    if "GESTURED_DATASETS" in environment:
        environment["GESTURED_DATASETS"] = windows_path(Path(environment["GESTURED_DATASETS"]).absolute())
    chosen = shlex.split(os.environ.get("GESTURED_WINDOWS_TESTS", "")) or TESTS
    command = [
        "wine",
        f"{python}/python.exe",
        "-m",
        "pytest",
        "--durations=20",
        "-p",
        "no:cacheprovider",
        *chosen,
    ]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with (
        subprocess.Popen(command, cwd=ROOT, env=environment, text=True, errors="replace", **pipes) as wine,
        ThreadPoolExecutor(1) as reader,
    ):
        said = reader.submit(wine.stdout.read)
        try:
            wine.wait()
        finally:
            # If a test kills a process while that starts another, the other stays suspended and holds the pipe open.
            subprocess.run(["wineserver", "--kill"], env=environment)
            print(said.result())
    assert wine.returncode == 0
    assert re.search(r"^=+ \d+ passed", said.result(), re.M)
