"""Uncalibrated scores for every label, from terms and from a projection of them."""

from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sortyard_models.labels.linear.descent import BLOCK_WIDTH, solve_block

INTERCEPT_FEATURE = 0.5


@dataclass(frozen=True)
class Margins:
    """Scores around 0, which stands for a document that says nothing about the label."""

    weights: NDArray[np.float32]  # (n_terms, n_labels)
    intercepts: NDArray[np.float32]  # (n_labels,)

    def scores(self, features: csr_array) -> NDArray[np.float32]:
        scores: NDArray[np.float32] = features @ self.weights
        scores += self.intercepts
        return scores


def folded_margins(
    features: csr_array,
    labels: csr_array,
    projection: NDArray[np.float32],  # (n_terms, n_dimensions)
    offsets: NDArray[np.float32],  # (n_labels,)
    *,
    regularization: float,
    seed: int,
    pool: Executor,
) -> Margins:
    """Learns from the terms and their projection, and folds its weights back into the terms'."""
    # Padding the product instead would hold it twice.
    dense_features = features @ np.pad(projection, ((0, 0), (0, 1)))
    dense_features[:, -1] = INTERCEPT_FEATURE
    label_columns = labels.tocsc()
    weights = np.empty((features.shape[1], len(offsets)), np.float32)
    intercepts = np.empty(len(offsets), np.float32)

    def fit_block(start: int) -> None:
        block = slice(start, start + BLOCK_WIDTH)
        term_weights, dense_weights = solve_block(
            features,
            dense_features,
            label_columns[:, block].toarray(order="C"),
            offsets[block],
            regularization=regularization,
            seed=seed,
        )
        weights[:, block] = term_weights + projection @ dense_weights[:-1]
        intercepts[block] = INTERCEPT_FEATURE * dense_weights[-1]

    list(pool.map(fit_block, range(0, len(offsets), BLOCK_WIDTH)))
    return Margins(weights, intercepts)
