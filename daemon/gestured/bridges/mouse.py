"""A hand as the mouse."""

import logging
import re

from gestured.bridges.desktop import Desktop
from gestured.bridges.lateness import Timely
from gestured.bridges.pointing import Pointing
from gestured.client import Source
from gestured.events import MeasuresEvent
from gestured.service.stopping import stop_on_signals
from gestured_drivers.errors import InputError

log = logging.getLogger(__name__)

_BREAK = 0.5  # seconds without measures after which the hand has gone; none are sent for an empty room


def _rectangle(area: str) -> tuple[int, ...]:
    found = re.fullmatch(r"([1-9]\d{0,3})x([1-9]\d{0,3})(?:([+-]\d{1,4})([+-]\d{1,4}))?", area)
    if not found:
        raise InputError(f"--area {area} is no rectangle: write it like 1920x1080 or 1920x1080+1920+0")
    return tuple(int(number or 0) for number in found.groups())


def move_mouse(source: Source, pointing: Pointing, area: str | None) -> None:
    """Until a signal. While no hand points, the cursor is left to the real mouse."""
    stop = stop_on_signals()
    with Desktop() as desktop, source.subscribe("measures") as events:
        width, height, left, top = _rectangle(area) if area else (*desktop.screen_size(), 0, 0)
        log.info("Lift a hand to move the cursor over %d x %d pixels", width, height)
        timely = Timely(events)
        while not stop.is_set():
            event, cursor = timely.get(_BREAK), None
            if isinstance(event, MeasuresEvent) and not timely.behind:
                cursor = pointing.step(event)
            else:
                pointing.forget()
            if not (cursor and cursor.down):
                desktop.hold(())  # before the cursor moves on, or a click would become a drag
            if cursor:
                x, y = cursor.place
                desktop.move(left + round(x * (width - 1)), top + round(y * (height - 1)))
                desktop.hold(["mouse_left"] * cursor.down)
