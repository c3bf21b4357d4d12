"""Events, models and scores as lines for people to read."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from gestured.events import (
    BodyEvent,
    Event,
    GestureEvent,
    MeasuresEvent,
    PoseEvent,
    ProgressEvent,
    ScoresEvent,
    SkeletonEvent,
    StatusEvent,
)

if TYPE_CHECKING:
    from gestured_models.model import Gesture

_WIDEST = 10_000  # characters


def gesture_line(found: GestureEvent) -> str:
    details = f"body {found.body}  confidence {found.confidence:.2f}  {found.side or ''}"
    return f"{found.time:8.2f} s  {found.gesture:<14} {details}".rstrip()


def _pose_line(change: PoseEvent) -> str:
    return f"{change.time:8.2f} s  {change.pose:<14} body {change.body}  {change.state}  {change.side or ''}".rstrip()


def event_line(event: Event) -> str:
    """A type of message that has no wording of its own shows its fields."""
    match event:
        case GestureEvent():
            return gesture_line(event) + _player(event.player)
        case PoseEvent():
            return _pose_line(event) + _player(event.player)
        case ProgressEvent():
            share = "cancelled" if event.cancelled else f"{event.progress:.0%}"
            text = f"{event.gesture:<14} body {event.body}  {share}"
        case BodyEvent():
            text = f"body {event.body} {event.state}"
        case MeasuresEvent():
            text = "  ".join(f"body {each.body}  {_pairs(each.values, '.2f')}" for each in event.bodies)
        case SkeletonEvent() | ScoresEvent():
            text = f"{event.type} of {len(event.bodies)} in view"
        case StatusEvent():
            text = f"{event.driver} {event.state}, {event.fps:g} fps, {event.bodies} in view  {event.detail}"
        case _:
            text = f"{event.type}  {_pairs(event.own_fields)}"
    return f"{event.time:8.2f} s  {text}".rstrip()


def _player(number: int | None) -> str:
    return "" if number is None else f"  player {number}"


def _pairs(values: Mapping[str, object], spec: str = "") -> str:
    return " ".join(f"{name}={value:{spec}}" for name, value in values.items())


def table(rows: Iterable[Sequence[object]]) -> str:
    """Text to the left, numbers to the right. The first row is the header."""
    from rich.console import Console
    from rich.table import Table

    header, *cells = (list(map(str, row)) for row in rows)
    grid = Table(box=None, pad_edge=False)
    for index, name in enumerate(header):
        numbers = index and all(re.match(r"[-\d]", row[index]) for row in cells)
        grid.add_column(name, justify="right" if numbers else "left")
    for row in cells:
        grid.add_row(*row)
    # Users' names stay text, and a long row is left for the terminal to wrap.
    console = Console(width=_WIDEST, color_system=None, markup=False, emoji=False)
    with console.capture() as captured:
        console.print(grid)
    return "\n".join(line.rstrip() for line in captured.get().splitlines())


def quality_table(gestures: Iterable["Gesture"]) -> str:
    """What cross-validation expects of each gesture."""
    from gestured.evaluation.summary import percent

    header = ("gesture", "examples", "recall %", "precision %", "threshold", "taken for")
    rows = (
        (
            gesture.name + " (either side)" * gesture.either_side,
            gesture.examples,
            percent(gesture.recall),
            percent(gesture.precision),
            f"{gesture.threshold:.2f}",
            ", ".join(f"{other} {share:.0%}" for other, share in gesture.confused_with.items()),
        )
        for gesture in gestures
    )
    return table([header, *rows])
