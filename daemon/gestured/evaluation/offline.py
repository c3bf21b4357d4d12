"""Recognition over whole recordings, as Python users and the commands call it."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any, Self, TypeAlias, TypeVar

from gestured.config import PlayersConfig, default_config
from gestured.events import KINDS, Event, GestureEvent
from gestured.model_files import AnyModel, as_model
from gestured.service.loading import Loaded
from gestured.service.offline import messages_in
from gestured_drivers.errors import InputError
from gestured_drivers.files.corpus import Entry, People, of_people
from gestured_drivers.recording import Label, Recording, gesture_name, recordings_in
from gestured_drivers.skeleton import Floats
from gestured_models.body.attribution import attributed, performer_only
from gestured_models.detection import Detection
from gestured_models.evaluation.scoring import Scores
from gestured_models.method import runtime_of
from gestured_models.model import Model
from gestured_models.poses.definitions import Pose, Ranges, pose_from, poses_of
from gestured_models.poses.detector import detect_poses
from gestured_models.recognizer import DEFAULT_SENSITIVITY, Recognizer

Item = TypeVar("Item")
Result = TypeVar("Result")
Sensitivity: TypeAlias = float | Mapping[str, float]  # for every gesture, or for some by name
Topics: TypeAlias = str | Iterable[str]
_RECORDED = [kind for kind in KINDS if kind != "status"]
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


def _loaded(model: AnyModel, sensitivity: Sensitivity, poses: Mapping[str, Ranges] | None) -> Loaded:
    model, usual = as_model(model), DEFAULT_SENSITIVITY if isinstance(sensitivity, Mapping) else sensitivity
    own = {gesture_name(name): each for name, each in sensitivity.items()} if isinstance(sensitivity, Mapping) else {}
    defined = {gesture_name(name): pose_from(gesture_name(name), ranges) for name, ranges in (poses or {}).items()}
    return Loaded(Recognizer(model, usual, own), poses_of(model, defined), usual, own, Path(), "")


def detect(
    model: AnyModel,
    recording: Recording,
    *,
    topics: Topics = "gesture",
    sensitivity: Sensitivity = DEFAULT_SENSITIVITY,
    poses: Mapping[str, Ranges] | None = None,
    players: Mapping[str, Any] | None = None,
) -> list[Event]:
    """The events that a subscriber to `topics` would get from a replay of the recording.

    `poses` adds poses to the model's, each as ranges of measures. `players` is the configuration's table of that name.
    """
    parts, wanted = recordings_in([recording], "recording"), topics_in(topics)
    chosen = default_config(players=players and dict(players)).players
    return list(events_in(lambda: parts, _loaded(model, sensitivity, poses), chosen, wanted))


def topics_in(topics: Topics, known: Sequence[str] = _RECORDED) -> set[str]:
    wanted = {topics} if isinstance(topics, str) else set(topics)
    if unknown := sorted(wanted - set(known)):
        raise InputError(f"`topics` has {unknown[0]!r}: for recordings, choose from {', '.join(known)}")
    return wanted


def events_in(
    read: Callable[[], Iterable[Recording]], loaded: Loaded, players: PlayersConfig, topics: Set[str]
) -> Iterable[Event]:
    """`read` gives the consecutive parts of one recording, so that a long one need not fit in memory."""
    if topics == {"gesture"} and players == PlayersConfig():
        with suppress(_SeveralBodiesError):
            return list(_gestures_of_one_body(read(), loaded.recognizer.fresh()))
    return messages_in(chain.from_iterable(read()), loaded, players, topics)


class _SeveralBodiesError(Exception):
    """Numbering them as players takes the daemon's pipeline."""


def _gestures_of_one_body(parts: Iterable[Recording], recognizer: Recognizer) -> Iterator[GestureEvent]:
    """What the pipeline would give, but from one compiled call for each part."""
    bodies, counts = set[int](), Counter[str]()
    for part in parts:
        bodies |= {track.body for track in part.tracks}
        if len(bodies) > 1:
            raise _SeveralBodiesError
        for found in recognizer.run(part):
            counts[found.gesture] += 1
            yield GestureEvent(run="", seq=counts[found.gesture], received=0, player=1, **asdict(found))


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
    people: People | None = None,
    topics: Topics | None = None,
    sensitivity: Sensitivity = DEFAULT_SENSITIVITY,
    poses: Mapping[str, Ranges] | None = None,
) -> Scores:
    """How well the model's events match the labels of these recordings. A pose's event is its `began`.

    By default the gestures are scored, and any pose that has a label. The other keywords are those of `detect`.
    """
    loaded, recordings = _loaded(model, sensitivity, poses), of_people(recordings_in(recordings), people)
    labelled = {label.gesture for recording in recordings for label in recording.labels or ()}
    examiner = Examiner.of([loaded.recognizer], loaded.poses, topics, labelled)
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


def poses_to_score(model: Model, poses: Mapping[str, Pose], names: Set[str]) -> dict[str, Pose]:
    """Those that have one of the names. A name that is also a gesture's counts as the gesture."""
    return {name: pose for name, pose in poses.items() if name in names and name not in model.gestures}


def poses_begun(recording: Recording, poses: Mapping[str, Pose]) -> list[Detection]:
    return [
        Detection(each.pose, each.body, 1.0, each.side, each.start, each.time)
        for each in (detect_poses(recording, poses) if poses else ())
        if each.state == "began"
    ]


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
        """Without `topics`, it takes the poses that are `labelled`."""
        wanted = {"gesture"} if topics is None else topics_in(topics, ("gesture", "pose"))
        if "gesture" not in wanted:
            return cls(recognizers, poses, gestures=False)
        return cls(
            recognizers, poses_to_score(recognizers[0].model, poses, poses.keys() if "pose" in wanted else labelled)
        )

    def trial(self, recording: Recording) -> Trial:
        if recording.labels is None:
            raise InputError(f"{recording.name or 'a recording'} has no labels: leave it out, or label it")
        labels = tuple(label for label in recording.labels if self.gestures or label.gesture in self.poses)
        began = poses_begun(recording, self.poses)
        detections = [(each.fresh().run(recording) if self.gestures else []) + began for each in self.recognizers]
        return Trial(recording.name, recording.seconds, attributed(replace(recording, labels=labels)), detections)


def scores_of(trials: Iterable[Trial], recognizer: int = 0) -> Scores:
    scores = Scores()
    for trial in trials:
        trial.add_to(scores, recognizer)
    return scores
