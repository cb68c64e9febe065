"""The settings of a k-means model."""

from collections.abc import Collection
from typing import Annotated, Literal, Self

from pydantic import Field, FiniteFloat, model_validator

from sortyard_models.errors import ModelError
from sortyard_models.settings import SweepSettings, TermSettings

Centroids = Annotated[list[dict[str, FiniteFloat]], Field(min_length=2)]

MOST_CATEGORIES = 100


class KMeansSettings(SweepSettings):
    engine: Literal["full", "mini_batch"] = "full"
    start: Literal["k-means++", "random"] | Centroids = "k-means++"
    restarts: Annotated[int, Field(ge=1, le=1000)] = 20
    sweep_folds: Annotated[int, Field(ge=1, le=20)] = 5

    @model_validator(mode="after")
    def _start_has_k_centroids(self) -> Self:
        if isinstance(self.start, list) and self.k != len(self.start):
            raise ValueError(f"`start` has {len(self.start)} centroids, but `k` is {self.k}")
        return self


class ClusterSettings(KMeansSettings):
    """For a table with a column per feature."""

    not_fitted = KMeansSettings.not_fitted | {"outcome"}

    features: Annotated[list[str], Field(min_length=1)]
    outcome: str | None = None
    transforms: dict[str, Literal["log", "none"]] = Field(default={})
    scaling: Literal["standard", "robust", "range", "none"] = "standard"
    missing: Literal["status", "impute"] = "status"

    def transform_of(self, feature: str) -> str:
        given = {name.lower(): transform for name, transform in self.transforms.items()}
        return given.get(feature.lower(), "none")

    @model_validator(mode="after")
    def _transforms_name_features(self) -> Self:
        for name in self.transforms:
            if name.lower() not in map(str.lower, self.features):
                raise ValueError(f"`transforms` names `{name}`, which is not among `features`")
        return self


class TermClusterSettings(TermSettings, KMeansSettings):
    """For documents, as TF-IDF rows of unit length."""

    not_fitted = KMeansSettings.not_fitted


def check_categories(name: str, categories: Collection[str], row_count: int) -> None:
    """A text feature must repeat its values, or it says nothing about which rows are alike."""
    if len(categories) > MOST_CATEGORIES:
        reason = f"the limit is {MOST_CATEGORIES}"
    elif len(categories) > max(10, row_count * 3 / 4):
        reason = f"in {row_count:,} rows, those are no categories"
    else:
        return
    raise ModelError(
        f"The feature `{name}` is text with {len(categories):,} different values, such as "
        f"{max(categories)[:60]!r}; {reason}. Make it a number, or drop it."
    )
