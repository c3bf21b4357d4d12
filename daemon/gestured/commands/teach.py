from typing import Annotated

import typer
from typer import Argument, Option

from gestured.commands import _options as options


def command(
    name: Annotated[str, Argument(help="A new gesture or pose, or one to give more examples.", show_default=False)],
    takes: Annotated[int, Option(min=1, max=20, help="How many performances.")] = 3,
    either_side: Annotated[bool, Option("--either-side", help="Accept its mirror image too.")] = False,
    pose: Annotated[bool, Option("--pose", help="Teach a pose that is held, not a movement.")] = False,
    connect: options.Connect = options.CONNECT,
    key: options.ClientKey = None,
    server_key: options.ServerKey = None,
) -> None:
    """Teach the running daemon a gesture or a pose, by performing it."""
    import logging
    from contextlib import ExitStack
    from functools import cache

    from gestured.client import Source
    from gestured.commands._progress import progress_bar
    from gestured.service.stopping import stop_on_signals
    from gestured.teaching.library import Library
    from gestured.teaching.prompt import Prompt
    from gestured.teaching.session import Syllabus, teach
    from gestured.teaching.terminal import Terminal

    stop, terminal, log = stop_on_signals(), Terminal(), logging.getLogger(__name__)

    def mind_signals() -> None:
        if stop.is_set():
            log.info("Cancelled. Nothing was saved.")
            raise typer.Abort

    def show(prompt: Prompt) -> None:
        mind_signals()
        terminal.show(prompt)

    with ExitStack() as stack:
        bar = cache(lambda: stack.enter_context(progress_bar()))  # not before the prompts are over

        def on_progress(stage: str, done: int, total: int) -> None:
            mind_signals()
            bar()(stage, done, total)

        syllabus = Syllabus(name, takes, either_side, pose)
        report = teach(syllabus, Source(connect, key, server_key), Library(on_progress), show)
    for warning in report.warnings:
        log.warning("Warning: %s", warning)
    print(report.text, "Watch for it with: gestured listen" + " --topic pose" * pose)
