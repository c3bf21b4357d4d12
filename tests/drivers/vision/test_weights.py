"""Getting the pose model. The real pip fetches it, from a folder that stands in for the index."""

import os
import zipfile

import pytest

from gestured_drivers.errors import DriverUnavailableError
from gestured_drivers.vision import weights
from tests.drivers.vision.footage import require_pose_model

WHEEL = "mediapipe-0.10.21-cp312-cp312-manylinux_2_28_x86_64.whl"


@pytest.fixture
def real(tmp_path, monkeypatch):
    """The weights. From now on nothing is stored, and pip looks only in the test's folder."""
    require_pose_model()
    found = weights.load_weights()
    monkeypatch.delenv(weights.VARIABLE, raising=False)
    monkeypatch.setattr(weights.platformdirs, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    for name, value in {"CONFIG_FILE": os.devnull, "NO_INDEX": "1", "FIND_LINKS": str(tmp_path)}.items():
        monkeypatch.setenv(f"PIP_{name}", value)
    return found


def release(folder, files):
    with zipfile.ZipFile(folder / WHEEL, "w") as wheel:
        wheel.writestr(
            "mediapipe-0.10.21.dist-info/METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21"
        )
        wheel.writestr("mediapipe-0.10.21.dist-info/WHEEL", "Wheel-Version: 1.0")
        for name, content in files.items():
            wheel.writestr(f"mediapipe/modules/{name}", content)
    return folder / WHEEL


def test_they_are_fetched_once_and_again_if_they_are_damaged(real, tmp_path):
    wheel = release(tmp_path, real)
    assert weights.load_weights() == real
    (weights.weights_folder() / weights.DETECTOR).write_bytes(b"cut short")
    assert weights.load_weights() == real
    wheel.unlink()
    assert weights.load_weights() == real


def test_other_weights_are_refused(real, tmp_path):
    release(tmp_path, {**real, weights.LANDMARKS: b"something else"})
    with pytest.raises(DriverUnavailableError, match="wrong checksum"):
        weights.load_weights()
    assert not weights.weights_folder().exists()


def test_offline_the_message_says_how_to_get_them_and_that_works(real, tmp_path, monkeypatch):
    with pytest.raises(DriverUnavailableError, match=f"pip download mediapipe==0.10.21.*{weights.VARIABLE}"):
        weights.load_weights()
    monkeypatch.setenv(weights.VARIABLE, str(tmp_path))
    with pytest.raises(DriverUnavailableError, match="has no pose_detection"):
        weights.load_weights()
    release(tmp_path, real)
    assert weights.load_weights() == real


def test_a_damaged_wheel_is_as_good_as_none(real, tmp_path, monkeypatch):
    content = bytearray(release(tmp_path, real).read_bytes())
    content[100_000] ^= 1
    (tmp_path / WHEEL).write_bytes(content)
    monkeypatch.setenv(weights.VARIABLE, str(tmp_path))
    with pytest.raises(DriverUnavailableError, match="right checksum"):
        weights.load_weights()
