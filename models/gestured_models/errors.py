"""Mistakes that the user can mend. Each message is one line that names the cause and the mend."""


class ModelError(ValueError):
    """A model file, a setting or the training data cannot be used as it is."""
