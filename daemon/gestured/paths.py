"""Where a user's files live. GESTURED_HOME puts them all in one folder."""

import os
from pathlib import Path

import platformdirs

_FOLDERS = platformdirs.PlatformDirs("gestured", appauthor=False)
SYSTEM_CONFIG = Path("/etc/gestured/gestured.toml")


def config_folder() -> Path:
    return Path(os.environ.get("GESTURED_HOME") or _FOLDERS.user_config_dir)


def config_file() -> Path:
    return config_folder() / "gestured.toml"


def library_folder() -> Path:
    return Path(os.environ.get("GESTURED_HOME") or _FOLDERS.user_data_dir) / "library"


def library_model() -> Path:
    """The starter gestures and the taught ones. It exists once something has been taught."""
    return library_folder() / "library.model"


def model_in_use(chosen: Path | None) -> Path:
    from gestured_models.model_file import STARTER

    return chosen or (library_model() if library_model().exists() else STARTER)
