"""What has to hold before a command writes a recording, so that no labels are lost or left on other frames."""

from pathlib import Path

from gestured_drivers.errors import InputError
from gestured_drivers.files import namesakes
from gestured_drivers.files.labels import labels_path


def require_room(out: Path, force: bool, *, keeps_labels: bool = False) -> None:
    """`keeps_labels` says that any labels beside `out` are already about the frames that it will hold."""
    out.absolute().parent.stat()
    replaces_labels = not keeps_labels and labels_path(out).exists()
    if replaces_labels:
        require_own_labels(out)
    if not force and (out.exists() or replaces_labels):
        raise InputError(f"{out if out.exists() else labels_path(out)} exists: choose another name, or add --force")


def require_own_labels(out: Path) -> None:
    if others := namesakes(out):
        raise InputError(
            f"{out} would share {labels_path(out).name} with {others[0].name}, but needs other labels: "
            "choose another name"
        )
