"""Fits k-means, anchored to the fit before it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sortyard_models.clusters import recipes
from sortyard_models.clusters.continuing import Predecessor, scaled
from sortyard_models.clusters.describing import descriptions
from sortyard_models.clusters.drawing import Plane
from sortyard_models.clusters.recipes import Encoded, Points, Recipe
from sortyard_models.clusters.settings import KMeansSettings
from sortyard_models.drift import Profile
from sortyard_models.errors import ModelError
from sortyard_models.fits import Learner, Refit, resolve_k, score_records
from sortyard_models.rows import Mask, Rows
from sortyard_models.stored import INTEGERS, NUMBERS, TEXTS, StoredFit, records

if TYPE_CHECKING:
    # Imported where it is used: a refresh that keeps its fit need not wait for scikit-learn.
    from sortyard_models.clusters.kmeans import Run

ALGORITHM_VERSION = 1
DESCRIBED_ROWS = 50_000


@dataclass(frozen=True)
class ClusterLearner(Learner):
    parameters: ClassVar[pa.Schema] = pa.schema(
        [
            *recipes.SCHEMA,
            ("ids", INTEGERS),
            ("centroids", pa.list_(NUMBERS)),  # as the recipe scales them
            ("descriptions", TEXTS),
            ("point_means", NUMBERS),
            ("point_variances", NUMBERS),
            ("training_groups", INTEGERS),  # for each training key, a place in `ids` or -1
            ("outlier_distances", NUMBERS),
            ("steps", records(centroids=pa.list_(NUMBERS), sse=pa.float64(), x=NUMBERS, y=NUMBERS)),
            ("axis_names", TEXTS),
            ("sample_keys", TEXTS),
            ("sample_steps", pa.list_(INTEGERS)),  # by step, each sampled row's place in `ids`
            *((f"sample_{name}", NUMBERS) for name in ("silhouettes", "x", "y")),
        ]
    )

    settings: KMeansSettings
    rows: Rows
    recipe: Recipe
    recommended_k: int | None = None
    wording: str | None = None
    input_remarks: tuple[str, ...] = ()

    def identity(self) -> dict[str, Any]:
        return {**self.settings.fitted(), "algorithm_version": ALGORITHM_VERSION}

    def encode_all(self) -> tuple[dict[str, Any], Encoded]:
        """A recipe learned from all rows, and their points."""
        learned = self.recipe.learn()
        everything = np.ones(len(self.rows), dtype=bool)
        return learned, self.recipe.apply(StoredFit.build(learned, recipes.SCHEMA), everything)

    def fit(self, refit: Refit) -> dict[str, Any]:
        from sortyard_models.clusters import kmeans, quality

        learned, encoded = self.encode_all()
        features = learned["features"]
        is_usual = recipes.usual_rows(encoded.points, features)
        if not is_usual.all() and kmeans.distinct_count(encoded.points[is_usual]) < resolve_k(
            self.settings, refit, self.recommended_k
        ):
            is_usual[:] = True
        is_fitted = encoded.is_usable.copy()
        is_fitted[is_fitted] = is_usual
        points = encoded.points if is_usual.all() else encoded.points[is_usual]
        usual = Encoded(points, is_fitted, encoded.unseen_share)
        old = Predecessor.of(refit.previous, self.rows, usual, features) if refit.previous else None
        run = self._train(points, features, refit, old)
        order = _by_first_appearance(run)
        centroids = run.centroids[order]
        labels = np.argsort(order)[run.labels]
        similarity = old.similarity(centroids, labels) if old else np.empty((len(order), 0))
        groups = np.full(len(self.rows), -1, np.int32)
        groups[is_fitted] = labels
        some = slice(None, None, len(labels) // DESCRIBED_ROWS + 1)
        # New rows will have their share of extreme ones too.
        profiled = (
            (labels, run.distances) if is_usual.all() else kmeans.nearest(encoded.points, centroids)
        )

        means, variances = moments(points)
        total = float(variances.sum() * len(labels))
        silhouettes = quality.Silhouettes(points, np.random.default_rng(self.settings.seed))
        widths, sample = silhouettes.of(labels), silhouettes.rows
        plane = Plane.through(points[sample], features)
        steps = kmeans.steps(points, run)
        scores = {
            "within_sse": run.sse,
            "total_sse": total,
            "explained_share": 1 - run.sse / total,
            "silhouette": float(widths.mean()),
            "real_groups": quality.real_group_count(
                recipes.smeared(points[some], features), centroids
            ),
        }
        return {
            "centroids": centroids,
            "descriptions": descriptions(points[some], labels[some], centroids, features),
            "point_means": means,
            "point_variances": variances,
            "outlier_distances": [_fence(run.distances[labels == i]) for i in range(len(order))],
            "steps": [
                {"centroids": list(at), "sse": step.sse, **plane.place(at)}
                for step in steps
                for at in [step.centroids[order]]
            ],
            "sample_steps": np.array([np.argsort(order)[step.labels[sample]] for step in steps]),
            "axis_names": plane.names,
            "sample_keys": self.rows.key_texts.filter(is_fitted).take(sample),
            "sample_silhouettes": widths,
            **{f"sample_{axis}": at for axis, at in plane.place(points[sample]).items()},
            "scores": score_records(scores),
            **learned,
            "similarity": similarity,
            "training_groups": groups,
            **_profile(encoded, *profiled, len(order)).columns(),
        }

    def profile(self, fit: StoredFit, rows: Mask) -> Profile:
        from sortyard_models.clusters import kmeans

        encoded, centroids = self.recipe.apply(fit, rows), fit.matrix("centroids")
        if not encoded.is_usable.any():
            return Profile(encoded.unseen_share)
        return _profile(encoded, *kmeans.nearest(encoded.points, centroids), len(centroids))

    def coverage(self, fit: StoredFit) -> tuple[int, int]:
        return self.recipe.coverage(fit)

    def remarks(self, fit: StoredFit) -> list[str]:
        scores = {score["metric"]: score["value"] for score in fit.value("scores")}
        continuum = "The rows fall into no separate groups: these segments only divide a continuum."
        return [*self.input_remarks, *[continuum] * (scores.get("real_groups") == 1)]

    def _train(
        self, points: Points, features: list[dict[str, Any]], refit: Refit, old: Predecessor | None
    ) -> Run:
        from sortyard_models.clusters import kmeans

        settings = self.settings
        engine, seed = settings.engine, settings.seed
        k = resolve_k(settings, refit, self.recommended_k)
        kmeans.check_k(points, k)
        # Other features, scales or starts pose another problem, which old centroids could misguide.
        same_problem = [
            name for name in settings.fitted() if name not in ("k", "anchored", "term_version")
        ]
        if old and settings.anchored and refit.may_anchor and refit.keeps(settings, *same_problem):
            return kmeans.anchored(points, k, old.start(points), engine=engine, seed=seed)
        if isinstance(settings.start, list):
            start = scaled(_supplied(settings.start, features), features)
            return kmeans.run_from(points, start, engine=engine, seed=seed)
        return kmeans.fresh(
            points, k, start=settings.start, restarts=settings.restarts, engine=engine, seed=seed
        )


def moments(points: Points) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each feature's mean and variance. Recipes keep means near 0, so nothing cancels."""
    means = points.mean(axis=0)
    return means, np.maximum((points * points).mean(axis=0) - np.square(means), 0)


