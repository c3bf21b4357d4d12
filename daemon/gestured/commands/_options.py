"""Options that several commands share."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
from typer import Argument, Option

from gestured.events import DEFAULT_ENDPOINT, KINDS
from gestured_drivers.errors import InputError

if TYPE_CHECKING:
    from gestured.config import Config

Files = Annotated[list[Path], Argument(help="Recordings, or folders of them.", show_default=False)]
LabelledPaths = Annotated[
    list[Path], Argument(help="Labelled recordings, folders of them, or folders of clip folders.", show_default=False)
]
ModelFile = Annotated[
    Path | None,
    Option("--model", help="A file, or starter. Default: the starter gestures and any that you have taught."),
]
ConfigFile = Annotated[Path | None, Option("--config", help="Default: gestured.toml in your configuration folder.")]
Json = Annotated[bool, Option("--json", help="Print JSON, one object a line.")]
People = Annotated[str | None, Option(help="Only these people's recordings: odd, even, or numbers such as 1,3,5-8.")]
Sensitivity = Annotated[
    list[str] | None,
    Option(
        metavar="[GESTURE=]NUMBER", help="From 0, fewest false events, to 1, fewest misses. Default: 0.5. Repeatable."
    ),
]
Publish = Annotated[str | None, Option(metavar="ENDPOINT", help=f"Default: {DEFAULT_ENDPOINT}.")]
Connect = Annotated[str, Option(metavar="ENDPOINT", help="Where the daemon publishes.")]
ClientKey = Annotated[Path | None, Option("--key", help="This client's .key_secret file.")]
ServerKey = Annotated[Path | None, Option(help="The daemon's public .key file.")]
DriverName = Annotated[
    str | None,
    Option(
        "--driver",
        help="auto, kinect1, kinect2, nite, freenect, openni, camera, osceleton, relay, replay or synthetic.",
    ),
]
Sources = Annotated[
    list[str] | None, Option("--source", help="The driver's file, address or sensor number. Repeatable.")
]
Speed = Annotated[str | None, Option(metavar="X|max", help="Times the true pace, for replay and synthetic.")]
Topics = Annotated[list[str] | None, Option("--topic", help=f"One of {', '.join(KINDS)}. Repeatable.")]
NamedConfig = Annotated[Path | None, Option("--config", help="Take the model and its settings from this file.")]
WithParent = Annotated[bool, Option("--with-parent", help="Stop when standard input ends: for a game that starts it.")]
Force = Annotated[bool, Option("--force", help="Overwrite the file if it exists.")]
Port = Annotated[int, Option(min=0, max=65535, help="On 127.0.0.1; 0 takes a free one.")]
CONNECT = DEFAULT_ENDPOINT


def number(text: str, option: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise InputError(f"{option} takes a number, not {text!r}") from None


def speed_of(text: str | None) -> float | None:
    return (
        None if text is None else float("inf") if text.lower() == "max" else number(text.removesuffix("x"), "--speed")
    )


def sensitivity_flags(given: list[str] | None) -> dict[str, Any]:
    """As flags for `load_config`."""
    from gestured_drivers.recording import gesture_name

    pairs = (gesture_name(text).rpartition("=") for text in given or ())
    return {f"gestures__{name}" if name else "sensitivity": number(value, "--sensitivity") for name, _, value in pairs}


def named_config(file: Path | None, model: Path | None, sensitivity: list[str] | None) -> "Config":
    """For the commands that read no configuration file unless one is named."""
    from gestured.config import default_config, load_config

    flags = {"model": model, **sensitivity_flags(sensitivity)}
    return load_config(file, **flags) if file else default_config(**flags)


def print_json(value: object) -> None:
    try:
        print(msgspec.json.encode(value).decode())
    except UnicodeEncodeError:  # a file's name that is not UTF-8; its bytes are escaped as Python spells them
        print(json.dumps(msgspec.to_builtins(value)))
