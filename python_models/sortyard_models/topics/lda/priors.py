"""Learning the Dirichlet priors from expected counts, by Minka's (2000) fixed point."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma

# Below the floor a topic or term could never come back. The ceiling is as good as no mixing.
_LIMITS = (1e-3, 1e2)
# Nearly equal topics share tokens evenly, which raises alpha, which evens the shares further.
_LARGEST_DOCUMENT_MASS = 3.0
_CELLS_READ = 50_000
_FEWEST_ROWS = 1_000


def next_document_prior(
    document_topics: NDArray[np.float32], prior: NDArray[np.float64]
) -> NDArray[np.float64]:
    """One step for alpha, from (n_documents, k) expected tokens."""
    tokens = _evenly_spaced_rows(document_topics)
    exposure = (digamma(tokens.sum(axis=1) + prior.sum()) - digamma(prior.sum())).sum()
    if exposure <= 0:
        return prior
    estimate = _draws_from_prior(tokens, prior).sum(axis=0) / exposure
    estimate *= min(1, _LARGEST_DOCUMENT_MASS / estimate.sum())
    return np.asarray(np.clip(estimate, *_LIMITS))


def next_term_prior(term_topics: NDArray[np.float32], prior: float) -> float:
    """One step for the symmetric beta, from (n_terms, k) expected tokens."""
    mass = prior * len(term_topics)
    exposure = (digamma(term_topics.sum(axis=0, dtype=np.float64) + mass) - digamma(mass)).sum()
    draws = _draws_from_prior(_evenly_spaced_rows(term_topics), prior).sum(axis=1).mean()
    return float(np.clip(draws / exposure, *_LIMITS))


def _draws_from_prior(tokens: NDArray[np.float64], prior: Any) -> NDArray[np.float64]:
    """The expectation of prior * (digamma(n + prior) - digamma(prior)), for Poisson counts n.

    The function jumps from 0 to 1 between n = 0 and n = 1 and is smooth from there on. Plugging in
    a fractional mean misses the jump and inflates the priors several times over, so n = 0 is
    treated apart.
    """
    tokens = np.maximum(tokens, 1e-30)
    is_used = -np.expm1(-tokens)
    draws: NDArray[np.float64] = is_used * (
        1 + prior * (digamma(tokens / is_used + prior) - digamma(1 + prior))
    )
    return draws


def _evenly_spaced_rows(tokens: NDArray[np.float32]) -> NDArray[np.float64]:
    # Digamma on every cell would cost more than the sweep, and a few numbers need no more data.
    wanted = max(_CELLS_READ // tokens.shape[1], _FEWEST_ROWS)
    if len(tokens) > wanted:
        # Steps of the golden ratio are even without falling in with a period in the rows.
        tokens = tokens[(np.arange(wanted) * (5**0.5 - 1) / 2 % 1 * len(tokens)).astype(np.intp)]
    return tokens.astype(np.float64)
