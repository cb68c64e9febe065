"""Fewer topics, by merging those that are least worth keeping apart."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from sortyard_models.topics.lda.model import LdaModel


def merged_down(
    model: LdaModel, k: int, *, spared: int = 0, charge_per_token: float = 0.0
) -> tuple[LdaModel, float]:
    """Merge topics until `k` are left besides the last `spared`, and give the loss in nats.

    The larger topic of a pair keeps its place. Each token of the smaller one adds
    `charge_per_token` to the loss.
    """
    counts, prior, loss = model.term_counts.copy(), model.document_prior.copy(), 0.0
    mergeable = len(counts) - spared
    sizes = counts[:mergeable].sum(axis=1, dtype=np.float64)
    roots = _root_probabilities(counts[:mergeable])
    # einsum, unlike BLAS, rounds alike on any number of threads.
    overlaps = np.einsum("iw,jw->ij", roots, roots)
    is_kept = np.ones(len(counts), dtype=np.bool_)
    for _ in range(mergeable - k):
        # An estimate: the loss if two topics shared no term, less their Bhattacharyya overlap.
        disjoint = np.add.outer(entr(sizes), entr(sizes)) - entr(np.add.outer(sizes, sizes))
        losses = disjoint * (1 - overlaps) + charge_per_token * np.minimum.outer(sizes, sizes)
        is_pair = np.triu(np.outer(is_kept, is_kept)[:mergeable, :mergeable], 1)
        pair = divmod(int(np.where(is_pair, losses, np.inf).argmin()), mergeable)
        kept, dropped = sorted(pair, key=lambda topic: -sizes[topic])

        apart = _entropy(counts[kept]) + _entropy(counts[dropped])
        for values in (counts, prior, sizes):
            values[kept] += values[dropped]
        loss += _entropy(counts[kept]) - apart + charge_per_token * sizes[dropped]
        is_kept[dropped] = False
        roots[kept] = _root_probabilities(counts[kept])
        overlaps[kept] = overlaps[:, kept] = np.einsum("iw,w->i", roots, roots[kept])
    return replace(model, term_counts=counts[is_kept], document_prior=prior[is_kept]), loss


def _root_probabilities(counts: NDArray[np.float32]) -> NDArray[np.float32]:
    roots: NDArray[np.float32] = np.sqrt(
        counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-30)
    )
    return roots


def _entropy(counts: NDArray[np.float32]) -> float:
    """The nats needed for all of a topic's tokens."""
    precise = counts.astype(np.float64)
    return float(entr(precise).sum() - entr(precise.sum()))
