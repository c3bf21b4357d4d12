from pathlib import Path
from typing import Annotated

from typer import Option

from gestured.commands import _options as options
from gestured.commands.run import Engage, Players


def command(
    files: options.Files,
    model: options.ModelFile = None,
    speed: options.Speed = None,
    loop: Annotated[bool, Option("--loop", help="Start again at the end.")] = False,
    publish: options.Publish = None,
    wait_for_subscriber: Annotated[bool, Option("--wait-for-subscriber", help="Start when one has come.")] = False,
    sensitivity: options.Sensitivity = None,
    players: Players = None,
    engage: Engage = None,
    config: Annotated[
        Path | None, Option(help="Take the model, sensitivities, players and poses from this file.")
    ] = None,
    people: options.People = None,
    insecure: Annotated[bool, Option("--insecure", help="Allow publishing beyond this machine.")] = False,
    with_parent: options.WithParent = False,
) -> None:
    """Run the daemon on recordings. It reads no configuration file unless one is named."""
    import msgspec

    from gestured.config import default_config, load_config
    from gestured.service.stopping import stop_on_signals

    stop = stop_on_signals(with_parent=with_parent)
    from gestured.service.serving import serve
    from gestured_drivers.files.corpus import find_recordings

    replaying = default_config(
        driver__name="replay",
        driver__source=[str(entry.path) for entry in find_recordings(files, people)],
        driver__speed=options.speed_of(speed),
        driver__loop=loop,
        publish__endpoint=publish,
        publish__insecure=insecure,
    )
    flags = {"model": model, "players__count": players, "players__engage": engage}
    flags |= options.sensitivity_flags(sensitivity)
    settings = load_config(config, **flags) if config else default_config(**flags)
    # A service's sensor and socket are no part of a replay, which may run beside it.
    settings = msgspec.structs.replace(settings, driver=replaying.driver, publish=replaying.publish)
    serve(settings, stop, wait_for_subscriber=wait_for_subscriber, tell_parent=with_parent)
