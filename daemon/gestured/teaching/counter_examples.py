"""Rules movements out for some gestures, and for no others. It needs no training."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from gestured_drivers.recording import Label, Recording
from gestured_models.methods.sss.training.rejection import _false_events, with_counter_examples
from gestured_models.model import Model
from gestured_models.recognizer import DEFAULT_SENSITIVITY


def ruling_out(
    model: Model, ignored: Sequence[tuple[Recording, Collection[str]]], examples: Sequence[Recording]
) -> Model:
    """`ignored` has each movement with the gestures that it must not fire; `examples` are the user's own of those."""
    corrected = {gesture for _, gestures in ignored for gesture in gestures}
    # An event is false unless a label names its gesture.
    marked = [
        replace(take, labels=tuple(Label(name, 0, take.seconds) for name in model.gestures if name not in gestures))
        for take, gestures in ignored
    ]
    return with_counter_examples(_with_own_events(model, corrected, examples), marked)


def _with_own_events(model: Model, gestures: Collection[str], examples: Sequence[Recording]) -> Model:
    """A counter-example ends at an event, and so would win against examples that end later. These end there too."""
    found = [
        (gesture, exemplar)
        for take in examples
        for gesture, exemplar in _false_events(model, [replace(take, labels=())], DEFAULT_SENSITIVITY)
        if model.gestures[gesture] in {label.gesture for label in take.labels or ()}.intersection(gestures)
    ]
    if not found:
        return model
    added = {"exemplars": [each for _, each in found], "exemplar_table": [(gesture, 0) for gesture, _ in found]}
    arrays = {name: np.concatenate([model.arrays[name], rows]) for name, rows in added.items()}
    return Model(model.description, {**model.arrays, **arrays})
