"""The command line, its workspace, and publishing."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sortyard.scoring.published_model import PublishedModel

__all__ = ["PublishedModel"]


def __getattr__(name: str) -> type[PublishedModel]:
    """Imported on first use, since every command loads this package and few need pandas."""
    if name != "PublishedModel":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from sortyard.scoring.published_model import PublishedModel

    return PublishedModel
