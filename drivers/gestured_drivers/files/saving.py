"""Replacing a file so that a reader, or a crash, finds the old one or the new one and never half of either."""

import os
import secrets
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` if the block ends without an error.

    A symbolic link is followed, and the old file's permissions are kept.
    """
    if path.exists() and not path.is_file():  # a device or a pipe is written to, and a folder refuses
        with path.open("wb") as file:
            yield file
        return
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with scratch.open("xb") as file:
            if target.exists():
                _copy_permissions(target.stat(), scratch)
            yield file
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(target)
    except OSError as error:
        if error.filename == str(scratch):
            error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            scratch.unlink()


def _copy_permissions(old: os.stat_result, new: Path) -> None:
    if sys.platform != "win32":
        with suppress(PermissionError):  # only root may give a file away
            os.chown(new, old.st_uid, old.st_gid)
    new.chmod(stat.S_IMODE(old.st_mode))
