import shlex
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from gestured.commands import _options as options

command = typer.Typer(help="Run the daemon as a systemd service.", rich_markup_mode=None)


@command.command()
def install(
    system: Annotated[
        bool, Option("--system/--user", help="For the machine, from boot; or for you, from logon.")
    ] = False,
    folder: Annotated[Path | None, Option(help="Write the unit here, not where systemd looks.")] = None,
    force: options.Force = False,
) -> None:
    """Write a unit with the paths of this installation."""
    from gestured.service.units import UNITS, install_unit

    path = install_unit(system, folder, force)
    control = "sudo systemctl" if system else "systemctl --user"
    print(f"Wrote {path}. Start it with:\n  {control} daemon-reload\n  {control} enable --now gestured")
    print(f"For a sensor on USB:\n  sudo cp {shlex.quote(str(UNITS / '60-gestured-kinect.rules'))} /etc/udev/rules.d")
    print(f"An example configuration is {UNITS / 'gestured.toml'}")
