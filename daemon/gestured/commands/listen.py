from typing import Annotated

from typer import Option

from gestured.commands import _options as options


def command(
    connect: options.Connect = options.CONNECT,
    json: options.Json = False,
    topic: options.Topics = None,
    gesture: Annotated[list[str] | None, Option(help="Only this gesture. Repeatable.")] = None,
    pose: Annotated[list[str] | None, Option(help="Only this pose. Repeatable.")] = None,
    until_stopped: Annotated[bool, Option("--until-stopped", help="Exit when the daemon does.")] = False,
    key: options.ClientKey = None,
    server_key: options.ServerKey = None,
) -> None:
    """Print a running daemon's gestures, or its other events."""
    import logging

    from gestured.client import Source
    from gestured.commands._formatting import event_line
    from gestured.service.stopping import events_until_signalled

    source = Source(connect, key, server_key)
    with source.subscribe(*topic or (), gestures=gesture, poses=pose, until_stopped=until_stopped) as events:
        logging.getLogger(__name__).info("Listening to %s", connect)
        for event in events_until_signalled(events):
            options.print_json(event) if json else print(event_line(event))
