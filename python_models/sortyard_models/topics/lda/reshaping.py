"""Adding and merging topics, so that a refit starts with the right ones."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import entr

from sortyard_models.topics.lda.model import LdaModel
from sortyard_models.topics.lda.rows import Workers
from sortyard_models.topics.lda.scoring import infer, log_likelihoods, perplexity
from sortyard_models.topics.lda.starting import cluster_counts
from sortyard_models.topics.lda.training import train

_CANDIDATES = 6
_CANDIDATE_SWEEPS = 10
_FROZEN = 1e4
# Candidates are seeded from this share of the rows, those that the model explains worst.
_WORST_SHARE = 0.3
_ROWS_PER_SEED = 5
# A new topic must lead this many held-out rows, and gain this many nats for each of its tokens.
_FEWEST_LED_ROWS = 2
_LEAST_GAIN_PER_TOKEN = 0.25


def with_new_topics(
    model: LdaModel,
    new_rows: sparse.csr_array,
    k: int,
    row_weight: float,
    workers: Workers,
    random: np.random.Generator,
) -> tuple[LdaModel, int]:
    """Append the topics that the new rows clearly call for, and say how many they are.

    Candidates learn from half of the rows, none of which may be empty, and are judged on the
    other half. Beyond `k` topics, one must gain more than the merge that makes room for it loses.
    A token of `new_rows` stands for `row_weight` of the model's tokens.
    """
    if new_rows.shape[0] < 2 * _FEWEST_LED_ROWS:
        return model, 0
    order = random.permutation(new_rows.shape[0])
    taught, held_out = new_rows[order[::2]], new_rows[order[1::2]]
    held_out_tokens = held_out.sum(dtype=np.float64)
    candidates = list(_candidates(model, taught, workers, random) * np.float32(2 * row_weight))

    def log_likelihood(model: LdaModel) -> float:
        return float(
            -held_out_tokens * np.log(perplexity(held_out, model, threads=workers.threads))
        )

    added = 0
    while candidates:
        trials = [appended(model, candidate[np.newaxis]) for candidate in candidates]
        gains = np.array([log_likelihood(trial) for trial in trials]) - log_likelihood(model)
        best = int(gains.argmax())
        mixtures = infer(held_out, trials[best], threads=workers.threads)
        led_rows = np.count_nonzero(mixtures.argmax(axis=1) == mixtures.shape[1] - 1)
        tokens = (mixtures[:, -1] * held_out.sum(axis=1)).sum()
        if gains[best] < _LEAST_GAIN_PER_TOKEN * tokens:
            break
        loss = merged_down(model, k - added - 1, spared=added)[1] if k - added > 1 else np.inf
        loss -= merged_down(model, k - added, spared=added)[1]
        if led_rows >= _FEWEST_LED_ROWS and 2 * row_weight * gains[best] > loss:
            model, added = trials[best], added + 1
        del candidates[best]
    return model, added


def seed_counts(
    model: LdaModel, rows: sparse.csr_array, n_seeds: int, threads: int, random: np.random.Generator
) -> NDArray[np.float32]:
    """Term counts of clusters of the rows that the topics explain least better than no topics."""
    frequencies = model.term_counts.sum(axis=0, dtype=np.float64) + model.term_prior
    plain = rows @ np.log(frequencies / frequencies.sum())
    explained = log_likelihoods(rows, infer(rows, model, threads=threads), model)
    ranked = np.argsort((explained - plain) / rows.sum(axis=1), kind="stable")
    worst = ranked[: max(int(_WORST_SHARE * len(ranked)), _ROWS_PER_SEED * n_seeds)]
    return cluster_counts(rows[np.sort(worst)], n_seeds, random)


def appended(model: LdaModel, term_counts: NDArray[np.float32]) -> LdaModel:
    """The model with further topics, each with a typical prior."""
    priors = np.full(len(term_counts), np.median(model.document_prior))
    return replace(
        model,
        term_counts=np.vstack([model.term_counts, term_counts]),
        document_prior=np.concatenate([model.document_prior, priors]),
    )


def merged_down(model: LdaModel, k: int, *, spared: int) -> tuple[LdaModel, float]:
    """Merge topics until `k` are left besides the last `spared`, and give the loss in nats."""
    counts, prior, loss = model.term_counts.copy(), model.document_prior.copy(), 0.0
    while (mergeable := len(counts) - spared) > k:
        kept, dropped = _cheapest_merge(counts[:mergeable])
        loss -= _entropy(counts[kept]) + _entropy(counts[dropped])
        counts[kept] += counts[dropped]
        prior[kept] += prior[dropped]
        loss += _entropy(counts[kept])
        counts, prior = np.delete(counts, dropped, axis=0), np.delete(prior, dropped)
    return replace(model, term_counts=counts, document_prior=prior), loss


def _candidates(
    model: LdaModel, rows: sparse.csr_array, workers: Workers, random: np.random.Generator
) -> NDArray[np.float32]:
    """Term counts of topics that are fitted to the rows beside the model's, which stay fixed."""
    n_seeds = int(np.clip(rows.shape[0] // _ROWS_PER_SEED, 1, _CANDIDATES))
    k = len(model.document_prior)
    start = appended(model, seed_counts(model, rows, n_seeds, workers.threads, random))
    anchors = np.where(np.arange(k + n_seeds) < k, _FROZEN, 0.0)
    fitted = train(rows, start, workers, _CANDIDATE_SWEEPS, anchors=anchors, learn_priors=False)
    return fitted.term_counts[k:]


def _cheapest_merge(counts: NDArray[np.float32]) -> tuple[int, int]:
    """The larger and the smaller of the two topics whose merge loses about the least."""
    sizes = counts.sum(axis=1, dtype=np.float64) + 1e-9
    roots = np.sqrt(counts / sizes[:, np.newaxis])
    overlaps = np.einsum("iw,jw->ij", roots, roots)
    # The loss if the two shared no term, discounted by their Bhattacharyya coefficient.
    disjoint = np.add.outer(entr(sizes), entr(sizes)) - entr(np.add.outer(sizes, sizes))
    losses = disjoint * (1 - overlaps)
    np.fill_diagonal(losses, np.inf)
    first, second = divmod(int(losses.argmin()), len(sizes))
    return (first, second) if sizes[first] >= sizes[second] else (second, first)


def _entropy(counts: NDArray[np.float32]) -> float:
    """The nats needed for all of a topic's tokens."""
    precise = counts.astype(np.float64)
    return float(entr(precise).sum() - entr(precise.sum()))
