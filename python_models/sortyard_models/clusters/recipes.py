"""Recipes turn input rows into points. One is learned at the fit, then applied unchanged."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from sortyard_models.clusters import skew
from sortyard_models.clusters.settings import ClusterSettings, check_categories
from sortyard_models.corpus import Corpus, ordered_vocabulary
from sortyard_models.errors import ModelError
from sortyard_models.rows import Mask
from sortyard_models.stored import NUMBERS, TEXTS, StoredFit, records

type Points = NDArray[np.float64] | sparse.csr_array

# A coordinate is (value - center) / scale. The center is the mean, so an imputed value is 0.
# Where a feature has a log unit, the value is first transformed.
SCHEMA = pa.schema(
    {
        "features": records(
            feature=pa.string(),
            column_name=pa.string(),
            category=pa.string(),
            center=pa.float64(),
            scale=pa.float64(),
        ),
        "log_units": NUMBERS,
        "terms": TEXTS,
        "idf": NUMBERS,
    }
)


@dataclass(frozen=True)
class Encoded:
    points: Points  # one for each usable row
    is_usable: Mask  # over the rows that were asked for
    unseen_share: float | None


class Recipe(Protocol):
    def learn(self) -> dict[str, Any]:
        """Values for the columns of `SCHEMA`."""

    def apply(self, fit: StoredFit, rows: Mask) -> Encoded: ...

    def coverage(self, fit: StoredFit) -> tuple[int, int]: ...


@dataclass(frozen=True)
class ColumnRecipe:
    """Numbers are scaled. A text or boolean column gives an unscaled 0/1 feature per category."""

    settings: ClusterSettings
    keys: pa.Array
    columns: pa.Table  # the feature columns, each as doubles or as text

    def learn(self) -> dict[str, Any]:
        usable = self.columns.filter(self._is_usable(self.columns, self.settings.missing))
        if not usable.num_rows:
            raise ModelError(
                "Every row lacks a feature. Drop that feature, or set `missing: impute`."
            )
        features = []
        for name in usable.column_names:
            column = usable[name].drop_null()
            if not len(column):
                raise ModelError(f"The feature `{name}` has no value in any row.")
            is_text = pa.types.is_string(column.type)
            if is_text and self.settings.transform_of(name) != "none":
                raise ModelError(f"The feature `{name}` is no number, so it takes no transform.")
            features += _dummies(name, column) if is_text else [self._number(name, column)]
        return {"features": features, "log_units": [f.get("log_unit") for f in features]}

    def apply(self, fit: StoredFit, rows: Mask) -> Encoded:
        columns = self.columns.filter(rows)
        is_usable = self._is_usable(columns, self.settings.missing)
        columns = columns.filter(is_usable)
        features = features_of(fit)
        points = np.empty((columns.num_rows, len(features)), order="F")
        for index, feature in enumerate(features):
            column = _same_kind(columns, feature)
            if feature["category"] is not None:
                column = pc.equal(column, feature["category"]).cast(pa.float64())
            values = skew.transformed(column.to_numpy(), feature["log_unit"])
            points[:, index] = (values - feature["center"]) / feature["scale"]
            if column.null_count:
                points[np.isnan(values), index] = 0
        return Encoded(np.ascontiguousarray(points), is_usable, _unseen_share(columns, features))

    def coverage(self, fit: StoredFit) -> tuple[int, int]:
        usable, with_any = (
            self._is_usable(self.columns, way) for way in (self.settings.missing, "impute")
        )
        return int(usable.sum()), int(with_any.sum())

    def _number(self, name: str, column: pa.ChunkedArray) -> dict[str, Any]:
        values, scaling = column.to_numpy(), self.settings.scaling
        unit = skew.log_unit(values) if self.settings.transform_of(name) == "log" else None
        values = skew.transformed(values, unit)
        if scaling == "robust":
            values = values[~skew.is_extreme(values)]
        is_kept = scaling == "none" or not np.ptp(values)
        scale = 1.0 if is_kept else np.ptp(values) if scaling == "range" else values.std()
        return {
            "feature": name,
            "column_name": name,
            "center": values.mean(),
            "scale": scale,
            "log_unit": unit,
        }

    @staticmethod
    def _is_usable(columns: pa.Table, missing: str) -> Mask:
        """Imputing needs at least one value: a row with none would only be the mean."""
        present = np.array([column.is_valid().to_numpy() for column in columns.columns])
        return np.asarray(present.any(axis=0) if missing == "impute" else present.all(axis=0))

    def __post_init__(self) -> None:
        for name, column in zip(self.columns.column_names, self.columns.columns, strict=True):
            if pa.types.is_floating(column.type):
                row = pc.index(pc.is_inf(column), True).as_py()
                if row >= 0:
                    raise ModelError(f"The feature `{name}` is infinite in row {self.keys[row]}.")


@dataclass(frozen=True)
class TermRecipe:
    corpus: Corpus
    vocabulary: pa.Table

    def learn(self) -> dict[str, Any]:
        terms, idf = ordered_vocabulary(self.vocabulary)
        features = [{"feature": term, "center": 0, "scale": 1} for term in terms.to_pylist()]
        return {"features": features, "terms": terms, "idf": idf}

    def apply(self, fit: StoredFit, rows: Mask) -> Encoded:
        matrix = self.corpus.matrix(fit.array("terms"), rows)
        points = matrix[matrix.has_terms].unit_tf_idf(fit.vector("idf"), log_counts=False)
        return Encoded(points.astype(np.float64), matrix.has_terms, matrix.unseen_share())

    def coverage(self, fit: StoredFit) -> tuple[int, int]:
        return self.corpus.coverage(fit)


def features_of(fit: StoredFit) -> list[dict[str, Any]]:
    """Each with its `log_unit`, which is stored apart."""
    features = fit.value("features")
    units = fit.value("log_units") or [None] * len(features)
    return [feature | {"log_unit": unit} for feature, unit in zip(features, units, strict=True)]


def in_own_units(feature: dict[str, Any], scaled: Any) -> Any:
    return skew.restored(scaled * feature["scale"] + feature["center"], feature.get("log_unit"))


def smeared(points: Points, features: list[dict[str, Any]]) -> Points:
    """With whole numbers spread over their steps, so that 1 order and 2 are not two groups."""
    random, points = np.random.default_rng(0), points.copy()
    for index in _numbers(features):
        feature = features[index]
        values = in_own_units(feature, points[:, index])
        if np.isclose(values, values.round(), rtol=0, atol=1e-6).mean() > 0.5:
            values = skew.transformed(
                values + random.uniform(-0.5, 0.5, len(values)), feature.get("log_unit")
            )
            points[:, index] = (values - feature["center"]) / feature["scale"]
    return points


def _numbers(features: list[dict[str, Any]]) -> list[int]:
    return [i for i, f in enumerate(features) if f.get("column_name") and f.get("category") is None]


def usual_rows(points: Points, features: list[dict[str, Any]]) -> Mask:
    """Those without an extreme number. The others are assigned, but shape no cluster."""
    is_usual = np.ones(points.shape[0], bool)
    for index in _numbers(features):
        is_usual &= ~skew.is_extreme(points[:, index])
    return is_usual


def _dummies(name: str, column: pa.ChunkedArray) -> list[dict[str, Any]]:
    counts = sorted((row["values"], row["counts"]) for row in column.value_counts().to_pylist())
    check_categories(name, [category for category, _ in counts], len(column))
    return [
        {
            "feature": f"{name}={category}",
            "column_name": name,
            "category": category,
            "center": count / len(column),
            "scale": 1.0,
        }
        for category, count in counts
    ]


def _same_kind(columns: pa.Table, feature: dict[str, Any]) -> pa.ChunkedArray:
    name = feature["column_name"]
    if pa.types.is_string(columns[name].type) != (feature["category"] is not None):
        raise ModelError(
            f"The feature `{name}` has changed between numbers and text since the last fit. "
            "Mend the source, or refit."
        )
    return columns[name]


def _unseen_share(columns: pa.Table, features: list[dict[str, Any]]) -> float | None:
    """The share of category values that the fit never saw."""
    dummies = [feature for feature in features if feature["category"] is not None]
    values = sum(pc.count(columns[name]).as_py() for name in {f["column_name"] for f in dummies})
    if not values:
        return None
    matches = (pc.equal(columns[f["column_name"]], f["category"]) for f in dummies)
    return float(1 - sum(pc.sum(match, min_count=0).as_py() for match in matches) / values)
