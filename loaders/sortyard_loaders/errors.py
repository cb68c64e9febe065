"""The one error that a caller shows to the user."""


class LoadError(Exception):
    """A load that cannot go ahead. The message names the file and the cause."""
