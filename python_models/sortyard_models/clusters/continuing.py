"""The clusters of the previous fit, as they stand among the present rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sortyard_models.clusters.recipes import Encoded, Points, features_of, in_own_units
from sortyard_models.clusters.skew import transformed
from sortyard_models.lineage import LEAST_SIMILARITY
from sortyard_models.rows import Mask, Rows, positions
from sortyard_models.stored import StoredFit

Matrix = NDArray[np.float64]
Features = list[dict[str, Any]]

# Fewer shared rows say too little about where a cluster went.
LEAST_MEMBERS = 3
# If every centroid is this much like a new one, the clusters stand, wherever the keys went.
UNMOVED = 0.8
# A feature may have another unit if its spread changed by this factor...
LEAST_RESCALING = 1.25
# ...while the share of its variance that lies within the clusters changed by less than this one.
MOST_RESHAPING = 1.4


@dataclass(frozen=True)
class Predecessor:
    centroids: Matrix  # on the new recipe's scale
    is_shared: Mask  # of the features
    members: NDArray[np.int32]  # for each point, its old cluster's place, or -1

    @staticmethod
    def of(fit: StoredFit, rows: Rows, encoded: Encoded, features: Features) -> Predecessor:
        old = features_of(fit)
        original = [
            {f["feature"]: in_own_units(f, value) for f, value in zip(old, row, strict=True)}
            for row in fit.matrix("centroids")
        ]
        centroids = scaled(original, features)
        members = np.full(len(rows), -1, np.int32)
        if fit.has("training_groups"):
            places = positions(rows.key_texts, fit.array("training_keys"))
            members = np.where(places >= 0, fit.vector("training_groups")[places], -1)
        if not fit.has("terms") and [f["feature"] for f in old] == [f["feature"] for f in features]:
            centroids = _in_present_units(fit, centroids, np.asarray(encoded.points), features)
        is_shared = np.array([f["feature"] in original[0] for f in features])
        return Predecessor(centroids, is_shared, members[encoded.is_usable])

    def start(self, points: Points) -> Matrix:
        """The centroids, or the means of their members if those have moved away together."""
        from sortyard_models.clusters.kmeans import nearest

        known = np.flatnonzero(self.members >= 0)
        shape = (len(self.centroids), len(self.members))
        belongs = sparse.csr_array((np.ones(len(known)), (self.members[known], known)), shape)
        sizes = belongs.sum(axis=1)[:, None]
        sums = sparse.csr_array(belongs @ points).toarray()
        means = np.where(sizes >= LEAST_MEMBERS, sums / np.maximum(sizes, 1), self.centroids)
        return min(
            self.centroids, means, key=lambda start: np.square(nearest(points, start)[1]).sum()
        )

    def similarity(self, centroids: Matrix, labels: NDArray[np.int64]) -> Matrix:
        """Rows that both fits have are the best evidence. Centroids decide where they give none."""
        by_place = _nearness(centroids[:, self.is_shared], self.centroids[:, self.is_shared])
        if self.is_shared.any() and by_place.max(axis=0).min() >= UNMOVED:
            return by_place
        known = self.members >= 0
        both = np.zeros_like(by_place)
        np.add.at(both, (labels[known], self.members[known]), 1)
        dice = 2 * both / np.maximum(both.sum(axis=1, keepdims=True) + both.sum(axis=0), 1)
        is_pair = (dice >= LEAST_SIMILARITY) & (both >= LEAST_MEMBERS)
        is_settled = is_pair.any(axis=1, keepdims=True) | is_pair.any(axis=0)
        return np.where(is_settled, dice * (both >= LEAST_MEMBERS), by_place)


def scaled(centroids: list[dict[str, float]], features: Features) -> Matrix:
    """From original units. A feature that a centroid lacks takes the mean."""

    def coordinate(row: dict[str, float], f: dict[str, Any]) -> float:
        if f["feature"] not in row:
            return 0
        return float((transformed(row[f["feature"]], f.get("log_unit")) - f["center"]) / f["scale"])

    return np.array([[coordinate(row, feature) for feature in features] for row in centroids])


def _in_present_units(
    fit: StoredFit, centroids: Matrix, points: Matrix, features: Features
) -> Matrix:
    """A change of unit, as from kg to lb, scales a feature's spread and leaves its shape alone."""
    from sortyard_models.clusters.kmeans import nearest

    def scales(features: Features) -> Matrix:
        return np.array([feature["scale"] for feature in features])

    was, now = np.sqrt(fit.vector("point_variances")) + 1e-12, points.std(axis=0) + 1e-12
    growth = now * scales(features) / (was * scales(fit.value("features")))
    is_number = np.array([feature.get("category") is None for feature in features])
    is_rescaled = is_number & (np.abs(np.log(growth)) > np.log(LEAST_RESCALING))
    if not is_rescaled.any():
        return centroids
    standard = (fit.matrix("centroids") - fit.vector("point_means")) / was
    moved = np.where(is_rescaled, standard * now + points.mean(axis=0), centroids)
    labels, shares = nearest(points / now, moved / now)[0], fit.vector("training_shares")
    within = np.square((points - moved[labels]) / now).mean(axis=0)
    reshaping = (within + 1e-6) / (np.maximum(1 - shares @ np.square(standard), 0) + 1e-6)
    shift = np.abs(np.bincount(labels, minlength=len(shares)) / len(labels) - shares).sum() / 2
    is_same_shape = np.abs(np.log(reshaping[is_rescaled])).max() < np.log(MOST_RESHAPING)
    return moved if is_same_shape and shift < 0.1 else centroids


def _nearness(new: Matrix, old: Matrix) -> Matrix:
    """1 for a centroid that has not moved, and a half for one that has moved half-way to where
    its nearest neighbour was. This holds on any scale and in any number of dimensions."""
    from scipy.spatial.distance import cdist

    spacing = np.partition(cdist(old, old), 1, axis=1)[:, 1]
    moved = cdist(new, old)
    relative = np.divide(moved, spacing, out=np.ones_like(moved), where=spacing > 0)
    return np.asarray(np.maximum(1 - relative, 0))
