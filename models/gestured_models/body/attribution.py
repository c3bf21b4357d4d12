"""Whom each label is about, where several people are in a recording."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.recording import Label, Recording, Track
from gestured_drivers.skeleton import NITE
from gestured_models.body.joints import joint_map
from gestured_models.errors import ModelError

_MARGIN = 0.5  # seconds on each side of a label, so that the way into a held pose counts as movement
_STILL = 0.03  # metres of spread; a tracker's jitter stays below this
_CLEARLY_MORE = 2.5  # times the movement of anyone else in view


def attributed(recording: Recording) -> tuple[Label, ...]:
    """Its labels. Where people are in view together, one that names no body gets that of whoever moves during it."""
    labels, bodies = recording.labels or (), [track.body for track in recording.tracks]
    if absent := sorted({label.body for label in labels if label.body is not None} - set(bodies)):
        known = ", ".join(map(str, bodies[:10])) or "none"
        raise ModelError(f"{_name(recording)} has a label for body {absent[0]}, but its bodies are {known}: correct it")
    if not _has_company(recording):
        return labels
    movers = [_movers(recording, label) if label.body is None else [label.body] for label in labels]
    clear = Counter(found[0] for found in movers if len(found) == 1)
    # If one person plainly performs most of the labels and nobody else any, the rest are theirs too.
    usual = next(iter(clear)) if len(clear) == 1 and 2 * clear.total() > len(labels) else None
    for label, found in zip(labels, movers, strict=True):
        if len(found) > 1 and usual not in found:
            raise ModelError(
                f"{_name(recording)} does not show whether body {found[0]} or {found[1]} performs from "
                f"{label.start:.1f} to {label.end:.1f} s: give it labels with a body column"
            )
    return tuple(
        replace(label, body=usual if len(found) > 1 else next(iter(found), None))
        for label, found in zip(labels, movers, strict=True)
    )


def performers(recording: Recording) -> list[Recording]:
    """A recording of one track for each person who performs, with their labels. In pure background, for everyone."""
    labels = attributed(recording)
    groups = _never_together(recording, first={label.body for label in labels})
    found = []
    for group in groups:
        bodies = {track.body for track in group} | ({None} if group is groups[0] else set())
        own = tuple(replace(label, body=None) for label in labels if label.body in bodies)
        if own or not labels:
            found.append(replace(recording, tracks=(_as_one(group),), labels=own))
    return found


def performer_only(clip: Recording) -> Recording:
    """With the track of the person whom its first label names or, failing that, who moves in it."""
    if len(clip.tracks) < 2:
        return clip
    body = clip.labels[0].body if clip.labels else None
    whole = Label("clip", float(clip.times.min()), float(clip.times.max()), body=body)
    return replace(clip, tracks=performers(replace(clip, labels=(whole,)))[0].tracks)


def _name(recording: Recording) -> str:
    return recording.name or "a recording"


def _has_company(recording: Recording) -> bool:
    return len(recording.tracks) > 1 and np.bincount(np.concatenate([t.frames for t in recording.tracks])).max() > 1


def _movers(recording: Recording, label: Label) -> list[int]:
    """The body that moves most during a label, then those beside it that move too much to be ruled out."""
    present = {track.body for track in recording.between(label.start, label.end).tracks}
    around = recording.between(label.start - _MARGIN, label.end + _MARGIN)
    movement = {track: _movement(around, track) for track in around.tracks if track.body in present}
    if not movement:
        return []
    most, *others = sorted(movement, key=movement.__getitem__, reverse=True)
    least = movement[most] / _CLEARLY_MORE if movement[most] > _STILL else 0.0
    beside = [track for track in others if movement[track] >= least and np.isin(track.frames, most.frames).any()]
    return [track.body for track in (most, *beside)]


def _movement(recording: Recording, track: Track) -> float:
    """Metres by which the liveliest joint strays from its mean place. Walking across the floor is left out."""
    joints = joint_map(NITE, recording.layout).sources[:, 0]
    positions = np.ma.masked_where(np.repeat(track.confidence[:, joints, None] <= 0, 3, 2), track.positions[:, joints])
    shoulders = positions[:, [NITE.side("Shoulder", "Left"), NITE.side("Shoulder", "Right")]].mean(axis=1)
    in_place = positions - shoulders[:, None] * (1, 0, 1)
    return float(np.sqrt(in_place.var(axis=0).sum(axis=1).filled(0).max()))


def _never_together(recording: Recording, first: set[int | None]) -> list[list[Track]]:
    """Groups of tracks that share no frame: a sensor that loses someone for a moment gives them a new id."""
    groups: list[tuple[list[Track], NDArray[np.bool_]]] = []
    for track in sorted(recording.tracks, key=lambda track: (track.body not in first, -len(track.frames))):
        group = next((group for group in groups if not group[1][track.frames].any()), None)
        if group is None:
            groups.append(group := ([], np.zeros(len(recording), np.bool_)))
        group[0].append(track)
        group[1][track.frames] = True
    return [tracks for tracks, _ in groups]


def _as_one(tracks: Sequence[Track]) -> Track:
    if len(tracks) == 1:
        return tracks[0]
    order = np.argsort(np.concatenate([track.frames for track in tracks]))
    parts = ("frames", "positions", "confidence", "hand_states")
    return Track(tracks[0].body, *(np.concatenate([getattr(each, part) for each in tracks])[order] for part in parts))
