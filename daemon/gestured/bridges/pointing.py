"""From the pointer measures to a cursor and its button. Places are shares of the screen, from its top left."""

import math
from collections import deque
from typing import NamedTuple, Protocol, TypeAlias

from gestured.events import MeasuresEvent

Place: TypeAlias = tuple[float, float]

_OF_A_HAND = ("pointer_x", "pointer_y", "hand_out", "hand_up", "pointer_push", "grip")
_CLICK = 0.06  # seconds for which a click holds the button

_PUSH_RISE, _PUSH_TIME = 0.18, 0.8  # a push brings the hand this much of its reach forward within these seconds
_PUSH_DEPTH = 0.75  # and at least this far
_PUSH_START = 0.03  # a rise below this is tremor, and the push is not under way yet
_PUSH_DRIFT = 0.25  # arm lengths; a hand that travels further across the screen meanwhile is not pushing
# A hand also comes forward as it is lifted or swung. One that pushes has first aimed:
_AIM_TIME, _AIM_RADIUS = 0.2, 0.08  # it has stayed for these seconds within these arm lengths
_WITHDRAWN = 0.1  # the fall from its deepest that ends a push

_DRAG = 0.03  # closing a hand shifts it, so a grip drags only after moving this far
_DWELL_RADIUS = 0.03


class Hand(NamedTuple):
    time: float  # seconds
    place: Place
    offset: tuple[float, float]  # out and up from the shoulder, in arm lengths; unlike `place` it has no edges
    push: float
    closed: bool


class Cursor(NamedTuple):
    place: Place
    down: bool = False


class _Clicker(Protocol):
    def step(self, hand: Hand) -> Cursor: ...


class _Never:
    def step(self, hand: Hand) -> Cursor:
        return Cursor(hand.place)


class _Push:
    """A hand drifts as it pushes, so the click goes where it pointed before, and the cursor waits there."""

    def __init__(self) -> None:
        self._recent: deque[Hand] = deque()
        self._clicked: Hand | None = None  # the place of the click, its time, and the deepest push since

    def step(self, hand: Hand) -> Cursor:
        if clicked := self._clicked:
            self._clicked = clicked._replace(push=max(clicked.push, hand.push))
            down = hand.time - clicked.time < _CLICK
            near = math.dist(hand.offset, clicked.offset) < _PUSH_DRIFT
            if down or (near and hand.push > clicked.push - _WITHDRAWN):
                return Cursor(clicked.place, down)
            self._clicked = None
        self._recent.append(hand)
        while hand.time - self._recent[0].time > _PUSH_TIME + 2 * _AIM_TIME:
            self._recent.popleft()
        if start := self._start_of_push(hand):
            self._recent.clear()
            self._clicked = hand._replace(place=start.place)
            return Cursor(start.place, down=True)
        return Cursor(hand.place)

    def _start_of_push(self, hand: Hand) -> Hand | None:
        least = min(each.push for each in self._recent if hand.time - each.time <= _PUSH_TIME)
        if hand.push < max(least + _PUSH_RISE, _PUSH_DEPTH):
            return None
        start = next(each for each in reversed(self._recent) if each.push <= least + _PUSH_START)
        aim = next((each for each in reversed(self._recent) if start.time - each.time >= _AIM_TIME), None)
        aimed = aim is not None and math.dist(aim.offset, start.offset) < _AIM_RADIUS
        return start if aimed and math.dist(hand.offset, start.offset) < _PUSH_DRIFT else None


class _Grip:
    """The button is down while the hand is closed. A hand that was lifted closed has to open first."""

    def __init__(self) -> None:
        self._opened_at: Place | None = None
        self._dragging = False

    def step(self, hand: Hand) -> Cursor:
        if not hand.closed:
            self._opened_at, self._dragging = hand.place, False
        if not (hand.closed and self._opened_at):
            return Cursor(hand.place)
        cursor = Cursor(hand.place if self._dragging else self._opened_at, down=True)
        self._dragging |= math.dist(hand.place, self._opened_at) > _DRAG
        return cursor


class _Dwell:
    """One click for each rest, however long it lasts."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._arrival: Hand | None = None
        self._clicked: Hand | None = None

    def step(self, hand: Hand) -> Cursor:
        if self._clicked and hand.time - self._clicked.time < _CLICK:
            return Cursor(self._clicked.place, down=True)
        # The hand must leave by more than it took to arrive, or a tremor at the rim would click again.
        if self._arrival is None or math.dist(hand.place, self._arrival.place) > _DWELL_RADIUS * (
            2 if self._clicked else 1
        ):
            self._arrival, self._clicked = hand, None
        elif not self._clicked and hand.time - self._arrival.time >= self._seconds:
            self._arrival = self._clicked = hand
            return Cursor(hand.place, down=True)
        return Cursor(hand.place)


class Pointing:
    """The first hand that a player lifts has the cursor until it is lowered."""

    def __init__(self, click: str = "push", hand: str = "either", player: int | None = None, dwell: float = 1) -> None:
        self._click, self._player, self._dwell = click, player, dwell
        self._sides = ("right", "left") if hand == "either" else (hand,)
        self._owner: tuple[str, int, str] | None = None  # the daemon's run, the player and the side
        self._clicker: _Clicker = _Never()

    def step(self, event: MeasuresEvent) -> Cursor | None:
        """None while nobody points."""
        lifted = {
            (event.run, each.player, side): each.values
            for each in sorted(event.bodies, key=lambda each: each.player or 0)
            if each.player is not None and self._player in (None, each.player)
            for side in self._sides
            if each.values[f"{side}_pointer_active"]
        }
        if self._owner not in lifted:
            self._owner, self._clicker = next(iter(lifted), None), self._new_clicker()
        if self._owner is None:
            return None
        values, side = lifted[self._owner], self._owner[2]
        x, y, out, up, push, grip = (values[f"{side}_{name}"] for name in _OF_A_HAND)
        return self._clicker.step(Hand(event.time, (x, y), (out, up), push, grip > 0))

    def forget(self) -> None:
        """After a break in the measures, so that nothing from before it becomes a click."""
        self._owner = None

    def _new_clicker(self) -> _Clicker:
        clickers: dict[str, _Clicker] = {
            "push": _Push(),
            "grip": _Grip(),
            "dwell": _Dwell(self._dwell),
            "none": _Never(),
        }
        return clickers[self._click]
