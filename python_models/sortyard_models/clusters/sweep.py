"""Compares k-means fits over k, and recommends the one with the best silhouette."""

from typing import Any

import numpy as np

from sortyard_models.clusters.learner import ClusterLearner, moments
from sortyard_models.clusters.recipes import Points
from sortyard_models.errors import ModelError
from sortyard_models.sweeps import Sweep, held_out_folds, sample_rows, selection_records

DEFAULT_GRID = range(2, 11)
# A fold only ranks values of k, which a few starts settle.
FOLD_RESTARTS = 2


class ClusterSweep(Sweep):
    def __init__(self, learner: ClusterLearner) -> None:
        super().__init__(learner, learner.settings)
        self._learner = learner

    def compare(self, random: np.random.Generator) -> dict[str, Any]:
        from sortyard_models.clusters import kmeans, quality

        settings = self._learner.settings
        _, encoded = self._learner.encode_all()
        sample = sample_rows(encoded.points.shape[0], settings.sweep_rows, random)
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
        silhouettes = quality.Silhouettes(points, random)
        selection, partitions, widths = [], [], {}
        for k in grid:
            for fold, is_held_out in enumerate(folds, start=1):
                sse = None
                if kmeans.distinct_count(training := points[~is_held_out]) >= k:
                    centroids = fit(training, k, FOLD_RESTARTS).centroids
                    sse = np.square(kmeans.nearest(points[is_held_out], centroids)[1]).sum()
                selection += selection_records(k, fold, {"cross_validated_sse": sse})
            run = fit(points, k, settings.restarts)
            widths[k] = float(silhouettes.of(run.labels).mean())
            scores = {
                "within_sse": run.sse,
                "sse_ratio": run.sse / total,
                "silhouette": widths[k],
                "davies_bouldin": quality.davies_bouldin(run),
                "calinski_harabasz": quality.calinski_harabasz(run, total),
            }
            selection += selection_records(k, None, scores)
            partitions.append({"k": k, "groups": run.labels + 1})
        return {
            "recommended_k": max(widths, key=widths.__getitem__),
            "sample_keys": self.rows.key_texts.filter(encoded.is_usable).take(sample),
            "selection": selection,
            "partitions": partitions,
        }
