"""Latent Dirichlet allocation on sparse count matrices. `docs/lda.md` explains the method."""

from sortyard_models.topics.lda.fitting import ALGORITHM_VERSION, fit, narrowed
from sortyard_models.topics.lda.model import LdaModel
from sortyard_models.topics.lda.refitting import refit
from sortyard_models.topics.lda.scoring import (
    infer,
    log_likelihoods,
    perplexity,
    perplexity_bound,
)

__all__ = [
    "ALGORITHM_VERSION",
    "LdaModel",
    "fit",
    "infer",
    "log_likelihoods",
    "narrowed",
    "perplexity",
    "perplexity_bound",
    "refit",
]
