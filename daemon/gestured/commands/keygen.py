from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def command(
    name: Annotated[str, Argument(help="Whose keys these are, such as daemon or game.")] = "daemon",
    folder: Annotated[Path | None, Option(help="Default: keys in your configuration folder.")] = None,
) -> None:
    """Make a pair of keys, for publishing or subscribing across a network."""
    from gestured.paths import config_folder
    from gestured.service.keys import generate

    public, secret = generate(folder or config_folder() / "keys", name)
    print(f"Public key, for the other side: {public}\nSecret key, to stay here: {secret}")
