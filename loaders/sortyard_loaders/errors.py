"""The errors that a caller shows to the user."""


class LoadError(Exception):
    """A load that cannot go ahead. The message names the file and the cause."""


class UnclearFileError(LoadError):
    """A file that can be read in several ways, and the option that would settle it."""

    def __init__(self, cause: str, advice: str) -> None:
        super().__init__(f"{cause} {advice}")
        self.cause = cause


def excerpt(text: str) -> str:
    """A user's text, short enough for a message and with control characters made visible."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
