"""Turns scores into probabilities that sum to one: `softmax(slope * score + intercept)`."""

import numpy as np
from numpy.typing import NDArray

from sortyard_models.labels.linear.model import softmax

PRIOR_SLOPE, _SHARED_DEVIATION = 5.0, 1.0


def fit_softmax(
    scores: NDArray[np.float32],  # (n_rows, n_classes)
    truth: NDArray[np.intp],  # (n_rows,)
    deviations: tuple[float, float] = (0.05, 0.15),
) -> tuple[NDArray[np.float32], NDArray[np.float32], float]:
    """Each class's slope and intercept, and their loss, the negative log posterior.

    `deviations` are those of normal priors, for how far a class departs from the shared log slope
    and from an intercept of 0.
    """
    from scipy.optimize import minimize

    count = scores.shape[1]
    spreads = np.concatenate([[_SHARED_DEVIATION], np.repeat(deviations, count)])
    # Scaled by about the posterior's spread, so that the search needs few steps.
    sizes = np.bincount(truth, minlength=count)
    units = (spreads**-2 + np.concatenate([[len(truth)], sizes, sizes / 4])) ** -0.5
    own = np.arange(len(truth)), truth

    def lines(point: NDArray[np.float64]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        log_slopes, intercepts = (point * units)[1:].reshape(2, count)
        slopes = PRIOR_SLOPE * np.exp(np.clip(point[0] * units[0] + log_slopes, -10, 10))
        return slopes.astype(np.float32), intercepts.astype(np.float32)

    def loss(point: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        slopes, intercepts = lines(point)
        scaled = scores * slopes
        errors = softmax(scaled + intercepts)
        value = -np.log(np.maximum(errors[own], 1e-30)).sum(dtype=np.float64)
        errors[own] -= 1
        by_slope = np.einsum("ij,ij->j", errors, scaled)
        gradient = np.concatenate([[by_slope.sum()], by_slope, errors.sum(axis=0)])
        surprise = point * units / spreads
        return value + surprise @ surprise / 2, (gradient + surprise / spreads) * units

    options = {"maxiter": 40, "ftol": 1e-4}
    best = minimize(loss, np.zeros(len(spreads)), jac=True, method="L-BFGS-B", options=options)
    return *lines(best.x), float(best.fun)
