"""The `gestured` command: finds the subcommand, and turns a user's mistake into one line and status 2."""

import io
import os
import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from gestured import commands
from gestured.commands._flags import with_flags
from gestured.service.logs import start_logging
from gestured_drivers.errors import InputError
from gestured_models.errors import ModelError

USER_MISTAKE = 2  # exit status


def _app(wanted: str) -> typer.Typer:
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback(invoke_without_command=True)(_about)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__) if module.name[0] != "_"]
    for name in [wanted] if wanted in names else names:
        command = import_module(f"{commands.__name__}.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name, short_help=command.__doc__.splitlines()[0])(command)
    return app


def _about(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """Kinect gestures as events over ZeroMQ. Start with `gestured demo`."""
    if version:
        from importlib import metadata

        print("gestured", metadata.version("gestured"))


def main() -> None:
    start_logging()
    # numpy's BLAS would start a thread for each core, which only training has a use for.
    if sys.argv[1:2] not in (["train"], ["teach"], ["gestures"], ["monitor"]):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    arguments = sys.argv[1:] or ["--help"]
    try:
        sys.exit(_app(arguments[0])(arguments, prog_name="gestured", standalone_mode=False))
    except (InputError, ModelError) as error:
        cause = with_flags(str(error))
    except typer.TyperException as error:
        cause = f"{error.format_message().rstrip('.')}; see --help"
    except typer.Abort:
        sys.exit(130)
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    print(f"gestured: {' '.join(cause.splitlines())}", file=sys.stderr)
    sys.exit(USER_MISTAKE)
