"""Uncalibrated scores for every label, from terms and from their latent directions."""

from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sortyard_models.labels.linear.descent import BLOCK_WIDTH, solve_block
from sortyard_models.labels.linear.latent import latent_projection

# The squared length of a row's latent features, for each unit of regularization. Labels that want
# strong regularization are diffuse, and gain from related terms; those that hang on a keyword want
# little of either. So one setting moves both.
LATENT_SHARE = 0.5
INTERCEPT_FEATURE = 0.5


@dataclass(frozen=True)
class TrainingSet:
    """Rows to learn from, with what does not depend on the regularization."""

    features: csr_array  # (n_documents, n_terms)
    labels: csr_array  # (n_documents, n_labels)
    projection: NDArray[np.float32]  # (n_terms, n_dimensions)
    rates: NDArray[np.float64]  # (n_labels,), strictly between 0 and 1


@dataclass(frozen=True)
class Margins:
    """Scores around 0, which stands for a document that says nothing about the label."""

    weights: NDArray[np.float32]  # (n_terms, n_labels)
    intercepts: NDArray[np.float32]  # (n_labels,)

    def scores(self, features: csr_array) -> NDArray[np.float32]:
        scores: NDArray[np.float32] = features @ self.weights
        scores += self.intercepts
        return scores


def training_set(
    features: csr_array, labels: csr_array, *, seed: int, pool: Executor
) -> TrainingSet:
    rates = (labels.sum(axis=0) + 0.5) / (labels.shape[0] + 1)
    return TrainingSet(features, labels, latent_projection(features, seed=seed, pool=pool), rates)


def fit_margins(rows: TrainingSet, *, regularization: float, seed: int, pool: Executor) -> Margins:
    projection = rows.projection * np.float32((LATENT_SHARE * regularization) ** 0.5)
    # Scores shrink towards the label's mean sign, not towards the decision boundary.
    offsets = (2 * rows.rates - 1).astype(np.float32)
    return folded_margins(
        rows.features,
        rows.labels,
        projection,
        offsets,
        regularization=regularization,
        seed=seed,
        pool=pool,
    )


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
    dense_features = np.pad(
        features @ projection, ((0, 0), (0, 1)), constant_values=INTERCEPT_FEATURE
    )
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
