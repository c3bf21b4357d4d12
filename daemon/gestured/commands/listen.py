from collections.abc import Mapping
from typing import Annotated

from typer import Option

from gestured.commands import _options as options
from gestured.events import (
    KINDS,
    BodyEvent,
    Event,
    GestureEvent,
    MeasuresEvent,
    PlayerEvent,
    PoseEvent,
    ProgressEvent,
    ScoresEvent,
    SkeletonEvent,
    StatusEvent,
)

Topics = Annotated[list[str] | None, Option("--topic", help=f"One of {', '.join(KINDS)}. Repeatable.")]


def command(
    connect: options.Connect = options.CONNECT,
    json: options.Json = False,
    topic: Topics = None,
    gesture: Annotated[list[str] | None, Option(help="Only this gesture. Repeatable.")] = None,
    pose: Annotated[list[str] | None, Option(help="Only this pose. Repeatable.")] = None,
    until_stopped: Annotated[bool, Option("--until-stopped", help="Exit when the daemon does.")] = False,
    key: options.ClientKey = None,
    server_key: options.ServerKey = None,
) -> None:
    """Print a running daemon's gestures, or its other events."""
    import logging

    from gestured.client import Source
    from gestured.service.stopping import events_until_signalled

    topics = topic or [kind for kind, names in (("gesture", gesture), ("pose", pose)) if names] or ["gesture"]
    source = Source(connect, key, server_key)
    with source.subscribe(*topics, gestures=gesture, poses=pose, until_stopped=until_stopped) as events:
        logging.getLogger(__name__).info("Listening to %s", connect)
        for event in events_until_signalled(events):
            options.print_json(event) if json else print(event_line(event))


def event_line(event: Event) -> str:
    """A type of message that has no wording of its own here is shown with all its fields."""
    from gestured.commands._formatting import gesture_line

    match event:
        case GestureEvent():
            return gesture_line(event) + (f"  player {event.player}" if event.player else "")
        case ProgressEvent():
            text = f"{event.gesture:<14} {_who(event.body, event.player)}  "
            text += "cancelled" if event.cancelled else f"{event.progress:.0%}"
        case PoseEvent():
            text = f"{event.pose:<14} {_who(event.body, event.player)}  {event.state}  {event.side or ''}"
        case BodyEvent():
            text = f"body {event.body} {event.state}"
        case PlayerEvent():
            text = f"player {event.player} {event.state}  body {event.body}"
        case MeasuresEvent():
            text = "; ".join(f"{_who(each.body, each.player)}  {_pairs(each.values)}" for each in event.bodies)
        case SkeletonEvent() | ScoresEvent():
            text = f"{event.type} of {len(event.bodies)} in view"
        case StatusEvent():
            text = f"{event.driver} {event.state}, {event.fps:g} fps, {event.bodies} in view  {event.detail}"
        case _:
            text = f"{event.type}  {_pairs(event.own_fields)}"
    return f"{event.time:8.2f} s  {text}".rstrip()


def _who(body: int, player: int | None) -> str:
    return f"body {body}" + (f"  player {player}" if player else "")


def _pairs(fields: Mapping[str, object]) -> str:
    return " ".join(
        f"{name}={round(value, 2) if isinstance(value, float) else value}" for name, value in fields.items()
    )
