"""The public name of `PublishedModel`."""

from sortyard.scoring.published_model import PublishedModel

__all__ = ["PublishedModel"]
