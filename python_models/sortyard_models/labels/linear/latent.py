"""Latent semantic analysis: the directions along which terms occur together."""

from concurrent.futures import Executor

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

DIMENSIONS = 96
POWER_ITERATIONS = 5
MAX_ROWS = 20_000
# Common terms are damped further than idf damps them, or the directions describe style.
FREQUENCY_DAMPING = 0.15
# The weaker a direction, the more of it is noise.
STRENGTH_EXPONENT = 0.25
_SLICES = 4


def latent_projection(features: csr_array, *, seed: int, pool: Executor) -> NDArray[np.float32]:
    """(n_terms, up to DIMENSIONS), scaled so that projected rows have a mean squared length of 1.

    A randomised singular value decomposition (Halko, Martinsson and Tropp 2011).
    """
    if not features.shape[1]:
        return np.zeros((0, 0), np.float32)
    random = np.random.default_rng(seed)
    if features.shape[0] > MAX_ROWS:
        features = features[np.sort(random.choice(features.shape[0], MAX_ROWS, replace=False))]
    document_counts = np.bincount(features.indices, minlength=features.shape[1])
    damping = ((document_counts + 3.0) ** -FREQUENCY_DAMPING).astype(np.float32)
    damped = csr_array(
        (features.data * damping[features.indices], features.indices, features.indptr),
        shape=features.shape,
    )

    def times_gram(columns: NDArray[np.float32]) -> NDArray[np.float32]:
        slices = np.array_split(columns, _SLICES, axis=1)
        return np.hstack(list(pool.map(lambda part: damped @ (damped.T @ part), slices)))

    basis = random.standard_normal((features.shape[0], DIMENSIONS + 16), dtype=np.float32)
    for _ in range(POWER_ITERATIONS):
        basis, _strengths = _principal_axes(times_gram(basis))
    directions, strengths = _principal_axes(damped.T @ basis)

    # The strongest direction is the average document, which the intercept already covers.
    kept = slice(1, DIMENSIONS + 1)
    projection = directions[:, kept] * strengths[kept] ** (2 * STRENGTH_EXPONENT)
    projection *= damping[:, None]
    if projection.size:
        projection /= np.linalg.norm(features @ projection) / features.shape[0] ** 0.5
    return np.ascontiguousarray(projection, np.float32)


def _principal_axes(
    columns: NDArray[np.float32],
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Left singular vectors and singular values, strongest first, less those that are rounding.

    For a tall matrix, going through its Gram matrix is several times faster than QR or SVD.
    """
    precise = columns.astype(np.float64)
    squares, rotation = np.linalg.eigh(precise.T @ precise)
    kept = np.flatnonzero(squares > 1e-10 * squares.max(initial=0))[::-1]
    strengths = np.sqrt(squares[kept])
    return columns @ (rotation[:, kept] / strengths).astype(np.float32), strengths.astype(
        np.float32
    )
