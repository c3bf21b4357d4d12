"""Which keys a gesture or a pose presses: the `[keys]` table and `--map`."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, get_args

from gestured.client import no_such
from gestured.events import Side, StatusEvent
from gestured_drivers.errors import InputError

_TRIGGER = re.compile(r"(?:player(?P<player>[1-9]\d{0,3})\.)?(?P<name>[^:]+)(?::(?P<side>.*))?", re.IGNORECASE)
_HOLD = re.compile(r"^\s*hold\s*:", re.IGNORECASE)


class Binding(NamedTuple):
    trigger: str  # as the user wrote it
    name: str
    player: int | None
    chord: str  # such as ctrl+z
    hold: bool


def _folded(name: str) -> str:
    """No two of a model's names differ only in case, so `Clap` can mean nothing but `clap`."""
    return unicodedata.normalize("NFC", name.strip()).casefold()


def _pairs(table: Mapping[str, str | Mapping[str, str]], flags: Iterable[str]) -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, str):
            yield key, value
        elif re.fullmatch(r"player[1-9]\d{0,3}", key, re.IGNORECASE):
            yield from ((f"{key}.{trigger}", chord) for trigger, chord in value.items())
        else:
            raise InputError(f"[keys.{key}] names no player: write it like [keys.player2]")
    for flag in flags:
        trigger, _, chord = flag.partition("=")
        yield trigger.strip(), chord


class KeyMap:
    """A flag overrides the table. A binding for a player overrides one for all, and one for a side one for both."""

    def __init__(self, table: Mapping[str, str | Mapping[str, str]], flags: Iterable[str]) -> None:
        self._bindings: dict[tuple[int | None, str, str | None], Binding] = {}
        for trigger, keys in _pairs(table, flags):
            found, chord = _TRIGGER.fullmatch(trigger), _HOLD.sub("", keys).strip()
            if not (found and chord):
                raise InputError(f"{trigger}={keys} needs a name and a key: write it like clap=space")
            side = None if found["side"] is None else _folded(found["side"])
            if side not in (None, *get_args(Side)):
                raise InputError(f"{trigger!r} names no side: after the colon, write left, right or both")
            player, name = int(found["player"]) if found["player"] else None, _folded(found["name"])
            self._bindings[player, name, side] = Binding(trigger, name, player, chord, bool(_HOLD.match(keys)))
        if not self._bindings:
            raise InputError(
                'no gesture has a key: add --map clap=space, or clap = "space" under [keys] in the configuration'
            )

    def __iter__(self) -> Iterator[Binding]:
        return iter(self._bindings.values())

    def find(self, name: str, side: str | None, player: int | None) -> Binding | None:
        name = _folded(name)
        candidates = (self._bindings.get((who, name, where)) for who in (player, None) for where in (side, None))
        return next(filter(None, candidates), None)

    def faults(self, status: StatusEvent) -> set[str]:
        """A line for each binding that cannot work as written with this daemon."""
        gestures, poses = ({*map(_folded, names)} for names in (status.gestures, status.poses))
        faults = set()
        for binding in self:
            if binding.name not in gestures | poses:
                faults.add(no_such("gesture or pose", binding.name, status.gestures + status.poses))
            elif binding.hold and binding.name not in poses:
                faults.add(f"{binding.trigger} is a gesture, which has no end, so its key is pressed and not held")
        return faults
