from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument

if TYPE_CHECKING:
    from gestured.teaching.library import Library

command = typer.Typer(help="List and change the starter gestures and your own.", rich_markup_mode=None)
Name = Annotated[str, Argument(show_default=False)]


@contextmanager
def _changing() -> Iterator["Library"]:
    from gestured.commands._progress import progress_bar
    from gestured.teaching.library import Library

    with progress_bar() as show:
        library = Library(show)
        yield library
    print(f"The gestures are now: {', '.join(library.model().gestures)}")


@command.command("list")
def list_them() -> None:
    """The gestures that the daemon knows by default, and the poses that you have taught."""
    from gestured.commands._formatting import table
    from gestured.commands._library import bring_up_to_date
    from gestured.teaching.draft import gestures_of
    from gestured.teaching.library import Library
    from gestured_models.model_file import load_model

    bring_up_to_date(None)
    library = Library()
    contents, model, starter = library.contents(), library.model(), load_model().gestures
    examples, poses = contents.examples(), contents.poses()
    rows = [(name, "starter" if name in starter else "taught", examples[name]) for name in model.gestures]
    rows += [(name, "taught pose", poses[name]) for name in model.description.poses]
    print(table([("gesture", "from", "your examples"), *rows]), end="\n\n")
    if off := [name for name in gestures_of(contents) if name not in model.gestures]:
        print(f"Switched off: {', '.join(off)}")
    print(f"Your library is {library.folder}")


@command.command()
def remove(name: Name) -> None:
    """Remove what you have taught under a name or, if nothing, switch a starter gesture off."""
    with _changing() as library:
        kept = library.change(f"removing {name}", lambda draft: draft.remove(name)).removed
    if kept:
        print(f"Its recordings are now in {', '.join(map(str, kept))}")
    print("Bring it back with: gestured gestures", f"restore {name}" if not kept else "undo")


@command.command()
def restore(name: Name) -> None:
    """Switch a gesture on again."""
    with _changing() as library:
        library.change(f"switching {name} on", lambda draft: draft.switch(name, on=True))


@command.command()
def undo() -> None:
    """Reverse the last lesson, correction or other change."""
    with _changing() as library:
        what = library.undo()
    print(f"Undid {what}")


@command.command()
def retrain() -> None:
    """Make the model again, after you have changed the library's recordings or labels."""
    with _changing() as library:
        library.rebuild()
