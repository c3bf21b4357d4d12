"""The joints that a model reads, and where each sensor has them."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import LAYOUTS, Layout
from gestured_models.errors import ModelError

_LOWER_BODY = ("Hip", "Knee", "Ankle", "Foot", "SpineBase", "SpineMid", "Torso", "Pelvis", "SpineNavel")


class JointMap(NamedTuple):
    """How to get a model's joints from a sensor's."""

    sources: NDArray[np.int64]  # (model joints, 2) two of the sensor's joints to average
    parents: NDArray[np.int64]  # (model joints,) the joint that carries each along while it is lost
    order: NDArray[np.int64]  # the model's joints, parents first


@cache
def joint_map(wanted: Layout, sensor: Layout) -> JointMap:
    sources = [_sources(joint, wanted, sensor) for joint in wanted.joints]
    order = sorted(range(len(wanted.joints)), key=lambda joint: len(ancestors(wanted, joint)))
    return JointMap(np.array(sources, np.int64), np.array(wanted.parents, np.int64), np.array(order, np.int64))


def _sources(joint: str, wanted: Layout, sensor: Layout) -> list[int]:
    pair = (joint, joint) if wanted is sensor else sensor.stand_ins.get(joint, (joint, joint))
    if not set(pair) <= set(sensor.joints):
        raise ModelError(f"the model reads the joint {joint}, and the layout {sensor.name} has no stand-in for it")
    return [sensor.joints.index(name) for name in pair]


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
