"""k-means by scikit-learn: restarts, a start from older centroids, and the steps of a run."""

import warnings
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.cluster import KMeans, MiniBatchKMeans, kmeans_plusplus
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances_argmin_min
from threadpoolctl import ThreadpoolController

from sortyard_models.clusters.recipes import Points
from sortyard_models.errors import ModelError
from sortyard_models.sweeps import sample_rows

Centroids = NDArray[np.float64]

# Restarts are compared on this many rows. Only the winner then runs on all of them.
SEARCH_ROWS = 50_000
# An anchored fit gives up a cluster for another only if that lowers the SSE by this share.
SWAP_GAIN = 0.05
MOST_STEPS = 30
# With fewer rows, threads mostly wait for each other, and very long if another program has a core.
THREADED_ROWS = 5000

_thread_pools = cache(ThreadpoolController)


@dataclass(frozen=True)
class Run:
    start: Centroids
    centroids: Centroids
    labels: NDArray[np.int64]
    distances: NDArray[np.float64]

    @property
    def sse(self) -> float:
        return float(np.square(self.distances).sum())


def nearest(points: Points, centroids: Centroids) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    with _threads_for(points):
        labels, distances = pairwise_distances_argmin_min(points, centroids)
    return labels, distances


def distinct_count(points: Points) -> int:
    """Counted along one random direction, which is far cheaper than sorting whole rows."""
    direction = np.random.default_rng(0).normal(size=points.shape[1])
    return len(np.unique((points @ direction).astype(np.float32)))


def check_k(points: Points, k: int) -> None:
    if k > (distinct := distinct_count(points)):
        raise ModelError(f"k is {k}, but there are only {distinct} distinct rows to cluster.")


def run_from(points: Points, start: Centroids, *, engine: str, seed: int) -> Run:
    estimator = MiniBatchKMeans if engine == "mini_batch" else KMeans
    with (
        warnings.catch_warnings(category=ConvergenceWarning, action="ignore"),
        _threads_for(points),
    ):
        fitted = estimator(len(start), init=start, n_init=1, random_state=seed).fit(points)
    # scikit-learn's threads add up in any order. Its clusters' means agree to the last bit.
    centroids = _means(points, fitted.labels_, fitted.cluster_centers_)
    return Run(start, centroids, *nearest(points, centroids))


def fresh(points: Points, k: int, *, start: str, restarts: int, engine: str, seed: int) -> Run:
    random = np.random.default_rng(seed)
    sample = _search_sample(points, k, random)
    runs = (
        run_from(sample, _draw_start(sample, k, start, random), engine=engine, seed=seed)
        for _ in range(restarts)
    )
    best = min(runs, key=lambda run: float(f"{run.sse:.10e}"))
    return best if sample is points else run_from(points, best.centroids, engine=engine, seed=seed)


def anchored(points: Points, k: int, old: Centroids, *, engine: str, seed: int) -> Run:
    """Continue from `old`, adding or merging clusters to reach k, and swapping where it pays."""
    random = np.random.default_rng(seed)
    sample = _search_sample(points, k + 1, random)

    def settle(start: Centroids) -> Run:
        return run_from(sample, start, engine=engine, seed=seed)

    start = old
    while len(start) < k:
        start = _with_one_more(sample, start, random)
    while len(start) > k:
        start = _with_one_less(sample, start)
    best = settle(start)
    for _ in range(k if distinct_count(sample) > k else 0):
        wider = settle(_with_one_more(sample, best.centroids, random))
        swapped = settle(_with_one_less(sample, wider.centroids))
        if swapped.sse >= best.sse * (1 - SWAP_GAIN):
            break
        best = swapped
    return best if sample is points else run_from(points, best.centroids, engine=engine, seed=seed)


def steps(points: Points, run: Run) -> list[Run]:
    """Lloyd's iterations from the run's start. The last step is the run's own result."""
    taken: list[Run] = []
    centroids = run.start
    while len(taken) < MOST_STEPS:
        step = Run(run.start, centroids, *nearest(points, centroids))
        if step.sse <= run.sse * (1 + 1e-12):
            break
        taken.append(step)
        centroids = _means(points, step.labels, centroids)
        if np.array_equal(centroids, step.centroids):
            break
    return [*taken, run]


def _threads_for(points: Points) -> AbstractContextManager[object]:
    is_small = points.shape[0] < THREADED_ROWS
    return _thread_pools().limit(limits=1, user_api="openmp") if is_small else nullcontext()


def _search_sample(points: Points, k: int, random: np.random.Generator) -> Points:
    if points.shape[0] <= SEARCH_ROWS:
        return points
    sample = points[sample_rows(points.shape[0], SEARCH_ROWS, random)]
    return sample if distinct_count(sample) >= k else points


def _draw_start(points: Points, k: int, start: str, random: np.random.Generator) -> Centroids:
    if start == "random":
        return _dense(points[random.choice(points.shape[0], k, replace=False)])
    return _dense(kmeans_plusplus(points, k, random_state=int(random.integers(2**31)))[0])


def _dense(points: Points) -> Centroids:
    return np.asarray(sparse.csr_array(points).toarray())


def _means(points: Points, labels: NDArray[np.int64], fallback: Centroids) -> Centroids:
    count = len(labels)
    members = sparse.csc_array(
        (np.ones(count), labels, np.arange(count + 1)), (len(fallback), count)
    )
    sizes = np.bincount(labels, minlength=len(fallback))[:, None]
    return np.where(sizes > 0, _dense(members @ points) / np.maximum(sizes, 1), fallback)


def _with_one_more(points: Points, centroids: Centroids, random: np.random.Generator) -> Centroids:
    """One greedy step of k-means++: the best of several rows that lie far from every centroid."""
    squared = np.square(nearest(points, centroids)[1]) + 1e-300
    candidates = _dense(points[random.choice(len(squared), 16, p=squared / squared.sum())])
    left = [np.minimum(squared, nearest(points, c[None])[1] ** 2).sum() for c in candidates]
    return np.vstack([centroids, candidates[np.argmin(left)]])


def _with_one_less(points: Points, centroids: Centroids) -> Centroids:
    """Merge the two clusters whose union adds least to the SSE (Ward 1963)."""
    sizes = np.bincount(nearest(points, centroids)[0], minlength=len(centroids)) + 1e-9

    def cost(pair: tuple[int, int]) -> float:
        a, b = pair
        gap = np.square(centroids[a] - centroids[b]).sum()
        return float(gap * sizes[a] * sizes[b] / (sizes[a] + sizes[b]))

    cheapest = min(combinations(range(len(centroids)), 2), key=cost)
    pair = list(cheapest)
    merged = np.average(centroids[pair], axis=0, weights=sizes[pair])
    return np.vstack([np.delete(centroids, pair, axis=0), merged])
