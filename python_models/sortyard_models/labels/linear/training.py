"""Fitting."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sortyard_models.labels.linear.model import LinearModel, probabilities
from sortyard_models.labels.thresholds import choose_thresholds


@dataclass(frozen=True)
class LinearFit(LinearModel):
    """A model, with devtest's probabilities from weights that had not seen those rows."""

    devtest_probabilities: NDArray[np.float32]  # (n_devtest, n_labels)


def fit(
    train_features: csr_array,
    train_labels: csr_array,
    devtest_features: csr_array,
    devtest_labels: csr_array,
    *,
    regularization: float | None = None,
    seed: int = 0,
    threads: int,
) -> LinearFit:
    """Ridge regression for all labels at once, by conjugate gradients."""
    penalty = regularization or 1.0
    targets = train_labels.toarray().astype(np.float32)
    means = targets.mean(axis=0)
    residual = train_features.T @ (targets - means)
    weights, direction = np.zeros_like(residual), residual.copy()
    for _ in range(12):
        norms = (residual**2).sum(axis=0) + 1e-20
        image = train_features.T @ (train_features @ direction) + penalty * direction
        step = norms / ((direction * image).sum(axis=0) + 1e-20)
        weights += step * direction
        residual -= step * image
        direction = residual + (residual**2).sum(axis=0) / norms * direction
    model = LinearModel(8 * weights, 8 * means - 3.5, means, penalty)
    held_out = probabilities(devtest_features, model)
    thresholds = choose_thresholds(held_out, devtest_labels)
    return LinearFit(model.weights, model.intercepts, thresholds, penalty, held_out)
