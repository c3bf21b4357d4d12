"""A trained model, whatever its method. Importing this needs neither numba nor scikit-learn."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
from numpy.typing import NDArray

from gestured_models.errors import ModelError

MAX_GESTURES = 250
Arrays = dict[str, NDArray[Any]]


class Gesture(msgspec.Struct, frozen=True):
    """One gesture of a model, and what cross-validation expects of it."""

    name: str
    threshold: float  # the confidence, 0..1, at which it fires at the default sensitivity
    examples: int = 0
    either_side: bool = False
    precision: float | None = None  # None where there were too few examples to hold any out
    recall: float | None = None
    confused_with: dict[str, float] = {}  # the share of its performances taken for each other gesture


class Description(msgspec.Struct, frozen=True):
    """Everything about a model but its arrays."""

    method: str
    gestures: tuple[Gesture, ...]
    joints: tuple[str, ...]  # those that it reads
    frame_rate: float  # Hz; other rates are resampled to it
    training: dict[str, str | int | float] = {}  # how it was trained, for people to read
    parameters: dict[str, str | int | float] = {}  # the method's own
    poses: dict[str, dict[str, tuple[float, float]]] = {}  # taught poses, as the range of each measure


@dataclass(frozen=True, eq=False)
class Model:
    description: Description
    arrays: Mapping[str, NDArray[Any]]  # the method's own

    @property
    def gestures(self) -> tuple[str, ...]:
        """Their names."""
        return tuple(gesture.name for gesture in self.description.gestures)

    def array(self, name: str, dtype: str, *shape: int | None, below: int | None = None) -> NDArray[Any]:
        """Kernels trust their input, so this checks the type, the shape, and that indices lie `below` a size."""
        array = self.arrays.get(name)
        self.require(
            array is not None
            and array.dtype == dtype
            and array.ndim == len(shape)
            and all(wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True))
            and (below is None or bool(((array >= 0) & (array < below)).all())),
            name,
        )
        return self.arrays[name]

    @staticmethod
    def require(sound: object, part: str) -> None:
        if not sound:
            raise ModelError(f"the model is damaged (its {part} do not fit the rest): train it again")
