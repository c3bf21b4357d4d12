"""The lesson for a held pose."""

from gestured.teaching.lesson import Attempt, Lesson
from gestured_drivers.recording import Recording
from gestured_models.body.segmentation import Performance
from gestured_models.errors import ModelError
from gestured_models.poses.learning import learn_pose


class PoseLesson(Lesson):
    """How someone gets into a pose does not matter, so takes are compared by what is held."""

    _INSTRUCTION = "Hold the pose for two seconds, then lower your arms"

    def _fault(self, attempt: Attempt) -> str | None:
        return None if _is_one_pose(attempt) else "That was no pose: hold it still, and further from how you stand."

    def _agree(self, one: Attempt, other: Attempt) -> bool:
        return _is_one_pose(one, other)

    def _conclude(self, recording: Recording, fresh: list[Performance], now: float) -> None:
        self._finish()


def _is_one_pose(*attempts: Attempt) -> bool:
    try:
        learn_pose([attempt.take for attempt in attempts])
    except ModelError:
        return False
    return True
