from pathlib import Path
from typing import Annotated

from typer import Option

from gestured.commands import _options as options

Players = Annotated[int | None, Option(metavar="COUNT", help="How many may play at once. Default: everyone.")]
Engage = Annotated[str | None, Option(metavar="NAME", help="The pose or gesture with which someone becomes a player.")]


def command(
    config: options.ConfigFile = None,
    driver: options.DriverName = None,
    source: options.Sources = None,
    model: options.ModelFile = None,
    publish: options.Publish = None,
    sensitivity: options.Sensitivity = None,
    lock: Annotated[str | None, Option(help="Follow one player: nearest, first or off.")] = None,
    players: Players = None,
    engage: Engage = None,
    speed: options.Speed = None,
    loop: Annotated[bool | None, Option(help="replay: start again at the end.")] = None,
    mirror: Annotated[bool | None, Option(help="The sensor has left and right swapped.")] = None,
    seated: Annotated[bool | None, Option(help="kinect1: track the upper body only.")] = None,
    near: Annotated[bool | None, Option(help="kinect1: near mode.")] = None,
    field_of_view: Annotated[float | None, Option(help="camera: degrees across the image's longer side.")] = None,
    key: Annotated[Path | None, Option(help="Publish encrypted, with this .key_secret file.")] = None,
    allow: Annotated[Path | None, Option(help="A folder of the .key files of the clients that may subscribe.")] = None,
    relay_key: Annotated[Path | None, Option(help="relay: this machine's .key_secret file.")] = None,
    relay_server_key: Annotated[Path | None, Option(help="relay: the other daemon's .key file.")] = None,
    insecure: Annotated[bool | None, Option(help="Allow sockets beyond this machine without keys.")] = None,
    wait_for_subscriber: Annotated[
        bool, Option("--wait-for-subscriber", help="Read no frame before one has come.")
    ] = False,
    verbose: Annotated[bool, Option("--verbose", help="Show what the sensor's library prints.")] = False,
    with_parent: options.WithParent = False,
) -> None:
    """Run the daemon. Options override the configuration file."""
    import logging

    from gestured.config import load_config
    from gestured.service.logs import set_level
    from gestured.service.stopping import stop_on_signals

    stop = stop_on_signals(with_parent=with_parent)
    set_level(logging.DEBUG if verbose else logging.INFO)
    settings = load_config(
        config,
        model=model,
        driver__name=driver,
        driver__source=source,
        driver__speed=options.speed_of(speed),
        driver__loop=loop,
        driver__mirror=mirror,
        driver__seated=seated,
        driver__near=near,
        driver__field_of_view=field_of_view,
        driver__key=relay_key,
        driver__server_key=relay_server_key,
        driver__insecure=insecure,
        publish__endpoint=publish,
        publish__key=key,
        publish__allow=allow,
        publish__insecure=insecure,
        players__lock=lock,
        players__count=players,
        players__engage=engage,
        **options.sensitivity_flags(sensitivity),
    )
    from gestured.service.serving import serve

    serve(settings, stop, wait_for_subscriber=wait_for_subscriber, tell_parent=with_parent)
