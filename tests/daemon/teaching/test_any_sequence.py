"""Any sequence of changes and interruptions leaves a model that is what the library's contents say.

Training is replaced by a function that only names the gestures and counts their examples, so that hundreds of changes
take seconds. Everything else is real.
"""

import random
import shutil
from collections import Counter
from contextlib import suppress
from dataclasses import replace

import msgspec
import pytest

from gestured import load_model, paths
from gestured.commands.gestures import list_them
from gestured.teaching import journal
from gestured.teaching.library import Library, is_outdated
from gestured_drivers.errors import InputError
from gestured_drivers.files.labels import BACKGROUND
from gestured_drivers.motion.performer import perform
from gestured_drivers.recording import Label
from gestured_models.model import Gesture, Model

NAMES = ("wave", "kick", "salute", "café", "cafe\u0301")
STILL = perform([], pause=0.2)


def with_gestures(model, gestures):
    return Model(msgspec.structs.replace(model.description, gestures=tuple(gestures)), {})


@pytest.fixture(autouse=True)
def quick_training(monkeypatch):
    def train(recordings, options, on_progress):
        on_progress("Training", 0, 1)
        counts = Counter(label.gesture for each in recordings for label in each.labels)
        everything = dict.fromkeys([*options.base.gestures, *counts])
        return with_gestures(options.base, (Gesture(name, 0.5, -counts[name]) for name in everything))

    def without(model, names):
        return with_gestures(model, (each for each in model.description.gestures if each.name not in names))

    monkeypatch.setattr("gestured_models.training.train", train)
    monkeypatch.setattr("gestured.teaching.counter_examples.ruling_out", lambda model, *_: model)
    monkeypatch.setattr("gestured_models.methods.sss.parameters.without", without)


def some_change(rng, library):
    name, takes = rng.choice(NAMES), [take.path for take in library.contents().takes()] or ["none"]
    example, background = replace(STILL, labels=(Label(name, 0, 0.1),)), replace(STILL, labels=())
    edits = [
        *[lambda draft: draft.add_examples(name, [example, example, background], either_side=rng.random() < 0.5)] * 3,
        lambda draft: draft.add_examples(BACKGROUND, [background], instead_of=[name]),
        lambda draft: draft.add_examples(name, [example], instead_of=["clap"]),
        *[lambda draft: draft.remove(name)] * 2,
        lambda draft: draft.switch(name, on=rng.random() < 0.5),
        lambda draft: draft.set_sensitivity(name, rng.random()),
        lambda draft: draft.delete(rng.choice(takes)),
        lambda draft: draft.relabel(rng.choice(takes), [Label(name, 0, 0.1), Label("kick", 0, 0.1)]),
    ]
    return library.undo if rng.random() < 0.15 else lambda: library.change("a change", rng.choice(edits))


def interrupted(monkeypatch, change, after):
    """Stops a change before its nth write. Says whether the change had been saved as a whole by then."""
    written, write = [], journal.write_private

    def write_or_stop(path, data):
        if len(written) == after:
            raise KeyboardInterrupt
        written.append(path)
        write(path, data)

    with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
        patch.setattr(journal, "write_private", write_or_stop)
        change()
    return any(path.name == "journal" for path in written)


@pytest.mark.parametrize("seed", range(4))
def test_the_model_is_always_what_the_library_says(seed, monkeypatch, capsys):
    rng, library, starter = random.Random(seed), Library(), load_model().gestures
    for _ in range(40):
        before, saved = library.contents().files(), False
        with suppress(InputError):
            saved = interrupted(monkeypatch, some_change(rng, library), rng.choice([0, 1, 2, 3, *[99] * 6]))
        load_model(paths.model_in_use(None))  # as a daemon would, before anything has tidied up
        assert saved or library.contents().files() == before
        assert library.contents() and not is_outdated()
        if rng.random() < 0.1 and (folders := sorted(library.folder.glob("recordings/*"))):
            shutil.rmtree(rng.choice(folders))  # by hand

        list_them()
        listed = [line.split()[0] for line in capsys.readouterr().out.split("\n\n")[0].splitlines()[1:]]
        contents, model = library.contents(), load_model(paths.model_in_use(None))
        examples, off = contents.examples(), contents.choices().removed
        assert listed == list(model.gestures)
        assert set(listed) == {*starter, *examples} - off
        learnt = {each.name: -each.examples for each in model.description.gestures if each.examples < 0}
        assert learnt == {name: count for name, count in examples.items() if name not in off}


@pytest.mark.parametrize("seed", range(2))
def test_undo_walks_back_through_every_state(seed):
    rng, library, states = random.Random(seed), Library(), [{}]
    while len(states) < 12:
        with suppress(InputError):
            if (change := some_change(rng, library)) != library.undo:
                change()
        states += [files] if (files := library.contents().files()) != states[-1] else []
    for state in reversed(states[:-1]):
        library.undo()
        assert library.contents().files() == state
