from typing import Annotated, Literal

import typer
from typer import Option

from gestured.commands import _options as options

command = typer.Typer(help="Pass events on as keys, mouse movement, OSC or WebSocket.", rich_markup_mode=None)


@command.command()
def keys(
    press: Annotated[
        list[str] | None,
        Option(
            "--map",
            metavar="NAME=KEYS",
            help="Such as clap=space, kick:left=ctrl+z, lean_left=hold:a or player2.jump=up. Repeatable.",
        ),
    ] = None,
    config: options.ConfigFile = None,
    connect: options.Connect = options.CONNECT,
    key: options.ClientKey = None,
    server_key: options.ServerKey = None,
) -> None:
    """Press keys for gestures, and hold keys during poses. --map, or [keys] in the configuration, says which."""
    from gestured.bridges.keymap import KeyMap
    from gestured.bridges.keys import press_keys
    from gestured.client import Source
    from gestured.config import load_config

    press_keys(Source(connect, key, server_key), KeyMap(load_config(config).keys, press or []))


@command.command()
def mouse(
    click: Annotated[
        Literal["push", "grip", "dwell", "none"],
        Option(help="Push the hand at the screen, close it (which also drags), or hold it still."),
    ] = "push",
    hand: Annotated[Literal["either", "left", "right"], Option(help="The hand that points.")] = "either",
    player: Annotated[int | None, Option(min=1, help="Default: the first player who lifts a hand.")] = None,
    dwell: Annotated[float, Option(min=0.2, max=10, help="Seconds to hold still, with --click dwell.")] = 1.0,
    area: Annotated[
        str | None, Option(metavar="WxH+X+Y", help="The pixels that the hand covers. Default: the screen.")
    ] = None,
    connect: options.Connect = options.CONNECT,
    key: options.ClientKey = None,
    server_key: options.ServerKey = None,
) -> None:
    """Move the cursor with a hand, and click."""
    from gestured.bridges.mouse import move_mouse
    from gestured.bridges.pointing import Pointing
    from gestured.client import Source

    move_mouse(Source(connect, key, server_key), Pointing(click, hand, player, dwell), area)


@command.command()
def osc(
    to: Annotated[str, Option(metavar="[HOST:]PORT", help="Where to send UDP.")] = "127.0.0.1:9000",
    topic: options.Topics = None,
    insecure: Annotated[bool, Option("--insecure", help="Allow sending beyond this machine.")] = False,
    connect: options.Connect = options.CONNECT,
    key: options.ClientKey = None,
    server_key: options.ServerKey = None,
) -> None:
    """For TouchDesigner, Max and Pure Data. By default, all topics but status and those sent every frame."""
    from gestured.bridges.osc import DEFAULT_TOPICS, send_osc
    from gestured.client import Source

    send_osc(Source(connect, key, server_key), topic or DEFAULT_TOPICS, to, insecure)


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
    """JSON, for browsers, Unity and Godot. A client chooses with ?topics=gesture,pose."""
    from gestured.bridges.web import serve_locally
    from gestured.bridges.websocket import bridge
    from gestured.client import Source

    serve_locally(bridge(Source(connect, key, server_key), origin or []), port, "WebSocket at ws://{}/")
