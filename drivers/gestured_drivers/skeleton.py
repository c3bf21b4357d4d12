"""Skeleton frames as every driver yields them.

Positions are metres in the Kinect SDK's axes: y up, z away from the sensor, and x towards the right hand of
someone who faces it. Left and right name the person's own sides.
"""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]
Seconds: TypeAlias = NDArray[np.float64]

# A joint's confidence. NiTE also gives values in between.
LOST, INFERRED, TRACKED = 0.0, 0.5, 1.0
FARTHEST = 100.0  # metres, summed over the axes; a joint beyond this is garbage, and counts as lost


@dataclass(frozen=True, eq=False)
class Layout:
    """A sensor's joints, in its own order. `parents` holds an index a joint, and -1 for the root."""

    name: str
    joints: tuple[str, ...]
    parents: tuple[int, ...]

    @property
    def bones(self) -> list[tuple[int, int]]:
        """Pairs of (joint, parent)."""
        return [(joint, parent) for joint, parent in enumerate(self.parents) if parent >= 0]

    @cached_property
    def opposites(self) -> list[int]:
        """For each joint, the same one on the other side."""
        swap = {"Left": "Right", "Right": "Left"}
        return [self.joints.index(re.sub("Left|Right", lambda side: swap[side[0]], name)) for name in self.joints]

    def side(self, part: str, side: str) -> int:
        """The index of, say, the `Hand` on the `Left`, whichever way round the layout spells it."""
        return self.joints.index(part + side if part + side in self.joints else side + part)

    def __reduce__(self) -> tuple[object, tuple[str]]:
        # Layouts compare by identity, which has to survive the trip to another process.
        return _layout_named, (self.name,)


def _layout_named(name: str) -> Layout:
    return LAYOUTS[name]


_SDK_LIMBS = tuple(
    joint + side
    for limb in (("Shoulder", "Elbow", "Wrist", "Hand"), ("Hip", "Knee", "Ankle", "Foot"))
    for side in ("Left", "Right")
    for joint in limb
)
_FINGERS = ("HandTipLeft", "ThumbLeft", "HandTipRight", "ThumbRight")


def _both_sides(*joints: str) -> tuple[str, ...]:
    return tuple(side + joint for joint in joints for side in ("Left", "Right"))


KINECT1 = Layout(
    "kinect1",
    ("HipCenter", "Spine", "ShoulderCenter", "Head", *_SDK_LIMBS),
    (-1, 0, 1, 2, 2, 4, 5, 6, 2, 8, 9, 10, 0, 12, 13, 14, 0, 16, 17, 18),
)
KINECT2 = Layout(
    "kinect2",
    ("SpineBase", "SpineMid", "Neck", "Head", *_SDK_LIMBS, "SpineShoulder", *_FINGERS),
    (-1, 0, 20, 2, 20, 4, 5, 6, 20, 8, 9, 10, 0, 12, 13, 14, 0, 16, 17, 18, 1, 7, 6, 11, 10),
)
NITE = Layout(
    "nite",
    ("Head", "Neck", *_both_sides("Shoulder", "Elbow", "Hand"), "Torso", *_both_sides("Hip", "Knee", "Foot")),
    (1, 8, 1, 1, 2, 3, 4, 5, -1, 8, 8, 9, 10, 11, 12),
)
LAYOUTS = {layout.name: layout for layout in (KINECT1, KINECT2, NITE)}


class HandState(IntEnum):
    """As the Kinect v2 reports it."""

    UNKNOWN = 0
    NOT_TRACKED = 1
    OPEN = 2
    CLOSED = 3
    LASSO = 4


@dataclass(frozen=True, slots=True, eq=False)
class Body:
    """One person in one frame."""

    id: int  # small, and stable while the person is tracked
    positions: Floats  # (joints, 3) metres; meaningless where the confidence is LOST
    confidence: Floats  # (joints,) from LOST to TRACKED
    hands: tuple[HandState, HandState] = (HandState.UNKNOWN, HandState.UNKNOWN)  # left, right

    def mirrored(self, layout: Layout) -> "Body":
        positions = self.positions[layout.opposites] * np.array([-1, 1, 1], np.float32)
        return Body(self.id, positions, self.confidence[layout.opposites], self.hands[::-1])


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """Everyone who is tracked at one moment. An empty room is a frame with no bodies."""

    time: float  # seconds since the stream's first frame
    layout: Layout
    bodies: tuple[Body, ...]

    def mirrored(self) -> "Frame":
        return Frame(self.time, self.layout, tuple(body.mirrored(self.layout) for body in self.bodies))
