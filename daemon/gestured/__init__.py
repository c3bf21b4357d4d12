"""Kinect gestures as events. Names load on first use, so a subscriber pays for neither numpy nor numba."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gestured.client import subscribe
    from gestured_drivers.files import read_recording
    from gestured_models.model_file import load_model
    from gestured_models.recognizer import Recognizer

__all__ = ["Recognizer", "load_model", "read_recording", "subscribe"]

_HOMES = {
    "Recognizer": "gestured_models.recognizer",
    "load_model": "gestured_models.model_file",
    "read_recording": "gestured_drivers.files",
    "subscribe": "gestured.client",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
