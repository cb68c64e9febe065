"""Which topics a refit starts with: the previous ones, less merged ones, plus new ones."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sortyard_models.topics.lda.merging import merged_down
from sortyard_models.topics.lda.model import LdaModel
from sortyard_models.topics.lda.rows import Workers
from sortyard_models.topics.lda.scoring import infer, log_likelihoods, perplexity
from sortyard_models.topics.lda.starting import cluster_counts
from sortyard_models.topics.lda.training import SAMPLE_PAIRS, sample_rows, train

_SEARCHED_PAIRS = SAMPLE_PAIRS // 10
_CANDIDATES = 6
_CANDIDATE_SWEEPS = 10
_FROZEN = 1e4
# Topics are seeded from this share of the rows, those that the model explains worst.
_WORST_SHARE = 0.3
_ROWS_PER_SEED = 5
# A new topic must lead this many held-out rows, and gain this many nats for each of its tokens.
_FEWEST_LED_ROWS = 2
_LEAST_GAIN_PER_TOKEN = 0.25
# It must lead this many times the share of new rows that it leads of the old ones.
_LEAST_NOVELTY = 4.0
# Merging two large, similar topics costs little likelihood, but many documents their topic's id.
_CHARGE_PER_MOVED_TOKEN = 0.5


def reshaped(
    model: LdaModel,
    counts: sparse.csr_array,
    k: int,
    is_new: NDArray[np.bool_],
    workers: Workers,
    random: np.random.Generator,
    planted: NDArray[np.float32] | None,
) -> tuple[LdaModel, int]:
    """The model with `k` topics, and how many of them, at its end, are new or planted."""
    previous_k = len(model.document_prior)
    if planted is not None and len(planted):
        # Their documents no longer count for the topics that had them.
        totals = np.maximum(model.term_counts.sum(axis=0), 1e-30)
        left = np.clip(1 - planted.sum(axis=0) / totals, 0.05, 1, dtype=np.float32)
        model = _appended(replace(model, term_counts=model.term_counts * left), planted)
    last_planted = len(model.document_prior)
    model = _with_emerging_topics(
        model, counts, k, last_planted - previous_k, is_new, workers, random
    )
    if (missing := k - len(model.document_prior)) > 0:
        rows = sample_rows(counts, SAMPLE_PAIRS, k, random)
        further = _further_topics(model, rows, missing + _CANDIDATES, workers, random)
        weight = np.float32(counts.sum() / rows.sum())
        model = _appended(model, merged_down(further, missing)[0].term_counts * weight)
    n_new = len(model.document_prior) - previous_k
    order = np.r_[:previous_k, last_planted : previous_k + n_new, previous_k:last_planted]
    model = replace(
        model, term_counts=model.term_counts[order], document_prior=model.document_prior[order]
    )
    return _making_room(model, k - n_new, n_new)[0], n_new


def _with_emerging_topics(
    model: LdaModel,
    counts: sparse.csr_array,
    k: int,
    added: int,
    is_new: NDArray[np.bool_],
    workers: Workers,
    random: np.random.Generator,
) -> LdaModel:
    """Append the topics that the new rows clearly call for, after the `added` ones at its end.

    Candidates learn from half of those rows and are judged on the other half. Beyond `k` topics,
    one must gain more than the merge that makes room for it loses.
    """
    threads = workers.threads
    new_rows = sample_rows(counts, _SEARCHED_PAIRS, k, random, among=is_new)
    if new_rows.shape[0] < 2 * _FEWEST_LED_ROWS:
        return model
    old_rows = sample_rows(counts, _SEARCHED_PAIRS, k, random, among=~is_new)
    order = random.permutation(new_rows.shape[0])
    taught, held_out = new_rows[order[::2]], new_rows[order[1::2]]
    new_tokens = float(counts.sum(axis=1)[is_new].sum())
    taught_weight = np.float32(new_tokens / taught.sum())
    candidates = list(_candidates(model, taught, workers, random) * taught_weight)

    def new_likelihood(model: LdaModel) -> float:
        return float(-new_tokens * np.log(perplexity(held_out, model, threads=threads)))

    def is_emerging(trial: LdaModel, gain: float) -> bool:
        last = len(trial.document_prior) - 1
        mixtures = infer(held_out, trial, threads=threads)
        is_led = mixtures.argmax(axis=1) == last
        tokens = new_tokens * np.average(mixtures[:, last], weights=held_out.sum(axis=1))
        if is_led.sum() < _FEWEST_LED_ROWS or gain < _LEAST_GAIN_PER_TOKEN * tokens:
            return False
        led_old_rows = np.count_nonzero(infer(old_rows, trial, threads=threads).argmax(1) == last)
        return bool(is_led.mean() * old_rows.shape[0] >= _LEAST_NOVELTY * led_old_rows)

    while candidates and added < k - 1:
        trials = [_appended(model, candidate[np.newaxis]) for candidate in candidates]
        gains = np.array([new_likelihood(trial) for trial in trials]) - new_likelihood(model)
        loss = (
            _making_room(model, k - added - 1, added)[1] - _making_room(model, k - added, added)[1]
        )
        paying = (i for i in np.argsort(-gains, kind="stable") if gains[i] > loss)
        best = next((i for i in paying if is_emerging(trials[i], gains[i])), None)
        if best is None:
            break
        model, added = trials[best], added + 1
        del candidates[best]
    return model


def _making_room(model: LdaModel, n_old: int, n_new: int) -> tuple[LdaModel, float]:
    return merged_down(model, n_old, spared=n_new, charge_per_token=_CHARGE_PER_MOVED_TOKEN)


def _candidates(
    model: LdaModel, rows: sparse.csr_array, workers: Workers, random: np.random.Generator
) -> NDArray[np.float32]:
    """Term counts of a few distinct topics that the rows have and the model lacks."""
    n_seeds = int(np.clip(rows.shape[0] // _ROWS_PER_SEED, 1, _CANDIDATES))
    parts = _further_topics(model, rows, n_seeds, workers, random)
    # Clustering may have cut one new topic into parts, each too weak to pay alone.
    for fewer in range(n_seeds - 1, 0, -1):
        merged, loss = merged_down(parts, fewer)
        if loss > _LEAST_GAIN_PER_TOKEN * parts.term_counts.sum(axis=1).mean():
            break
        parts = merged
    return parts.term_counts


def _further_topics(
    model: LdaModel, rows: sparse.csr_array, n: int, workers: Workers, random: np.random.Generator
) -> LdaModel:
    """`n` topics that are fitted to the rows beside the model's, which stay fixed."""
    k = len(model.document_prior)
    start = _appended(model, _seeds(model, rows, n, workers.threads, random))
    anchors = np.where(np.arange(k + n) < k, _FROZEN, 0.0)
    fitted = train(rows, start, workers, _CANDIDATE_SWEEPS, anchors=anchors, learn_priors=False)
    return replace(
        fitted, term_counts=fitted.term_counts[k:], document_prior=fitted.document_prior[k:]
    )


def _seeds(
    model: LdaModel, rows: sparse.csr_array, n_seeds: int, threads: int, random: np.random.Generator
) -> NDArray[np.float32]:
    """Term counts of clusters of the rows where topics gain least over plain term frequencies."""
    frequencies = model.term_counts.sum(axis=0, dtype=np.float64) + model.term_prior
    plain = rows @ np.log(frequencies / frequencies.sum())
    explained = log_likelihoods(rows, infer(rows, model, threads=threads), model)
    ranked = np.argsort((explained - plain) / rows.sum(axis=1), kind="stable")
    worst = ranked[: max(int(_WORST_SHARE * len(ranked)), _ROWS_PER_SEED * n_seeds)]
    return cluster_counts(rows[np.sort(worst)], n_seeds, random)


def _appended(model: LdaModel, term_counts: NDArray[np.float32]) -> LdaModel:
    """The model with further topics, each with a typical prior."""
    priors = np.full(len(term_counts), np.median(model.document_prior))
    return replace(
        model,
        term_counts=np.vstack([model.term_counts, term_counts]),
        document_prior=np.concatenate([model.document_prior, priors]),
    )
