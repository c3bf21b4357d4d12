"""For commands that read the library's model by default."""

from pathlib import Path

from gestured.teaching.library import Library, is_outdated


def bring_up_to_date(model: str | Path | None) -> None:
    """After an upgrade or an edit by hand, unless another `model` was named."""
    if not model and is_outdated():
        from gestured.commands._progress import progress_bar

        with progress_bar() as show:
            Library(show).rebuild()
