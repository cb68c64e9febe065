"""Platt scaling that labels share: `logit = slope * score + intercept`.

Most labels have too few held-out examples for a slope and an intercept of their own. Both follow
a curve over the label's rarity, which all labels fit together. A label departs from the curves as
far as its own examples justify. Slopes are fitted as logarithms, so that no ranking is reversed.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import spsolve

from sortyard_models.labels.linear.model import sigmoid

# What is believed before any held-out row is seen, as normal priors.
PRIOR_SLOPE = 5.0
CURVE_DEVIATIONS = (1.0, 0.5, 0.1, 2.0, 0.5, 0.1)  # each curve's constant, linear and square term
LABEL_DEVIATIONS = (0.07, 0.15)  # a label's departure in log slope, and in intercept
MAX_STEPS = 30


@dataclass(frozen=True)
class Calibration:
    coefficients: NDArray[np.float64]  # the curves', then each label's two departures
    loss: float  # the negative log posterior of the held-out labels

    def lines(
        self, rates: NDArray[np.float64], *, growth: float = 1.0
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Slopes and intercepts, for scores that were learned from labels of these rates.

        `growth` is how many times more rows they were learned from than the calibrated scores.
        """
        return _lines(_design(rates, growth) @ self.coefficients, rates)


def calibrate(
    scores: NDArray[np.float32],  # (n_documents, n_labels), held out
    labels: sparse.csr_array,  # (n_documents, n_labels)
    rates: NDArray[np.float64],  # (n_labels,), in the rows that the scores were learned from
) -> Calibration:
    """The most probable coefficients, by Fisher scoring with step halving."""
    design = _design(rates)
    precisions = np.concatenate([CURVE_DEVIATIONS, np.repeat(LABEL_DEVIATIONS, len(rates))]) ** -2
    positive_counts = labels.sum(axis=0)
    positive_scores = labels.multiply(scores).sum(axis=0, dtype=np.float64)

    def evaluate(coefficients: NDArray[np.float64]) -> Calibration:
        slopes, intercepts = _lines(design @ coefficients, rates)
        logits = scores * slopes + intercepts
        softplus = np.maximum(logits, 0) + np.log1p(np.exp(-np.minimum(np.abs(logits), 30)))
        loss = softplus.sum(dtype=np.float64) - slopes @ positive_scores
        loss += precisions @ coefficients**2 / 2 - intercepts @ positive_counts
        return Calibration(coefficients, float(loss))

    def newton_step(coefficients: NDArray[np.float64]) -> NDArray[np.float64]:
        slopes, intercepts = _lines(design @ coefficients, rates)
        scaled = scores * slopes
        expected = sigmoid(scaled + intercepts)
        variances = expected * (1 - expected)
        weighted = variances * scaled
        gradient = np.concatenate(
            [
                slopes * positive_scores - (expected * scaled).sum(axis=0),
                positive_counts - expected.sum(axis=0),
            ]
        )
        diagonal = np.concatenate([(weighted * scaled).sum(axis=0), variances.sum(axis=0)])
        crossed = weighted.sum(axis=0)
        information = sparse.diags_array(
            [crossed, diagonal, crossed], offsets=[-len(rates), 0, len(rates)]
        )
        step: NDArray[np.float64] = spsolve(
            (design.T @ information @ design + sparse.diags_array(precisions)).tocsc(),
            design.T @ gradient - precisions * coefficients,
        )
        # The quadratic approximation is poor far from where it was made.
        return step / max(1.0, float(np.abs(design @ step).max()) / 2)

    best = evaluate(np.zeros(len(precisions)))
    for _ in range(MAX_STEPS):
        step = newton_step(best.coefficients)
        attempts = (evaluate(best.coefficients + step / 2**halvings) for halvings in range(8))
        previous, best = best, next((one for one in attempts if one.loss < best.loss), best)
        if previous.loss - best.loss <= 1e-4 * best.loss:
            break
    return best


def _design(rates: NDArray[np.float64], growth: float = 1.0) -> sparse.csr_array:
    """Takes coefficients to every label's log slope, and then every label's intercept shift."""
    # A label on nearly every document is as rare as its absence, with the sign turned.
    rarity = -np.log(4 * rates * (1 - rates))
    # The slope undoes shrinkage, which depends on the number of examples and not on their share.
    slope_curve = np.vander(np.maximum(rarity - np.log(growth), 0), 3, increasing=True)
    shift_curve = np.vander(rarity, 3, increasing=True) * (1 - 2 * rates)[:, None]
    shared = sparse.block_diag([sparse.coo_array(slope_curve), shift_curve])
    return sparse.csr_array(sparse.hstack([shared, sparse.eye_array(2 * len(rates))]))


def _lines(
    parameters: NDArray[np.float64], rates: NDArray[np.float64]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    log_slopes, shifts = parameters.reshape(2, -1)
    slopes = PRIOR_SLOPE * np.exp(log_slopes)
    return slopes.astype(np.float32), (np.log(rates / (1 - rates)) + shifts).astype(np.float32)
