"""gensim and scikit-learn as engines. Each is imported only when it is asked for.

Both run in one process whatever `threads` is: their parallel modes change the result.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import sparse

from sortyard_models.needs_gensim import require_gensim
from sortyard_models.topics.lda.model import LdaModel

# Converged: a pass changes the topics by less than this share of the tokens.
_TOLERANCE = 0.01


def fit_gensim(
    counts: sparse.csr_array, k: int, *, seed: int, threads: int, max_sweeps: int
) -> LdaModel:
    """Online variational Bayes, with a learned document prior."""
    return _until_converged(gensim_sweep(counts, k, seed=seed), max_sweeps)


def gensim_sweep(
    counts: sparse.csr_array, k: int, *, seed: int, jobs: int = 1
) -> Callable[[], LdaModel]:
    """A function that makes one more of gensim's passes with each call."""
    require_gensim("The engine `gensim`", "use the engine `native` or `sklearn`")
    from gensim import matutils, models

    corpus = list(matutils.Sparse2Corpus(counts, documents_columns=False))
    terms = {term: str(term) for term in range(counts.shape[1])}
    options = {"num_topics": k, "id2word": terms, "eval_every": None, "random_state": seed}
    if jobs > 1:
        engine = models.LdaMulticore(workers=jobs, **options)  # It cannot learn its prior.
    else:
        engine = models.LdaModel(alpha="auto", **options)

    def sweep() -> LdaModel:
        engine.update(corpus)
        # Left alone, gensim would take the next pass for further documents, and slow down.
        engine.state.numdocs, engine.num_updates = 0, len(corpus)
        engine.offset += 1
        return LdaModel(
            engine.state.sstats.copy(), engine.alpha.astype(np.float64), 1 / k, 0, False
        )

    return sweep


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
