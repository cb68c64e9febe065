"""A fresh fit, by any engine."""

import numpy as np
from scipy import sparse

from sortyard_models.topics.lda.checks import check_fit, checked_counts
from sortyard_models.topics.lda.model import LdaModel
from sortyard_models.topics.lda.rows import Workers
from sortyard_models.topics.lda.training import train

ALGORITHM_VERSION: int = 1
MAX_SWEEPS = 300


def fit(
    counts: sparse.csr_array,
    k: int,
    *,
    seed: int = 0,
    threads: int,
    max_sweeps: int = MAX_SWEEPS,
    engine: str = "native",
) -> LdaModel:
    """Fit `k` topics to a matrix of documents by terms."""
    counts = checked_counts(counts)
    check_fit(counts, k, max_sweeps)
    noise = np.random.default_rng(seed).gamma(1.0, size=(k, counts.shape[1])).astype(np.float32)
    start = LdaModel(noise * counts.sum(axis=0) / k, np.full(k, 0.1), 0.05, 0, False)
    with Workers(threads) as workers:
        return train(counts, start, workers, max_sweeps)
