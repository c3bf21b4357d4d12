"""Teaches gestures to the default method. The encoder is pretrained, and stays as it is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import NITE, Floats
from gestured_models.body.joints import is_upper
from gestured_models.body.resampling import FRAME_RATE
from gestured_models.errors import ModelError
from gestured_models.evaluation.cross_validation import Folds, expected, folds_of
from gestured_models.kernels.linear import quantised
from gestured_models.method import OnProgress, TrainOptions
from gestured_models.methods.sss.decoder import BEFORE
from gestured_models.methods.sss.parameters import UNBOUNDED, extractor_of
from gestured_models.methods.sss.training import softmax
from gestured_models.methods.sss.training.assembly import DICTIONARY, as_base, combined, encoder_of
from gestured_models.methods.sss.training.calibration import calibrate, held_out_runs, scores_at, thresholds_for
from gestured_models.methods.sss.training.chains import Chain, sort_into_chains
from gestured_models.methods.sss.training.clip_classifier import learn_clip_map
from gestured_models.methods.sss.training.hyperparameters import Hyperparameters
from gestured_models.methods.sss.training.negatives import negatives_of
from gestured_models.methods.sss.training.rejection import embedded, examples_in, exemplar_arrays, with_counter_examples
from gestured_models.methods.sss.training.sampling import draw_samples
from gestured_models.methods.sss.training.takes import Take, takes_of
from gestured_models.methods.sss.training.templates import learn_templates
from gestured_models.methods.sss.training.windows import Window, durations_of, in_folds_of_performances, windows_of
from gestured_models.model import Arrays, Description, Gesture, Model
from gestured_models.model_file import load_model
from gestured_models.stream import SIDES

FOLDS = 3
DEFAULTS = Hyperparameters()
_EPOCHS = 8  # half as many for a fold
_GAIN = 12.0  # the odds by which a phase is favoured over background; more gives fewer misses and more false events
_TEMPER = 0.18  # neighbouring steps say much the same, so each counts for only this much
_USUAL_PHASE = 12  # steps of a phase whose gain is just that


def train(
    recordings: Sequence[Recording], options: TrainOptions, on_progress: OnProgress, chosen: Hyperparameters = DEFAULTS
) -> Model:
    upper_only, starter = options.joints == "upper", load_model()
    if options.base:
        if upper_only and len(options.base.description.joints) == len(NITE.joints):
            raise ModelError("the model to add to reads the whole body: leave out `joints='upper'`")
        upper_only = len(options.base.description.joints) < len(NITE.joints)
    base = options.base and as_base(options.base, encoder_of(starter, upper_only))
    if base and not any(recording.labels for recording in recordings):
        return with_counter_examples(base, recordings, [])
    inherited = encoder_of(base or starter, upper_only)
    if base and len(base.arrays["table"]):
        inherited |= {name: base.arrays[name] for name in DICTIONARY}
    model = _taught(recordings, options, upper_only, inherited, starter, chosen, on_progress)
    on_progress("Looking for counter-examples", 0, 1)
    if base:
        return with_counter_examples(combined(base, model), recordings, recordings)
    return with_counter_examples(model, [recording for recording in recordings if not recording.labels], recordings)


def _taught(
    recordings: Sequence[Recording],
    options: TrainOptions,
    upper_only: bool,
    arrays: Arrays,
    starter: Model,
    chosen: Hyperparameters,
    on_progress: OnProgress,
) -> Model:
    """The labelled gestures alone. `arrays` has the encoder, and the templates if they are not to be learnt."""
    on_progress("Finding the performances", 0, 1)
    rng = np.random.default_rng(options.seed)
    takes, chains = sort_into_chains(takes_of(recordings, upper_only), options.either_side, upper_only)
    windows, folds = _in_folds(windows_of(takes, chains), takes, recordings)
    if not any(window.performance for window in windows):
        raise ModelError("nobody is tracked during any label: check their times")
    names, durations = sorted({chain.gesture for chain in chains}), durations_of(windows, len(chains))
    joints = tuple(name for name in NITE.joints if is_upper(name) or not upper_only)
    described = Description("sss", tuple(Gesture(name, 0.5) for name in names), joints, FRAME_RATE)

    encoder_alone = extractor_of(Model(described, encoder_of(Model(described, arrays))))
    examples = list(examples_in(windows, chains, encoder_alone))
    negatives = negatives_of(starter)
    impostors = embedded(negatives, encoder_alone)
    if "floors" not in arrays:
        arrays |= learn_templates(rng, windows, chains, upper_only, chosen.templates)
    arrays |= {"table": _table(chains, names, options), "durations": durations}
    extractor = extractor_of(Model(described, arrays))
    weights = np.repeat(np.array([1, chosen.state_weight], np.float32), (len(arrays["floors"]), extractor.encoder.size))
    arrays |= learn_clip_map(rng, windows, chains, negatives if options.base else [], extractor, weights, chosen)
    samples = draw_samples(rng, windows, chains, negatives, extractor, chosen, on_progress)
    space = softmax.subspace_of(rng, samples.features, weights)

    def fitted(held_out: int) -> Model:
        on_progress("Fitting and cross-validating", held_out, folds.count + 1)
        rows, epochs = np.flatnonzero(samples.folds != held_out), _EPOCHS * (1 if held_out == folds.count else 0.5)
        linear = softmax.fit(rng, space, samples.classes, rows, 1 + durations.size, epochs)
        own = exemplar_arrays([each for each in examples if each.fold != held_out], names, impostors)
        if not chosen.rejection:
            own["bounds"][:] = UNBOUNDED
        return Model(described, arrays | own | quantised("", *_tempered(*linear, durations), space.mean))

    runs = [
        run
        for fold in range(folds.count * (folds.count > 1))
        for run in held_out_runs(fitted(fold), takes, windows, fold)
    ]
    calibration = calibrate(runs, names)
    thresholds = thresholds_for(runs, names, calibration)
    scores = scores_at(runs, names, calibration, thresholds)
    counts = Counter(each.gesture for take in takes for each in take.performances)
    gestures = tuple(
        expected(name, round(threshold, 3), counts[name], scores, either_side=name in options.either_side)
        for name, threshold in zip(names, thresholds.tolist(), strict=True)
    )
    how: dict[str, str | int | float] = {
        "validation": folds.how,
        "templates": len(arrays["floors"]),
        "seed": options.seed,
    }
    return Model(
        Description("sss", gestures, joints, FRAME_RATE, how),
        {**fitted(folds.count).arrays, "calibration": calibration, "usual_thresholds": thresholds},
    )


def _table(chains: Sequence[Chain], names: Sequence[str], options: TrainOptions) -> NDArray[np.int64]:
    """As the decoder has it. Someone who did not ask for either side has no use for one."""
    sides = (SIDES.index(chain.side if chain.gesture in options.either_side else None) for chain in chains)
    rows = [
        (names.index(chain.gesture), side, chain.cyclic, BEFORE - 1) for chain, side in zip(chains, sides, strict=True)
    ]
    return np.array(rows, np.int64)


def _in_folds(
    windows: list[Window], takes: Sequence[Take], recordings: Sequence[Recording]
) -> tuple[list[Window], Folds]:
    folds = folds_of(recordings, FOLDS)
    if folds.count > 1:
        return [replace(window, fold=folds.of[takes[window.take].recording]) for window in windows], folds
    counts = Counter(window.performance.gesture for window in windows if window.performance)
    count = min(FOLDS, max(counts.values(), default=0))
    if count < 2:
        return windows, Folds([], 1, "none, since no gesture has a second example")
    how = f"{count} folds of performances, which flatter it if one person made them"
    return in_folds_of_performances(windows, count), Folds([], count, how)


def _tempered(weights: Floats, bias: Floats, durations: Floats) -> tuple[Floats, Floats]:
    """As the decoder takes them. A short phase has few steps in which to make its case, so each counts more."""
    gain = np.log(_GAIN * (_USUAL_PHASE / durations.ravel()) ** 0.7)
    return np.float32(_TEMPER) * weights, (_TEMPER * (bias + gain)).astype(np.float32)
