"""Scores of a clustering. scikit-learn's own two indices take no sparse rows."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise_distances, silhouette_samples

from sortyard_models.clusters.kmeans import Run
from sortyard_models.clusters.recipes import Points
from sortyard_models.sweeps import sample_rows

# A silhouette compares every pair of rows, so it is taken on a sample.
SAMPLE_ROWS = 2000
GAP_WIDTH, MOST_GAP_DENSITY = 0.25, 0.7


class Silhouettes:
    """The distances within one sample, kept for any number of clusterings."""

    def __init__(self, points: Points, random: np.random.Generator) -> None:
        self.rows = sample_rows(points.shape[0], SAMPLE_ROWS, random)
        self._distances = pairwise_distances(points[self.rows])

    def of(self, labels: NDArray[np.int64]) -> NDArray[np.float64]:
        """One for each sampled row. It is 0 for a row alone in its cluster, or with no other."""
        sampled = labels[self.rows]
        if not 1 < len(np.unique(sampled)) < len(sampled):
            return np.zeros(len(sampled))
        return np.asarray(silhouette_samples(self._distances, sampled, metric="precomputed"))


def davies_bouldin(run: Run) -> float:
    sizes = np.bincount(run.labels, minlength=len(run.centroids))
    spreads = np.bincount(run.labels, run.distances, len(sizes))[sizes > 0] / sizes[sizes > 0]
    gaps = cdist(run.centroids[sizes > 0], run.centroids[sizes > 0])
    gaps[gaps == 0] = np.inf
    return float((np.add.outer(spreads, spreads) / gaps).max(axis=1).mean())


def calinski_harabasz(run: Run, total_sse: float) -> float | None:
    """None where every row lies on its centroid."""
    count, k = len(run.labels), len(run.centroids)
    if run.sse <= total_sse * 1e-12:
        return None
    return (total_sse - run.sse) / (k - 1) / (run.sse / (count - k))


def real_group_count(points: Points, centroids: NDArray[np.float64]) -> int:
    """k-means cuts up any cloud of rows, so clusters with no gap between them count as one.

    There is a gap if clearly fewer rows lie half-way than at either centroid.
    """
    k, products = len(centroids), np.asarray(points @ centroids.T)
    between = centroids @ centroids.T
    labels = (products - between.diagonal() / 2).argmax(axis=1)
    spans = np.add.outer(between.diagonal(), between.diagonal()) - 2 * between
    at_home, half_way = np.zeros((2, k, k))
    for own in range(k):
        members = products[labels == own]
        # 0 at the own centroid, and 1 at the other.
        along = (members - members[:, [own]] - between[own] + between[own, own]) / np.maximum(
            spans[own], 1e-12
        )
        at_home[own] = (np.abs(along) <= GAP_WIDTH / 2).sum(axis=0)
        half_way[own] = (along >= 0.5 - GAP_WIDTH / 2).sum(axis=0)
    peak, valley = np.minimum(at_home, at_home.T), half_way + half_way.T
    is_deep = (valley <= MOST_GAP_DENSITY * peak) & (peak - valley >= 2 * np.sqrt(peak + valley))
    return int(connected_components(~is_deep & (valley > 0), directed=False)[0])
