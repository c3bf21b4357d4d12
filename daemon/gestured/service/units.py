"""The systemd units that come with gestured, fitted to this installation."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from gestured_drivers.errors import InputError
from gestured_drivers.vision import weights

_PACKAGE = Path(__file__).resolve().parents[1]
# In a wheel they are inside the package; in a checkout, at its top.
UNITS = next(filter(Path.is_dir, (_PACKAGE / "systemd_files", _PACKAGE.parents[1] / "systemd")), _PACKAGE)
UDEV_RULES = UNITS / "60-gestured-kinect.rules"
SYSTEM_WEIGHTS = Path("/usr/local/share/gestured/pose")  # a system service sees no user's cache

_HIDDEN = ("/home", "/root", "/run/user", "/tmp", "/var/tmp")  # from a system service
_KEPT_FOLDERS = ("NITE2_REDIST", "NITE2_REDIST64", "OPENNI2_REDIST", "OPENNI2_REDIST64")
_KEPT_FOLDERS_OF_A_USER = ("GESTURED_HOME", weights.VARIABLE)
_KEPT_CHOICES = ("LIBFREENECT2_PIPELINE",)

# How a bridge's unit differs from the daemon's. None takes a setting out.
_BRIDGE = {
    **dict.fromkeys(("ExecReload", "WatchdogSec", "StateDirectory", "CacheDirectory", "Environment")),
    **dict.fromkeys(("SupplementaryGroups", "DeviceAllow")),
    "KillMode": None,  # so that the child which releases held keys has time to do so
    "Type": "exec",
    "After": "gestured.service",  # and not Requires, since a bridge outlasts a restart of the daemon
    "Restart": "always",
}
# Without a desktop these exit with status 2, and should try again.
_ON_THE_DESKTOP = {
    "After": "gestured.service graphical-session.target\nPartOf=graphical-session.target",
    "RestartPreventExitStatus": None,
    "RestartSec": "5",
    "WantedBy": "graphical-session.target",
}
DESKTOP_BRIDGES = ("keys", "mouse")


def units_folder(system: bool) -> Path:
    for_the_user = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd/user")
    return Path("/etc/systemd/system") if system else for_the_user


def daemon_unit(system: bool, weights_folder: Path | None = None) -> str:
    """With those of this process's variables that the sensors need."""
    kept = (*_KEPT_FOLDERS, *(() if system else _KEPT_FOLDERS_OF_A_USER))
    folders = {name: Path(os.environ[name]).absolute() for name in kept if os.environ.get(name)}
    if weights_folder:
        folders[weights.VARIABLE] = weights_folder.absolute()
    variables = {**folders, **{name: os.environ[name] for name in _KEPT_CHOICES if os.environ.get(name)}}
    lines = [f"Environment={_quoted(f'{name}={value}')}" for name, value in variables.items()]
    return _changed(_template(system), {"ExecStart": _start(["run"], system, [*folders.values()], lines)})


def bridge_unit(system: bool, kind: str, arguments: Sequence[str], files: Sequence[Path]) -> str:
    """`files` are those that the arguments name."""
    if system and kind in DESKTOP_BRIDGES:
        raise InputError(f"the {kind} bridge needs your desktop: install it with --user, and without sudo")
    changes = _BRIDGE | (_ON_THE_DESKTOP if kind in DESKTOP_BRIDGES else {})
    changes |= {
        "Description": f"gestured's {kind} bridge",
        "ExecStart": _start(["bridge", kind, *arguments], system, files),
    }
    text = _changed(re.sub(r"(?m)^#.*\n", "", _template(system)), changes)
    home = None if system else os.environ.get("GESTURED_HOME")  # it holds the configuration, with [keys]
    setting = f"Environment={_quoted(f'GESTURED_HOME={Path(home).absolute()}')}\n" if home else ""
    return text.replace("[Service]\n", f"[Service]\n{setting}")


def _template(system: bool) -> str:
    return (UNITS / ("gestured.service" if system else "user/gestured.service")).read_text("utf-8")


def _changed(unit: str, changes: Mapping[str, str | None]) -> str:
    def change(setting: re.Match[str]) -> str:
        value = changes.get(setting[1], setting[2])
        return "" if value is None else f"{setting[1]}={value}\n"

    return re.sub(r"(?m)^(\w+)=(.*)\n", change, unit)


def _start(arguments: Sequence[str], system: bool, needed: Sequence[Path], more: Sequence[str] = ()) -> str:
    """The value of ExecStart, and after it the settings that let a system service see what it needs."""
    if re.search(r"""["'\\$]""", sys.executable):
        raise InputError(f"systemd cannot run {sys.executable!r}: install gestured under a path without \" ' \\ or $")
    words = (word if re.fullmatch(r"[\w=:/.,+-]+", word, re.ASCII) else _quoted(word) for word in arguments)
    lines = [f"{_quoted(sys.executable)} -P -m gestured {' '.join(words).replace('$', '$$')}", *more]
    if system:
        paths = sorted({Path(sys.prefix), Path(sys.base_prefix), _PACKAGE.parents[1], *needed})
        lines += [f"BindReadOnlyPaths={_quoted(path)}" for path in paths if any(map(path.is_relative_to, _HIDDEN))]
    return "\n".join(lines)


def _quoted(word: object) -> str:
    if not str(word).isprintable():  # a line break would start a setting of its own; other bytes are not UTF-8
        raise InputError(f"a unit cannot hold {str(word)!r}: use a name with printable characters only")
    return '"' + re.sub(r'(["\\])', r"\\\1", str(word)).replace("%", "%%") + '"'
