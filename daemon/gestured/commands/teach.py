from typing import Annotated

import typer
from typer import Argument, Option

from gestured.commands import _options as options


def command(
    name: Annotated[str, Argument(help="A new gesture, or one to give more examples.", show_default=False)],
    takes: Annotated[int, Option(min=1, max=20, help="How many performances.")] = 3,
    either_side: Annotated[bool, Option("--either-side", help="Accept its mirror image too.")] = False,
    connect: options.Connect = options.CONNECT,
    key: options.ClientKey = None,
    server_key: options.ServerKey = None,
) -> None:
    """Teach the running daemon a gesture, by performing it."""
    import logging
    from contextlib import ExitStack
    from functools import cache

    from gestured.client import Source
    from gestured.commands._progress import progress_bar
    from gestured.service.stopping import stop_on_signals
    from gestured.teaching.session import teach
    from gestured.teaching.terminal import Terminal

    with ExitStack() as stack:
        bar = cache(lambda: stack.enter_context(progress_bar()))  # not before the prompts are over

        def on_progress(stage: str, done: int, total: int) -> None:
            bar()(stage, done, total)

        warnings = teach(
            name, Source(connect, key, server_key), takes, either_side, Terminal().show, on_progress, stop_on_signals()
        )
    if warnings is None:
        raise typer.Abort
    for warning in warnings:
        logging.getLogger(__name__).warning("Warning: %s", warning)
    print(f"Learnt {name}. Try it, and watch with gestured listen.")
