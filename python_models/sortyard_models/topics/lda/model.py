"""What a fit stores, whichever engine made it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class LdaModel:
    """Everything that scoring and a later refit need."""

    term_counts: NDArray[np.float32]  # (n_topics, n_terms), expected tokens
    document_prior: NDArray[np.float64]  # (n_topics,), alpha
    term_prior: float  # beta
    sweeps: int
    converged: bool

    @property
    def topic_terms(self) -> NDArray[np.float64]:
        """Phi, (n_topics, n_terms): each row is a topic's probabilities of the terms."""
        # One memory order, so that the sums round alike before and after the model is stored.
        smoothed = np.ascontiguousarray(self.term_counts, dtype=np.float64) + self.term_prior
        smoothed /= smoothed.sum(axis=1, keepdims=True)
        return smoothed
