"""Mistakes that the user can mend. Each message is one line that names the cause and the mend."""


class InputError(ValueError):
    """A file, folder or option cannot be used as it is."""


class DriverUnavailableError(InputError):
    """The driver can never work on this machine: wrong system, or a package or SDK is missing."""
