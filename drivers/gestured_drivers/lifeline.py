"""Lets a child process notice that its parent has gone, however that happened: its input ends."""

import os
import threading
from collections.abc import Callable


def on_end_of_input(react: Callable[[], None]) -> None:
    # On Windows, loading a library blocks while another thread reads stdin, so the thread reads a copy.
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def wait() -> None:
        while os.read(lifeline, 4096):
            pass
        react()

    threading.Thread(target=wait, daemon=True).start()
