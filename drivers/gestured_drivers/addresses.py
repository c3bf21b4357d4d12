"""Skeletons are personal data, so anything beyond this machine has to be asked for."""

from ipaddress import ip_address

from gestured_drivers.errors import InputError


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def host_and_port(address: str) -> tuple[str, int]:
    """From `PORT` or `HOST:PORT`. The host is loopback unless given."""
    host, _, port = address.removeprefix("udp://").rpartition(":")
    if not (port.isdecimal() and len(port) < 6 and int(port) < 65536):
        raise InputError(f"{address!r} is no address: write it like 127.0.0.1:9000")
    return host.strip("[]") or "127.0.0.1", int(port)
