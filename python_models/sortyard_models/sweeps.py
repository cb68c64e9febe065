"""What the sweeps over k share. A sweep is stored, and kept or made again, like any fit."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sortyard_models.drift import Profile
from sortyard_models.fits import Learner, Refit
from sortyard_models.rows import Mask, Rows
from sortyard_models.settings import SweepSettings
from sortyard_models.stored import INTEGERS, TEXTS, StoredFit, records

# Raise this when the same input would give other scores or another recommendation.
SWEEP_VERSION = 3
# With a single fold, this share of the rows is held out.
HOLDOUT_SHARE = 0.2


class Sweep(Learner, ABC):
    parameters: ClassVar[pa.Schema] = pa.schema(
        {
            "selection": records(
                k=pa.int32(), fold=pa.int32(), metric=pa.string(), value=pa.float64()
            ),
            "recommended_k": pa.int32(),
            "rule": pa.string(),  # that decided it, as a sentence
            "sample_keys": TEXTS,
            # For each k, each sampled row's group and, for a topic, its share.
            "partitions": records(k=pa.int32(), groups=INTEGERS, shares=pa.list_(pa.float32())),
            "top_terms": records(
                k=pa.int32(), topic_id=pa.int32(), term=pa.string(), probability=pa.float64()
            ),
        }
    )

    def __init__(self, learner: Learner, settings: SweepSettings) -> None:
        self._settings, self._of = settings, learner
        self._of_fit = learner.identity()
        self._is_on = settings.sweep or self._of_fit["k"] == "auto"

    @property
    def settings(self) -> SweepSettings:
        return self._settings

    @property
    def rows(self) -> Rows:
        return self._of.rows

    @property
    def wording(self) -> str | None:
        return self._of.wording if self._is_on else None

    def coverage(self, fit: StoredFit) -> tuple[int, int]:
        return self._of.coverage(fit)

    def identity(self) -> dict[str, Any]:
        if not self._is_on:
            return {"sweep": False}
        own = self.settings.model_dump(include={"sweep_k", "sweep_folds", "sweep_rows"})
        shared = {name: self._of_fit[name] for name in self._of_fit.keys() - {"k", "anchored"}}
        return {**shared, **own, "sweep": True, "sweep_version": SWEEP_VERSION}

    def fit(self, refit: Refit) -> Mapping[str, Any]:
        return self.compare(np.random.default_rng(self.settings.seed)) if self._is_on else {}

    def profile(self, fit: StoredFit, rows: Mask) -> Profile:
        return Profile()

    @abstractmethod
    def compare(self, random: np.random.Generator) -> Mapping[str, Any]:
        """Values for `parameters`."""


def sample_rows(count: int, most: int | None, random: np.random.Generator) -> NDArray[np.intp]:
    """At most `most` of the positions below `count`, in order."""
    if most is None or count <= most:
        return np.arange(count)
    return np.sort(random.choice(count, most, replace=False))


def held_out_folds(count: int, folds: int, random: np.random.Generator) -> list[Mask]:
    parts = folds if folds > 1 else round(1 / HOLDOUT_SHARE)
    dealt = random.permutation(count) % parts
    return [dealt == fold for fold in range(min(folds, count))]


def selection_records(
    k: int, fold: int | None, scores: Mapping[str, float | None]
) -> list[dict[str, Any]]:
    """A score that is not defined for this k is null, never NaN."""
    return [
        {
            "k": k,
            "fold": fold,
            "metric": metric,
            "value": value if value is not None and np.isfinite(value) else None,
        }
        for metric, value in scores.items()
    ]
