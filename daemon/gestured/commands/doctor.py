from typing import Annotated

import typer
from typer import Option

from gestured.commands import _options as options


def command(
    config: options.ConfigFile = None,
    driver: options.DriverName = None,
    source: options.Sources = None,
    mirror: Annotated[bool | None, Option(help="The sensor has left and right swapped.")] = None,
    wait: Annotated[float, Option(min=0, help="Seconds to wait for the sensor, and for a raised hand.")] = 25,
) -> None:
    """Check the sensor and its software, and say how to fix what is wrong. Stop the daemon first."""
    from gestured.config import load_config
    from gestured.service.doctor import examine

    faults = 0
    for finding in examine(
        load_config(config, driver__name=driver, driver__source=source, driver__mirror=mirror).driver, wait, print
    ):
        faults += finding.fine is False
        mark = {True: "ok", False: "FAULT", None: "n/a"}[finding.fine]
        print(f"{mark:<6}{finding.what:<20}{finding.detail}".rstrip())
    raise typer.Exit(1 if faults else 0)
