"""Installs outside the checkout. The dependencies are borrowed from this environment, so nothing large is fetched."""

import os
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.support import require

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_works_once_installed(source, tmp_path):
    require(shutil.which("git") and (ROOT / ".git").exists(), "a git checkout")
    pip = [sys.executable, "-m", "pip", "-q"]
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "-w", tmp_path, ROOT], check=True)
    venv.create(tmp_path / "env")
    scripts = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    wanted = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    subprocess.run([*pip, "--python", tmp_path / "env", "install", "--no-deps", wanted], check=True)
    packages = next((tmp_path / "env").rglob("site-packages"))
    assert {path.name for path in packages.iterdir() if "." not in path.name} == {
        "gestured",
        "gestured_drivers",
        "gestured_models",
    }
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))

    def run(*arguments):
        return subprocess.check_output([scripts / "gestured", *arguments], cwd=tmp_path, text=True)

    assert str(packages) in run("info")
    said = run("demo", "--seconds", "8", "--speed", "4", "--port", "0", "--publish", "tcp://127.0.0.1:*")
    assert "http://127.0.0.1:" in said
    assert [line.split()[2] for line in said.splitlines() if " s  " in line][:2] == ["wave", "wave_both"]
    if sys.platform == "linux":
        run("service", "install", "--folder", tmp_path)
        assert str(scripts) in (tmp_path / "gestured.service").read_text()
