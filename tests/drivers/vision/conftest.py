import pytest

from tests.drivers.vision.footage import images_of, require_pose_model


@pytest.fixture(scope="session")
def videos(datasets):
    require_pose_model()
    return datasets / "video"


@pytest.fixture(scope="session")
def swiping(videos):
    """Three seconds of someone who stands three metres away, and swipes with the right hand."""
    return images_of(videos / "utd_mhad/a1_s1_t1.mp4")
