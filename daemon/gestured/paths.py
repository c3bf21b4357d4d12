"""Where a user's files live. GESTURED_HOME puts them all in one folder."""

import os
from pathlib import Path

import platformdirs

_FOLDERS = platformdirs.PlatformDirs("gestured", appauthor=False)
SYSTEM_CONFIG = Path("/etc/gestured/gestured.toml")
STARTER_NAME = "starter"  # accepted wherever a model is named


def config_folder() -> Path:
    return Path(os.environ.get("GESTURED_HOME") or _FOLDERS.user_config_dir)


def config_file() -> Path:
    return config_folder() / "gestured.toml"


def library_folder() -> Path:
    return Path(os.environ.get("GESTURED_HOME") or _FOLDERS.user_data_dir) / "library"


def library_model() -> Path:
    """The starter gestures and the taught ones. It exists once something has been taught."""
    return library_folder() / "library.model"


def model_in_use(chosen: str | os.PathLike[str] | None) -> Path:
    """The file that was named, the starter model for the word `starter`, or by default the library's model."""
    from gestured_models.model_file import STARTER

    if chosen is None:
        return library_model() if library_model().exists() else STARTER
    return STARTER if os.fspath(chosen) == STARTER_NAME else Path(chosen)
