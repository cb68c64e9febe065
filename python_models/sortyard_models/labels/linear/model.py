"""A fitted linear classifier, and how it scores documents."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sortyard_models.errors import ModelError

# Raise this when the same input would give another model, so that stored fits are renewed.
ALGORITHM_VERSION: int = 2


@dataclass(frozen=True)
class LinearModel:
    """`probability = sigmoid(x @ weights + intercepts)`; predicted where `>= thresholds`.

    Where each document has a single label, a softmax takes the sigmoid's place.
    """

    weights: NDArray[np.float32]  # (n_terms, n_labels)
    intercepts: NDArray[np.float32]  # (n_labels,)
    thresholds: NDArray[np.float32]  # (n_labels,)
    regularization: float
    is_single: bool = False


@dataclass(frozen=True, kw_only=True)
class LinearFit(LinearModel):
    """A model, with devtest's probabilities from weights that had not seen those rows."""

    devtest_probabilities: NDArray[np.float32]  # (n_devtest, n_labels)
    # The same for the training rows, in batches. They are worked out as they are read.
    train_probabilities: Callable[[], Iterator[tuple[NDArray[np.intp], NDArray[np.float32]]]]
    uses_pairs: bool
    uses_vectors: bool


@dataclass(frozen=True)
class Columns:
    """What is known about the features: first the terms, then any of an encoder."""

    term_count: int
    is_pair: NDArray[np.bool_] | None = None  # word pairs that the fit may do without
    folding: NDArray[np.float32] | None = None  # (n_terms, n_dimensions), to word vectors
    stems: csr_array | None = None  # (n_terms, n_stems), which joins the forms of a word
    is_rarest: NDArray[np.bool_] | None = None  # terms that one document fewer would leave out


def probabilities(features: csr_array, model: LinearModel) -> NDArray[np.float32]:
    """Each label's probability for each row, which depends on that row alone."""
    logits = checked_features(features, len(model.weights), "features") @ model.weights
    logits += model.intercepts
    return softmax(logits) if model.is_single else sigmoid(logits)


def checked_features(features: csr_array, term_count: int, name: str) -> csr_array:
    """The features as sorted float32 CSR, once known to be finite and of the right width."""
    if features.shape[1] != term_count:
        raise ModelError(f"The {name} have {features.shape[1]} terms; expected {term_count}.")
    features = csr_array(features, dtype=np.float32)
    if not np.isfinite(features.data).all():
        raise ModelError(f"The {name} hold a value that is not a finite number.")
    if features.nnz and not 0 <= features.indices.min() <= features.indices.max() < term_count:
        raise ModelError(f"The {name} name a term outside 0 to {term_count - 1}.")
    if not features.has_canonical_format:
        features = features.copy()
        features.sum_duplicates()
    return features


def sigmoid(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    """scipy has one, but importing `scipy.special` takes longer than most scoring does."""
    odds_against = np.negative(logits, dtype=np.float32)
    np.minimum(odds_against, 80, out=odds_against)  # float32 overflows at exp(88.7)
    np.exp(odds_against, out=odds_against)
    odds_against += 1
    result: NDArray[np.float32] = np.reciprocal(odds_against, out=odds_against)
    return result


def softmax(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    odds = logits - logits.max(axis=1, keepdims=True)
    # Smaller numbers would be subnormal, which is slow.
    np.exp(np.maximum(odds, -60, out=odds), out=odds)
    odds /= odds.sum(axis=1, keepdims=True)
    return np.asarray(odds, np.float32)
