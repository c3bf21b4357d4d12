import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def imports_under(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module


def ours(folder):
    return {name for name in imports_under(folder) if name.startswith("gestured")}


def test_drivers_import_neither_models_nor_the_daemon():
    assert {name.split(".")[0] for name in ours("drivers")} == {"gestured_drivers"}


def test_models_take_only_the_skeleton_and_recording_types_from_drivers():
    foreign = {name for name in ours("models") if name.split(".")[0] != "gestured_models"}
    assert foreign == {"gestured_drivers.skeleton", "gestured_drivers.recording"}


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("from gestured import subscribe", {"numpy", "numba", "sklearn", "asyncio"}),
        ("from gestured import load_model, read_recording; load_model()", {"numba", "sklearn", "scipy"}),
        (
            "import gestured.service.serving, gestured; gestured.Recognizer(gestured.load_model())",
            {"sklearn", "aiohttp", "rich"},
        ),
        (
            "import gestured_models.methods.sss_paper.runtime, gestured_models.methods.action_graphs.runtime",
            {"sklearn"},
        ),
        ("from gestured.cli import _app; _app('--help')", {"numpy", "zmq", "rich"}),
    ],
)
def test_heavy_libraries_load_only_where_they_are_needed(code, unwanted):
    loaded = subprocess.check_output([sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True)
    assert not unwanted & set(loaded.split())
