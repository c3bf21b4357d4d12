"""Training's progress on stderr: a bar in a terminal, otherwise a line for each stage."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress

from gestured_models.method import OnProgress


@contextmanager
def progress_bar() -> Iterator[OnProgress]:
    console, stages = Console(stderr=True), set()
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Starting")

        def show(stage: str, done: int, total: int) -> None:
            bar.update(task, description=stage, completed=done, total=total)
            if bar.disable and stage not in stages:
                stages.add(stage)
                print(f"{stage}...", file=sys.stderr)

        yield show
