"""k-means by cosine, on rows of unit length."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sortyard_models.embeddings.static import Vectors, unit_rows

Groups = NDArray[np.intp]

_SEED_CANDIDATES = 5


def k_means(points: Vectors, k: int, random: np.random.Generator, steps: int = 15) -> Groups:
    """Greedy k-means++ and Lloyd's steps."""
    seeds = [int(random.integers(len(points)))]
    distances = 1 - points @ points[seeds[0]]
    for _ in range(k - 1):
        chances = np.maximum(distances, 1e-9, dtype=np.float64)
        candidates = random.choice(len(points), _SEED_CANDIDATES, p=chances / chances.sum())
        outcomes = np.minimum(distances, 1 - points[candidates] @ points.T)
        best = outcomes.sum(axis=1).argmin()
        seeds.append(int(candidates[best]))
        distances = outcomes[best]
    groups: Groups = (points @ points[seeds].T).argmax(axis=1)
    for _ in range(steps - 1):
        before, groups = groups, (points @ centres(points, groups, k).T).argmax(axis=1)
        if (before == groups).all():
            break
    return groups


def centres(points: Vectors, groups: Groups, k: int) -> Vectors:
    return unit_rows(membership(groups, k) @ points)


def cohesion(points: Vectors, groups: Groups, k: int) -> float:
    """What k-means maximises: the sum of each point's cosine with its group's centre."""
    return float(np.linalg.norm(membership(groups, k) @ points, axis=1).sum(dtype=np.float64))


def membership(groups: Groups, k: int) -> sparse.csr_array:
    """(k, n). A row whose group is negative is in none."""
    rows = np.flatnonzero(groups >= 0).astype(np.int32)
    cells = np.ones(len(rows), np.float32), (groups[rows].astype(np.int32), rows)
    return sparse.csr_array(cells, (k, len(groups)))
