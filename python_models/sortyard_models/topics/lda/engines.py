"""gensim and scikit-learn as engines. Each is imported only when it is asked for.

Both run in one process whatever `threads` is: their parallel modes change the result.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import sparse

from sortyard_models.topics.lda.model import LdaModel

# Converged: a pass changes the topics by less than this share of the tokens.
_TOLERANCE = 0.01


def fit_gensim(
    counts: sparse.csr_array, k: int, *, seed: int, threads: int, max_sweeps: int
) -> LdaModel:
    """Online variational Bayes, with a learned document prior."""
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaModel as GensimLda

    corpus = list(Sparse2Corpus(counts, documents_columns=False))
    engine = GensimLda(
        num_topics=k,
        id2word={term: str(term) for term in range(counts.shape[1])},
        alpha="auto",
        eval_every=None,
        random_state=seed,
    )

    def sweep() -> LdaModel:
        engine.update(corpus)
        # gensim takes every update's documents to be further ones, and scales its counts up.
        term_counts = engine.state.sstats * np.float32(len(corpus) / engine.state.numdocs)
        return LdaModel(term_counts, engine.alpha.astype(np.float64), 1 / k, 0, False)

    return _until_converged(sweep, max_sweeps)


def fit_sklearn(
    counts: sparse.csr_array, k: int, *, seed: int, threads: int, max_sweeps: int
) -> LdaModel:
    """Batch variational Bayes, with scikit-learn's fixed priors of 1 / k."""
    return _until_converged(sklearn_sweep(counts, k, seed=seed), max_sweeps)


def sklearn_sweep(
    counts: sparse.csr_array, k: int, *, seed: int, jobs: int = 1
) -> Callable[[], LdaModel]:
    """A function that makes one more pass of scikit-learn's batch method with each call."""
    from sklearn.decomposition import LatentDirichletAllocation

    # One batch of all rows that forgets everything before it is exactly a batch pass.
    engine = LatentDirichletAllocation(
        k,
        learning_decay=0.0,
        batch_size=counts.shape[0],
        total_samples=counts.shape[0],
        random_state=seed,
        n_jobs=jobs,
    )
    counts = counts.astype(np.float64)

    def sweep() -> LdaModel:
        term_counts = np.maximum(engine.partial_fit(counts).components_ - 1 / k, 0)
        return LdaModel(term_counts.astype(np.float32), np.full(k, 1 / k), 1 / k, 0, False)

    return sweep


def _until_converged(sweep: Callable[[], LdaModel], max_sweeps: int) -> LdaModel:
    model, sweeps, converged = sweep(), 1, False
    last_moved = 0.0
    while sweeps < max_sweeps and not converged:
        before, model = model, sweep()
        moved = np.abs(model.term_counts - before.term_counts).sum() / 2 / model.term_counts.sum()
        # From their nearly equal random topics, both engines first move little, and then more.
        converged = bool(moved < _TOLERANCE and moved <= last_moved)
        sweeps, last_moved = sweeps + 1, moved
    return replace(model, sweeps=sweeps, converged=converged)
