"""Trains the default method: takes, chains, pieces, templates, samples, softmax, cross-validation."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import NITE, Floats
from gestured_models.errors import ModelError
from gestured_models.following import SIDES
from gestured_models.joints import is_upper
from gestured_models.method import OnProgress, TrainOptions
from gestured_models.model import Description, Model
from gestured_models.poses import FRAME_RATE
from gestured_models.sss import softmax
from gestured_models.sss.calibration import Candidate, Run, calibrate, scores_at, thresholds_for
from gestured_models.sss.chains import Chain, sort_into_chains
from gestured_models.sss.decoder import CERTAIN, Chains, decoded, rates_of
from gestured_models.sss.features import Extractor, features_of
from gestured_models.sss.motion import poses_of
from gestured_models.sss.parameters import combined, extractor_of, quantised, template_arrays
from gestured_models.sss.pieces import Piece, in_folds_of_performances, pieces_of
from gestured_models.sss.recipe import Recipe
from gestured_models.sss.sampling import draw_samples
from gestured_models.sss.takes import Take, takes_of
from gestured_models.sss.templates import learn_templates
from gestured_models.validation import Folds, expected, folds_of

FOLDS = 3
RECIPE = Recipe()
_TEMPER = 0.18  # neighbouring ticks say much the same, so each counts for only this much
_USUAL_PHASE, _USUAL_CLASSES = 12, 64  # ticks; the sizes at which the gain is as the recipe says
_BLOCK = 8192  # ticks whose features are held at once

Linear = tuple[Floats, Floats]  # (classes, slots) weights, and biases


def train(recordings: Sequence[Recording], options: TrainOptions, on_progress: OnProgress, recipe: Recipe = RECIPE) -> Model:
    if options.classifier:
        raise ModelError("--classifier is for the method sss-paper: leave it out")
    rng, upper_only = np.random.default_rng(options.seed), options.joints == "upper"
    joints = tuple(name for name in NITE.joints if is_upper(name) or not upper_only)
    if options.base and upper_only and options.base.description.joints != joints:
        raise ModelError("the model to add to reads the whole body: leave out --joints upper")
    on_progress("Finding the performances", 0, 1)
    takes, chains = sort_into_chains(takes_of(recordings, upper_only, recipe), options.either_side, upper_only)
    pieces, folds = _in_folds(pieces_of(takes, chains, recipe), takes, recordings)
    if not any(piece.performance for piece in pieces):
        raise ModelError("nobody is tracked during any label: check their times")
    arrays = dict(options.base.arrays) if options.base else template_arrays(*learn_templates(rng, pieces, chains, upper_only, recipe))
    extractor = extractor_of(Model(Description("sss", (), joints, FRAME_RATE), arrays))
    samples = draw_samples(rng, pieces, chains, extractor, recipe, on_progress)
    space, durations = softmax.subspace_of(rng, samples.features), _durations(pieces, chains, recipe)

    linears = []
    for fold in range(folds.count + 1) if folds.count > 1 else [folds.count]:  # the last leaves nothing out
        on_progress("Fitting and cross-validating", fold, folds.count + 1)
        chosen, epochs = np.flatnonzero(samples.folds != fold), recipe.epochs * (1 if fold == folds.count else 0.5)
        linears.append(_tempered(softmax.fit(rng, space, samples.classes, chosen, 1 + durations.size, epochs, recipe), durations, recipe))

    names = sorted({chain.gesture for chain in chains})
    table = np.array([(names.index(each.gesture), _side(each, options), each.cyclic) for each in chains], np.int64)
    runs = list(_held_out_runs(takes, pieces, extractor, linears[:-1], _raw_decoder(table, durations, len(names), recipe), names))
    calibration = calibrate(runs, names)
    thresholds = thresholds_for(runs, names, calibration)
    scores = scores_at(runs, names, calibration, thresholds)

    examples = Counter(each.gesture for take in takes for each in take.performances)
    gestures = tuple(
        expected(name, round(threshold, 3), examples[name], scores, either_side=name in options.either_side)
        for name, threshold in zip(names, thresholds.tolist(), strict=True)
    )
    slots, (weights, bias) = extractor.dictionary.slots, linears[-1]
    padding = np.delete(weights, slots, axis=1) @ np.delete(space.mean, slots)
    arrays |= quantised(weights[:, slots], bias + padding, space.mean[slots]) | {"table": table, "durations": durations, "calibration": calibration}
    how = {"validation": folds.how, "samples": len(samples.classes), "templates": len(slots), "seed": options.seed}
    model = Model(Description("sss", gestures, joints, FRAME_RATE, how, {"point": recipe.before - 1}), arrays)
    return combined(options.base, model) if options.base else model


def _side(chain: Chain, options: TrainOptions) -> int:
    """Someone who did not ask for either side has no use for one, unless the examples show both."""
    return SIDES.index(chain.side if chain.gesture in options.either_side else None)


def _in_folds(pieces: list[Piece], takes: Sequence[Take], recordings: Sequence[Recording]) -> tuple[list[Piece], Folds]:
    folds = folds_of(recordings, FOLDS)
    if folds.count > 1:
        return [replace(piece, fold=folds.of[takes[piece.take].recording]) for piece in pieces], folds
    count = min(FOLDS, max(Counter(piece.performance.gesture for piece in pieces if piece.performance).values(), default=0))
    if count < 2:
        return pieces, Folds([], 1, "none, since no gesture has a second example")
    return in_folds_of_performances(pieces, count), Folds([], count, f"{count} folds of performances, which flatter it if one person made them")


def _durations(pieces: Sequence[Piece], chains: Sequence[Chain], recipe: Recipe) -> Floats:
    """(chains, phases) the mean ticks of each."""
    classes = np.concatenate([piece.classes[:, mirror] for mirror in (0, 1) for piece in pieces])
    count = 1 + len(chains) * (recipe.before + recipe.after)
    ticks, visits = (np.bincount(each[each >= 0], minlength=count)[1:] for each in (classes, classes[np.diff(classes, prepend=0) != 0]))
    return (ticks / np.maximum(visits, 1)).clip(2).astype(np.float32).reshape(len(chains), -1)


def _tempered(linear: Linear, durations: Floats, recipe: Recipe) -> Linear:
    """As the decoder takes them. A short phase has few ticks in which to make its case, so each counts more."""
    gain = np.log(recipe.gain * (durations.size / _USUAL_CLASSES) ** 0.4 * (_USUAL_PHASE / durations.ravel()) ** recipe.alpha)
    return np.float32(_TEMPER) * linear[0], (_TEMPER * (linear[1] + gain)).astype(np.float32)


def _raw_decoder(table: NDArray[np.int64], durations: Floats, gestures: int, recipe: Recipe) -> Chains:
    """One that fires whatever the margin, and gives its logistic as the confidence."""
    calibration = np.tile(np.array([1, 0], np.float32), (gestures, 1))
    point = recipe.before - 1
    return Chains(table, *rates_of(durations, point), point, calibration, np.zeros(gestures, np.float32), np.full(gestures, CERTAIN, np.float32))


def _held_out_runs(
    takes: Sequence[Take], pieces: Sequence[Piece], extractor: Extractor, linears: Sequence[Linear], decoder: Chains, names: Sequence[str]
) -> Iterator[Run]:
    """Each take as a stream, with each of its pieces scored by the classifier that has not seen that piece."""
    folds = [np.zeros(len(take.bones), np.int64) for take in takes]
    for piece in pieces:
        folds[piece.take][piece.first :] = piece.fold
    known = [{piece.performance.gesture for piece in pieces if piece.performance and piece.fold != fold} for fold in range(len(linears))]
    for take, fold_of in zip(takes, folds, strict=True) if linears else ():
        features = features_of(extractor, poses_of(take.bones))
        log_odds = np.zeros((len(features), decoder.leave.size), np.float32)
        for fold, (weights, bias) in enumerate(linears):
            own = np.flatnonzero(fold_of == fold)
            for block in np.array_split(own, 1 + len(own) // _BLOCK):
                log_odds[block] = features[block] @ weights.T + bias
        # A gesture whose only examples are held out cannot be expected.
        labels = [label for label, each in zip(take.labels, take.performances, strict=True) if label.gesture in known[fold_of[int(each.point)]]]
        if labels or not take.labels:
            events = decoded(decoder, log_odds)
            yield Run(labels, [Candidate(names[gesture], tick / FRAME_RATE, float(np.log(p / (1 - p)))) for tick, gesture, p in events])
