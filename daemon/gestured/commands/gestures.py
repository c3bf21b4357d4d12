from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument

if TYPE_CHECKING:
    from gestured.teaching.library import Library

command = typer.Typer(help="List, remove and retrain the starter gestures and your own.", rich_markup_mode=None)
Name = Annotated[str, Argument(show_default=False)]


def _library() -> "Library":
    from gestured.teaching.library import Library

    return Library()


@command.command("list")
def list_them() -> None:
    """The gestures that the daemon knows by default."""
    from gestured.commands._formatting import table
    from gestured_models.model_file import load_model

    library = _library()
    starter, taught = load_model().gestures, library.taught()
    rows = [(name, "starter" if name in starter else "taught", taught[name]) for name in library.model().gestures]
    print(table([("gesture", "from", "your examples"), *rows]), f"\n\nYour library is {library.folder}")


@command.command()
def remove(name: Name) -> None:
    """Remove what you have taught a gesture or, if nothing, switch a starter gesture off."""
    kept = _library().remove(name)
    retrain()
    print(f"Its recordings are now in {kept}" if kept else f"Bring it back with: gestured gestures restore {name}")


@command.command()
def restore(name: Name) -> None:
    """Switch a starter gesture on again."""
    _library().restore(name)
    retrain()


@command.command()
def retrain() -> None:
    """Make the model again, after you have changed the library's recordings or labels."""
    from gestured.commands._progress import progress_bar

    with progress_bar() as show:
        model = _library().retrain(show)
    print(f"The gestures are now: {', '.join(model.gestures)}")
