"""Mixtures and held-out scores of a stored model: the one scorer for every engine."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import digamma, gammaln

from sortyard_models.errors import ModelError
from sortyard_models.lanes import padded
from sortyard_models.topics.lda import kernels
from sortyard_models.topics.lda.checks import checked_counts
from sortyard_models.topics.lda.model import LdaModel
from sortyard_models.topics.lda.rows import Rows, Workers, pair_arrays

_MAX_PASSES = 200
_TOLERANCE = 5e-4


def infer(counts: sparse.csr_array, model: LdaModel, *, threads: int) -> NDArray[np.float32]:
    """Each row's topic mixture, (n, k). It depends on that row and the model alone.

    An empty row gets the prior's mean.
    """
    with Workers(threads) as workers:
        documents = settled_documents(checked_counts(counts, model), model, workers)
    mixtures = documents.topics[:, : documents.k] + model.document_prior.astype(np.float32)
    mixtures /= mixtures.sum(axis=1, keepdims=True)
    return mixtures


def settled_documents(counts: sparse.csr_array, model: LdaModel, workers: Workers) -> Rows:
    """Share the tokens of checked counts among the model's topics, which stay fixed."""
    documents = Rows(counts, len(model.document_prior), workers)
    prior = padded(model.document_prior[np.newaxis])
    documents.weights[:] = prior
    documents.update(
        padded(model.topic_terms.T), prior, max_passes=_MAX_PASSES, tolerance=_TOLERANCE
    )
    return documents


def log_likelihoods(
    counts: sparse.csr_array, mixtures: NDArray[Any], model: LdaModel
) -> NDArray[np.float64]:
    """The sum of ln p(term | mixture) over each row's tokens, (n,)."""
    counts = checked_counts(counts, model)
    expected = (counts.shape[0], len(model.document_prior))
    if mixtures.shape != expected:
        raise ModelError(f"The mixtures have shape {mixtures.shape}, but {expected} is needed.")
    result = np.zeros(counts.shape[0])
    kernels.sum_log_products(
        *pair_arrays(counts), padded(mixtures), padded(model.topic_terms.T), result
    )
    return result


def perplexity(counts: sparse.csr_array, model: LdaModel, *, seed: int = 0, threads: int) -> float:
    """Document completion: a random half of each row's tokens predicts the other half."""
    seen, scored = _halves(_held_out(counts, model), np.random.default_rng(seed))
    likelihood = log_likelihoods(scored, infer(seen, model, threads=threads), model).sum()
    return float(np.exp(-likelihood / scored.data.sum(dtype=np.float64)))


def perplexity_bound(counts: sparse.csr_array, model: LdaModel, *, threads: int) -> float:
    """From the variational bound on whole rows (Blei et al. 2003), with the topics fixed.

    As in R's topicmodels, it has no term for the topics' prior.
    """
    counts = _held_out(counts, model)
    prior = model.document_prior
    posterior = _variational_posterior(counts, model, threads)
    log_mixtures = digamma(posterior) - digamma(posterior.sum(axis=1, keepdims=True))
    bound = (
        log_likelihoods(counts, np.exp(log_mixtures), model).sum()
        + ((prior - posterior) * log_mixtures + gammaln(posterior) - gammaln(prior)).sum()
        + (gammaln(prior.sum()) - gammaln(posterior.sum(axis=1))).sum()
    )
    return float(np.exp(-bound / counts.data.sum(dtype=np.float64)))


def _held_out(counts: sparse.csr_array, model: LdaModel) -> sparse.csr_array:
    counts = checked_counts(counts, model)
    if counts.nnz == 0:
        raise ModelError("The held-out corpus is empty: no document has a known term.")
    return counts


def _halves(
    counts: sparse.csr_array, random: np.random.Generator
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Toss a coin for each token. Tossing again while none is left to score keeps it finite."""
    tokens = counts.data.astype(np.int64)
    while not (scored := random.binomial(tokens, 0.5)).any():
        pass
    structure = (counts.indices, counts.indptr)
    return (
        sparse.csr_array((tokens - scored, *structure), counts.shape),
        sparse.csr_array((scored, *structure), counts.shape),
    )


def _variational_posterior(
    counts: sparse.csr_array, model: LdaModel, threads: int
) -> NDArray[np.float64]:
    """Gamma, (n, k), by coordinate ascent from the tokens that `infer` finds."""
    k = len(model.document_prior)
    term_weights = padded(model.topic_terms.T)
    prior = padded(model.document_prior[np.newaxis])
    lengths = counts.sum(axis=1)
    with Workers(threads) as workers:
        posterior = settled_documents(counts, model, workers).topics[:, :k] + model.document_prior
        moving = np.flatnonzero(lengths)
        for _ in range(_MAX_PASSES):
            documents = Rows(counts[moving], k, workers)
            before = posterior[moving]
            documents.weights[:, :k] = _exp_digamma(before.astype(np.float32))
            documents.update(term_weights, prior)
            posterior[moving] = documents.topics[:, :k] + model.document_prior
            moved = np.abs(posterior[moving] - before).sum(axis=1)
            moving = moving[moved > _TOLERANCE * lengths[moving]]
            if len(moving) == 0:
                break
    return posterior


def _exp_digamma(values: NDArray[np.float32]) -> NDArray[np.float32]:
    """Up to a factor for each row, within 0.01%, and in a tenth of scipy's time.

    Two steps of digamma(x) = digamma(x + 1) - 1 / x lead to where its exponential is nearly linear.
    """
    steps, far = 1 / values + 1 / (values + 1), values + np.float32(1.5)
    # Smaller weights would be subnormal in the kernel, which some processors take slowly.
    exponents = np.maximum(steps.min(axis=1, keepdims=True) - steps, -40)
    return np.asarray((far + 1 / (24 * far + 3.2 / far)) * np.exp(exponents))
