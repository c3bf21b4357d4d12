"""Starts a child with a socket of its own for its reports. Windows cannot wait on a pipe with a timeout.

Its stdout will not do, since vendor libraries print there. Nor can the child move stdout aside: on Windows a library's
own C runtime keeps the closed handle, and then prints into whichever file is opened next.
"""

import os
import socket
import subprocess
import sys
from collections.abc import Mapping
from typing import Any


def spawn(
    command: list[str], variables: Mapping[str, str], output: int
) -> tuple[subprocess.Popen[bytes], socket.socket]:
    """The child, and the other end of its `socket_to_parent()`. What it prints goes to the descriptor `output`."""
    ours, theirs = socket.socketpair()
    options: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": output, "stderr": output}
    if sys.platform == "win32":
        theirs.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # there the pair is TCP over loopback
        theirs.set_inheritable(True)
        options["startupinfo"] = subprocess.STARTUPINFO(lpAttributeList={"handle_list": [theirs.fileno()]})
    else:
        options["pass_fds"] = [theirs.fileno()]
    with theirs:
        try:
            return subprocess.Popen([*command, str(theirs.fileno())], env={**os.environ, **variables}, **options), ours
        except OSError:
            ours.close()
            raise


def socket_to_parent() -> socket.socket:
    parent = socket.socket(fileno=int(sys.argv[-1]))
    parent.set_inheritable(False)  # a library's own children must not hold it open
    return parent
