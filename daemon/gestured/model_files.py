"""Loading and saving models by the names that users give them."""

from os import PathLike
from pathlib import Path
from typing import TypeAlias

from gestured.paths import STARTER_NAME, model_in_use
from gestured_drivers.files.saving import replacing
from gestured_models import model_file
from gestured_models.errors import ModelError
from gestured_models.model import Model

AnyModel: TypeAlias = Model | str | PathLike[str]  # a model, its file, or "starter"


def load_model(path: str | PathLike[str] = STARTER_NAME) -> Model:
    """The model in a file or, for the word `starter`, the starter model."""
    return model_file.load_model(model_in_use(path))


def save_model(model: Model, path: str | PathLike[str]) -> None:
    """Replaces the file in one step, so a daemon that watches it never sees half of it."""
    if not isinstance(model, Model):
        raise ModelError(f"`model` is a {type(model).__name__}: give a model first, then the path")
    require_own_name(path)
    contents = model_file.encode_model(model)
    if len(contents) > model_file.MAX_BYTES:
        raise ModelError(f"the model is over {model_file.MAX_BYTES / 1e6:g} MB, too large to load: train it on less")
    with replacing(Path(path)) as file:
        file.write(contents)


def require_own_name(path: str | PathLike[str]) -> None:
    if Path(path) == Path(STARTER_NAME):
        raise ModelError(f"the name {STARTER_NAME} always means the starter model: call the file my.model, for example")


def as_model(model: AnyModel) -> Model:
    if not isinstance(model, Model | str | PathLike):
        raise ModelError(f"`model` is a {type(model).__name__}: give a model, its file, or 'starter'")
    return model if isinstance(model, Model) else load_model(model)
