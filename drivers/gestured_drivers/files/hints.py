"""What a user can say about a file that does not say it itself. `gestured convert` has an option for each."""

from dataclasses import dataclass

from gestured_drivers.errors import InputError
from gestured_drivers.skeleton import LAYOUTS

METRES_PER_UNIT = {"m": 1.0, "cm": 1e-2, "mm": 1e-3}
SECONDS_PER_UNIT = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ticks": 1e-7, "ns": 1e-9, "days": 86400.0}
USUAL_FPS = 30.0  # of every Kinect, so of a file with no times


@dataclass(frozen=True)
class Hints:
    layout: str | None = None
    unit: str | None = None  # a key of METRES_PER_UNIT
    time_unit: str | None = None  # a key of SECONDS_PER_UNIT
    fps: float | None = None  # frames come at this rate, whatever times the file gives
    first_column: int | None = None  # from 1: the first joint's x, in a table with no header
    joint_columns: int | None = None  # how many each joint has, in a table with no header

    def __post_init__(self) -> None:
        for name, choices in (("layout", LAYOUTS), ("unit", METRES_PER_UNIT), ("time_unit", SECONDS_PER_UNIT)):
            if getattr(self, name) not in (None, *choices):
                raise InputError(f"`{name}` is {getattr(self, name)!r}: choose one of {', '.join(choices)}")
        for name, least, most in (("fps", 1, 1000), ("first_column", 1, 1000), ("joint_columns", 3, 100)):
            if getattr(self, name) is not None and not least <= getattr(self, name) <= most:
                raise InputError(f"`{name}` is {getattr(self, name)}: give a number from {least} to {most}")


NO_HINTS = Hints()
