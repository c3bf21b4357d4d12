"""Recordings as the page draws them."""

from typing import TypedDict

import numpy as np

from gestured_drivers.recording import Recording

ACTIVITY_RATE = 10  # values a second, in the curve of how much is moving
_OWN_LANES = 6  # with more bodies than this, those that are never in view together share a lane


class Presence(TypedDict):
    body: int
    start: float
    end: float


def frames_of(recording: Recording) -> list[dict[str, object]]:
    """With their bodies as skeleton messages have them."""
    return [
        {
            "time": frame.time,
            "bodies": [
                {
                    "body": body.id,
                    "joints": body.positions.astype(float).round(3).tolist(),
                    "confidence": body.confidence.tolist(),
                    "hands": [state.name.lower() for state in body.hands],
                }
                for body in frame.bodies
            ],
        }
        for frame in recording
    ]


def activity_of(recording: Recording) -> list[int]:
    """Centimetres a second of the joint that moves most."""
    curve = np.zeros(int(recording.times.max(initial=0) * ACTIVITY_RATE) + 1)
    for track in recording.tracks:
        times = recording.times[track.frames]
        moves = np.abs(track.positions[3:] - track.positions[:-3]).sum(axis=2) * (
            track.confidence[3:] * track.confidence[:-3] > 0
        )
        speeds = moves.max(axis=1) / np.maximum(times[3:] - times[:-3], 0.05)
        np.maximum.at(curve, (times[3:].clip(0) * ACTIVITY_RATE).astype(int), speeds)
    return [round(value) for value in (100 * np.nan_to_num(curve)).clip(0, 999).tolist()]


def lanes_of(recording: Recording) -> list[list[Presence]]:
    """The timeline's lanes, each with its bodies in turn. One person whose id changes has one lane."""
    spans = {track.body: recording.times[track.frames[[0, -1]]].tolist() for track in recording.tracks}
    everyone = [Presence(body=body, start=start, end=end) for body, (start, end) in spans.items()]
    lanes: list[list[Presence]] = []
    for each in sorted(everyone, key=lambda each: each["start"]):
        if free := next((lane for lane in lanes if lane[-1]["end"] < each["start"]), None):
            free.append(each)
        else:
            lanes.append([each])
    return [[each] for each in everyone] if len(lanes) > 1 and len(everyone) <= _OWN_LANES else lanes
