"""What is written comes back unchanged, and takes nothing else with it."""

from dataclasses import replace

import numpy as np
import pytest

from gestured import Label, Recording, read_recording, write_recording
from gestured_drivers.files.saving import replacing
from gestured_drivers.motion.performer import perform
from gestured_drivers.skeleton import LAYOUTS, Body, Frame, HandState
from tests.support import in_layout, on_linux

CLEAN = perform(["wave"], pause=0).cut(0, 30)


def random_recording(layout, rng):
    """Up to three people who come and go and may face away, with or without joint and hand states."""
    poses = in_layout(CLEAN, layout).tracks[0].positions
    if rng.random() < 0.3:
        poses = poses * (-1, 1, -1) + (0, 0, 5)
    ids = sorted(rng.choice([0, 1, 2, 200], rng.integers(1, 4), replace=False).tolist())
    levels, hand_states = rng.choice([[1, 1, 1, 1], [0, 0.5, 1, 1], [0, 0.3, 0.8, 1]]), rng.choice([1, len(HandState)])
    frames = []
    for time, pose in zip(np.cumsum([0, *rng.uniform(0.02, 0.07, len(poses) - 1)]), poses, strict=True):
        bodies = (
            Body(
                body,
                (pose + np.array([place, 0, 0])).astype(np.float32),
                rng.choice(levels, len(layout.joints)).astype(np.float32),
                tuple(map(HandState, rng.integers(hand_states, size=2))),
            )
            for place, body in enumerate(ids)
        )
        frames.append(Frame(time, layout, tuple(body for body in bodies if rng.random() < 0.8)))
    return replace(Recording.of_frames(layout, frames), labels=(Label("wave", 0.1, 0.5, 0.25, ids[0]),))


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("ending", ["csv", "skel"])
def test_any_recording_survives_writing(layout, ending, tmp_path):
    for seed in range(15):
        written = random_recording(layout, np.random.default_rng(seed))
        write_recording(tmp_path / f"take.{ending}", written)
        read = read_recording(tmp_path / f"take.{ending}")
        assert (read.layout, read.labels) == (layout, written.labels)
        np.testing.assert_allclose(read.times, written.times, atol=1e-6)
        for ours, theirs in zip(written.tracks, read.tracks, strict=True):
            assert ours.body == theirs.body
            for part in ("frames", "positions", "confidence", "hand_states"):
                np.testing.assert_allclose(getattr(theirs, part), getattr(ours, part), atol=1e-6, err_msg=part)


@on_linux
def test_replacing_keeps_a_link_and_a_private_mode(tmp_path):
    (real := tmp_path / "real").write_text("old")
    real.chmod(0o600)
    (link := tmp_path / "link").symlink_to(real)
    with replacing(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o600)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(ZeroDivisionError), replacing(tmp_path / "file") as file:
        file.write(b"new" * (1 // 0))
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("file", "old")]
