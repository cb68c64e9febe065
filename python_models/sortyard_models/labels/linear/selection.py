"""Choose regularization, calibration and thresholds on held-out rows, then refit on every row."""

from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack
from threadpoolctl import threadpool_limits

from sortyard_models.labels.linear.calibration import Calibration, calibrate
from sortyard_models.labels.linear.margins import TrainingSet, fit_margins, training_set
from sortyard_models.labels.linear.model import LinearFit, sigmoid
from sortyard_models.labels.thresholds import choose_thresholds

FIRST_REGULARIZATION = 1.0
STRONGER = (3.0, 10.0, 30.0)
WEAKER = (0.3, 0.1)
MIN_HELD_OUT_ROWS = 1_000
MAX_HELD_OUT_ROWS = 20_000
FOLDS = 5
# The penalty acts as a prior, whose best strength hardly depends on the number of rows.
MAX_SEARCH_ROWS = 30_000


@dataclass(frozen=True)
class _Holdout:
    """Rows to learn from, and others to judge on."""

    training: TrainingSet
    features: csr_array
    labels: csr_array


@dataclass(frozen=True)
class _Candidate:
    regularization: float
    calibration: Calibration
    scores: NDArray[np.float32]  # (n_held_out, n_labels), devtest's rows first


def select_and_refit(
    train_features: csr_array,
    train_labels: csr_array,
    devtest_features: csr_array,
    devtest_labels: csr_array,
    *,
    regularization: float | None,
    seed: int,
    threads: int,
) -> LinearFit:
    """`fit`, on input that has been checked."""
    # BLAS rounds differently on another number of threads, and the pool already fills the cores.
    with threadpool_limits(1, user_api="blas"), ThreadPoolExecutor(threads) as pool:
        train = training_set(train_features, train_labels, seed=seed, pool=pool)
        holdouts = _holdouts(_Holdout(train, devtest_features, devtest_labels), seed, pool)
        held_out_labels = vstack([holdout.labels for holdout in holdouts], format="csr")
        judged = np.random.default_rng(seed).permutation(held_out_labels.shape[0])
        judged = np.sort(judged[:MAX_HELD_OUT_ROWS])

        def attempt(strength: float) -> _Candidate:
            scores = np.vstack([_scores(holdout, strength, seed, pool) for holdout in holdouts])
            calibration = calibrate(scores[judged], held_out_labels[judged], train.rates)
            return _Candidate(strength, calibration, scores)

        if regularization is None and train_features.shape[0] > MAX_SEARCH_ROWS:
            regularization = _search_on_sample(holdouts[0], seed, pool)
        chosen = _search(attempt) if regularization is None else attempt(regularization)
        slopes, intercepts = chosen.calibration.lines(train.rates)
        held_out_probabilities = sigmoid(chosen.scores * slopes + intercepts)

        everything = train
        if devtest_features.shape[0]:
            everything = training_set(
                vstack([train_features, devtest_features], format="csr"),
                vstack([train_labels, devtest_labels], format="csr"),
                seed=seed,
                pool=pool,
            )
        margins = fit_margins(
            everything, regularization=chosen.regularization, seed=seed, pool=pool
        )
        growth = everything.features.shape[0] / train_features.shape[0]
        slopes, intercepts = chosen.calibration.lines(everything.rates, growth=growth)
    return LinearFit(
        weights=margins.weights * slopes,
        intercepts=margins.intercepts * slopes + intercepts,
        thresholds=choose_thresholds(held_out_probabilities[judged], held_out_labels[judged]),
        regularization=float(chosen.regularization),
        devtest_probabilities=held_out_probabilities[: devtest_features.shape[0]],
    )


def _search_on_sample(devtest: _Holdout, seed: int, pool: Executor) -> float:
    random, train = np.random.default_rng(seed), devtest.training
    kept = np.sort(random.permutation(train.features.shape[0])[:MAX_SEARCH_ROWS])
    held = np.sort(random.permutation(devtest.features.shape[0])[:MAX_HELD_OUT_ROWS])
    sample = training_set(train.features[kept], train.labels[kept], seed=seed, pool=pool)
    holdouts = _holdouts(_Holdout(sample, devtest.features[held], devtest.labels[held]), seed, pool)
    labels = vstack([holdout.labels for holdout in holdouts], format="csr")

    def attempt(strength: float) -> _Candidate:
        scores = np.vstack([_scores(holdout, strength, seed, pool) for holdout in holdouts])
        return _Candidate(strength, calibrate(scores, labels, sample.rates), scores)

    return _search(attempt).regularization


def _holdouts(devtest: _Holdout, seed: int, pool: Executor) -> list[_Holdout]:
    """Devtest, and as many folds of the training rows as it takes to have enough to judge on."""
    features, labels = devtest.training.features, devtest.training.labels
    folds = np.random.default_rng(seed).permutation(features.shape[0]) % FOLDS
    holdouts = [devtest]
    for fold in range(FOLDS):
        if sum(holdout.labels.shape[0] for holdout in holdouts) >= MIN_HELD_OUT_ROWS:
            break
        held, kept = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        if len(held) and len(kept):
            rest = training_set(features[kept], labels[kept], seed=seed, pool=pool)
            holdouts.append(_Holdout(rest, features[held], labels[held]))
    return holdouts


def _scores(
    holdout: _Holdout, regularization: float, seed: int, pool: Executor
) -> NDArray[np.float32]:
    if holdout.labels.shape[0] == 0:
        return np.empty(holdout.labels.shape, np.float32)
    margins = fit_margins(holdout.training, regularization=regularization, seed=seed, pool=pool)
    return margins.scores(holdout.features)


def _search(attempt: Callable[[float], _Candidate]) -> _Candidate:
    """Walk away from the first value for as long as the held-out loss falls."""
    best = attempt(FIRST_REGULARIZATION)
    for ladder in (STRONGER, WEAKER):
        for regularization in ladder:
            candidate = attempt(regularization)
            if candidate.calibration.loss >= best.calibration.loss:
                break
            best = candidate
        if best.regularization != FIRST_REGULARIZATION:
            break
    return best
