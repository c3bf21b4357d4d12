"""Gestures as key presses.

A small process of its own does the pressing. It finishes the press under way whatever becomes of the
bridge, so not even SIGKILL leaves a key held.
"""

import logging
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import ExitStack
from difflib import get_close_matches
from importlib import import_module
from typing import Any, Self

from gestured.events import GestureEvent
from gestured_drivers.errors import InputError

log = logging.getLogger(__name__)

_HOLD = 0.06  # seconds; a game that looks once a frame has to see it
_ALIASES = {"return": "enter", "escape": "esc", "control": "ctrl", "pagedown": "page_down", "pageup": "page_up"}


def _backend() -> Any:
    try:
        return import_module("pynput.keyboard")
    except ModuleNotFoundError as error:
        raise InputError('the key bridge needs pynput: in the checkout, run pip install ".[keys]"') from error
    except ImportError as error:
        raise InputError(
            "the key bridge finds no desktop: run it in your X11 or XWayland session, with DISPLAY set"
        ) from error


def _keys(backend: Any, chord: str) -> list[Any]:
    keys = []
    for name in (part.strip().lower() for part in chord.split("+")):
        name = _ALIASES.get(name, name)
        if name in backend.Key.__members__:
            keys.append(backend.Key[name])
        elif len(name) == 1 and name.isascii() and name.isalnum():
            # By its code it is a real key, which games see; as a character it would be typed text.
            keys.append(backend.KeyCode.from_vk(ord(name if sys.platform == "linux" else name.upper())))
        elif len(name) == 1 and name.isprintable():
            keys.append(backend.KeyCode.from_char(name))
        else:
            near = get_close_matches(name, backend.Key.__members__, 1)
            raise InputError(
                f"there is no key {name!r}: "
                + (f"did you mean {near[0]}?" if near else "write it like a, space, left or ctrl+z")
            )
    return keys


class Keyboard:
    """`chords` maps a gesture, or `gesture:side`, to keys such as `ctrl+z`."""

    def __init__(self, chords: Mapping[str, str]) -> None:
        if not chords:
            raise InputError(
                'no gesture has a key: add --map clap=space, or clap = "space" under [keys] in the configuration'
            )
        for chord in chords.values():
            _keys(_backend(), chord)
        self._chords = {gesture: "".join(chord.split()) for gesture, chord in chords.items()}
        self._presser = subprocess.Popen([sys.executable, "-P", "-m", __name__], stdin=subprocess.PIPE, bufsize=0)
        log.info("Pressing %s", ", ".join(f"{chord} for {gesture}" for gesture, chord in chords.items()))

    def react(self, event: GestureEvent) -> None:
        chord = self._chords.get(f"{event.gesture}:{event.side}") or self._chords.get(event.gesture)
        if chord and self._presser.stdin:
            self._presser.stdin.write(chord.encode() + b"\n")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._presser.__exit__(None, None, None)


def _press_what_is_read() -> None:
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):  # it ends when the bridge's pipe closes
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    backend = _backend()
    controller = backend.Controller()
    for line in sys.stdin.buffer:
        with ExitStack() as held:
            for key in _keys(backend, line.decode()):
                held.callback(controller.release, key)
                controller.press(key)
            time.sleep(_HOLD)
        time.sleep(_HOLD / 2)  # or a repeat would look like one long press


if __name__ == "__main__":
    _press_what_is_read()
