"""The public name of Spark's `score`."""

from sortyard.scoring.spark import score

__all__ = ["score"]
