"""Training and classifying by any method: the checks that they all need, then the method's own work."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import msgspec
import numpy as np

from gestured_drivers.recording import Recording
from gestured_models.errors import ModelError
from gestured_models.method import OnProgress, TrainOptions, runtime_of, training_of
from gestured_models.model import MAX_GESTURES, Model

_DEFAULTS = TrainOptions()


def _silently(stage: str, done: int, total: int) -> None:
    pass


def performer_only(recording: Recording) -> Recording:
    """Labels name no body, so they are taken to be about whoever is there longest, and of those the nearest."""
    if len(recording.tracks) < 2:
        return recording
    longest = max(len(track.frames) for track in recording.tracks)
    present = [track for track in recording.tracks if len(track.frames) >= 0.9 * longest]
    performer = min(present, key=lambda track: float(np.median(track.positions[..., 2])))
    # A sensor that loses someone for a moment gives them a new id.
    chosen, taken = [performer], np.zeros(len(recording), np.bool_)
    for track in sorted(recording.tracks, key=lambda track: (track is not performer, -len(track.frames))):
        if track is not performer and not taken[track.frames].any():
            chosen.append(track)
        taken[track.frames] |= track in chosen
    frames = np.concatenate([track.frames for track in chosen])
    order = np.argsort(frames)
    positions, confidence = (
        np.concatenate([getattr(track, part) for track in chosen])[order] for part in ("positions", "confidence")
    )
    return replace(
        recording,
        tracks=(replace(performer, frames=frames[order], positions=positions, confidence=confidence, hands=None),),
    )


def train(
    recordings: Sequence[Recording], options: TrainOptions = _DEFAULTS, on_progress: OnProgress = _silently
) -> Model:
    if unlabelled := [recording.name for recording in recordings if recording.labels is None]:
        raise ModelError(f"{unlabelled[0]} has no labels: leave it out, or label it")
    usable = [performer_only(recording) for recording in recordings if recording.tracks]
    names = Counter(label.gesture for recording in usable for label in recording.labels or ())
    if not names:
        raise ModelError("no labelled gesture has a body in it: training needs at least one performance")
    if len(names) > MAX_GESTURES:
        raise ModelError(f"there are {len(names)} gestures, and a model holds {MAX_GESTURES}: check the labels' names")
    spelt: dict[str, str] = {}
    for name in sorted(names):
        if spelt.setdefault(name.casefold(), name) != name:
            raise ModelError(
                f"the labels have both {spelt[name.casefold()]!r} and {name!r}: spell them alike, or further apart"
            )
    if unknown := sorted(options.either_side - set(names)):
        raise ModelError(f"--either-side names {unknown[0]!r}, but the gestures are {', '.join(sorted(names))}")
    if options.base and options.base.description.method != options.method:
        raise ModelError(f"the model to add to uses the method {options.base.description.method}: train with that one")
    model = training_of(options.method).train(usable, options, on_progress)
    if missing := sorted(set(names) - set(model.gestures)):
        raise ModelError(f"nobody is tracked during the labels of {missing[0]}: check their times, or record it again")
    how: dict[str, str | int | float] = {
        "recordings": len(usable),
        "seconds": round(sum(each.seconds for each in usable)),
    }
    return Model(msgspec.structs.replace(model.description, training=how | model.description.training), model.arrays)


def classifier(model: Model) -> Callable[[Recording], tuple[str, float]]:
    """A function from a pre-cut clip to the gesture that it is most like, and the confidence in that choice."""
    probabilities_of = runtime_of(model.description.method).prepare_classifier(model)

    def classify(clip: Recording) -> tuple[str, float]:
        probabilities = probabilities_of(performer_only(clip))
        if probabilities is None:
            raise ModelError(f"{clip.name or 'the clip'} has nobody in it: record it again")
        return model.gestures[int(probabilities.argmax())], float(probabilities.max())

    return classify
