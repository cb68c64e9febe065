"""Where a probability becomes a prediction, for any engine."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sortyard_models.errors import ModelError

# Candidate thresholds, evenly spaced in log odds.
_LOG_ODDS = np.linspace(-8, 8, 641)
_CUTS = (1 / (1 + np.exp(-_LOG_ODDS))).astype(np.float32)
# Thresholds within this share of the best F1 cannot be told apart, so their middle is taken.
NEAR_BEST = 0.02
# A label with fewer held-out examples than this takes the shared threshold.
MIN_EXAMPLES = 20
# A label with this many goes half way from the shared threshold to its own.
HALF_TRUST_EXAMPLES = 500


def choose_thresholds(probabilities: NDArray[np.float32], labels: csr_array) -> NDArray[np.float32]:
    """A threshold for each label, from held-out probabilities and true labels, both (n, n_labels).

    One shared threshold gives the best micro-F1. A label moves from it towards the best threshold
    for its own F1, the further the more examples it has. With no example at all, it is 0.5.
    """
    if probabilities.shape != labels.shape:
        raise ModelError(
            f"The probabilities have shape {probabilities.shape}, but the labels {labels.shape}."
        )
    if not ((probabilities >= 0) & (probabilities <= 1)).all():
        raise ModelError("The probabilities hold a value that is not between 0 and 1.")
    rows, columns = labels.nonzero()
    label_count = labels.shape[1]
    if len(rows) == 0:
        return np.full(label_count, 0.5, np.float32)

    examples = np.bincount(columns, minlength=label_count)
    example_probabilities = np.split(
        probabilities[rows, columns][np.argsort(columns)], examples.cumsum()[:-1]
    )
    hits = np.array([_count_at_each_cut(values) for values in example_probabilities])
    predicted = np.array([_count_at_each_cut(values) for values in probabilities.T])

    shared = _best_log_odds(hits.sum(axis=0), predicted.sum(axis=0), len(rows))
    log_odds = np.full(label_count, shared)
    for label in np.flatnonzero(examples >= MIN_EXAMPLES):
        own = _best_log_odds(hits[label], predicted[label], examples[label])
        trust = examples[label] / (examples[label] + HALF_TRUST_EXAMPLES)
        log_odds[label] += trust * (own - shared)
    return np.asarray(1 / (1 + np.exp(-log_odds)), np.float32)


def _count_at_each_cut(values: NDArray[np.float32]) -> NDArray[np.intp]:
    return np.asarray(len(values) - np.searchsorted(np.sort(values), _CUTS))


def _best_log_odds(hits: NDArray[np.intp], predicted: NDArray[np.intp], examples: int) -> float:
    f1 = 2 * hits / (predicted + examples)
    near_best = _LOG_ODDS[f1 >= (1 - NEAR_BEST) * f1.max()]
    return float(near_best[len(near_best) // 2])
