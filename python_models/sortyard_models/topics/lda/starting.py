"""Where a fit starts: clusters of the documents in a latent semantic space.

From random counts, LDA settles in optima whose topics are much less coherent. The two steps are
written out because importing scikit-learn takes longer than a whole fit.
"""

import threading
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from threadpoolctl import ThreadpoolController

from sortyard_models.embeddings.static import unit_rows
from sortyard_models.topics import spherical

_POWER_STEPS = 4
_SPARE_DIMENSIONS = 10
# The share of a starting topic that is the whole corpus, so that no term is ruled out of it.
_BACKGROUND = 0.1

# The BLAS thread limit is global, so two fits must not set and restore it at the same time.
_blas_lock = threading.Lock()
_blas = cache(ThreadpoolController)


def cluster_counts(
    counts: sparse.csr_array, k: int, random: np.random.Generator
) -> NDArray[np.float32]:
    """Term counts, (k, n_terms), of `k` clusters of the rows, none of which may be empty."""
    # LAPACK rounds differently on different numbers of threads.
    with _blas_lock, _blas().limit(limits=1, user_api="blas"):
        points = _latent_points(_tf_idf(counts), k, random)
        clusters = spherical.k_means(points, k, random)
    background = counts.sum(axis=0) * np.float32(_BACKGROUND / k)
    result: NDArray[np.float32] = (
        spherical.membership(clusters, k) @ counts
    ).toarray() + background
    return result


def _tf_idf(counts: sparse.csr_array) -> sparse.csr_array:
    """Log counts times smoothed idf, in rows of unit length."""
    frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
    idf = (1 + np.log((1 + counts.shape[0]) / (1 + frequencies))).astype(np.float32)
    weights = (1 + np.log(counts.data)) * idf[counts.indices]
    lengths = np.sqrt(np.add.reduceat(weights**2, counts.indptr[:-1]))
    weights /= np.repeat(lengths, np.diff(counts.indptr))
    return sparse.csr_array((weights, counts.indices, counts.indptr), counts.shape)


def _latent_points(
    weights: sparse.csr_array, k: int, random: np.random.Generator
) -> NDArray[np.float32]:
    """The rows on their leading singular vectors, by subspace iteration (Halko et al. 2011)."""
    # Twice k keeps small topics apart, but most dimensions of a small vocabulary are noise.
    dimensions = max(k + 1, min(2 * k, weights.shape[1] // 10))
    basis = random.standard_normal((weights.shape[1], dimensions + _SPARE_DIMENSIONS), np.float32)
    for _ in range(_POWER_STEPS):
        basis = weights.T @ (weights @ basis)
        precise = basis.astype(np.float64)
        values, vectors = np.linalg.eigh(precise.T @ precise)
        is_spanned = values > values[-1] * 1e-10
        basis = basis @ (vectors[:, is_spanned] / np.sqrt(values[is_spanned])).astype(np.float32)
    points = weights @ basis
    return unit_rows(points @ np.linalg.eigh(points.T @ points)[1][:, -dimensions:])
