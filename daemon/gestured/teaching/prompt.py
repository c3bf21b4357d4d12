"""What a lesson tells the person, in a terminal or on a page."""

from dataclasses import dataclass
from typing import Literal

Stage = Literal["waiting", "countdown", "perform", "ordinary", "done", "failed"]


@dataclass(frozen=True)
class Prompt:
    """What to show. A new `stage` or `big` deserves a sound."""

    stage: Stage
    big: str  # readable from across the room
    text: str
    taken: int = 0
    body: int | None = None  # whom the lesson watches
    watching: str = ""  # the same in words
