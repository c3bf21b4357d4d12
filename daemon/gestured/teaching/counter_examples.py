"""Rules movements out for some gestures, and for no others. It needs no training."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from gestured_drivers.recording import Label, Recording
from gestured_models.methods.sss.training.rejection import with_counter_examples
from gestured_models.model import Model


def ruling_out(
    model: Model, ignored: Sequence[tuple[Recording, Collection[str]]], examples: Sequence[Recording]
) -> Model:
    """`ignored` has each movement with the gestures that it must not fire; `examples` are the user's own of those."""
    # An event is false unless a label names its gesture.
    marked = [
        replace(take, labels=tuple(Label(name, 0, take.seconds) for name in model.gestures if name not in gestures))
        for take, gestures in ignored
    ]
    return with_counter_examples(model, marked, examples)
