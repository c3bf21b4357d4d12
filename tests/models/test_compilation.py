"""Whatever has happened to the cache of compiled kernels, they are compiled again and run."""

import os
import subprocess
import sys

CODE = """
import numpy as np
from gestured_models.body import vertical
print(vertical.upright(np.ones((2, 15, 3))).sum(), bool(vertical._level_all.stats.cache_hits))
"""


def run_with(cache):
    return subprocess.check_output(
        [sys.executable, "-c", CODE], env={**os.environ, "NUMBA_CACHE_DIR": str(cache)}, text=True
    ).split()


def test_a_damaged_cache_is_made_again(tmp_path):
    assert run_with(tmp_path) == ["90.0", "False"]
    for suffix, kept in (("nbi", 0), ("nbc", 100)):
        (file,) = tmp_path.rglob(f"*.{suffix}")
        file.write_bytes(file.read_bytes()[:kept])
        assert run_with(tmp_path) == ["90.0", "False"]
    assert run_with(tmp_path) == ["90.0", "True"]


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    (tmp_path / "file").touch()
    assert run_with(tmp_path / "file" / "cache") == ["90.0", "False"]
