"""The configuration file. Every key is optional, and a command's flags override it."""

import dataclasses
import os
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from gestured import paths
from gestured.events import DEFAULT_ENDPOINT
from gestured_drivers.driver import DriverSettings
from gestured_drivers.errors import InputError
from gestured_drivers.recording import gesture_name
from gestured_models.errors import ModelError
from gestured_models.poses.definitions import DEFAULT_HOLD, Pose, pose_from

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
MAX_BYTES = 1_000_000
MAX_PLAYERS = 64  # as many bodies as a frame can hold


class PublishConfig(msgspec.Struct, frozen=True):
    endpoint: str = DEFAULT_ENDPOINT
    key: str | None = None  # this daemon's secret key file
    allow: str | None = None  # a folder of the public keys of the clients that may subscribe
    insecure: bool = False


class PlayersConfig(msgspec.Struct, frozen=True):
    x: tuple[float, float] | None = None  # the play zone, in metres to the sensor's side
    z: tuple[float, float] | None = None  # and in metres from it
    lock: Literal["off", "nearest", "first"] = "off"  # who gets a free place; unless it is off, `count` defaults to 1
    count: Annotated[int, msgspec.Meta(ge=1, le=MAX_PLAYERS)] | None = None  # None: everyone in the zone plays
    order: Literal["arrival", "left_to_right"] = "arrival"
    engage: str | None = None  # the pose or gesture that takes a place; without one, being there is enough
    idle: Annotated[float, msgspec.Meta(gt=0)] = 30.0  # seconds without movement, after which a place is given up
    keep: Annotated[float, msgspec.Meta(ge=0, le=600)] = 4.0  # seconds for which a hidden player's number is kept


class Config(msgspec.Struct, frozen=True):
    model: str | None = None
    sensitivity: Share = 0.5
    gestures: dict[str, Share] = {}  # a sensitivity of its own for each
    driver: DriverSettings = DriverSettings()
    publish: PublishConfig = PublishConfig()
    players: PlayersConfig = PlayersConfig()
    poses: dict[str, dict[str, tuple[float, float] | float]] = {}  # each one's ranges of measures, and its `hold`
    keys: dict[str, str | dict[str, str]] = {}  # what `bridge keys` presses for each name, or a table for one player


# The keys of each table. People write `source`, which may be one value or a list, for the drivers' `sources`.
_KEYS = {
    "": Config.__struct_fields__,
    "driver": tuple(field.name.replace("sources", "source") for field in dataclasses.fields(DriverSettings)),
    "publish": PublishConfig.__struct_fields__,
    "players": PlayersConfig.__struct_fields__,
}
_FIXES = {
    "driver": 'write name = "..." under [driver]',
    "publish": 'write endpoint = "..." under [publish]',
    "players": "write count = 2 under [players]",
    "players.lock": "choose off, nearest or first",
    "players.order": "choose arrival or left_to_right",
    "poses": "write each as a table [poses.NAME] of ranges, like lean = [10, 90]",
}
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


def own_poses(config: Config) -> dict[str, Pose]:
    """Those of the `[poses.NAME]` tables."""
    poses = {}
    for name, table in config.poses.items():
        ranges = {measure: span for measure, span in table.items() if isinstance(span, tuple)}
        hold = table.get("hold", DEFAULT_HOLD)
        if isinstance(hold, tuple):
            raise InputError(f"poses.{name}.hold is wrong: give a number of seconds")
        for key in table.keys() - {"hold", *ranges}:
            raise InputError(f"poses.{name}.{key} is wrong: give a measure and its range, like lean = [10, 90]")
        poses[name] = pose_from(name, ranges, hold)
    return poses


def _read(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is too large to be a configuration: name the right file")
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}") from error
    _checked(values, str(path))
    for table in (values.get(name, {}) if name else values for name in _KEYS):
        for key in table.keys() & _PATHS:
            if (key, table[key]) != ("model", paths.STARTER_NAME):
                table[key] = str(path.absolute().parent / os.path.expanduser(table[key]))  # noqa: PTH111
    driver = values.get("driver", {})
    driver["source"] = [
        str(path.absolute().parent / source) if _is_a_file(driver.get("name"), source) else source
        for source in _sources(driver)
    ]
    return values


def _sources(driver: dict[str, Any]) -> list[Any]:
    given = driver.get("source", [])
    return [str(each) if type(each) is int else each for each in (given if isinstance(given, list) else [given])]


def _is_a_file(driver: str | None, source: str) -> bool:
    video = driver == "camera" and not source.isdecimal() and "://" not in source
    return driver == "replay" or video or source.lower().endswith(".oni")


def _refuse_unknown_keys(values: dict[str, Any], where: str) -> None:
    homes = {key: f" under [{name}]" if name else " at the top" for name, keys in _KEYS.items() for key in keys}
    for name, keys in _KEYS.items():
        table = values.get(name) if name else values
        for key in table.keys() - set(keys) if isinstance(table, dict) else ():
            near = get_close_matches(key.lower(), keys, 1, 0.7) or get_close_matches(key.lower(), homes, 1)
            home = homes[near[0]] if near and near[0] not in keys else ""
            fix = f"did you mean {near[0]}{home}?" if near else f"the keys are {', '.join(keys)}"
            raise InputError(f"{where}: there is no key {'.'.join(filter(None, (name, key)))}; {fix}")


def _checked(values: dict[str, Any], where: str) -> Config:
    _refuse_unknown_keys(values, where)
    if isinstance(driver := values.get("driver"), dict):
        values = {**values, "driver": {**driver, "sources": _sources(driver)}}
    try:
        config = _with_plain_names(msgspec.convert(values, Config, strict=False))
        own_poses(config)
    except msgspec.ValidationError as error:
        fault, _, key = str(error).partition(" - at `$.")
        key = key.rstrip("`").partition("[")[0].replace("driver.sources", "driver.source")
        raise InputError(f"{where}: {key} is wrong: {_FIXES.get(key, fault.replace('`', '').lower())}") from error
    except (InputError, ModelError) as error:
        raise InputError(f"{where}: {error}") from error
    for axis, bounds in (("x", config.players.x), ("z", config.players.z)):
        if bounds and not bounds[0] < bounds[1]:
            raise InputError(f"{where}: players.{axis} is wrong: give the smaller bound first, like [1.0, 3.0]")
    return config


def _with_plain_names(config: Config) -> Config:
    """In the one spelling in which names are compared."""
    return msgspec.structs.replace(
        config,
        gestures={gesture_name(name): value for name, value in config.gestures.items()},
        poses={gesture_name(name): table for name, table in config.poses.items()},
        players=msgspec.structs.replace(config.players, engage=gesture_name(config.players.engage or "") or None),
    )
