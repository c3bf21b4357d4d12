"""The desktop's keys, buttons and cursor, by name, through pynput."""

import ctypes
import re
import sys
from difflib import get_close_matches
from typing import Any

from gestured_drivers.errors import InputError

_ALIASES = {
    "return": "enter",
    "escape": "esc",
    "control": "ctrl",
    "pagedown": "page_down",
    "pageup": "page_up",
    "plus": "+",
}
_THIRD_LEVEL, _THIRD_LEVEL_KEYSYM = "third_level", 0xFE03  # AltGr, as X11's layouts name it
# What is held to reach each column of an X11 keyboard mapping. Columns 2 and 3 belong to a second layout.
_MODIFIERS = {0: [], 1: ["shift"], 4: [_THIRD_LEVEL], 5: [_THIRD_LEVEL, "shift"]}


class Controls:
    def __init__(self) -> None:
        try:
            from pynput import keyboard, mouse
        except ModuleNotFoundError as error:
            raise InputError('this bridge needs pynput: in the checkout, run pip install ".[keys]"') from error
        except ImportError as error:
            raise InputError(
                "this bridge finds no desktop: run it in your X11 or XWayland session, with DISPLAY set"
            ) from error
        self._keyboard, self._mouse, self._codes = keyboard.Controller(), mouse.Controller(), keyboard.KeyCode
        self._keys: dict[str, Any] = dict(keyboard.Key.__members__)
        self._buttons = {f"mouse_{name}": mouse.Button[name] for name in ("left", "middle", "right")}
        if sys.platform == "linux":
            from Xlib.display import Display

            self._display = Display()
            self._keys[_THIRD_LEVEL] = self._codes.from_vk(_THIRD_LEVEL_KEYSYM)

    def keys_of(self, chord: str) -> list[str]:
        """The names to press, in order, for a chord such as `ctrl+z`, `?` or `ctrl++`."""
        names = []
        for part in re.split(r"(?<=[^+])\+", "".join(chord.split()).lower()):
            name = _ALIASES.get(part, part)
            if name in self._keys and not self._has_code(self._keys[name]):
                raise InputError(f"this desktop's keyboard layout has no key {name!r}: choose another")
            if name in self._keys or name in self._buttons:
                names.append(name)
            elif len(name) == 1 and name.isprintable():
                names += [*(self._modifiers(name) or ()), name]
            else:
                near = get_close_matches(name, [*self._keys, *self._buttons], 1)
                fix = f"did you mean {near[0]}?" if near else "write it like a, space, left or ctrl+z"
                raise InputError(f"there is no key {name!r}: {fix}")
        return names

    def set(self, name: str, down: bool) -> None:
        device = self._mouse if name in self._buttons else self._keyboard
        control = self._buttons.get(name) or self._keys.get(name) or self._key_for(name)
        (device.press if down else device.release)(control)

    def move(self, x: int, y: int) -> None:
        self._mouse.position = x, y

    def screen_size(self) -> tuple[int, int]:
        """In the pixels of `move`."""
        if sys.platform == "win32":
            return ctypes.windll.user32.GetSystemMetrics(0), ctypes.windll.user32.GetSystemMetrics(1)
        else:  # noqa: RET505 (mypy skips only a branch)
            screen = self._display.screen()
            return screen.width_in_pixels, screen.height_in_pixels

    def _has_code(self, key: Any) -> bool:
        """X11 refuses a key that its layout lacks, after which pynput never returns."""
        return sys.platform != "linux" or bool(self._display.keysym_to_keycode(getattr(key, "value", key).vk or 0))

    def _key_for(self, character: str) -> Any:
        """By its code a key is real, and games see it. By its character it is typed text, which many ignore."""
        if self._modifiers(character) is None:
            return self._codes.from_char(character)
        return self._codes.from_vk(ord(character if sys.platform == "linux" else character.upper()))

    def _modifiers(self, character: str) -> list[str] | None:
        """What to hold with the character's key, or None if its code is unknown."""
        if character.isascii() and character.isalnum() and self._has_code(self._codes.from_vk(ord(character))):
            return []  # the key itself is meant, also where the digits need Shift
        if sys.platform == "linux":
            columns = [column for _, column in self._display.keysym_to_keycodes(ord(character))]
            return _MODIFIERS.get(min(columns, default=-1))
        else:  # noqa: RET505
            return None  # on Windows, pynput finds the key of a character itself
