"""What a recognition method provides, and the table of methods."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Literal, NamedTuple, Protocol, TypeAlias, cast

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import Floats, Layout, Seconds
from gestured_models.errors import ModelError
from gestured_models.model import Model

Side: TypeAlias = Literal["left", "right", "both"]
OnProgress: TypeAlias = Callable[[str, int, int], None]  # stage, steps done, steps in all

# Each package has a `runtime` module, which never imports scikit-learn, and a `training` module.
METHODS = {"sss": "sss", "sss-paper": "sss_paper", "action-graphs": "action_graphs"}


@dataclass(frozen=True)
class TrainOptions:
    """A method refuses an option that it cannot honour."""

    method: str = "sss"
    joints: Literal["all", "upper"] = "all"
    either_side: frozenset[str] = frozenset()  # gestures whose mirror image counts too
    classifier: Literal["hinge-l2", "squared-l2", "squared-l21"] | None = None  # sss-paper
    base: Model | None = None  # keep this model's gestures beside the new ones
    seed: int = 0


class Firing(NamedTuple):
    """A gesture found by a stream."""

    row: int  # of the frames just given
    gesture: int
    confidence: float
    side: Side | None
    start: float  # seconds, on the frames' clock


class Stream(Protocol):
    """One body's recogniser state."""

    @property
    def scores(self) -> Floats:
        """(gestures,) the confidence, 0..1, as of the latest frame."""

    @property
    def progress(self) -> Floats:
        """(gestures,) 0..1 for one that is under way, otherwise 0."""

    def advance(self, times: Seconds, positions: Floats, confidence: Floats) -> list[Firing]:
        """Takes (rows,), (rows, joints, 3) and (rows, joints). How they are cut into calls changes nothing."""


class Runtime(Protocol):
    """A method's `runtime` module."""

    def prepare(self, model: Model, thresholds: Floats) -> Callable[[Layout], Stream]:
        """A maker of streams. Raises ModelError if the model's arrays do not fit together."""

    def prepare_classifier(self, model: Model) -> Callable[[Recording], Floats | None]:
        """From a pre-cut clip of one body to (gestures,) probabilities, or None if nobody is in it."""

    def prepare_features(self, model: Model) -> Callable[[Recording], Floats]:
        """From a recording of one body to (steps, features): what the classifier reads at each step."""


class Training(Protocol):
    """A method's `training` module."""

    def train(self, recordings: Sequence[Recording], options: TrainOptions, on_progress: OnProgress) -> Model:
        """Each recording is labelled and has exactly one track."""


def runtime_of(method: str) -> Runtime:
    return cast(Runtime, _module(method, "runtime"))


def training_of(method: str) -> Training:
    return cast(Training, _module(method, "training"))


def _module(method: str, part: str) -> object:
    if method not in METHODS:
        raise ModelError(f"there is no method {method!r}: choose one of {', '.join(METHODS)}")
    return import_module(f"gestured_models.methods.{METHODS[method]}.{part}")
