"""Kinect gestures as events. Names load on first use, so a subscriber pays for neither numpy nor numba."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gestured.client import subscribe as subscribe
    from gestured.estimators import GestureClassifier as GestureClassifier
    from gestured.estimators import SSSFeatures as SSSFeatures
    from gestured.evaluation.offline import detect as detect
    from gestured.evaluation.offline import evaluate as evaluate
    from gestured.evaluation.offline import features as features
    from gestured.model_files import load_model as load_model
    from gestured.model_files import save_model as save_model
    from gestured.training import cross_validate as cross_validate
    from gestured.training import train as train
    from gestured_drivers.errors import InputError as InputError
    from gestured_drivers.files import read_recording as read_recording
    from gestured_drivers.files import write_recording as write_recording
    from gestured_drivers.files.corpus import read_recordings as read_recordings
    from gestured_drivers.recording import Label as Label
    from gestured_drivers.recording import Recording as Recording
    from gestured_models.errors import ModelError as ModelError
    from gestured_models.recognizer import Recognizer as Recognizer

_NAMES = {
    "gestured.client": ["subscribe"],
    "gestured.estimators": ["GestureClassifier", "SSSFeatures"],
    "gestured.evaluation.offline": ["detect", "evaluate", "features"],
    "gestured.model_files": ["load_model", "save_model"],
    "gestured.training": ["cross_validate", "train"],
    "gestured_drivers.errors": ["InputError"],
    "gestured_drivers.files": ["read_recording", "write_recording"],
    "gestured_drivers.files.corpus": ["read_recordings"],
    "gestured_drivers.recording": ["Label", "Recording"],
    "gestured_models.errors": ["ModelError"],
    "gestured_models.recognizer": ["Recognizer"],
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
