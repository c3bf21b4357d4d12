import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
METHODS = ROOT / "models/gestured_models/methods"
PACKAGES = [f"gestured_models.methods.{path.parent.name}" for path in sorted(METHODS.glob("*/runtime.py"))]


def imports_in(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (
                node.module,
                *(f"{node.module}.{alias.name}" for alias in node.names if node.module.endswith(".methods")),
            )


def ours(folder):
    return {name for path in (ROOT / folder).rglob("*.py") for name in imports_in(path) if name.startswith("gestured")}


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
        ("from gestured.cli import _app; _app('--help')", {"numpy", "zmq", "rich"}),
    ],
)
def test_heavy_libraries_load_only_where_they_are_needed(code, unwanted):
    loaded = subprocess.check_output([sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True)
    assert not unwanted & set(loaded.split())


def test_shared_code_imports_no_method():
    shared = [path for path in (ROOT / "models").rglob("*.py") if METHODS not in path.parents or path.parent == METHODS]
    assert len(shared) > 20
    for path in shared:
        assert not [name for name in imports_in(path) if name.startswith(tuple(PACKAGES))], path


@pytest.mark.parametrize("package", PACKAGES)
def test_a_runtime_imports_no_training_and_no_other_method(package):
    code = f"import sys, {package}.runtime; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not [name for name in loaded if ".training" in name or name in {*PACKAGES, "sklearn", "torch"} - {package}]
