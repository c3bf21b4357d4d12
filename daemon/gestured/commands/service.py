import os
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from gestured.commands import _options as options
from gestured_drivers.errors import InputError

command = typer.Typer(help="Start the daemon, or a bridge, at boot or at logon.", rich_markup_mode=None)


@command.command()
def install(
    arguments: Annotated[
        list[str] | None, Argument(metavar="[-- OPTION...]", help="The bridge's own options.", show_default=False)
    ] = None,
    system: Annotated[
        bool, Option("--system/--user", help="For the machine, from boot; or for you, from logon.")
    ] = False,
    bridge: Annotated[
        str | None, Option(metavar="KIND", help="Install this bridge instead: keys, mouse, osc or websocket.")
    ] = None,
    folder: Annotated[Path | None, Option(help="Only write the files, in this folder.")] = None,
    force: options.Force = False,
) -> None:
    """Write a systemd unit, or on Windows a scheduled task, with the paths of this installation."""
    if arguments and not bridge:
        raise InputError("only a bridge takes options here: put the daemon's in its configuration file")
    words, files = _checked_for_bridge(bridge, arguments or []) if bridge else ([], [])
    name = f"gestured-{bridge}" if bridge else "gestured"
    if sys.platform == "win32":
        _install_task(name, ["bridge", bridge, *words] if bridge else ["run"], system, folder, force)
    elif sys.platform == "linux":
        from gestured.service import units

        path = (folder or units.units_folder(system)) / f"{name}.service"
        if bridge:
            _write(path, units.bridge_unit(system, bridge, words, files).encode(), force)
        else:
            _write_daemon_unit(path, system, folder / "pose" if folder else units.SYSTEM_WEIGHTS, force)
        control = "sudo systemctl" if system else "systemctl --user"
        print(f"Wrote {path}. Start it with:\n  {control} daemon-reload\n  {control} enable --now {name}")
        if not bridge:
            print(f"For a sensor on USB:\n  sudo cp {shlex.quote(str(units.UDEV_RULES))} /etc/udev/rules.d")
            print(f"An example configuration is {units.UNITS / 'gestured.toml'}")
    else:
        raise InputError("this needs systemd or Windows: here, have your system start `gestured run`")


def _checked_for_bridge(kind: str, arguments: list[str]) -> tuple[list[str], list[Path]]:
    """The arguments with their paths made absolute, since a service starts elsewhere; and those paths."""
    from gestured.bridges.keymap import KeyMap
    from gestured.commands import bridge
    from gestured.config import load_config

    bridges = typer.main.get_group(bridge.command).commands
    if kind not in bridges:
        raise InputError(f"there is no bridge {kind!r}: choose one of {', '.join(sorted(bridges))}")
    given = bridges[kind].make_context(kind, list(arguments)).params
    if kind == "keys":
        KeyMap(load_config(given["config"]).keys, given["press"] or [])
    flags = [option.opts[0] for option in bridges[kind].params if isinstance(given[option.name or ""], Path)]
    words = [part for word in arguments for part in (word.split("=", 1) if word.startswith("--") else [word])]
    files = {at + 1: Path(words[at + 1]).absolute() for at, word in enumerate(words) if word in flags}
    for file in files.values():
        file.stat()
    return [str(files.get(at, word)) for at, word in enumerate(words)], list(files.values())


def _write_daemon_unit(path: Path, system: bool, shared: Path, force: bool) -> None:
    """A system service gets the pose model now, since it cannot read a user's copy."""
    from gestured.service.units import daemon_unit
    from gestured_drivers.vision import weights

    shares = system and weights.has_packages()
    text = daemon_unit(system, shared if shares else None)
    found = weights.load_weights() if shares else {}
    _write(path, text.encode(), force)
    if shares:
        os.umask(0o022)  # the service's own user has to read them
        weights.store_weights(found, shared)


def _install_task(name: str, arguments: list[str], system: bool, folder: Path | None, force: bool) -> None:
    from gestured.paths import config_folder
    from gestured.service.logon_task import register_task, task_definition

    if system:
        raise InputError("on Windows, sensors and keys need someone who is logged on: leave out --system")
    path = (folder or config_folder()) / f"{name}.xml"
    _write(path, task_definition(arguments), force)
    if folder:
        print(f"Wrote {path}, to import in the Task Scheduler.")
    else:
        register_task(path)
        print(f"The task {name} starts when you log on. Start it now with:\n  schtasks /run /tn {name}")


def _write(path: Path, content: bytes, force: bool) -> None:
    from gestured_drivers.files.saving import replacing

    if path.exists() and path.read_bytes() != content and not force:
        raise InputError(f"{path} exists and differs: add --force to replace it")
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(content)
