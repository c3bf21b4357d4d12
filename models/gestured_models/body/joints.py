"""The joints that a model reads, and where each sensor has them."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import LAYOUTS, Layout
from gestured_models.errors import ModelError

# Each name means the point midway between two joints of the sensor. The first pair that it has is used.
_STAND_INS = {
    "HipCenter": [("SpineBase", "SpineBase"), ("LeftHip", "RightHip")],
    "SpineBase": [("HipCenter", "HipCenter"), ("LeftHip", "RightHip")],
    "Spine": [("SpineBase", "SpineMid"), ("Torso", "Torso")],
    "SpineMid": [("HipCenter", "ShoulderCenter"), ("Torso", "Torso")],
    "Torso": [("SpineMid", "SpineMid"), ("HipCenter", "ShoulderCenter")],
    "ShoulderCenter": [("SpineShoulder", "Neck"), ("Neck", "Neck")],
    "SpineShoulder": [("ShoulderLeft", "ShoulderRight"), ("Neck", "Neck")],
    "Neck": [("ShoulderLeft", "ShoulderRight")],
}
for _side in ("Left", "Right"):
    for _part, _nite in [
        *((part, part) for part in ("Shoulder", "Elbow", "Hand", "Hip", "Knee")),
        *(("Wrist", "Hand"), ("Foot", "Foot"), ("Ankle", "Foot")),
    ]:
        _STAND_INS[_part + _side] = [(_side + _nite, _side + _nite)]
        _STAND_INS[_side + _nite] = [(_part + _side, _part + _side)]  # the later part wins: wrist, ankle
    for _part in ("HandTip", "Thumb"):
        _STAND_INS[_part + _side] = [("Hand" + _side, "Hand" + _side), (_side + "Hand", _side + "Hand")]
    _STAND_INS[_side + "Hand"] = [("Wrist" + _side, "Hand" + _side)]  # steadier than either

_LOWER_BODY = ("Hip", "Knee", "Ankle", "Foot", "SpineBase", "SpineMid", "Torso")


class JointMap(NamedTuple):
    """How to get a model's joints from a sensor's."""

    sources: NDArray[np.int64]  # (model joints, 2) two of the sensor's joints to average
    parents: NDArray[np.int64]  # (model joints,) the joint that carries each along while it is lost
    order: NDArray[np.int64]  # the model's joints, parents first


@cache
def joint_map(wanted: Layout, sensor: Layout) -> JointMap:
    sources = [
        next(
            [sensor.joints.index(name) for name in pair]
            for pair in _candidates(joint, wanted, sensor)
            if set(pair) <= set(sensor.joints)
        )
        for joint in wanted.joints
    ]
    order = sorted(range(len(wanted.joints)), key=lambda joint: len(ancestors(wanted, joint)))
    return JointMap(np.array(sources, np.int64), np.array(wanted.parents, np.int64), np.array(order, np.int64))


def _candidates(joint: str, wanted: Layout, sensor: Layout) -> list[tuple[str, str]]:
    stand_ins = _STAND_INS.get(joint, [])
    if joint == "Neck" and wanted.name != sensor.name:  # NiTE's is between the shoulders, the SDK's higher up
        return [*stand_ins, (joint, joint)]
    return [(joint, joint), *stand_ins]


def ancestors(layout: Layout, joint: int) -> list[int]:
    """From the joint itself up to the root."""
    return [] if joint < 0 else [joint, *ancestors(layout, layout.parents[joint])]


def is_upper(joint: str) -> bool:
    """Whether a sensor sees the joint on someone who sits at a desk."""
    return joint != "Spine" and not any(part in joint for part in _LOWER_BODY)


def layout_named(name: object) -> Layout:
    if not isinstance(name, str) or name not in LAYOUTS:
        raise ModelError(f"the model names an unknown layout, {name!r}: train it again")
    return LAYOUTS[name]
