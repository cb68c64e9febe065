"""Teaches the groups to a linear model of words, so that scoring needs no vectors."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sortyard_models.corpus import TermMatrix
from sortyard_models.embeddings.static import Vectors
from sortyard_models.labels.linear.model import softmax
from sortyard_models.labels.linear.softmax import fit_softmax
from sortyard_models.resources import thread_count
from sortyard_models.rows import Mask
from sortyard_models.stored import StoredFit
from sortyard_models.topics.engine import Scorer
from sortyard_models.topics.spherical import Groups

# Strong, so that the words mend the documents that grouping got wrong, and do not learn them.
FRESH_REGULARIZATION = 5.0
# Continued groups were the words' own choice, and should stay as they are.
CONTINUED_REGULARIZATION = 0.5
_VECTOR_LENGTH = 0.6
_DEVIATIONS = (0.3, 1.0)
_CALIBRATED_CELLS = 3_000_000


def learn(
    features: sparse.csr_array, groups: Groups, folding: Vectors, regularization: float, seed: int
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Weights, (n_groups, n_terms), and intercepts, whose softmax is a document's shares."""
    from sortyard_models.labels.linear.margins import folded_margins

    k = int(groups.max()) + 1
    truth = sparse.csr_array(sparse.eye_array(k, dtype=bool, format="csr")[groups])
    with ThreadPoolExecutor(thread_count()) as pool:
        margins = folded_margins(
            features,
            truth,
            folding * np.float32(_VECTOR_LENGTH),
            np.full(k, -1, np.float32),
            regularization=regularization,
            seed=seed,
            pool=pool,
        )
    # Regularization shrinks a small group's scores most, and a slope of its own undoes that.
    rows = slice(None, None, len(groups) * k // _CALIBRATED_CELLS + 1)
    slopes, intercepts, _ = fit_softmax(margins.scores(features[rows]), groups[rows], _DEVIATIONS)
    return (margins.weights * slopes).T, margins.intercepts * slopes + intercepts


def strengths(
    matrix: TermMatrix, idf: NDArray[np.float64], weights: Vectors, intercepts: Vectors
) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    """Each row's logits, and how much speaks for its best topic. Unknown words weaken that."""
    logits = matrix.unit_tf_idf(idf, log_counts=True) @ weights + intercepts
    known_share = matrix.counts.sum(axis=1) / np.maximum(matrix.lengths, 1)
    return logits, logits.max(axis=1) * known_share**2


def least_strength(training: NDArray[np.float64]) -> float:
    """Below it a document is far from every topic."""
    return float(np.median(training) / 3)


def scorer(fit: StoredFit, topics: Mask) -> Scorer:
    idf, intercepts = fit.vector("idf"), fit.vector("intercepts")[topics]
    weights = np.ascontiguousarray(fit.matrix("weights")[topics].T)

    def score(matrix: TermMatrix) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
        logits, strength = strengths(matrix, idf, weights, intercepts)
        return softmax(logits), strength

    return Scorer(fit.array("scored_terms"), score)
