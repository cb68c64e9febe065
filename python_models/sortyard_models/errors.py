"""The errors that the library raises on purpose."""


class ModelError(ValueError):
    """Bad input or a bad setting. The message names the cause, and is shown to users as it is."""


class SettingError(ModelError):
    """`path` leads to the setting, so that a caller can name its line."""

    def __init__(self, message: str, *path: str) -> None:
        super().__init__(message)
        self.path = path
