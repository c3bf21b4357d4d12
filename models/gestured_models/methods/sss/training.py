"""Trains the default method: takes, chains, pieces, templates, samples, softmax, cross-validation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import NITE, Floats
from gestured_models.body.joints import is_upper
from gestured_models.body.resampling import FRAME_RATE
from gestured_models.errors import ModelError
from gestured_models.evaluation.cross_validation import Folds, expected, folds_of
from gestured_models.method import OnProgress, TrainOptions
from gestured_models.methods.sss import softmax
from gestured_models.methods.sss.calibration import calibrate, scores_at, thresholds_for
from gestured_models.methods.sss.chains import Chain, sort_into_chains
from gestured_models.methods.sss.clips import learn_clip_map
from gestured_models.methods.sss.held_out import (
    Linear,
    Stream,
    best_raises,
    held_out_streams,
    raised,
    runs_of,
    with_waiting,
)
from gestured_models.methods.sss.parameters import combined, extractor_of, quantised, template_arrays
from gestured_models.methods.sss.pieces import Piece, in_folds_of_performances, pieces_of
from gestured_models.methods.sss.recipe import Recipe
from gestured_models.methods.sss.rivals import rivals_in, typical_performances, waiting_for_rivals
from gestured_models.methods.sss.sampling import draw_samples
from gestured_models.methods.sss.takes import Take, takes_of
from gestured_models.methods.sss.templates import learn_templates
from gestured_models.model import Arrays, Description, Gesture, Model
from gestured_models.stream import SIDES

FOLDS = 3
RECIPE = Recipe()
_EPOCHS = 8  # half as many for a fold
_GAIN = 6.0  # the odds by which a phase is favoured over background; more gives fewer misses and more false events
_TEMPER = 0.18  # neighbouring ticks say much the same, so each counts for only this much
# Tempered log-odds taken off gestures that are added to a model. They come from the very people and sensor that they
# will be used with, so they would otherwise outshout the model's own.
_DEFERENCE = 0.25
_USUAL_PHASE = 12  # ticks of a phase whose gain is just that


def train(
    recordings: Sequence[Recording], options: TrainOptions, on_progress: OnProgress, recipe: Recipe = RECIPE
) -> Model:
    if options.classifier:
        raise ModelError("--classifier is for the method sss-paper: leave it out")
    rng, upper_only = np.random.default_rng(options.seed), options.joints == "upper"
    joints = tuple(name for name in NITE.joints if is_upper(name) or not upper_only)
    if options.base and upper_only and options.base.description.joints != joints:
        raise ModelError("the model to add to reads the whole body: leave out --joints upper")
    on_progress("Finding the performances", 0, 1)
    takes, chains = sort_into_chains(takes_of(recordings, upper_only), options.either_side, upper_only, recipe)
    pieces, folds = _in_folds(pieces_of(takes, chains, recipe), takes, recordings)
    if not any(piece.performance for piece in pieces):
        raise ModelError("nobody is tracked during any label: check their times")
    arrays = (
        dict(options.base.arrays)
        if options.base
        else template_arrays(*learn_templates(rng, pieces, chains, upper_only, recipe))
    )
    extractor = extractor_of(Model(Description("sss", (), joints, FRAME_RATE), arrays))
    rivals = list(rivals_in(options.base, chains)) if options.base else []
    samples = draw_samples(rng, pieces + rivals, chains, extractor, recipe, on_progress)
    space, durations = softmax.subspace_of(rng, samples.features), _durations(pieces, chains, recipe)

    linears = []
    for fold in range(folds.count + 1) if folds.count > 1 else [folds.count]:  # the last leaves nothing out
        on_progress("Fitting and cross-validating", fold, folds.count + 1)
        chosen, epochs = np.flatnonzero(samples.folds != fold), _EPOCHS * (1 if fold == folds.count else 0.5)
        linear = softmax.fit(rng, space, samples.classes, chosen, 1 + durations.size, epochs, recipe)
        linears.append(_tempered(linear, durations, _DEFERENCE if options.base else 0))

    held_out = list(held_out_streams(takes, pieces, extractor, linears[:-1]))
    gestures, decoding, raise_by = _validated(held_out, takes, chains, durations, options, recipe)
    if options.base:
        decoding["table"] = waiting_for_rivals(decoding["table"], options.base, chains, takes, recipe.before)
    slots, (weights, bias) = extractor.dictionary.slots, linears[-1]
    bias = bias + raise_by + np.delete(weights, slots, axis=1) @ np.delete(space.mean, slots)  # lanes that only pad
    arrays |= quantised(weights[:, slots], bias, space.mean[slots]) | decoding
    arrays |= learn_clip_map(rng, pieces, rivals, chains, extractor, recipe)
    arrays["typical"] = typical_performances(pieces, chains)
    how: dict[str, str | int | float] = {"validation": folds.how, "templates": len(slots), "seed": options.seed}
    model = Model(Description("sss", gestures, joints, FRAME_RATE, how), arrays)
    return combined(options.base, model) if options.base else model


def _validated(
    held_out: Sequence[Stream],
    takes: Sequence[Take],
    chains: Sequence[Chain],
    durations: Floats,
    options: TrainOptions,
    recipe: Recipe,
) -> tuple[tuple[Gesture, ...], Arrays, Floats]:
    """What cross-validation settles: each gesture's threshold, the decoder's arrays, and a raise of the biases."""
    names = sorted({chain.gesture for chain in chains})
    rows = [(names.index(each.gesture), _side(each, options), each.cyclic, recipe.before - 1) for each in chains]
    table, performances = np.array(rows, np.int64), [each for take in takes for each in take.performances]
    if recipe.waiting:
        table = with_waiting(held_out, table, durations, names, {each.gesture for each in performances if each.pointed})
    raise_by = best_raises(held_out, table, durations, names)
    held_out = raised(held_out, raise_by)
    runs = runs_of(held_out, table, durations, names)
    calibration = calibrate(runs, names)
    thresholds = thresholds_for(runs, names, calibration)
    scores, examples = scores_at(runs, names, calibration, thresholds), Counter(each.gesture for each in performances)
    gestures = tuple(
        expected(name, round(threshold, 3), examples[name], scores, either_side=name in options.either_side)
        for name, threshold in zip(names, thresholds.tolist(), strict=True)
    )
    return gestures, {"table": table, "durations": durations, "calibration": calibration}, raise_by


def _side(chain: Chain, options: TrainOptions) -> int:
    """Someone who did not ask for either side has no use for one, unless the examples show both."""
    return SIDES.index(chain.side if chain.gesture in options.either_side else None)


def _in_folds(pieces: list[Piece], takes: Sequence[Take], recordings: Sequence[Recording]) -> tuple[list[Piece], Folds]:
    folds = folds_of(recordings, FOLDS)
    if folds.count > 1:
        return [replace(piece, fold=folds.of[takes[piece.take].recording]) for piece in pieces], folds
    count = min(
        FOLDS, max(Counter(piece.performance.gesture for piece in pieces if piece.performance).values(), default=0)
    )
    if count < 2:
        return pieces, Folds([], 1, "none, since no gesture has a second example")
    return in_folds_of_performances(pieces, count), Folds(
        [], count, f"{count} folds of performances, which flatter it if one person made them"
    )


def _durations(pieces: Sequence[Piece], chains: Sequence[Chain], recipe: Recipe) -> Floats:
    """(chains, phases) the mean ticks of each."""
    classes = np.concatenate([piece.classes[:, mirror] for mirror in (0, 1) for piece in pieces])
    count = 1 + len(chains) * (recipe.before + recipe.after)
    ticks, visits = (
        np.bincount(each[each >= 0], minlength=count)[1:]
        for each in (classes, classes[np.diff(classes, prepend=0) != 0])
    )
    return (ticks / np.maximum(visits, 1)).clip(2).astype(np.float32).reshape(len(chains), -1)


def _tempered(linear: Linear, durations: Floats, less: float) -> Linear:
    """As the decoder takes them. A short phase has few ticks in which to make its case, so each counts more."""
    gain = np.log(_GAIN * (_USUAL_PHASE / durations.ravel()) ** 0.7)
    return np.float32(_TEMPER) * linear[0], (_TEMPER * (linear[1] + gain) - less).astype(np.float32)
