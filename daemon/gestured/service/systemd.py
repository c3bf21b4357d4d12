"""Telling systemd how the service is doing. Outside systemd this does nothing."""

import os
import socket
import sys
from contextlib import suppress


class Notifier:
    def __init__(self) -> None:
        # Taken out of the environment, so that no child process speaks for the service.
        address = os.environ.pop("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        self._socket = None
        if address and sys.platform != "win32":
            self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
            self._socket.setblocking(False)

    def __call__(self, *assignments: str) -> None:
        if self._socket:
            with suppress(OSError):
                self._socket.sendto("\n".join(line.replace("\n", " ") for line in assignments).encode(), self._address)
