from typing import Annotated

from typer import Option

from gestured.commands import _options as options


def command(
    publish: options.Publish = None,
    port: Annotated[int | None, Option(min=0, max=65535, help="The monitor's. Default: 7559, or a free one.")] = None,
    seconds: Annotated[float | None, Option(min=0, help="Stop after this long. Default: at Ctrl-C.")] = None,
    people: Annotated[int, Option(min=1, max=6, help="How many perform.")] = 1,
    speed: options.Speed = None,
) -> None:
    """Try it without a sensor: a daemon, an animated performer, a subscriber and the monitor."""
    from gestured.commands._demo import demonstrate

    demonstrate(publish, port, seconds, people, speed or "1")
