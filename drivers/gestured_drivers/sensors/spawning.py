"""Starts a child with a socket of its own for its reports. Windows cannot wait on a pipe with a timeout.

Its stdout will not do, since vendor libraries print there. Nor can the child move stdout aside: on Windows a library's
own C runtime keeps the closed handle, and then prints into whichever file is opened next.
"""

import os
import socket
import subprocess
import sys
from collections.abc import Mapping
from typing import IO, Any, cast


def spawn(
    arguments: list[str], variables: Mapping[str, str], output: int
) -> tuple[subprocess.Popen[bytes], socket.socket]:
    """A Python child, and the other end of its `socket_to_parent()`. What it prints goes to the descriptor `output`."""
    ours, theirs = socket.socketpair()
    environment = {**os.environ, **variables}
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": output, "stderr": output, "bufsize": 0}
    with theirs:
        try:
            if sys.platform == "win32":
                # A socket is shared with one process, so a virtual environment's launcher must not come in between.
                # multiprocessing passes it by in the same way.
                environment["__PYVENV_LAUNCHER__"] = sys.executable
                child = subprocess.Popen([vars(sys)["_base_executable"], *arguments], env=environment, **pipes)
                theirs.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # here the pair is TCP over loopback
                address = theirs.share(child.pid).hex()
            else:
                child = subprocess.Popen(
                    [sys.executable, *arguments], env=environment, pass_fds=[theirs.fileno()], **pipes
                )
                address = str(theirs.fileno())
            cast(IO[bytes], child.stdin).write(f"{address}\n".encode())
        except OSError:
            ours.close()
            raise
    return child, ours


def socket_to_parent() -> socket.socket:
    address = input()
    if sys.platform == "win32":
        parent = socket.fromshare(bytes.fromhex(address))
    else:
        parent = socket.socket(fileno=int(address))
    parent.set_inheritable(False)  # a library's own children must not hold it open
    return parent
