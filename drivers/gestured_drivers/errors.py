"""Mistakes that the user can fix. Each message is one line that names the cause and the fix.

A message names a keyword argument in backquotes, as `fps` or `unit='cm'`; the command line shows its flag.
"""


class InputError(ValueError):
    """A file, folder or option cannot be used as it is."""


class DriverUnavailableError(InputError):
    """The driver can never work on this machine: wrong system, or a package or SDK is missing."""


def as_utf8(value: object) -> str:
    """As text that a message can carry. The bytes of a file's name that are not UTF-8 are escaped."""
    return str(value).encode(errors="backslashreplace").decode()
