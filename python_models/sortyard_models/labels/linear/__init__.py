"""The default classifier: one weight for each term and label, and calibrated probabilities."""

from sortyard_models.labels.linear.fitting import fit
from sortyard_models.labels.linear.model import (
    ALGORITHM_VERSION,
    Columns,
    LinearFit,
    LinearModel,
    probabilities,
)

__all__ = ["ALGORITHM_VERSION", "Columns", "LinearFit", "LinearModel", "fit", "probabilities"]
