"""Starts a child with a pipe of its own for its reports.

Its stdout will not do, since vendor libraries print there. Nor can the child move stdout aside: on Windows a library's
own C runtime keeps the closed handle, and then prints into whichever file is opened next.
"""

import os
import subprocess
import sys
from typing import IO, Any

if sys.platform == "win32":
    import msvcrt


def spawn(command: list[str], output: int) -> tuple[subprocess.Popen[bytes], IO[bytes]]:
    """The child, and what it writes to `parent_pipe()`. What it prints goes to the descriptor `output`."""
    reading, writing = os.pipe()
    options: dict[str, Any]
    if sys.platform == "win32":
        handle = msvcrt.get_osfhandle(writing)
        os.set_handle_inheritable(handle, True)
        options = {"startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]})}
    else:
        handle, options = writing, {"pass_fds": [writing]}
    try:
        child = subprocess.Popen(
            [*command, str(handle)], stdin=subprocess.PIPE, stdout=output, stderr=output, **options
        )
    except OSError:
        os.close(reading)
        raise
    finally:
        os.close(writing)
    return child, os.fdopen(reading, "rb")


def parent_pipe() -> IO[bytes]:
    descriptor = int(sys.argv[-1])
    if sys.platform == "win32":
        descriptor = msvcrt.open_osfhandle(descriptor, os.O_WRONLY)
    os.set_inheritable(descriptor, False)  # a library's own children must not hold it open
    return os.fdopen(descriptor, "wb")
