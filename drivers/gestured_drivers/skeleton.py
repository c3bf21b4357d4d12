"""Skeleton frames as every driver yields them.

Positions are metres in the Kinect SDK's axes: y up, z away from the sensor, and x towards the right hand of
someone who faces it. Left and right name the person's own sides.
"""

import re
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.errors import InputError

Floats: TypeAlias = NDArray[np.float32]
Seconds: TypeAlias = NDArray[np.float64]

# A joint's confidence. NiTE also gives values in between.
LOST, INFERRED, TRACKED = 0.0, 0.5, 1.0
FARTHEST = 100.0  # metres, summed over the axes; a joint beyond this is garbage, and counts as lost


StandIns: TypeAlias = dict[str, tuple[str, str]]


@dataclass(frozen=True, eq=False)
class Layout:
    """A sensor's joints, in its own order.

    `stand_ins` is its map to a model that reads another layout: each joint that this one lacks, or has in another
    place, is taken to lie midway between two of its own.
    """

    name: str
    joints: tuple[str, ...]
    parents: tuple[int, ...]  # an index for each joint, and -1 for the root
    stand_ins: StandIns = field(default_factory=dict, repr=False)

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
        return layout_named, (self.name,)


def layout_named(name: str) -> Layout:
    if name not in LAYOUTS:
        raise InputError(f"there is no layout {name[:40]!r}: this gestured knows {', '.join(LAYOUTS)}")
    return LAYOUTS[name]


_SIDES = ("Left", "Right")
_ARM, _LEG = ("Shoulder", "Elbow", "Wrist", "Hand"), ("Hip", "Knee", "Ankle", "Foot")
_SDK_LIMBS = tuple(joint + side for limb in (_ARM, _LEG) for side in _SIDES for joint in limb)
_FINGERS = ("HandTipLeft", "ThumbLeft", "HandTipRight", "ThumbRight")
_FACE = ("Nose", "EyeLeft", "EarLeft", "EyeRight", "EarRight")
_SHOULDERS = ("ShoulderLeft", "ShoulderRight")


def _at(joint: str, *others: str) -> StandIns:
    return dict.fromkeys(others, (joint, joint))


def _on_both_sides(own: str, other: str, **parts: str) -> StandIns:
    """`own` and `other` spell a joint from its part and side; `parts` gives our part for each of the other's."""
    found: StandIns = {}
    for side in _SIDES:
        for theirs, ours in parts.items():
            found |= _at(own.format(part=ours, side=side), other.format(part=theirs, side=side))
    return found


_SDK, _NITE = "{part}{side}", "{side}{part}"
_ALIKE = {part: part for part in ("Shoulder", "Elbow", "Hip", "Knee")}
_SDK_FOR_NITE: StandIns = {
    **_on_both_sides(_SDK, _NITE, **_ALIKE, Foot="Ankle"),
    **{f"{side}Hand": (f"Wrist{side}", f"Hand{side}") for side in _SIDES},  # steadier than either
    "Neck": _SHOULDERS,  # NiTE's is between the shoulders, the SDKs' higher up
}

KINECT1 = Layout(
    "kinect1",
    ("HipCenter", "Spine", "ShoulderCenter", "Head", *_SDK_LIMBS),
    (-1, 0, 1, 2, 2, 4, 5, 6, 2, 8, 9, 10, 0, 12, 13, 14, 0, 16, 17, 18),
    {
        **_SDK_FOR_NITE,
        **_at("HipCenter", "SpineBase", "Pelvis"),
        **_at("Spine", "SpineNavel"),
        **dict.fromkeys(("SpineMid", "SpineChest", "Torso"), ("HipCenter", "ShoulderCenter")),
        **dict.fromkeys(("SpineShoulder", "ClavicleLeft", "ClavicleRight"), _SHOULDERS),
        **_on_both_sides(_SDK, _SDK, HandTip="Hand", Thumb="Hand"),
        **_at("Head", *_FACE),
    },
)
KINECT2 = Layout(
    "kinect2",
    ("SpineBase", "SpineMid", "Neck", "Head", *_SDK_LIMBS, "SpineShoulder", *_FINGERS),
    (-1, 0, 20, 2, 20, 4, 5, 6, 20, 8, 9, 10, 0, 12, 13, 14, 0, 16, 17, 18, 1, 7, 6, 11, 10),
    {
        **_SDK_FOR_NITE,
        **_at("SpineBase", "HipCenter", "Pelvis"),
        **dict.fromkeys(("Spine", "SpineNavel"), ("SpineBase", "SpineMid")),
        **_at("SpineMid", "Torso"),
        "SpineChest": ("SpineMid", "SpineShoulder"),
        "ShoulderCenter": ("SpineShoulder", "Neck"),
        **_at("SpineShoulder", "ClavicleLeft", "ClavicleRight"),
        **_at("Head", *_FACE),
    },
)
NITE = Layout(
    "nite",
    (
        *("Head", "Neck", *(side + part for part in ("Shoulder", "Elbow", "Hand") for side in _SIDES)),
        *("Torso", *(side + part for part in ("Hip", "Knee", "Foot") for side in _SIDES)),
    ),
    (1, 8, 1, 1, 2, 3, 4, 5, -1, 8, 8, 9, 10, 11, 12),
    {
        **_on_both_sides(_NITE, _SDK, **_ALIKE, Wrist="Hand", Hand="Hand", HandTip="Hand", Thumb="Hand"),
        **_on_both_sides(_NITE, _SDK, Ankle="Foot", Foot="Foot"),
        **dict.fromkeys(("HipCenter", "SpineBase", "Pelvis"), ("LeftHip", "RightHip")),
        **_at("Torso", "Spine", "SpineMid", "SpineNavel", "SpineChest"),
        **_at("Neck", "ShoulderCenter", "SpineShoulder", "ClavicleLeft", "ClavicleRight"),
        **_at("Head", *_FACE),
    },
)
AZURE = Layout(  # the body tracker of the Azure Kinect and the Orbbec Femto
    "azure",
    (
        *("Pelvis", "SpineNavel", "SpineChest", "Neck"),
        *(part + side for side in _SIDES for part in ("Clavicle", *_ARM, "HandTip", "Thumb")),
        *(part + side for side in _SIDES for part in _LEG),
        *("Head", *_FACE),
    ),
    (-1, 0, 1, 2, 2, 4, 5, 6, 7, 8, 7, 2, 11, 12, 13, 14, 15, 14, 0, 18, 19, 20, 0, 22, 23, 24, 3, 26, 26, 26, 26, 26),
    {
        **_SDK_FOR_NITE,
        **_at("Pelvis", "HipCenter", "SpineBase"),
        "Spine": ("Pelvis", "SpineNavel"),
        **dict.fromkeys(("SpineMid", "Torso"), ("SpineNavel", "SpineChest")),
        "SpineShoulder": _SHOULDERS,
        **_at("Neck", "ShoulderCenter"),
    },
)
LAYOUTS = {layout.name: layout for layout in (KINECT1, KINECT2, NITE, AZURE)}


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
