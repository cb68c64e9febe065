"""Scores of a topic model that need no held-out documents. See `docs/topic-scores.md`."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

TopicTerms = NDArray[np.float64]  # (n_topics, n_terms), each row summing to one

TOP_TERMS = 10


def top_terms(topic_terms: TopicTerms, count: int = TOP_TERMS) -> NDArray[np.intp]:
    """Of equals, the earlier term comes first."""
    count = min(count, topic_terms.shape[1])
    bars = -np.partition(-topic_terms, count - 1, axis=1)[:, count - 1]
    tops = (np.flatnonzero(row >= bar) for row, bar in zip(topic_terms, bars, strict=True))
    return np.array(
        [
            top[np.argsort(-row[top], kind="stable")[:count]]
            for row, top in zip(topic_terms, tops, strict=True)
        ]
    )


def co_occurrences(counts: sparse.csr_array, top: NDArray[np.intp]) -> NDArray[np.float64]:
    """For each topic, how many documents hold each pair of its top terms."""
    terms, columns = np.unique(top, return_inverse=True)
    occurs = counts[:, terms].sign().astype(np.float64).tocsc()
    chosen = (occurs[:, row] for row in columns.reshape(top.shape))
    return np.array([(block.T @ block).toarray() for block in chosen])


def umass(together: NDArray[np.float64], count: int = TOP_TERMS) -> NDArray[np.float64]:
    """Each topic's coherence over its first `count` terms (Mimno et al. 2011)."""
    later, earlier = np.tril_indices(min(count, together.shape[1]), -1)
    alone = np.maximum(together[:, earlier, earlier], 1)
    return np.asarray(np.log((together[:, later, earlier] + 1) / alone).sum(axis=1))


def npmi(together: NDArray[np.float64], document_count: int) -> NDArray[np.float64]:
    """Each topic's mean normalised pointwise mutual information, smoothed as gensim does."""
    first, second = np.tril_indices(together.shape[1], -1)
    shares = together / document_count
    joint = shares[:, first, second] + 1e-12
    apart = np.maximum(shares[:, first, first] * shares[:, second, second], 1e-12)
    # Two terms that are in every document always go together.
    pairs = np.where(joint < 1, np.log(joint / apart) / -np.log(joint), 1)
    return np.asarray(pairs.sum(axis=1) / max(len(first), 1))


def exclusivity(topic_terms: TopicTerms) -> NDArray[np.float64]:
    """How much of its top terms' weight a topic has to itself."""
    owned = topic_terms / topic_terms.sum(axis=0)
    return np.asarray(np.take_along_axis(owned, top_terms(topic_terms), axis=1).mean(axis=1))


def own_terms(topic_terms: TopicTerms) -> TopicTerms:
    """Each topic's probabilities beyond the mean of all topics', scaled to sum to one."""
    beyond = np.maximum(topic_terms - topic_terms.mean(axis=0), 0)
    return np.asarray(beyond / np.maximum(beyond.sum(axis=1, keepdims=True), 1e-300))


def diversity(top: NDArray[np.intp]) -> float:
    return len(np.unique(top)) / top.size


def of_top_terms(counts: sparse.csr_array, topic_terms: TopicTerms) -> dict[str, float | None]:
    """Means over the topics."""
    top = top_terms(topic_terms)
    together = co_occurrences(counts, top)
    return {
        **{f"umass_{count}": umass(together, count).mean() for count in (3, 5, 10)},
        "npmi": npmi(together, counts.shape[0]).mean(),
        "diversity": diversity(top),
    }


def cao_juan(topic_terms: TopicTerms) -> float:
    unit = topic_terms / np.linalg.norm(topic_terms, axis=1, keepdims=True)
    return float((unit @ unit.T)[np.triu_indices(len(unit), 1)].mean())


def arun(topic_terms: TopicTerms, topic_sizes: NDArray[np.float64]) -> float | None:
    """Both sides are sorted and normalised, so that the topics' order and number do not matter.

    None with more topics than terms, where the two sides differ in length.
    """
    singular = np.linalg.svd(topic_terms, compute_uv=False)
    if len(singular) < len(topic_sizes):
        return None
    sides = (np.sort(side) / side.sum() + 1e-12 for side in (singular, topic_sizes))
    first, second = sides
    return float(((first - second) * np.log(first / second)).sum())


def deveaud(topic_terms: TopicTerms) -> float:
    k = len(topic_terms)
    cross = topic_terms @ np.log(topic_terms).T
    divergences = cross.diagonal()[:, None] - cross
    return float(divergences.sum() / 2 / (k * (k - 1)))


def similarity(first: TopicTerms, second: TopicTerms) -> NDArray[np.float64]:
    """Bhattacharyya's coefficient of each pair of topics: 1 if alike, 0 if they share no term."""
    return np.asarray(np.minimum(np.sqrt(first) @ np.sqrt(second).T, 1))


def stability(first: TopicTerms, second: TopicTerms) -> float:
    """The mean similarity of two fits' topics, once they are best paired."""
    from scipy.optimize import linear_sum_assignment

    alike = similarity(first, second)
    return float(alike[linear_sum_assignment(alike, maximize=True)].mean())
