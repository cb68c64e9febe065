"""Choose a recipe, calibration and thresholds on held-out rows, then refit on every row."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack
from threadpoolctl import threadpool_limits

from sortyard_models.labels.linear.calibration import calibrate
from sortyard_models.labels.linear.model import Columns, LinearFit, sigmoid, softmax
from sortyard_models.labels.linear.recipes import Positions, Recipe, Trainer, label_rates
from sortyard_models.labels.linear.softmax import fit_softmax
from sortyard_models.labels.thresholds import choose_thresholds

FIRST_REGULARIZATION = 1.0
STRONGER = (3.0, 10.0, 30.0)
WEAKER = (0.3, 0.1)
# A long text has words enough of its own, so it starts at the second.
VECTOR_LENGTHS, SHORT_TERMS = (1.2, 0.4, 0), 60
MIN_HELD_OUT_ROWS = 1_000
MAX_HELD_OUT_ROWS = 20_000
FOLDS = 5
# From so many rows on, two folds are enough to judge each row by the others.
MANY_ROWS = 3_000
# The penalty acts as a prior, whose best strength hardly depends on the number of rows.
MAX_SEARCH_ROWS = 30_000
# Where a row may have several labels, so many of the commonest hold most of the loss.
MAX_SEARCH_LABELS = 64
BATCH_ROWS = 4096

Lines = tuple[NDArray[np.float32], NDArray[np.float32]]  # each label's slope and intercept
Holdout = tuple[Positions, Positions]  # rows to learn from, and others to judge on


@dataclass(frozen=True)
class _Candidate:
    recipe: Recipe
    loss: float
    scores: NDArray[np.float32]  # (n_held_out, n_labels)
    lines: Callable[[Positions], Lines]  # for scores that were learned from these rows


def select_and_refit(
    train_features: csr_array,
    train_labels: csr_array,
    devtest_features: csr_array,
    devtest_labels: csr_array,
    *,
    unlabelled: csr_array,
    columns: Columns,
    is_single: bool,
    regularization: float | None,
    seed: int,
    threads: int,
) -> LinearFit:
    """`fit`, on input that has been checked."""
    features = vstack([train_features, devtest_features, unlabelled], format="csr")
    labels = vstack([train_labels, devtest_labels], format="csr")
    everything, random = np.arange(labels.shape[0]), np.random.default_rng(seed)
    train, devtest = np.split(everything, [train_labels.shape[0]])
    link = softmax if is_single else sigmoid

    def sample(rows: Positions, most: int) -> Positions:
        return rows if len(rows) <= most else np.sort(random.permutation(rows)[:most])

    judged = sample(devtest, MAX_HELD_OUT_ROWS)
    with _workers(threads) as pool:
        trainer = Trainer(features, labels, columns, is_single, seed, pool)
        holdouts = _holdouts(sample(train, MAX_SEARCH_ROWS), judged, seed)
        searching = trainer if is_single else trainer.of_commonest_labels(MAX_SEARCH_LABELS)
        chosen = _search(searching, holdouts, regularization)
        recipe = chosen.recipe
        if searching is not trainer or len(train) > MAX_SEARCH_ROWS or len(judged) < len(devtest):
            holdouts = _holdouts(train, devtest, seed)
            chosen = _attempt(trainer, holdouts, recipe)
        held = np.concatenate([rows for _, rows in holdouts])
        margins = trainer.margins(everything, recipe)
    slopes, intercepts = chosen.lines(train)
    held_out = link(chosen.scores * slopes + intercepts)

    def train_probabilities() -> Iterator[tuple[Positions, NDArray[np.float32]]]:
        if len(held) == len(everything):
            yield held[len(devtest) :], held_out[len(devtest) :]
            return
        for kept, rows in _folds(train, FOLDS if len(train) < MANY_ROWS else 2, seed):
            with _workers(threads) as trainer.pool:
                others = trainer.margins(kept, recipe)
            for batch in np.array_split(rows, len(rows) // BATCH_ROWS + 1):
                yield (
                    batch,
                    link(trainer.scores(others, batch, recipe) * slopes + intercepts),
                )

    final_slopes, final_intercepts = chosen.lines(everything)
    some = slice(None, None, len(held) // MAX_HELD_OUT_ROWS + 1)
    return LinearFit(
        weights=margins.weights * final_slopes,
        intercepts=margins.intercepts * final_slopes + final_intercepts,
        thresholds=choose_thresholds(held_out[some], labels[held[some]]),
        regularization=recipe.regularization,
        is_single=is_single,
        devtest_probabilities=held_out[: len(devtest)],
        train_probabilities=train_probabilities,
        uses_pairs=recipe.uses_pairs,
        uses_vectors=recipe.vector_length > 0,
    )


@contextmanager
def _workers(threads: int) -> Iterator[ThreadPoolExecutor]:
    """BLAS rounds differently on another number of threads, and the pool fills the cores."""
    with threadpool_limits(1, user_api="blas"), ThreadPoolExecutor(threads) as pool:
        yield pool


def _folds(rows: Positions, count: int, seed: int) -> Iterator[Holdout]:
    folds = np.random.default_rng(seed).permutation(len(rows)) % count
    for fold in range(min(count, len(rows)) if len(rows) > 1 else 0):
        yield rows[folds != fold], rows[folds == fold]


def _holdouts(train: Positions, devtest: Positions, seed: int) -> list[Holdout]:
    """Devtest, and as many folds of the training rows as it takes to have enough to judge on."""
    holdouts = [(train, devtest)]
    for fold in _folds(train, FOLDS, seed):
        if sum(len(held) for _, held in holdouts) < MIN_HELD_OUT_ROWS:
            holdouts.append(fold)
    return holdouts


def _attempt(trainer: Trainer, holdouts: list[Holdout], recipe: Recipe) -> _Candidate:
    scores = np.vstack(
        [np.empty((0, trainer.labels.shape[1]), np.float32)]
        + [
            trainer.scores(trainer.margins(kept, recipe), held, recipe)
            for kept, held in holdouts
            if len(held)
        ]
    )
    some = slice(None, None, len(scores) // MAX_HELD_OUT_ROWS + 1)
    labels, train = (
        trainer.labels[np.concatenate([held for _, held in holdouts])[some]],
        holdouts[0][0],
    )
    if trainer.is_single:
        slopes, shifts, loss = fit_softmax(scores[some], labels.indices)
        return _Candidate(recipe, loss, scores, lambda _: (slopes, shifts))
    calibration = calibrate(scores[some], labels, label_rates(trainer.labels[train]))
    return _Candidate(
        recipe,
        calibration.loss,
        scores,
        lambda rows: calibration.lines(
            label_rates(trainer.labels[rows]), growth=len(rows) / len(train)
        ),
    )


def _search(trainer: Trainer, holdouts: list[Holdout], regularization: float | None) -> _Candidate:
    """Starts with everything, and keeps each change that lowers the held-out loss."""
    first, columns = regularization or FIRST_REGULARIZATION, trainer.columns
    attempt = partial(_attempt, trainer, holdouts)
    is_short = (
        np.median(np.diff(trainer.all_features[:, : columns.term_count].indptr)) <= SHORT_TERMS
    )
    lengths = (0,) if columns.folding is None else VECTOR_LENGTHS[not is_short :]
    best = attempt(Recipe(first, columns.is_pair is not None, lengths[0]))

    def improves(**change: Any) -> bool:
        nonlocal best
        before, best = (
            best,
            min(best, attempt(replace(best.recipe, **change)), key=lambda c: c.loss),
        )
        return best is not before

    if best.recipe.uses_pairs:
        improves(uses_pairs=False)
    all(improves(vector_length=length) for length in lengths[1:-1])
    for ladder in (STRONGER, WEAKER) if regularization is None else ():
        if best.recipe.regularization == first:
            all(improves(regularization=strength) for strength in ladder)
    # Only now, since vectors that are held too loosely always do harm.
    if lengths[1:] and best.recipe.vector_length == lengths[-2]:
        improves(vector_length=0)
    if columns.stems is not None:
        improves(uses_stems=True)
    if trainer.all_features.shape[0] > trainer.labels.shape[0]:
        # Judged by accuracy. The loss would hold the few guesses that are surely wrong against it.
        truth = trainer.labels[np.concatenate([held for _, held in holdouts])].indices
        guessing = attempt(replace(best.recipe, uses_unlabelled=True))
        best = max(guessing, best, key=lambda one: (one.scores.argmax(axis=1) == truth).sum())
    return best
