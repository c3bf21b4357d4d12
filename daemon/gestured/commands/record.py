import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gestured.commands import _options as options
from gestured_drivers.errors import InputError

if TYPE_CHECKING:
    from gestured_drivers.driver import Driver
    from gestured_drivers.skeleton import Frame

log = logging.getLogger(__name__)


def command(
    out: Annotated[Path, Argument(metavar="OUT.skel", show_default=False)],
    connect: options.Connect = options.CONNECT,
    seconds: Annotated[
        float | None, Option(min=0, help="Stop after this long. Default: at Ctrl-C, or when the daemon stops.")
    ] = None,
    driver: options.DriverName = None,
    source: options.Sources = None,
    force: options.Force = False,
    key: options.ClientKey = None,
    server_key: options.ServerKey = None,
) -> None:
    """Record a running daemon's skeletons or, with --driver, a sensor's."""
    from contextlib import ExitStack, closing

    from gestured.client import subscribe
    from gestured.commands._recorder import Recorder
    from gestured.config import load_config
    from gestured.service.skeletons import frames_from
    from gestured.service.stopping import stop_on_signals
    from gestured_drivers.registry import open_driver

    recorder, stop = Recorder(out, overwrite=force), stop_on_signals()
    with ExitStack() as stack:
        if driver or source:
            settings = load_config(driver__name=driver, driver__source=source).driver
            _refuse_own_input(out, settings.sources)
            frames = _frames_of(stack.enter_context(closing(open_driver(settings.name, settings))))
        else:
            subscription = subscribe(connect, topics="skeleton", key=key, server_key=server_key, until_stopped=True)
            frames = frames_from(stack.enter_context(subscription))
        stack.callback(recorder.flush)
        log.info("Recording to %s; Ctrl-C stops", out)
        for frame in frames:
            recorder.add(frame)
            if stop.is_set() or (frame and seconds is not None and frame.time >= seconds):
                break
    print(f"Wrote {out}: {recorder.frames} frames" if recorder.frames else "No frame came, so nothing was written")


def _refuse_own_input(out: Path, sources: Iterable[str]) -> None:
    for source in map(Path, sources):
        if out.exists() and source.exists() and any(map(source.samefile, (out, *out.resolve().parents))):
            raise InputError(f"{out} is also what is being recorded: choose another name")


def _frames_of(driver: "Driver") -> "Iterator[Frame | None]":
    from contextlib import suppress

    from gestured_drivers.driver import EndOfStream

    cause = ""
    with suppress(EndOfStream):
        while True:
            yield driver.read(0.25)
            before, cause = cause, driver.status.detail
            if cause and cause != before:
                log.info("%s: waiting (%s)", driver.name, cause)
