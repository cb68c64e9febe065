"""A fit that continues the previous one, so that documents keep their topics."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sortyard_models.errors import ModelError
from sortyard_models.topics.lda.checks import check_fit, checked_counts
from sortyard_models.topics.lda.fitting import fit
from sortyard_models.topics.lda.model import LdaModel
from sortyard_models.topics.lda.reshaping import reshaped
from sortyard_models.topics.lda.rows import Workers
from sortyard_models.topics.lda.training import MAX_SWEEPS, train, with_totals

ANCHOR = 0.3
_STRONGEST_ANCHOR = 1e4
_PLANTED_ANCHOR = 3.0
# Enough for a new topic to take its terms from the one that held them.
_SWEEPS_FOR_NEW_TOPICS = 12


def refit(
    counts: sparse.csr_array,
    k: int,
    previous: LdaModel,
    *,
    is_new: NDArray[np.bool_],
    seed: int = 0,
    threads: int,
    max_sweeps: int = MAX_SWEEPS,
    anchor: float = ANCHOR,
    planted: NDArray[np.float32] | None = None,
) -> LdaModel:
    """Fit `k` topics, starting from `previous`, whose columns are those of `counts`.

    A continued topic's previous terms weigh `anchor` times as much as its tokens in `counts`.
    New topics are looked for in the rows that `is_new` marks. Continued topics come first, in
    their previous order, then new ones, and last those that are held to the `planted` counts.
    """
    counts = checked_counts(counts, previous)
    check_fit(counts, k, max_sweeps)
    is_new = np.asarray(is_new, dtype=np.bool_)
    if is_new.shape != counts.shape[:1]:
        raise ModelError(f"is_new has shape {is_new.shape}, for {counts.shape[0]} documents.")
    if not 0 <= anchor <= _STRONGEST_ANCHOR:
        raise ModelError(f"anchor must be from 0 to {_STRONGEST_ANCHOR:g}, but it is {anchor}.")
    term_totals = counts.sum(axis=0)
    is_unseen = previous.term_counts.sum(axis=0) == 0
    if not term_totals[~is_unseen].any():
        return fit(counts, k, seed=seed, threads=threads, max_sweeps=max_sweeps)

    start = _with_unseen_terms(previous, term_totals, is_unseen)
    with Workers(threads) as workers:
        random = np.random.default_rng(seed)
        n_planted = 0 if planted is None else len(planted)
        start, n_new = reshaped(start, counts, k, is_new, workers, random, planted)
        # The fewer tokens a planted topic has, the harder it is held, or others would take it.
        sizes = np.maximum(start.term_counts.sum(axis=1, dtype=np.float64), 1e-9)
        anchors = np.clip(_PLANTED_ANCHOR * sizes.mean() / sizes, 0, _STRONGEST_ANCHOR)
        anchors[: k - n_planted] = 0
        # A free run finds the topics of the unseen terms, and how many of each term's tokens
        # the continued topics have now. The anchor holds only how they share those tokens.
        sweeps = _SWEEPS_FOR_NEW_TOPICS if n_new else 1
        held = train(counts, start, workers, sweeps, anchors=anchors).term_counts
        held[k - n_planted :] = start.term_counts[k - n_planted :]
        continued = np.s_[: k - n_new, ~is_unseen]
        term_totals = held[continued].sum(axis=0, dtype=np.float64)
        held[continued] = with_totals(start.term_counts[continued].T, term_totals).T
        anchors[: k - n_new] = anchor
        return train(counts, replace(start, term_counts=held), workers, max_sweeps, anchors=anchors)


def _with_unseen_terms(
    previous: LdaModel, term_totals: NDArray[np.float32], is_unseen: NDArray[np.bool_]
) -> LdaModel:
    """The model at the corpus' size, with each unseen term equally likely in all topics."""
    sizes = previous.term_counts.sum(axis=1, dtype=np.float64)
    shares = sizes / sizes.sum()
    seen = with_totals(previous.term_counts, shares * term_totals[~is_unseen].sum())
    unseen = np.outer(shares, term_totals * is_unseen).astype(np.float32)
    return replace(previous, term_counts=seen + unseen)
