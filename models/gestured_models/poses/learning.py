"""Learning a pose from a few takes, as the range of each measure that describes it."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import Floats
from gestured_models.body.measure_names import MEASURES, UNITS
from gestured_models.body.measures import SEATED
from gestured_models.errors import ModelError
from gestured_models.poses.detector import measures_of

LEAST_HOLD = 0.5  # seconds for which a take must be still
_STILL = 0.6  # tolerances within which each measure stays meanwhile
_MOST_SPREAD = 2.5  # tolerances; a measure on which the takes differ by more is no part of the pose

# Each measure's value for someone at rest, and its tolerance: how far people differ who copy one pose.
_ARM = {"hand_out": (0.1, 0.27), "hand_up": (-0.93, 0.27), "hand_forward": (0.15, 0.35), "elbow": (160.0, 35.0)}
_LEG = {"foot_up": (0.0, 0.12), "knee": (168.0, 40.0)}
_POSTURE = {"lean": (0.0, 9.0), "bow": (0.0, 22.0), "crouch": (0.0, 0.27)} | {
    f"{side}_{name}": each for name, each in (_ARM | _LEG).items() for side in ("left", "right")
}
_OF_THE_LEGS = [name.endswith(("crouch", *_LEG)) for name in _POSTURE]
_REST, _TOLERANCE = np.array(list(_POSTURE.values())).T
_MARGIN = np.array([UNITS[name].margin for name in _POSTURE])


def learn_pose(takes: Sequence[Recording]) -> dict[str, tuple[float, float]]:
    """Each take holds the pose still for a moment, with any amount of resting around it."""
    if not takes:
        raise ModelError("a pose needs at least one take")
    held = np.array([_held_in(take, number) for number, take in enumerate(takes, 1)])
    postures = held[:, [MEASURES.index(name) for name in _POSTURE]]
    used = np.ptp(postures, axis=0) <= _MOST_SPREAD * _TOLERANCE
    if np.median(held[:, MEASURES.index("feet_forward")]) > SEATED:  # the chair is no part of the pose
        used[_OF_THE_LEGS] = False
    low, high = postures.min(axis=0) - _TOLERANCE, postures.max(axis=0) + _TOLERANCE
    if not (used & ((low - _MARGIN > _REST) | (high + _MARGIN < _REST))).any():
        if (np.abs(postures - _REST) > _TOLERANCE + _MARGIN)[:, ~used].any() and len(takes) > 1:
            raise ModelError("the takes are not the same pose: hold one pose, on the same side, each time")
        raise ModelError("the pose is too like standing at rest: move an arm, a leg or the trunk further")
    bounds = zip(_POSTURE, low.round(2).tolist(), high.round(2).tolist(), used, strict=True)
    return {name: (lowest, highest) for name, lowest, highest, use in bounds if use}


def _held_in(take: Recording, number: int) -> Floats:
    """(measures,) in the still moment that is furthest from rest."""
    values = measures_of(take)
    times = take.times[take.tracks[0].frames] if take.tracks else take.times[:0]
    frames = int(np.searchsorted(times, times[0] + LEAST_HOLD)) if len(times) else 1
    if frames < len(values):
        away = (values[:, [MEASURES.index(name) for name in _POSTURE]] - _REST) / _TOLERANCE
        windows = sliding_window_view(away, frames, axis=0)
        low, middle, high = np.percentile(windows, (10, 50, 90), axis=2)  # a glitch of the sensor is no movement
        still = np.flatnonzero((high - low).max(axis=1) < _STILL)
        if len(still):
            furthest = still[np.linalg.norm(middle[still], axis=1).argmax()]
            alike = still[np.abs(middle[still] - middle[furthest]).max(axis=1) < 1]
            return np.asarray(np.median(values[alike + frames // 2], axis=0), np.float32)
    raise ModelError(f"take {number} holds no pose: keep still in it for a second")
