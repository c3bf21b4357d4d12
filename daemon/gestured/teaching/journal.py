"""Changes several files of a folder at once, all or nothing, even if the process is killed half way.

The whole change is first saved as one file, the journal. From then on it has happened: whoever finds the journal
finishes the work. The caller holds the folder's lock.
"""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, TypeAlias, TypeVar

import msgspec

from gestured_drivers.errors import InputError
from gestured_drivers.files.saving import replacing

PRIVATE_FOLDER, PRIVATE_FILE = 0o700, 0o600
_JOURNAL = "journal"

# A relative path that cannot lead out of the folder.
_Inside: TypeAlias = Annotated[str, msgspec.Meta(pattern=r"^(?![/\\]|\w:)(?!(.*[/\\])?\.\.([/\\]|$))")]
Changes: TypeAlias = dict[_Inside, bytes | None]  # each file's new bytes, or None to delete it
Stored = TypeVar("Stored")


def commit(folder: Path, changes: Changes) -> None:
    write_private(folder / _JOURNAL, msgspec.msgpack.encode(changes))
    finish(folder)


def is_unfinished(folder: Path) -> bool:
    return (folder / _JOURNAL).exists()


def finish(folder: Path) -> None:
    """Carries out the journal, if there is one. Doing part of it twice does no harm."""
    if is_unfinished(folder):
        apply(folder, read_stored(folder / _JOURNAL, Changes))
        (folder / _JOURNAL).unlink()


def apply(folder: Path, changes: Changes) -> None:
    for name, data in changes.items():
        path = folder / name
        if data is not None:
            write_private(path, data)
            continue
        path.unlink(missing_ok=True)
        if path.parent != folder:
            with suppress(OSError):  # it still holds other files
                path.parent.rmdir()


def write_private(path: Path, data: bytes) -> None:
    path.parent.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(data)
    path.chmod(PRIVATE_FILE)


def read_stored(path: Path, kind: type[Stored]) -> Stored:
    try:
        return msgspec.msgpack.decode(path.read_bytes(), type=kind)
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is damaged ({error}): delete it") from error
