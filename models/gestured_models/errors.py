"""Mistakes that the user can fix. Each message is one line that names the cause and the fix."""


class ModelError(ValueError):
    """A model file, a setting or the training data cannot be used as it is."""
