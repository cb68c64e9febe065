"""Scores of a clustering. scikit-learn's own for the last two take no sparse rows."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise_distances, silhouette_samples

from sortyard_models.clusters.kmeans import Run
from sortyard_models.clusters.recipes import Points
from sortyard_models.sweeps import sample_rows

# A silhouette compares every pair of rows, so it is taken on a sample.
SAMPLE_ROWS = 2000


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
