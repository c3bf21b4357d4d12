"""Recognition over whole recordings, as Python users and the commands call it."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Self, TypeAlias, TypeVar

from gestured.model_files import AnyModel, as_model
from gestured_drivers.errors import InputError
from gestured_drivers.files.corpus import Entry
from gestured_drivers.recording import Label, Recording, gesture_name, recordings_in
from gestured_drivers.skeleton import Floats
from gestured_models.body.attribution import attributed, performer_only
from gestured_models.detection import Detection
from gestured_models.evaluation.scoring import Scores
from gestured_models.method import runtime_of
from gestured_models.poses.definitions import Pose, Ranges, pose_from, poses_of
from gestured_models.poses.detector import PoseChange, PoseDetector, detect_poses
from gestured_models.recognizer import DEFAULT_SENSITIVITY, Recognizer

Item = TypeVar("Item")
Result = TypeVar("Result")
Sensitivity: TypeAlias = float | Mapping[str, float]  # for every gesture, or for some by name
Topics: TypeAlias = str | Iterable[str]
_MOST_THREADS = 4  # parsing holds the interpreter's lock, so more gain nothing


def in_parallel(job: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """In the order of the items. The kernels let other threads run, so each core gets work."""
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
    try:
        yield from pool.map(job, items)
    finally:
        pool.shutdown(cancel_futures=True)


def for_each_file(job: Callable[[Entry], Result], entries: Sequence[Entry]) -> Iterator[Result]:
    """Videos take turns, so that their progress bars do, and Ctrl-C need not wait for several to end."""
    return map(job, entries) if any(entry.is_video for entry in entries) else in_parallel(job, entries)


def _recognizer(model: AnyModel, sensitivity: Sensitivity) -> Recognizer:
    if isinstance(sensitivity, Mapping):
        per_gesture = {gesture_name(name): value for name, value in sensitivity.items()}
        return Recognizer(as_model(model), DEFAULT_SENSITIVITY, per_gesture)
    return Recognizer(as_model(model), sensitivity)


def detect(
    model: AnyModel,
    recording: Recording,
    *,
    topics: Topics = "gesture",
    sensitivity: Sensitivity = DEFAULT_SENSITIVITY,
    poses: Mapping[str, Ranges] | None = None,
) -> list[Detection | PoseChange]:
    """The events that the daemon would publish for a recording, in the order of time.

    `topics` is "gesture", "pose" or both. `poses` adds poses to the model's, each as ranges of measures.
    """
    recognizer, wanted = _recognizer(model, sensitivity), topics_in(topics)
    known = _poses(recognizer, poses) if "pose" in wanted else None
    return events_in(recordings_in([recording], "recording"), recognizer if "gesture" in wanted else None, known)


def topics_in(topics: Topics) -> set[str]:
    wanted = {topics} if isinstance(topics, str) else set(topics)
    if unknown := sorted(wanted - {"gesture", "pose"}):
        raise InputError(f"`topics` has {unknown[0]!r}: for recordings, choose gesture or pose")
    return wanted


def _poses(recognizer: Recognizer, own: Mapping[str, Ranges] | None) -> dict[str, Pose]:
    named = {gesture_name(name): ranges for name, ranges in (own or {}).items()}
    return poses_of(recognizer.model, {name: pose_from(name, ranges) for name, ranges in named.items()})


def events_in(
    parts: Iterable[Recording], recognizer: Recognizer | None, poses: Mapping[str, Pose] | None
) -> list[Detection | PoseChange]:
    """From consecutive parts of one recording, so that a long one need not fit in memory."""
    gestures, detector = recognizer and recognizer.fresh(), PoseDetector(poses) if poses else None
    events: list[Detection | PoseChange] = []
    end = 0.0
    for part in parts:
        events += gestures.run(part) if gestures else ()
        events += (change for frame in part for change in detector.step(frame)) if detector else ()
        end = float(part.times[-1]) if len(part) else end
    if detector:
        events = sorted([*events, *detector.finish(end)], key=lambda event: event.time)
    return events


def features(model: AnyModel, recording: Recording, *, body: int | None = None) -> Floats:
    """(steps, features) what the model's classifier reads, at 30 steps a second while the body is in view.

    Without `body`, they are of the only person, or of the one who moves.
    """
    (recording,), model = recordings_in([recording], "recording"), as_model(model)
    tracks = tuple(track for track in recording.tracks if body in (None, track.body))
    if not tracks:
        raise InputError(f"{recording.name or 'the recording'} has no body{'' if body is None else f' {body}'}")
    features_of = runtime_of(model.description.method).prepare_features(model)
    return features_of(performer_only(replace(recording, tracks=tracks)))


def evaluate(
    model: AnyModel,
    recordings: Iterable[Recording],
    *,
    topics: Topics | None = None,
    sensitivity: Sensitivity = DEFAULT_SENSITIVITY,
    poses: Mapping[str, Ranges] | None = None,
) -> Scores:
    """How well the model's events match the labels of these recordings. A pose's event is its `began`.

    By default the gestures are scored, and any pose that has a label. The other keywords are those of `detect`.
    """
    recognizer, recordings = _recognizer(model, sensitivity), recordings_in(recordings)
    labelled = {label.gesture for recording in recordings for label in recording.labels or ()}
    examiner = Examiner.of([recognizer], _poses(recognizer, poses), topics, labelled)
    return scores_of(in_parallel(examiner.trial, recordings))


@dataclass(frozen=True)
class Trial:
    """One labelled recording, and what each of several recognisers found in it."""

    name: str
    seconds: float
    labels: tuple[Label, ...]
    detections: list[list[Detection]]

    def add_to(self, scores: Scores, recognizer: int = 0) -> None:
        scores.add(self.labels, self.detections[recognizer], self.seconds)


@dataclass(frozen=True)
class Examiner:
    """What is looked for in each recording: gestures by one model at several settings, and poses."""

    recognizers: Sequence[Recognizer]
    poses: Mapping[str, Pose] = field(default_factory=dict)
    gestures: bool = True  # False: neither their events nor their labels count

    @classmethod
    def of(
        cls, recognizers: Sequence[Recognizer], poses: Mapping[str, Pose], topics: Topics | None, labelled: Set[str]
    ) -> Self:
        """Without `topics`, it takes the poses that are `labelled`. A name that is both is a gesture's."""
        wanted = {"gesture"} if topics is None else topics_in(topics)
        names = poses.keys() if "pose" in wanted else labelled & poses.keys()
        if "gesture" in wanted:
            names = names - set(recognizers[0].gestures)
        return cls(recognizers, {name: pose for name, pose in poses.items() if name in names}, "gesture" in wanted)

    def trial(self, recording: Recording) -> Trial:
        if recording.labels is None:
            raise InputError(f"{recording.name or 'a recording'} has no labels: leave it out, or label it")
        labels = tuple(label for label in recording.labels if self.gestures or label.gesture in self.poses)
        began = [
            Detection(each.pose, each.body, 1.0, each.side, each.start, each.time)
            for each in (detect_poses(recording, self.poses) if self.poses else ())
            if each.state == "began"
        ]
        detections = [(each.fresh().run(recording) if self.gestures else []) + began for each in self.recognizers]
        return Trial(recording.name, recording.seconds, attributed(replace(recording, labels=labels)), detections)


def scores_of(trials: Iterable[Trial], recognizer: int = 0) -> Scores:
    scores = Scores()
    for trial in trials:
        trial.add_to(scores, recognizer)
    return scores
