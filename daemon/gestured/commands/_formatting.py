"""Events, models and scores as lines for people to read."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from gestured.events import BodyEvent, Event, GestureEvent, ProgressEvent, ScoresEvent, SkeletonEvent

if TYPE_CHECKING:
    from gestured_models.detection import Detection
    from gestured_models.model import Gesture


def gesture_line(found: "GestureEvent | Detection") -> str:
    details = f"body {found.body}  confidence {found.confidence:.2f}  {found.side or ''}"
    return f"{found.time:8.2f} s  {found.gesture:<14} {details}".rstrip()


def event_line(event: Event) -> str:
    if isinstance(event, GestureEvent):
        return gesture_line(event)
    if isinstance(event, ProgressEvent):
        text = f"{event.gesture:<14} body {event.body}  " + (
            "cancelled" if event.cancelled else f"{event.progress:.0%}"
        )
    elif isinstance(event, BodyEvent):
        text = f"body {event.body} {event.state}"
    elif isinstance(event, SkeletonEvent | ScoresEvent):
        text = f"{event.type} of {len(event.bodies)} in view"
    else:
        text = f"{event.driver} {event.state}, {event.fps:g} fps, {event.bodies} in view  {event.detail}"
    return f"{event.time:8.2f} s  {text}".rstrip()


def table(rows: Iterable[Sequence[object]]) -> str:
    """Text to the left, numbers to the right. The first row is the header."""
    cells = [list(map(str, row)) for row in rows]
    columns = list(zip(*cells, strict=True))
    pads = [
        str.rjust if index and all(cell[:1] in "-0123456789" and cell for cell in column[1:]) else str.ljust
        for index, column in enumerate(columns)
    ]
    widths = [max(map(len, column)) for column in columns]
    return "\n".join(
        "  ".join(pad(cell, width) for cell, pad, width in zip(row, pads, widths, strict=True)).rstrip()
        for row in cells
    )


def percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}"


def quality_table(gestures: Iterable["Gesture"]) -> str:
    """What cross-validation expects of each gesture."""
    header = ("gesture", "examples", "found %", "right %", "threshold", "taken for")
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
