"""A fitted linear classifier, and how it scores documents."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sortyard_models.errors import ModelError

# Raise this when the same input would give another model, so that stored fits are renewed.
ALGORITHM_VERSION: int = 1


@dataclass(frozen=True)
class LinearModel:
    """`probability = sigmoid(x @ weights + intercepts)`; predicted where `>= thresholds`."""

    weights: NDArray[np.float32]  # (n_terms, n_labels)
    intercepts: NDArray[np.float32]  # (n_labels,)
    thresholds: NDArray[np.float32]  # (n_labels,)
    regularization: float


def probabilities(features: csr_array, model: LinearModel) -> NDArray[np.float32]:
    """Each label's probability for each row, which depends on that row alone."""
    if features.shape[1] != len(model.weights):
        raise ModelError(
            f"The features have {features.shape[1]} terms, but the model has {len(model.weights)}."
        )
    logits = features @ model.weights
    logits += model.intercepts
    return sigmoid(logits)


def sigmoid(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    """scipy has one, but importing `scipy.special` takes longer than most scoring does."""
    result: NDArray[np.float32] = 1 / (1 + np.exp(np.minimum(-logits, 80)))
    return result
