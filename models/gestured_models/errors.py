"""Mistakes that the user can fix. Each message is one line that names the cause and the fix.

A message names a keyword argument in backquotes, as `either_side` or `joints='all'`; the command line shows its flag.
"""


class ModelError(ValueError):
    """A model file, a setting or the training data cannot be used as it is."""
