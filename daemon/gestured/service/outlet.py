"""Where messages go: to the publisher, or into a list when a recording is read offline."""

from typing import Any, Protocol

from gestured.events import Message


class Outlet(Protocol):
    time: float  # stamps whatever is sent next

    def wants(self, topic: str) -> bool:
        """Whether anyone would get this topic, or one that starts with it."""

    def send(self, kind: type[Message], **fields: Any) -> None:
        """Takes the fields beyond the common ones."""
