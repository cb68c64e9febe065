"""The one error that the library raises on purpose."""


class ModelError(ValueError):
    """Bad input or a bad setting. The message names the cause, and is shown to users as it is."""
