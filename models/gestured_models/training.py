"""Training and classifying by any method: the checks that they all need, then the method's own work."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import msgspec

from gestured_drivers.recording import Recording, gesture_name, gesture_name_fault
from gestured_drivers.skeleton import Floats
from gestured_models.body.attribution import performer_only, performers
from gestured_models.errors import ModelError
from gestured_models.method import OnProgress, TrainOptions, runtime_of, training_of
from gestured_models.model import MAX_GESTURES, Model

_DEFAULTS = TrainOptions()


def silently(stage: str, done: int, total: int) -> None:
    """Shows no progress."""


def train(
    recordings: Sequence[Recording], options: TrainOptions = _DEFAULTS, on_progress: OnProgress = silently
) -> Model:
    """With a base model, background recordings alone will do: they are counter-examples to its gestures."""
    if unlabelled := [recording.name or "a recording" for recording in recordings if recording.labels is None]:
        raise ModelError(f"{unlabelled[0]} has no labels: leave it out, or label it")
    options = replace(options, either_side=frozenset(map(gesture_name, options.either_side)))
    usable = [own for recording in recordings if recording.tracks for own in performers(recording)]
    names = {label.gesture for recording in recordings for label in recording.labels or ()}
    _require_tracked(names, {label.gesture for recording in usable for label in recording.labels or ()})
    if not names and not (options.base and usable):
        raise ModelError("no labelled gesture has a body in it: training needs at least one performance")
    _check_names(names, options)
    if options.base and options.base.description.method != options.method:
        raise ModelError(
            f"the model to add to was trained otherwise: give `method={options.base.description.method!r}`"
        )
    if options.classifier and options.method != "sss-paper":
        raise ModelError("`classifier` is for `method='sss-paper'`: leave it out")
    model = training_of(options.method).train(usable, options, on_progress)
    _require_tracked(names, set(model.gestures))
    how = {"recordings": len(usable), "seconds": round(sum(each.seconds for each in usable))}
    poses = (options.base.description.poses if options.base else {}) | model.description.poses
    described = msgspec.structs.replace(model.description, training=how | model.description.training, poses=poses)
    return Model(described, model.arrays)


def _require_tracked(names: set[str], tracked: set[str]) -> None:
    if missing := sorted(names - tracked):
        raise ModelError(f"nobody is tracked during the labels of {missing[0]}: check their times, or record it again")


def _check_names(names: set[str], options: TrainOptions) -> None:
    """Of the model as it will be, so that none is trained that could not be loaded."""
    every = names | set(options.base.gestures if options.base else ())
    if len(every) > MAX_GESTURES:
        raise ModelError(f"that makes {len(every)} gestures, and a model holds {MAX_GESTURES}: leave some out")
    spelt: dict[str, str] = {}
    for name in sorted(every):
        if fault := gesture_name_fault(name):
            raise ModelError(fault)
        if spelt.setdefault(name.casefold(), name) != name:
            raise ModelError(
                f"there would be both {spelt[name.casefold()]!r} and {name!r}: spell them alike, or further apart"
            )
    if unknown := sorted(options.either_side - names):
        raise ModelError(
            f"`either_side` names {unknown[0]!r}, but the labels have {', '.join(sorted(names)) or 'none'}"
        )


def clip_probabilities(model: Model) -> Callable[[Recording], Floats]:
    """A function from a pre-cut clip to (gestures,) probabilities."""
    probabilities_of = runtime_of(model.description.method).prepare_classifier(model)

    def of_clip(clip: Recording) -> Floats:
        probabilities = probabilities_of(performer_only(clip))
        if probabilities is None:
            raise ModelError(f"{clip.name or 'the clip'} has nobody in it: record it again")
        return probabilities

    return of_clip


def classifier(model: Model) -> Callable[[Recording], tuple[str, float]]:
    """A function from a pre-cut clip to the gesture that it is most like, and the confidence in that choice."""
    probabilities_of = clip_probabilities(model)

    def classify(clip: Recording) -> tuple[str, float]:
        probabilities = probabilities_of(clip)
        return model.gestures[int(probabilities.argmax())], float(probabilities.max())

    return classify
