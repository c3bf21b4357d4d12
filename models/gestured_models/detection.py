"""What a recogniser reports."""

from dataclasses import dataclass

from gestured_models.method import Side


@dataclass(frozen=True, slots=True)
class Detection:
    """One performance of a gesture. Times are seconds since the stream's first frame."""

    gesture: str
    body: int
    confidence: float
    side: Side | None
    start: float
    time: float  # of the frame that caused it


@dataclass(frozen=True, slots=True)
class Progress:
    """A gesture under way. It rises until the gesture is detected, or ends with `cancelled`."""

    gesture: str
    body: int
    progress: float
    cancelled: bool
