"""Training and cross-validation, as Python users and the commands call them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, Literal, TypeAlias, get_args

import msgspec

from gestured.evaluation.offline import Examiner
from gestured.model_files import AnyModel, as_model
from gestured_drivers.files.corpus import People, of_people
from gestured_drivers.recording import Recording, gesture_name, recordings_in
from gestured_models import training
from gestured_models.errors import ModelError
from gestured_models.evaluation.cross_validation import Folds, by_person, expected, folds_of
from gestured_models.evaluation.scoring import Scores
from gestured_models.method import OnProgress, TrainOptions
from gestured_models.model import Model
from gestured_models.recognizer import Recognizer

Joints: TypeAlias = Literal["all", "upper"]
Classifier: TypeAlias = Literal["hinge-l2", "squared-l2", "squared-l21"]
FoldCount: TypeAlias = int | Literal["people"]


def train(
    recordings: Iterable[Recording],
    method: str = "sss",
    *,
    people: People | None = None,
    either_side: str | Iterable[str] = (),
    joints: Joints = "all",
    add_to: AnyModel | None = None,
    classifier: Classifier | None = None,
    folds: FoldCount | None = None,
    seed: int = 0,
    on_progress: OnProgress = training.silently,
) -> Model:
    """A model of the gestures in labelled recordings. The keywords are the options of `gestured train`.

    Each gesture's expected precision and recall come from the method's own quick cross-validation or, with `folds`,
    from `cross_validate`. `on_progress` is called with a stage's name, its steps done and its steps in all.
    """
    recordings = of_people(recordings_in(recordings), people)
    options = _options(method, either_side, joints, add_to, classifier, seed)
    chosen = None if folds is None else _folds(recordings, folds)
    model = training.train(recordings, options, on_progress)
    if chosen is None:
        return model
    scores, about = _held_out_scores(recordings, chosen, options, on_progress), model.description
    gestures = tuple(
        expected(each.name, each.threshold, each.examples, scores, either_side=each.either_side)
        if each.name in scores.span and scores.span[each.name].labels
        else each
        for each in about.gestures
    )
    how = about.training | {"validation": chosen.how}
    return Model(msgspec.structs.replace(about, gestures=gestures, training=how), model.arrays)


def cross_validate(recordings: Iterable[Recording], folds: FoldCount = 5, **options: Any) -> Scores:
    """The scores of each recording under a model that was trained without its fold. `options` are those of `train`.

    A fold holds whole people where they are known. `folds="people"` leaves out one person at a time.
    """
    recordings = of_people(recordings_in(recordings), options.pop("people", None))
    on_progress = options.pop("on_progress", training.silently)
    return _held_out_scores(recordings, _folds(recordings, folds), _options(**options), on_progress)


def _options(
    method: str = "sss",
    either_side: str | Iterable[str] = (),
    joints: Joints = "all",
    add_to: AnyModel | None = None,
    classifier: Classifier | None = None,
    seed: int = 0,
) -> TrainOptions:
    if joints not in get_args(Joints):
        raise ModelError(f"`joints` is {joints!r}: choose one of {', '.join(get_args(Joints))}")
    if classifier not in (None, *get_args(Classifier)):
        raise ModelError(f"`classifier` is {classifier!r}: choose one of {', '.join(get_args(Classifier))}")
    if not isinstance(seed, Integral) or seed < 0:
        raise ModelError(f"`seed` is {seed!r}: give a whole number from 0")
    return TrainOptions(
        method=method,
        joints=joints,
        either_side=frozenset([either_side] if isinstance(either_side, str) else either_side),
        classifier=classifier,
        base=None if add_to is None else as_model(add_to),
        seed=int(seed),
    )


def _folds(recordings: Sequence[Recording], folds: FoldCount) -> Folds:
    if folds != "people" and not (isinstance(folds, Integral) and int(folds) > 1):
        raise ModelError(f"`folds` is {folds!r}: give a number from 2, or `folds='people'` to leave out each in turn")
    if folds == "people" and not by_person(recordings):
        raise ModelError(
            "`folds='people'` needs each gesture from at least two people, and the person of every recording: "
            "name the files like wave_p03.csv"
        )
    chosen = folds_of(recordings, len(recordings) if folds == "people" else int(folds))
    if chosen.count < 2:
        raise ModelError("`folds` needs a gesture with a second recording: record more")
    return chosen


def _held_out_scores(
    recordings: Sequence[Recording], folds: Folds, options: TrainOptions, on_progress: OnProgress
) -> Scores:
    scores = Scores()
    for fold in range(folds.count):
        on_progress("Training without each fold", fold, folds.count)
        taught = [each for each, own in zip(recordings, folds.of, strict=True) if own != fold]
        tested = [each for each, own in zip(recordings, folds.of, strict=True) if own == fold]
        names = {label.gesture for each in taught for label in each.labels or ()}
        either_side = names & set(map(gesture_name, options.either_side))  # a rare gesture may be in this fold alone
        examiner = Examiner([Recognizer(training.train(taught, replace(options, either_side=frozenset(either_side))))])
        for recording in tested:
            examiner.trial(recording).add_to(scores)
    return scores