def _by_first_appearance(run: Run) -> NDArray[np.intp]:
    first_rows = np.full(len(run.centroids), len(run.labels))
    np.minimum.at(first_rows, run.labels, np.arange(len(run.labels)))
    return np.argsort(first_rows, kind="stable")


def _fence(distances: NDArray[np.float64]) -> float:
    """Tukey's fence for far-out values, with room for rounding in a cluster of equal rows."""
    lower, upper = np.percentile(distances, [25, 75]) if len(distances) else (0, 0)
    return float(upper + 3 * (upper - lower) + 1e-6)


def _profile(
    encoded: Encoded, labels: NDArray[np.int64], distances: NDArray[np.float64], k: int
) -> Profile:
    shares = np.bincount(labels, minlength=k) / len(labels)
    return Profile(encoded.unseen_share, float(np.square(distances).mean()), shares)


def _supplied(
    centroids: list[dict[str, float]], features: list[dict[str, Any]]
) -> list[dict[str, float]]:
    names = {feature["feature"] for feature in features}
    for number, centroid in enumerate(centroids, start=1):
        if differing := sorted(names ^ set(centroid)):
            problem = "lacks the" if differing[0] in names else "has the unknown"
            raise ModelError(f"Centroid {number} of `start` {problem} feature `{differing[0]}`.")
    return centroids
