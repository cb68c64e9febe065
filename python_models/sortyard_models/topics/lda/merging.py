"""Fewer topics, by giving up those that are least worth keeping apart."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import entr

from sortyard_models.lanes import padded
from sortyard_models.topics.lda import kernels
from sortyard_models.topics.lda.model import LdaModel
from sortyard_models.topics.lda.rows import Rows, Workers

_BLEND_PASSES = 20
# Smaller counts, which are most of them, have no say in what a topic is a blend of.
_LEAST_COUNT = 0.1
# A blend is void once a topic that makes up this share of it is gone.
_LEAST_INGREDIENT = 0.05


def merged_down(
    model: LdaModel, k: int, *, spared: int = 0, charge_per_token: float = 0.0
) -> tuple[LdaModel, float]:
    """Remove topics until `k` are left besides the last `spared`, and give the loss in nats.

    A topic goes by merging into a larger one or, if that loses less, by dissolving into the
    several that it is a blend of. Each of its tokens adds `charge_per_token` to the loss.
    """
    n = len(model.term_counts) - spared
    if n <= k:
        return model, 0.0
    counts, prior, loss = model.term_counts.copy(), model.document_prior.copy(), 0.0
    sizes = counts[:n].sum(axis=1, dtype=np.float64)
    topics = model.topic_terms[:n].astype(np.float32)
    blends, blend_losses = _blends(counts[:n], topics)
    blend_losses += charge_per_token * sizes
    roots = _root_probabilities(counts[:n])
    # einsum, unlike BLAS, rounds alike on any number of threads.
    overlaps = np.einsum("iw,jw->ij", roots, roots)
    is_kept = np.ones(len(counts), dtype=np.bool_)
    for _ in range(n - k):
        kept, dropped = _cheapest_pair(sizes, overlaps, is_kept[:n], charge_per_token)
        pair = counts[[kept, dropped]]
        merge_loss = _entropy(pair.sum(axis=0)) - _entropy(pair[0]) - _entropy(pair[1])
        merge_loss += charge_per_token * sizes[dropped]
        if blend_losses.min() < merge_loss:
            dropped = int(blend_losses.argmin())
            loss += blend_losses[dropped]
            shares = blends[dropped] * is_kept[:n]
            heirs = np.flatnonzero(shares > _LEAST_INGREDIENT * shares.max())
            parts = shares[heirs, np.newaxis] * topics[heirs]
            counts[heirs] += counts[dropped] * (parts / parts.sum(axis=0))
            prior[heirs] += prior[dropped] * shares[heirs] / shares[heirs].sum()
        else:
            loss += merge_loss
            heirs = np.array([kept])
            counts[kept] += counts[dropped]
            prior[kept] += prior[dropped]
            blend_losses[kept] = np.inf
        is_kept[dropped] = False
        is_void = (blends * ~is_kept[:n]).sum(axis=1) > _LEAST_INGREDIENT
        blend_losses[is_void | ~is_kept[:n]] = np.inf
        sizes[heirs] = counts[heirs].sum(axis=1)
        roots[heirs] = _root_probabilities(counts[heirs])
        overlaps[heirs] = np.einsum("iw,jw->ij", roots[heirs], roots)
        overlaps[:, heirs] = overlaps[heirs].T
    return replace(model, term_counts=counts[is_kept], document_prior=prior[is_kept]), float(loss)


def _blends(
    counts: NDArray[np.float32], topics: NDArray[np.float32]
) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    """Each topic's tokens read as a document of the other topics: the mixtures, and nats lost."""
    n = len(counts)
    as_documents = sparse.csr_array(counts * (counts >= _LEAST_COUNT))
    term_weights, others_only = padded(topics.T), padded(1e-3 * (1 - np.eye(n)))
    with Workers(1) as workers:
        documents = Rows(as_documents, n, workers)
        documents.weights[:] = others_only
        documents.update(term_weights, others_only, max_passes=_BLEND_PASSES, tolerance=0.01)
    blends = documents.weights[:, :n] / documents.weights.sum(axis=1, keepdims=True)
    blended, own = np.zeros(n), np.zeros(n)
    kernels.sum_log_products(*documents.pairs, padded(blends), term_weights, blended)
    kernels.sum_log_products(*documents.pairs, padded(np.eye(n)), term_weights, own)
    return blends, np.maximum(own - blended, 0)


def _cheapest_pair(
    sizes: NDArray[np.float64],
    overlaps: NDArray[np.float32],
    is_kept: NDArray[np.bool_],
    charge_per_token: float,
) -> tuple[int, int]:
    """The larger and the smaller of the two topics whose merge loses about the least."""
    # The loss if two topics shared no term, discounted by their Bhattacharyya coefficient.
    disjoint = np.add.outer(entr(sizes), entr(sizes)) - entr(np.add.outer(sizes, sizes))
    losses = disjoint * (1 - overlaps) + charge_per_token * np.minimum.outer(sizes, sizes)
    is_pair = np.triu(np.outer(is_kept, is_kept), 1)
    first, second = divmod(int(np.where(is_pair, losses, np.inf).argmin()), len(sizes))
    return (first, second) if sizes[first] >= sizes[second] else (second, first)


def _root_probabilities(counts: NDArray[np.float32]) -> NDArray[np.float32]:
    roots: NDArray[np.float32] = np.sqrt(
        counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-30)
    )
    return roots


def _entropy(counts: NDArray[np.float32]) -> float:
    """The nats needed for all of a topic's tokens."""
    precise = counts.astype(np.float64)
    return float(entr(precise).sum() - entr(precise.sum()))
