"""The configuration file. Every key is optional, and a command's flags override it."""

import os
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from gestured import paths
from gestured.events import DEFAULT_ENDPOINT
from gestured_drivers.driver import Driver, DriverSettings
from gestured_drivers.errors import InputError
from gestured_drivers.registry import open_driver

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
MAX_BYTES = 1_000_000


class DriverConfig(msgspec.Struct, frozen=True):
    """`name`, and the fields of `DriverSettings`."""

    name: str = "auto"
    source: str | int | tuple[str, ...] = ()
    speed: float = 1.0
    loop: bool = False
    seated: bool = False
    near: bool = False
    mirror: bool = False
    scale: tuple[float, float, float] = (1.0, 1.0, 1.0)
    millimetres: bool = False
    key: str | None = None
    server_key: str | None = None
    insecure: bool = False


class PublishConfig(msgspec.Struct, frozen=True):
    endpoint: str = DEFAULT_ENDPOINT
    key: str | None = None  # this daemon's secret key file
    allow: str | None = None  # a folder of the public keys of the clients that may subscribe
    insecure: bool = False


class PlayersConfig(msgspec.Struct, frozen=True):
    x: tuple[float, float] | None = None  # the play zone, in metres to the sensor's side
    z: tuple[float, float] | None = None  # and in metres from it
    lock: Literal["off", "nearest", "first"] = "off"


class Config(msgspec.Struct, frozen=True):
    model: str | None = None
    sensitivity: Share = 0.5
    gestures: dict[str, Share] = {}  # a sensitivity of its own for each
    driver: DriverConfig = DriverConfig()
    publish: PublishConfig = PublishConfig()
    players: PlayersConfig = PlayersConfig()
    keys: dict[str, str] = {}  # gesture: the key that `bridge keys` presses


_TABLES: dict[str, type[msgspec.Struct]] = {"driver": DriverConfig, "publish": PublishConfig, "players": PlayersConfig}
_PATHS = ("model", "key", "server_key", "allow")


def load_config(path: Path | None = None, **flags: Any) -> Config:
    """From `path`, or else the usual places. A flag is a key or `table__key`, and None where it was not given."""
    path = path or next(filter(Path.exists, (paths.config_file(), paths.SYSTEM_CONFIG)), None)
    values = _read(path) if path else {}
    for flag, value in flags.items():
        table, _, key = flag.partition("__") if "__" in flag else ("", "", flag)
        if value is not None:
            (values.setdefault(table, {}) if table else values)[key] = str(value) if isinstance(value, Path) else value
    return _checked(values, "the options")


def default_config(**flags: Any) -> Config:
    """As `load_config`, without any file."""
    return load_config(Path(os.devnull), **flags)


def driver_of(config: DriverConfig) -> Driver:
    settings = msgspec.structs.asdict(config)
    name, source = settings.pop("name"), settings.pop("source")
    return open_driver(
        name, DriverSettings(sources=source if isinstance(source, tuple) else (str(source),), **settings)
    )


def _read(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is too large to be a configuration: name the right file")
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}") from error
    _checked(values, str(path))
    for table in (values, *(values.get(name, {}) for name in _TABLES)):
        for key in table.keys() & _PATHS:
            table[key] = str(path.absolute().parent / os.path.expanduser(table[key]))  # noqa: PTH111
    driver = values.get("driver", {})
    if driver.get("name") == "replay" or str(driver.get("source")).lower().endswith(".oni"):
        files = driver.get("source", [])
        driver["source"] = [
            str(path.absolute().parent / str(file)) for file in (files if isinstance(files, list) else [files])
        ]
    return values


def _refuse_unknown_keys(values: dict[str, Any], where: str) -> None:
    known = {"": Config.__struct_fields__} | {name: table.__struct_fields__ for name, table in _TABLES.items()}
    homes = {key: f" under [{name}]" if name else " at the top" for name, keys in known.items() for key in keys}
    for name, keys in known.items():
        table = values.get(name) if name else values
        for key in table.keys() - set(keys) if isinstance(table, dict) else ():
            near = get_close_matches(key.lower(), keys, 1, 0.7) or get_close_matches(key.lower(), homes, 1)
            home = homes[near[0]] if near and near[0] not in keys else ""
            fix = f"did you mean {near[0]}{home}?" if near else f"the keys are {', '.join(keys)}"
            raise InputError(f"{where}: there is no key {'.'.join(filter(None, (name, key)))}; {fix}")


def _checked(values: dict[str, Any], where: str) -> Config:
    _refuse_unknown_keys(values, where)
    try:
        config = msgspec.convert(values, Config, strict=False)
    except msgspec.ValidationError as error:
        fault, _, key = str(error).partition(" - at `$.")
        key = key.rstrip("`")
        mends = {
            "driver": 'write name = "..." under [driver]',
            "publish": 'write endpoint = "..." under [publish]',
            "players.lock": "choose off, nearest or first",
        }
        raise InputError(f"{where}: {key} is wrong: {mends.get(key, fault.replace('`', '').lower())}") from error
    for axis, bounds in (("x", config.players.x), ("z", config.players.z)):
        if bounds and not bounds[0] < bounds[1]:
            raise InputError(f"{where}: players.{axis} is wrong: give the smaller bound first, like [1.0, 3.0]")
    return config
