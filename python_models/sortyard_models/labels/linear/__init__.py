"""The default classifier: one weight for each term and label, and calibrated probabilities."""

from sortyard_models.labels.linear.model import ALGORITHM_VERSION, LinearModel, probabilities
from sortyard_models.labels.linear.training import LinearFit, fit

__all__ = ["ALGORITHM_VERSION", "LinearFit", "LinearModel", "fit", "probabilities"]
