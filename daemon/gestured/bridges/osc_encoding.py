"""OSC 1.0's messages and bundles. python-osc's builder would take most of the bridge's time."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from struct import Struct
from typing import Any, TypeAlias

Argument: TypeAlias = int | float | str
OscMessage: TypeAlias = tuple[str, list[Argument]]

_TAGS = {int: "i", float: "f", str: "s"}
_BUNDLE = b"#bundle\0" + (1).to_bytes(8)  # with the time tag that means "at once"


def _string(text: str) -> bytes:
    """It ends in one to four zeros, at a multiple of four bytes."""
    data = text.encode()
    return data + bytes(4 - len(data) % 4)


@lru_cache(1024)
def _encoder(address: str, kinds: tuple[type, ...]) -> Callable[..., bytes]:
    tags = "".join(_TAGS[kind] for kind in kinds)
    head = _string(address) + _string("," + tags)
    if str not in kinds:
        pack = Struct(">" + tags).pack
        return lambda *arguments: head + pack(*arguments)
    packers: list[Callable[[Any], bytes]] = [_string if tag == "s" else Struct(">" + tag).pack for tag in tags]
    return lambda *arguments: head + b"".join([pack(each) for pack, each in zip(packers, arguments, strict=True)])


def encoded(message: OscMessage) -> bytes:
    address, arguments = message
    return _encoder(address, tuple(map(type, arguments)))(*arguments)


def bundle(messages: Iterable[OscMessage]) -> bytes:
    return _BUNDLE + b"".join([len(each).to_bytes(4) + each for each in map(encoded, messages)])
