"""Compares k-means fits over k, and recommends one."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sortyard_models.clusters.learner import ClusterLearner, moments
from sortyard_models.clusters.recipes import Points, smeared, usual_rows
from sortyard_models.errors import ModelError
from sortyard_models.sweeps import Sweep, held_out_folds, sample_rows, selection_records

DEFAULT_GRID = range(2, 11)
# A fold only ranks values of k, which a few starts settle.
FOLD_RESTARTS = 2
LEAST_SHARE, MOST_SHARE = 0.02, 0.6
# Finer real groups are preferred while they keep this share of the best silhouette.
FINER_SILHOUETTE = 0.75
LEAST_STABILITY = 0.7
# So many segments of a continuum are of use.
SEGMENTS = range(3, 9)


class ClusterSweep(Sweep):
    def __init__(self, learner: ClusterLearner) -> None:
        super().__init__(learner, learner.settings)
        self._learner = learner

    def compare(self, random: np.random.Generator) -> dict[str, Any]:
        from sklearn.metrics import adjusted_rand_score

        from sortyard_models.clusters import kmeans, quality

        settings = self._learner.settings
        learned, encoded = self._learner.encode_all()
        usual = np.flatnonzero(usual_rows(encoded.points, learned["features"]))
        sample = usual[sample_rows(len(usual), settings.sweep_rows, random)]
        points = encoded.points[sample]
        distinct = kmeans.distinct_count(points)
        grid = sorted(set(settings.sweep_k or [k for k in DEFAULT_GRID if k <= distinct]))
        if not grid:
            raise ModelError("All rows are alike in their features: there is nothing to cluster.")
        kmeans.check_k(points, grid[-1])

        def fit(rows: Points, k: int, restarts: int) -> kmeans.Run:
            start = settings.start if isinstance(settings.start, str) else "k-means++"
            return kmeans.fresh(
                rows, k, start=start, restarts=restarts, engine=settings.engine, seed=settings.seed
            )

        folds = held_out_folds(len(sample), settings.sweep_folds, random)
        total = moments(points)[1].sum() * len(sample)
        spread = smeared(points, learned["features"])
        silhouettes = quality.Silhouettes(points, random)
        selection, partitions, judged = [], [], {}
        for k in grid:
            run, agreements = fit(points, k, settings.restarts), []
            for fold, is_held_out in enumerate(folds, start=1):
                sse = None
                if kmeans.distinct_count(training := points[~is_held_out]) >= k:
                    centroids = fit(training, k, FOLD_RESTARTS).centroids
                    labels, distances = kmeans.nearest(points, centroids)
                    sse = np.square(distances[is_held_out]).sum()
                    agreements.append(adjusted_rand_score(run.labels, labels))
                selection += selection_records(k, fold, {"cross_validated_sse": sse})
            judged[k] = {
                "silhouette": float(silhouettes.of(run.labels).mean()),
                "stability": float(np.mean(agreements or 0)),
                "smallest_share": np.bincount(run.labels, minlength=k).min() / len(sample),
                "largest_share": np.bincount(run.labels).max() / len(sample),
                "real_groups": quality.real_group_count(spread, run.centroids),
            }
            scores = {
                "within_sse": run.sse,
                "sse_ratio": run.sse / total,
                **judged[k],
                "davies_bouldin": quality.davies_bouldin(run),
                "calinski_harabasz": quality.calinski_harabasz(run, total),
            }
            selection += selection_records(k, None, scores)
            partitions.append({"k": k, "groups": run.labels + 1})
        best, rule = recommend(judged)
        return {
            "recommended_k": best,
            "rule": rule,
            "sample_keys": self.rows.key_texts.filter(encoded.is_usable).take(sample),
            "selection": selection,
            "partitions": partitions,
        }


def recommend(judged: dict[int, dict[str, float]]) -> tuple[int, str]:
    """The most groups that are all real. Without real groups, a few stable and even segments."""

    def narrowed(ks: list[int], is_good: Callable[[int], bool]) -> list[int]:
        return [k for k in ks if is_good(k)] or ks

    def merit(k: int) -> float:
        return (
            judged[k]["silhouette"] * judged[k]["stability"] ** 0.5
            if judged[k]["stability"] > 0
            else 0
        )

    ks = narrowed(list(judged), lambda k: judged[k]["smallest_share"] >= LEAST_SHARE)
    best = max(judged[k]["silhouette"] for k in ks)
    real = [
        k
        for k in ks
        if judged[k]["real_groups"] == k
        and judged[k]["silhouette"] >= FINER_SILHOUETTE * best
        and judged[k]["stability"] >= LEAST_STABILITY
    ]
    if real:
        return max(real), "It is the most clusters that are stable, with gaps between all."
    ks = narrowed(ks, lambda k: k in SEGMENTS)
    ks = narrowed(ks, lambda k: judged[k]["largest_share"] <= MOST_SHARE)
    return (
        max(ks, key=merit),
        "No number leaves gaps between all clusters. Of those that leave no cluster tiny, "
        "it is the most distinct and stable.",
    )
