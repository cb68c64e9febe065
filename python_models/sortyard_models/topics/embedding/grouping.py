"""Groups of documents that mean the same, found afresh or continued from earlier ones."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sortyard_models.embeddings.static import Vectors, unit_rows
from sortyard_models.resources import thread_count
from sortyard_models.topics import spherical
from sortyard_models.topics.neighbours import averaging
from sortyard_models.topics.spherical import Groups

_RESTARTS, _LLOYD_STEPS, _SETTLING_STEPS = 4, 40, 3
# Smoothing leaves few directions that matter.
_DIMENSIONS = 96


def smoothed(points: Vectors, graph: sparse.csr_array) -> Vectors:
    """Each point moves to the mean of its neighbours, again and again, so that groups contract."""
    step = averaging(graph)
    points = step @ (step @ points)
    directions = np.linalg.eigh((points.T @ points).astype(np.float64))[1][:, -_DIMENSIONS:]
    points = points @ directions.astype(np.float32)
    for _ in range(int(np.clip(len(points) ** 0.5 / 6, 1, 14))):
        points = step @ points
    return unit_rows(points)


def fresh_groups(points: Vectors, k: int, seed: int, restarts: int = _RESTARTS) -> Groups:
    def attempt(number: int) -> Groups:
        return spherical.k_means(points, k, np.random.default_rng([seed, number]), _LLOYD_STEPS)

    with ThreadPoolExecutor(thread_count()) as pool:
        attempts = list(pool.map(attempt, range(restarts)))
    best = max(attempts, key=lambda groups: spherical.cohesion(points, groups, k))
    return resized(points, best, k, seed)[0]


def resized(points: Vectors, groups: Groups, k: int, seed: int) -> tuple[Groups, NDArray[np.intp]]:
    """Exactly `k` groups, by the cheapest merges or the best splits, and which one each continues.

    A point whose group is -1 joins the nearest. A group that continues none has -1.
    """
    before, present = groups, np.unique(groups[groups >= 0])
    groups, count = np.where(groups >= 0, np.searchsorted(present, groups), -1), len(present)
    groups[groups < 0] = (points[groups < 0] @ spherical.centres(points, groups, count).T).argmax(
        axis=1
    )
    for count in range(len(present), k, -1):
        kept, merged = _cheapest_merge(points, groups, count)
        groups[groups == merged] = kept
        groups[groups > merged] -= 1

    random, splits = np.random.default_rng(seed), {}
    for count in range(len(present), k):
        for group in range(count):
            if group not in splits:
                splits[group] = _split(points, np.flatnonzero(groups == group), random)
        groups[splits.pop(max(splits, key=lambda group: splits[group][0]))[1]] = count

    # A new subject's points may have joined several groups, and been split from only one.
    for _ in range(_SETTLING_STEPS if (before < 0).any() else 0):
        nearest = (points @ spherical.centres(points, groups, k).T).argmax(axis=1)
        settled = np.where(before < 0, nearest, groups)
        if len(np.unique(settled)) == k:
            groups = settled

    shared = (
        spherical.membership(groups, k) @ spherical.membership(before, present[-1] + 1).T
    ).toarray()
    origins = shared.argmax(axis=1)
    is_heir = (shared.argmax(axis=0)[origins] == np.arange(k)) & shared.any(axis=1)
    return groups, np.where(is_heir, origins, -1)


def _cheapest_merge(points: Vectors, groups: Groups, k: int) -> tuple[int, int]:
    """The larger and the smaller of the two groups whose merge loses the least cohesion."""
    sums = (spherical.membership(groups, k) @ points).astype(np.float64)
    products = sums @ sums.T
    squares = products.diagonal()
    together = np.sqrt(np.maximum(np.add.outer(squares, squares) + 2 * products, 0))
    losses = np.add.outer(squares**0.5, squares**0.5) - together
    np.fill_diagonal(losses, np.inf)
    first, second = divmod(int(losses.argmin()), k)
    return (first, second) if squares[first] >= squares[second] else (second, first)


def _split(
    points: Vectors, members: NDArray[np.intp], random: np.random.Generator
) -> tuple[float, NDArray[np.intp]]:
    """The cohesion that a split gains, and its smaller part."""
    if len(members) < 2:
        return -np.inf, members
    own = points[members]
    attempts = [spherical.k_means(own, 2, random) for _ in range(_RESTARTS)]
    halves = max(attempts, key=lambda halves: spherical.cohesion(own, halves, 2))
    gain = spherical.cohesion(own, halves, 2) - spherical.cohesion(own, halves * 0, 1)
    smaller = members[halves == np.bincount(halves, minlength=2).argmin()]
    return gain, smaller if len(smaller) else members[:1]
