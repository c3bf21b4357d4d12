"""Real images for the tests of the pose tracker."""

from gestured_drivers.vision import weights
from tests.support import require


def require_pose_model():
    """The tests fetch nothing by themselves."""
    require(weights.has_packages(), "the extra [camera]")
    stored = weights.weights_in(weights.weights_folder())
    require(len(stored) == len(weights.SHA256), "the pose model: gestured doctor --driver camera fetches it")
