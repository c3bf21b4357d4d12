"""Training's progress on stderr: a bar in a terminal, otherwise a line for each stage."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from rich.console import Console
from rich.progress import Progress

from gestured_models.method import OnProgress


@contextmanager
def progress_bar(after: float = 0.0) -> Iterator[OnProgress]:
    """It appears at the first call that comes `after` seconds or later."""
    console, stages, due = Console(stderr=True), set[str](), time.monotonic() + after
    bar = Progress(console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("Starting")
    with ExitStack() as stack:

        def show(stage: str, done: int, total: int) -> None:
            if time.monotonic() < due:
                return
            bar.update(task, description=stage, completed=done, total=total)
            if not stages:
                stack.enter_context(bar)
            if bar.disable and stage not in stages:
                print(f"{stage}...", file=sys.stderr)
            stages.add(stage)

        yield show
