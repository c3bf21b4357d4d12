"""scikit-learn estimators. `X` is a sequence of pre-cut clips, each a `Recording` of one performance."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from gestured.model_files import AnyModel, as_model
from gestured.training import Classifier, Joints, train
from gestured_drivers.recording import Label, Recording, gesture_name, gesture_name_fault, recordings_in
from gestured_drivers.skeleton import Floats
from gestured_models.body.attribution import performer_only
from gestured_models.errors import ModelError
from gestured_models.method import runtime_of
from gestured_models.training import clip_probabilities


class GestureClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Names each clip by one of gestured's methods. The parameters are those of `train`.

    After `fit`, `model_` is a model like any other: it can be saved, and the daemon can run it.
    """

    def __init__(
        self,
        method: str = "sss",
        *,
        either_side: Sequence[Any] = (),
        joints: Joints = "all",
        classifier: Classifier | None = None,
        seed: int = 0,
    ) -> None:
        self.method = method
        self.either_side = either_side
        self.joints = joints
        self.classifier = classifier
        self.seed = seed

    def fit(self, X: Iterable[Recording], y: ArrayLike) -> Self:
        clips, targets = recordings_in(X, "X"), column_or_1d(y)
        check_consistent_length(clips, targets)
        check_classification_targets(targets)
        self.classes_, indices = np.unique(targets, return_inverse=True)
        name_of = dict(zip(self.classes_.tolist(), _gesture_names(self.classes_.tolist()), strict=True))
        names = list(name_of.values())
        either_side = [self.either_side] if isinstance(self.either_side, str) else self.either_side
        self.model_ = train(
            [_labelled(clip, names[index]) for clip, index in zip(clips, indices, strict=True)],
            self.method,
            either_side=[name_of.get(each, str(each)) for each in either_side],
            joints=self.joints,
            classifier=self.classifier,
            seed=self.seed,
        )
        self._columns = [self.model_.gestures.index(name) for name in names]
        return self

    def predict_proba(self, X: Iterable[Recording]) -> NDArray[np.float64]:
        """(clips, classes) in the order of `classes_`."""
        check_is_fitted(self)
        rows = list(map(clip_probabilities(self.model_), recordings_in(X, "X")))
        probabilities = np.array(rows, np.float64).reshape(len(rows), len(self.classes_))[:, self._columns]
        return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))

    def predict(self, X: Iterable[Recording]) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])


def _gesture_names(classes: Sequence[object]) -> list[str]:
    """The classes themselves if they can name gestures, which -1 cannot."""
    names = [gesture_name(str(each)) for each in classes]
    usable = not any(map(gesture_name_fault, names)) and len({name.casefold() for name in names}) == len(names)
    return names if usable else [f"class_{index}" for index in range(len(names))]


def _labelled(clip: Recording, gesture: str) -> Recording:
    start = float(clip.times[0]) if len(clip) else 0.0
    return replace(performer_only(clip), labels=(Label(gesture, start, start + clip.seconds),), clip=True)


class SSSFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns each clip into one vector: the mean, minimum and maximum over time of a model's per-step features.

    By default they are the starter model's, so `fit` only learns their scale. With `method`, `fit` trains a model of
    that method on the clips and uses its features instead.
    """

    def __init__(self, model: AnyModel = "starter", *, method: str | None = None, seed: int = 0) -> None:
        self.model = model
        self.method = method
        self.seed = seed

    def fit(self, X: Iterable[Recording], y: ArrayLike | None = None) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Iterable[Recording], y: ArrayLike | None = None) -> Floats:
        clips = recordings_in(X, "X")
        if self.method is None:
            self.model_ = as_model(self.model)
        elif y is None:
            raise ModelError("with `method`, the features are learnt from labelled clips: give `y` too")
        else:
            self.model_ = GestureClassifier(self.method, seed=self.seed).fit(clips, y).model_
        pooled = self._pooled(clips)
        # A column that hardly varies in a few clips would be blown up in new ones, so each gets the mean variance too.
        variance = pooled.var(axis=0)
        self.mean_, self.scale_ = pooled.mean(axis=0), np.sqrt(variance + (variance.mean() or 1))
        return np.asarray((pooled - self.mean_) / self.scale_)

    def transform(self, X: Iterable[Recording]) -> Floats:
        """(clips, 3 × features), centred and scaled as in `fit`."""
        check_is_fitted(self)
        return np.asarray((self._pooled(recordings_in(X, "X")) - self.mean_) / self.scale_)

    def _pooled(self, clips: Sequence[Recording]) -> Floats:
        features_of, rows = runtime_of(self.model_.description.method).prepare_features(self.model_), []
        for index, clip in enumerate(clips):
            if not clip.tracks or not len(steps := features_of(performer_only(clip))):
                raise ModelError(f"{clip.name or f'clip {index}'} has nobody in it: leave it out")
            rows.append(np.concatenate([steps.mean(axis=0), steps.min(axis=0), steps.max(axis=0)]))
        return np.array(rows, np.float32)
