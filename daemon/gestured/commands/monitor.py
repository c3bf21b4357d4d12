from pathlib import Path
from typing import Annotated

from typer import Argument

from gestured.commands import _options as options


def command(
    recordings: Annotated[
        list[Path] | None, Argument(help="Recordings, or folders of them, to label.", show_default=False)
    ] = None,
    port: options.Port = 7559,
    model: options.ModelFile = None,
    connect: options.Connect = options.CONNECT,
    key: options.ClientKey = None,
    server_key: options.ServerKey = None,
) -> None:
    """Serve a page that shows what the daemon sees, teaches gestures, and labels recordings."""
    from gestured.bridges.web import serve_locally
    from gestured.client import Source
    from gestured.monitor.app import monitor
    from gestured_drivers.files.corpus import find_recordings

    entries = find_recordings(recordings or [])
    serve_locally(
        monitor(Source(connect, key, server_key), entries, model),
        port,
        "Monitor: http://{}/" + "#recordings" * bool(entries),
    )
