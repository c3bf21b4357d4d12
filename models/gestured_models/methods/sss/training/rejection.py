"""Chooses the exemplars: the examples that an event has to resemble, how closely, and the counter-examples."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import NITE, Floats
from gestured_models.body.bones import at_steps, mirrored, poses_of
from gestured_models.body.resampling import FRAME_RATE, segments
from gestured_models.evaluation.scoring import span_window
from gestured_models.methods.sss.encoder import HISTORY, STRIDE
from gestured_models.methods.sss.exemplars import MOMENTS
from gestured_models.methods.sss.features import Extractor, extracted
from gestured_models.methods.sss.parameters import UNBOUNDED, completed, extractor_of
from gestured_models.methods.sss.training.chains import Chain
from gestured_models.methods.sss.training.windows import Window
from gestured_models.model import Arrays, Model
from gestured_models.recognizer import DEFAULT_SENSITIVITY, Recognizer

_MOST = 32  # examples kept of a gesture
_COMPARED = 600  # performances of a gesture from which they are chosen
# A gesture that is like much other movement needs a closer match. Its bound is a line in its mean similarity to the
# nearest few scenes of the synthetic negatives.
_INTERCEPT, _SLOPE, _NEAREST, _STRICTEST = 0.37, 0.6, 5, 0.88
_OUTLYING, _ENOUGH = 0.05, 8  # the share of a gesture's examples that may fall below its bound, if it has so many
_LOOSEST = 0.1  # by which their spread can lower it, or a few wrong labels would let anything through
_LONE = 0.03  # less for a single example, since the nearest of several is nearer
_WITHIN = 30  # steps in which a scene has to pass through an exemplar's moments
# Many gestures begin alike. Where no action point is given, an exemplar ends this share of the way from the point
# to the end, and at most so many steps after the point.
_LATER, _LATEST = 0.4, 12
_RETURN_PACE = 0.6  # of the way back before a repeat
_EAGER, _ROUNDS = 0.8, 3  # the sensitivity at which counter-examples are looked for, and how many times


class Example(NamedTuple):
    gesture: str
    fold: int
    performance: int  # which it shares with its repeat and its mirror image
    exemplar: Floats  # (moments, dimensions)


def _exemplar(embeddings: Floats, start: float, point: float) -> Floats:
    start = max(start, point - HISTORY)
    return embeddings.take([round(start + share * (point - start)) for share in MOMENTS], axis=0, mode="clip")


def examples_in(windows: Sequence[Window], chains: Sequence[Chain], extractor: Extractor) -> Iterator[Example]:
    """Each performance as it is, and again as a repeat that does not go back to rest, as a second swipe would."""
    for index, window in enumerate(windows):
        if own := window.performance:
            last = own.point + (0 if own.pointed else min(_LATER * (own.end - own.point), _LATEST))
            once, halfway = np.arange(last + 1), (own.start + own.point) / 2
            steps = np.concatenate([once, np.arange(last, halfway, -_RETURN_PACE), once[int(halfway) :]])
            for chain, bones in ((own.chain, window.bones), (chains[own.chain].mirror, mirrored(window.bones))):
                if chain >= 0:
                    embeddings = extracted(extractor, poses_of(at_steps(bones, steps))).embeddings
                    for shift in (0, len(steps) - len(once)):
                        exemplar = _exemplar(embeddings, own.start + shift, last + shift)
                        yield Example(chains[chain].gesture, window.fold, index, exemplar)


def embedded(scenes: Sequence[Floats], extractor: Extractor) -> Floats:
    """(scenes, steps / STRIDE, dimensions) from bones of one length."""
    return np.array([extracted(extractor, poses_of(bones)).embeddings[::STRIDE] for bones in scenes])


def _chosen(examples: Sequence[Example], negatives: Floats) -> tuple[Floats, float]:
    """Those of a gesture's examples that stand best for all, and its bound."""
    examples = examples[:: 1 + len(examples) // _COMPARED]
    exemplars, performances = np.array([each.exemplar for each in examples]), [each.performance for each in examples]
    flat = exemplars.reshape(len(examples), -1)
    similarity, covered, kept = flat @ flat.T / len(MOMENTS), np.full(len(flat), -1.0), []
    for _ in range(min(_MOST, len(flat))):  # greedy facility location
        kept.append(int(np.maximum(similarity, covered).sum(axis=1).argmax()))
        covered = np.maximum(covered, similarity[kept[-1]])
    folds = [each.fold for each in examples]  # of people where there are several, so that the bound suits strangers
    groups = folds if len(set(folds)) > 1 else performances
    to_another = np.where(np.equal.outer(groups, groups), -np.inf, similarity)[kept].max(axis=0)
    spread = np.quantile(to_another, _OUTLYING) if len(set(performances)) >= _ENOUGH else np.inf
    cosines = np.tensordot(exemplars[kept], negatives, (2, 2))
    to_scenes = maximum_filter1d(cosines, _WITHIN // STRIDE).mean(axis=1).max(axis=(0, 2))
    bound = min(_INTERCEPT + _SLOPE * np.sort(to_scenes)[-_NEAREST:].mean(), _STRICTEST)
    return exemplars[kept], float(np.clip(spread, bound - _LOOSEST, bound) - _LONE * (len(set(performances)) == 1))


def exemplar_arrays(examples: Sequence[Example], names: Sequence[str], negatives: Floats) -> Arrays:
    """`negatives` are embedded."""
    own = ([each for each in examples if each.gesture == name] for name in names)
    nothing = np.zeros((0, len(MOMENTS), negatives.shape[2]), np.float32)
    chosen = [_chosen(each, negatives) if each else (nothing, UNBOUNDED) for each in own]
    table = [(gesture, 0) for gesture, (exemplars, _) in enumerate(chosen) for _ in exemplars]
    return {
        "exemplars": np.concatenate([exemplars for exemplars, _ in chosen]),
        "exemplar_table": np.array(table, np.int64).reshape(-1, 2),
        "bounds": np.array([bound for _, bound in chosen], np.float32),
    }


def _events(
    model: Model, recordings: Sequence[Recording], sensitivity: float, right: bool
) -> Iterator[tuple[int, Floats]]:
    """The gesture and exemplar of each event that lies in a performance of its own gesture, if `right`.

    Otherwise they are those of each event in a background recording, or in performances of other gestures alone.
    """
    recognizer, extractor = Recognizer(model, sensitivity), extractor_of(model)
    for recording in recordings:
        events, spans = [], [(label.gesture, *span_window(label)) for label in recording.labels or ()]
        for event in recognizer.fresh().run(recording):
            during = {name for name, opens, closes in spans if opens <= event.time <= closes}
            if (event.gesture in during) == right and (during or not spans):
                events.append(event)
        for times, poses in segments(recording, NITE) if events else ():
            # A view of the encoder reads every second step. Where a tracker glitches, it matters which ones.
            for first in range(1 if right else min(STRIDE, len(poses))):
                embeddings = extracted(extractor, poses[first:]).embeddings
                for event in (each for each in events if times[0] <= each.time <= times[-1] + 1 / FRAME_RATE):
                    start, point = np.searchsorted(times, (event.start, event.time), side="right") - 1 - first
                    yield model.gestures.index(event.gesture), _exemplar(embeddings, start, point)


def _with(model: Model, found: Sequence[tuple[int, Floats]], counter: bool) -> Model:
    added = {"exemplars": [each for _, each in found], "exemplar_table": [(gesture, counter) for gesture, _ in found]}
    arrays = {name: np.concatenate([model.arrays[name], rows]) for name, rows in added.items() if found}
    return Model(model.description, {**model.arrays, **arrays})


def with_counter_examples(model: Model, recordings: Sequence[Recording], examples: Sequence[Recording]) -> Model:
    """Rules out the false events in `recordings`. One can make way for another, so it takes a few rounds.

    A counter-example ends at its event, and would win against exemplars that end later. So a gesture that gets one
    also gets exemplars that end at its right events in `examples`.
    """
    model = completed(model)
    found = list(_events(model, recordings, _EAGER, right=False))
    corrected = {gesture for gesture, _ in found}
    right = list(_events(model, examples, DEFAULT_SENSITIVITY, right=True)) if found else []
    for own in ([each for each in right if each[0] == gesture] for gesture in sorted(corrected)):
        model = _with(model, own[:: 1 + len(own) // _MOST], counter=False)
    for _ in range(_ROUNDS):
        model = _with(model, found, counter=True)
        if not (found := list(_events(model, recordings, DEFAULT_SENSITIVITY, right=False))):
            break
    return _with(model, found, counter=True)
