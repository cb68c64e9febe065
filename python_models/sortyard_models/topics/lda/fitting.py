"""A fresh fit, by any engine."""

import math
from dataclasses import replace

import numpy as np
from scipy import sparse

from sortyard_models.errors import ModelError
from sortyard_models.topics.lda.checks import check_fit, checked_counts
from sortyard_models.topics.lda.engines import fit_gensim, fit_sklearn
from sortyard_models.topics.lda.merging import merged_down
from sortyard_models.topics.lda.model import LdaModel
from sortyard_models.topics.lda.rows import Workers
from sortyard_models.topics.lda.starting import cluster_counts
from sortyard_models.topics.lda.training import MAX_SWEEPS, SAMPLE_PAIRS, sample_rows, train

# Raise it whenever the same data and settings would give another fit.
ALGORITHM_VERSION: int = 1

_FIRST_DOCUMENT_PRIOR = 0.05
# High, so that terms still change topic freely. Learning brings it down.
_FIRST_TERM_PRIOR = 0.5
# Sweeps cannot part two topics that began as one, but a merge can join two that began apart.
_SPARE_TOPIC_SHARE = 0.25
_FEWEST_SPARE_TOPICS = 6
_WIDER_SWEEPS = 12
_FINAL_SWEEPS = 12
_NARROWING_SWEEPS = 24
_SAMPLE_ROWS_PER_TOPIC = 100


def fit(
    counts: sparse.csr_array,
    k: int,
    *,
    seed: int = 0,
    threads: int,
    max_sweeps: int = MAX_SWEEPS,
    engine: str = "native",
) -> LdaModel:
    """Fit `k` topics to a matrix of documents by terms. `threads` never changes the result."""
    engines = {"native": _fit_native, "gensim": fit_gensim, "sklearn": fit_sklearn}
    if engine not in engines:
        raise ModelError(f"engine must be one of {', '.join(engines)}, but it is {engine!r}.")
    counts = checked_counts(counts)
    check_fit(counts, k, max_sweeps)
    return engines[engine](counts, k, seed=seed, threads=threads, max_sweeps=max_sweeps)


def narrowed(counts: sparse.csr_array, wider: LdaModel, k: int, *, threads: int) -> LdaModel:
    """A fit of the same counts with a few topics less, for a part of the time of a fresh one."""
    with Workers(threads) as workers:
        return train(checked_counts(counts), merged_down(wider, k)[0], workers, _NARROWING_SWEEPS)


def _fit_native(
    counts: sparse.csr_array, k: int, *, seed: int, threads: int, max_sweeps: int
) -> LdaModel:
    random = np.random.default_rng(seed)
    sample = sample_rows(counts, SAMPLE_PAIRS, k * _SAMPLE_ROWS_PER_TOPIC, random)
    wider_k = k + max(math.ceil(_SPARE_TOPIC_SHARE * k), _FEWEST_SPARE_TOPICS)
    model = LdaModel(
        cluster_counts(sample, wider_k, random),
        np.full(wider_k, _FIRST_DOCUMENT_PRIOR),
        _FIRST_TERM_PRIOR,
        sweeps=0,
        converged=False,
    )
    with Workers(threads) as workers:
        model = train(sample, model, workers, _WIDER_SWEEPS, learn_priors=False)
        model = train(sample, merged_down(model, k)[0], workers, max_sweeps)
        if sample.nnz == counts.nnz:
            return model
        # The sample has found the topics, so the whole corpus needs only a few sweeps.
        final = train(counts, model, workers, min(max_sweeps, _FINAL_SWEEPS))
    return replace(final, sweeps=model.sweeps, converged=model.converged)
