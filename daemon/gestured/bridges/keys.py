"""Gestures as key presses, and poses as held keys."""

import logging
import math
import time
from collections import defaultdict, deque
from collections.abc import Iterable

from gestured.bridges.desktop import Desktop
from gestured.bridges.keymap import KeyMap
from gestured.bridges.lateness import STALE, Timely
from gestured.client import Source
from gestured.events import Event, GestureEvent, HeldPose, PoseEvent, StatusEvent
from gestured.service.stopping import stop_on_signals

log = logging.getLogger(__name__)

_PRESS = 0.06  # seconds; a game that looks once a frame has to see it
_GAP = 0.03  # seconds between presses, or a repeat would look like one long press
_WAIT = 0.25  # seconds; the longest that a signal goes unnoticed


class _Presses:
    """Chords that are pressed one after another."""

    def __init__(self) -> None:
        self.down: list[str] = []
        self._waiting: deque[tuple[float, list[str]]] = deque()
        self._until = -math.inf

    @property
    def due(self) -> float:
        return self._until if self.down or self._waiting else math.inf

    def add(self, keys: list[str], now: float) -> None:
        self._waiting.append((now, keys))

    def advance(self, now: float) -> None:
        while self._waiting and now - self._waiting[0][0] > STALE:
            self._waiting.popleft()
        if now >= self.due:
            self.down = [] if self.down else self._waiting.popleft()[1]
            self._until = now + (_PRESS if self.down else _GAP)


class _Keyboard:
    def __init__(self, keymap: KeyMap, desktop: Desktop) -> None:
        self._keymap, self._desktop = keymap, desktop
        self._keys = {binding: desktop.keys_of(binding.chord) for binding in keymap}
        # Keys that are mapped for one player do not wait for another player's.
        self._presses: defaultdict[int | None, _Presses] = defaultdict(_Presses)

    @property
    def due(self) -> float:
        """When a key next has to go down or up."""
        return min((presses.due for presses in self._presses.values()), default=math.inf)

    def react(self, event: Event) -> None:
        if isinstance(event, GestureEvent) or (isinstance(event, PoseEvent) and event.state == "began"):
            binding = self._keymap.find(event.name or "", event.side, event.player)
            if binding and not (binding.hold and isinstance(event, PoseEvent)):
                self._presses[binding.player].add(self._keys[binding], time.monotonic())

    def update(self, poses: Iterable[HeldPose]) -> None:
        bindings = (self._keymap.find(pose.pose, pose.side, pose.player) for pose in poses)
        down = [key for binding in bindings if binding and binding.hold for key in self._keys[binding]]
        for presses in self._presses.values():
            presses.advance(time.monotonic())
            down += presses.down
        self._desktop.hold(down)


def press_keys(source: Source, keymap: KeyMap) -> None:
    """Until a signal. Held keys follow the poses that are held now, so no lost message can leave one down."""
    stop = stop_on_signals()
    reported: set[str] = set()
    with Desktop() as desktop:
        keyboard = _Keyboard(keymap, desktop)
        with source.subscribe("gesture", "pose", "status") as events:
            described = (f"{'hold:' * each.hold}{each.chord} for {each.trigger}" for each in keymap)
            log.info("Pressing %s", ", ".join(described))
            timely = Timely(events)
            while not stop.is_set():
                event = timely.get(min(max(keyboard.due - time.monotonic(), 0), _WAIT))
                if event and not timely.behind:
                    keyboard.react(event)
                keyboard.update(timely.poses)
                if isinstance(event, StatusEvent):
                    faults = keymap.faults(event)
                    for fault in sorted(faults - reported):
                        log.warning("%s", fault)
                    reported = faults
