"""Where a probability becomes a prediction."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array


def choose_thresholds(probabilities: NDArray[np.float32], labels: csr_array) -> NDArray[np.float32]:
    """A threshold for each label, from held-out probabilities."""
    if not labels.nnz:
        return np.full(labels.shape[1], 0.5, np.float32)
    hits = probabilities[labels.nonzero()]
    best = max(
        np.linspace(0.05, 0.5, 19),
        key=lambda cut: (hits >= cut).sum() / ((probabilities >= cut).sum() + len(hits)),
    )
    return np.full(labels.shape[1], best, np.float32)
