"""The default classifier: one weight for each term and label, and calibrated probabilities."""

from sortyard_models.labels.linear.fitting import fit
from sortyard_models.labels.linear.model import (
    ALGORITHM_VERSION,
    LinearFit,
    LinearModel,
    probabilities,
)

__all__ = ["ALGORITHM_VERSION", "LinearFit", "LinearModel", "fit", "probabilities"]
