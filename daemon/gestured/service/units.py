"""The systemd units that come with gestured, fitted to this installation."""

import os
import re
import sys
from pathlib import Path

from gestured_drivers.errors import InputError
from gestured_drivers.files.saving import replacing

_HERE = Path(__file__).resolve().parents[1]
# In a wheel they are inside the package; in a checkout, at its top.
UNITS = next(filter(Path.is_dir, (_HERE / "systemd_files", _HERE.parents[1] / "systemd")), _HERE)
_HIDDEN = ("/home", "/root", "/run/user", "/tmp", "/var/tmp")  # from a system service


def _quoted(word: object) -> str:
    if not str(word).isprintable():  # a line break would start a setting of its own; other bytes are not UTF-8
        raise InputError(f"a unit cannot hold {str(word)!r}: use a name with printable characters only")
    return '"' + re.sub(r'(["\\])', r"\\\1", str(word)).replace("%", "%%") + '"'


def unit_text(system: bool) -> str:
    text = (UNITS / ("gestured.service" if system else "user/gestured.service")).read_text("utf-8")
    lines = [f"ExecStart={_quoted(sys.executable)} -P -m gestured run"]
    kept = ("NITE2_REDIST", "NITE2_REDIST64", "OPENNI2_REDIST", "OPENNI2_REDIST64", *["GESTURED_HOME"] * (not system))
    lines += [f"Environment={_quoted(f'{name}={os.environ[name]}')}" for name in kept if name in os.environ]
    if system:  # let the service see this Python and this gestured, wherever they are
        needed = {
            sys.prefix,
            sys.base_prefix,
            str(_HERE.parents[1]),
            *(os.environ[name] for name in kept if name in os.environ),
        }
        lines += [f"BindReadOnlyPaths={_quoted(path)}" for path in sorted(needed) if path.startswith(_HIDDEN)]
    return re.sub("(?m)^ExecStart=.*$", lambda _: "\n".join(lines), text)


def install_unit(system: bool, folder: Path | None, overwrite: bool) -> Path:
    if sys.platform != "linux":
        raise InputError(
            "systemd is for Linux: on Windows, start gestured at logon with the Task Scheduler (docs/service.md)"
        )
    for_the_user = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd/user")
    path = (folder or (Path("/etc/systemd/system") if system else for_the_user)) / "gestured.service"
    text = unit_text(system).encode()
    if path.exists() and path.read_bytes() != text and not overwrite:
        raise InputError(f"{path} exists and differs: add --force to replace it")
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(text)
    return path
