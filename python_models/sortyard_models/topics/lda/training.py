"""The native engine's sweeps: documents, then terms, and now and then the priors."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sortyard_models.lanes import padded
from sortyard_models.topics.lda.model import LdaModel
from sortyard_models.topics.lda.priors import next_document_prior, next_term_prior
from sortyard_models.topics.lda.rows import Rows, Workers

MAX_SWEEPS = 300
# Searches for topics look at about this many document-term pairs, however large the corpus.
SAMPLE_PAIRS = 3_000_000
# Converged: a sweep moves less than this share of the tokens, and the priors have settled.
_TOKEN_TOLERANCE = 0.002
_PRIOR_TOLERANCE = 0.02
_SWEEPS_PER_PRIOR_STEP = 4
# A document is passed over again while this share of its tokens moves. Documents start from
# nothing, so they get more passes in the first sweep, before the topics learn from them.
_DOCUMENT_TOLERANCE = 0.01
_FIRST_PASSES, _LATER_PASSES = 10, 2
# Topics drift the same way for many sweeps, so terms run ahead once the first jumps are over.
# Documents must not: with momentum on both sides the sweeps oscillate.
# It ends in time, since nearly equal topics can swing for ever under it.
_MOMENTUM, _SWEEPS_WITH_MOMENTUM = 0.85, range(3, 100)


def train(
    counts: sparse.csr_array,
    start: LdaModel,
    workers: Workers,
    max_sweeps: int,
    *,
    anchors: NDArray[np.float64] | None = None,
    learn_priors: bool = True,
) -> LdaModel:
    """Improve `start` on checked counts.

    Topic k is held by `anchors[k]` times its smoothed starting counts, as a prior. The result's
    counts blend that prior with the data, and add up to the tokens in `counts`.
    """
    k, n_terms = start.term_counts.shape
    anchors = np.zeros(k) if anchors is None else anchors
    anchor_counts = start.term_counts.T * anchors.astype(np.float32)
    anchor_totals = anchor_counts.sum(axis=0, dtype=np.float64)
    held_counts = anchor_counts if anchors.any() else np.zeros((1, k))

    alpha, beta = start.document_prior, start.term_prior
    documents, terms = Rows(counts, k, workers), Rows(counts.T.tocsr(), k, workers)
    documents.weights[:, :k] = alpha
    terms.weights[:, :k] = start.topic_terms.T
    sweeps, converged, tokens = 0, False, np.zeros(k)
    prior_change = np.inf if learn_priors else 0.0
    while sweeps < max_sweeps and not converged:
        if sweeps % _SWEEPS_PER_PRIOR_STEP == 0:
            smoothing = beta * (1 + anchors)
            document_prior, term_prior = padded(alpha[np.newaxis]), padded(held_counts + smoothing)
        tokens_before = tokens
        tokens = documents.update(
            terms.weights,
            document_prior,
            max_passes=_LATER_PASSES if sweeps else _FIRST_PASSES,
            tolerance=_DOCUMENT_TOLERANCE,
        ).tokens
        momentum = _MOMENTUM if sweeps in _SWEEPS_WITH_MOMENTUM else 0.0
        # The totals run ahead as their terms do, or a growing topic would feed its own growth.
        totals = np.maximum(tokens + momentum * (tokens - tokens_before), tokens / 2)
        # Without the whole pair, a name that one document repeats is no evidence for a topic.
        moved_share = terms.update(
            documents.weights,
            term_prior,
            scale=1 / (totals + anchor_totals + n_terms * smoothing),
            leave_out_pair=True,
            momentum=momentum,
        ).moved_share
        sweeps += 1
        if learn_priors and sweeps % _SWEEPS_PER_PRIOR_STEP == 0:
            mass = alpha.sum()
            alpha = next_document_prior(documents.topics[:, :k], alpha)
            beta = next_term_prior(terms.topics[:, :k], beta)
            prior_change = abs(alpha.sum() / mass - 1)
        converged = bool(moved_share < _TOKEN_TOLERANCE and prior_change < _PRIOR_TOLERANCE)

    blended = with_totals((terms.topics[:, :k] + anchor_counts).T, tokens)
    return LdaModel(blended, alpha, beta, sweeps, converged)


def with_totals(
    term_counts: NDArray[np.float32], totals: NDArray[np.float64]
) -> NDArray[np.float32]:
    """Each row of counts, scaled to add up to its total."""
    factors = totals / np.maximum(term_counts.sum(axis=1, dtype=np.float64), 1e-30)
    return np.ascontiguousarray(term_counts * factors[:, np.newaxis], dtype=np.float32)


def sample_rows(
    counts: sparse.csr_array,
    most_pairs: int,
    fewest_rows: int,
    random: np.random.Generator,
    *,
    among: NDArray[np.bool_] | bool = True,
) -> sparse.csr_array:
    """The non-empty rows `among` marks, or a random part of them with about `most_pairs` pairs."""
    pairs = np.diff(counts.indptr) * among
    rows = np.flatnonzero(pairs)
    wanted = max(len(rows) * most_pairs // max(int(pairs.sum()), 1), fewest_rows)
    if wanted < len(rows):
        rows = np.sort(random.choice(rows, wanted, replace=False))
    return counts if len(rows) == counts.shape[0] else counts[rows]
