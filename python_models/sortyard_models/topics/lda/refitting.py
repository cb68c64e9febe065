"""A fit that continues the previous one."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sortyard_models.topics.lda.checks import check_fit, checked_counts
from sortyard_models.topics.lda.fitting import MAX_SWEEPS, fit
from sortyard_models.topics.lda.model import LdaModel
from sortyard_models.topics.lda.rows import Workers
from sortyard_models.topics.lda.training import train


def refit(
    counts: sparse.csr_array,
    k: int,
    previous: LdaModel,
    *,
    is_new: NDArray[np.bool_],
    seed: int = 0,
    threads: int,
    max_sweeps: int = MAX_SWEEPS,
    anchor: float = 0.5,
) -> LdaModel:
    """Fit `k` topics, starting from `previous` and staying close to it."""
    counts = checked_counts(counts, previous)
    check_fit(counts, k, max_sweeps)
    if k != len(previous.document_prior):
        return fit(counts, k, seed=seed, threads=threads, max_sweeps=max_sweeps)
    with Workers(threads) as workers:
        return train(counts, previous, workers, max_sweeps, anchor * previous.term_counts)
