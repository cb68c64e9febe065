"""The native engine's sweeps: documents, then terms, then the priors."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sortyard_models.topics.lda.lanes import padded
from sortyard_models.topics.lda.model import LdaModel
from sortyard_models.topics.lda.rows import Rows, Workers
from sortyard_models.topics.lda.scoring import settled_documents


def train(
    counts: sparse.csr_array,
    start: LdaModel,
    workers: Workers,
    max_sweeps: int,
    anchor_counts: NDArray[np.float32] | None = None,
) -> LdaModel:
    k, n_terms = start.term_counts.shape
    documents = settled_documents(counts, start, workers)
    terms = Rows(counts.T.tocsr(), k, workers)
    terms.weights[:, :k] = start.topic_terms.T
    alpha, beta = start.document_prior, start.term_prior
    extra = np.zeros((k, 1), np.float32) if anchor_counts is None else anchor_counts
    for sweep in range(1, max_sweeps + 1):
        tokens = documents.update(terms.weights, padded(alpha[np.newaxis])).tokens
        sums = terms.update(
            documents.weights,
            padded(extra.T + beta),
            scale=1 / (tokens + extra.sum(axis=1) + n_terms * beta),
            leave_out_pair=True,
        )
        if sums.moved_share < 1e-3:
            break
    return LdaModel(terms.topics[:, :k].T + extra, alpha, beta, sweep, sums.moved_share < 1e-3)
