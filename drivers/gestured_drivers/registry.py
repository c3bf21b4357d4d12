"""Drivers by name. Other packages add theirs under the entry point group `gestured.drivers`."""

from importlib import import_module

from gestured_drivers.driver import Driver, DriverSettings
from gestured_drivers.errors import InputError

SENSORS = ("kinect2", "kinect1", "nite", "freenect", "openni")  # in the order in which `auto` prefers them
_MODULES = {name: f"sources.{name}" for name in ("auto", "osceleton", "replay", "synthetic")} | {
    name: f"sensors.{name}" for name in (*SENSORS, "camera")
}


def open_driver(name: str, settings: DriverSettings) -> Driver:
    """Raises DriverUnavailableError if it can never work here. A missing sensor only makes it wait."""
    if name in _MODULES:
        opener = import_module(f"gestured_drivers.{_MODULES[name]}").open_driver
    else:
        from importlib.metadata import entry_points

        added = entry_points(group="gestured.drivers")
        if name not in added.names:
            raise InputError(
                f"there is no driver {name!r}: choose one of {', '.join(sorted({*_MODULES, *added.names}))}"
            )
        opener = added[name].load()
    driver: Driver = opener(settings)
    return driver
