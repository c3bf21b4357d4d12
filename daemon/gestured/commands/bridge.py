from typing import Annotated

import typer
from typer import Option

from gestured.commands import _options as options

command = typer.Typer(help="Pass gestures on as OSC, WebSocket messages or key presses.", rich_markup_mode=None)


@command.command()
def osc(
    to: Annotated[str, Option(metavar="[HOST:]PORT", help="Where to send UDP.")] = "127.0.0.1:9000",
    topic: options.Topics = None,
    insecure: Annotated[bool, Option("--insecure", help="Allow sending beyond this machine.")] = False,
    connect: options.Connect = options.CONNECT,
    key: options.ClientKey = None,
    server_key: options.ServerKey = None,
) -> None:
    """For TouchDesigner, Max and Pure Data. Default topics: gesture, progress and body."""
    from gestured.bridges.osc import sender
    from gestured.client import subscribe
    from gestured.service.stopping import events_until_signalled

    send = sender(to, insecure)
    with subscribe(connect, topics=topic or ["gesture", "progress", "body"], key=key, server_key=server_key) as events:
        for event in events_until_signalled(events):
            send(event)


@command.command()
def websocket(
    port: options.Port = 7558,
    origin: Annotated[
        list[str] | None, Option(help="Let this site's pages connect, such as https://example.org. Repeatable.")
    ] = None,
    connect: options.Connect = options.CONNECT,
    key: options.ClientKey = None,
    server_key: options.ServerKey = None,
) -> None:
    """JSON, for browsers and Godot. A client chooses with ?topics=gesture,progress."""
    from gestured.bridges.web import serve_locally
    from gestured.bridges.websocket import bridge
    from gestured.client import Source

    serve_locally(bridge(Source(connect, key, server_key), origin or []), port, "WebSocket at ws://{}/")


@command.command()
def keys(
    press: Annotated[
        list[str] | None,
        Option("--map", metavar="GESTURE=KEY", help="Such as clap=space or sweep:left=ctrl+z. Repeatable."),
    ] = None,
    config: options.ConfigFile = None,
    connect: options.Connect = options.CONNECT,
    key: options.ClientKey = None,
    server_key: options.ServerKey = None,
) -> None:
    """Press a key for each gesture. --map, or [keys] in the configuration, says which."""
    from gestured.bridges.keys import Keyboard
    from gestured.client import subscribe
    from gestured.config import load_config
    from gestured.service.stopping import events_until_signalled

    flags = {f"keys__{gesture}": chord for gesture, _, chord in (pair.partition("=") for pair in press or ())}
    with (
        Keyboard(load_config(config, **flags).keys) as keyboard,
        subscribe(connect, key=key, server_key=server_key) as events,
    ):
        for event in events_until_signalled(events):
            keyboard.react(event)
