"""What a project commits of a fit, so that its ids and names mean the same in any warehouse.

A sketch holds each topic's leading terms or each cluster's centroid, and nothing of a single row.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sortyard_models.lineage import births
from sortyard_models.stored import StoredFit

Sketch = dict[str, Any]

MOST_TERMS = 300
# A term with fewer tokens in a topic could come from one document.
LEAST_TOKENS = 1.5
LEAST_CENTROID_TOKENS = 50
_COPIED = ("settings", "fingerprint", "ids", "last_id", "document_prior", "term_prior", "seeds")
_OF_COLUMNS = ("features", "log_units", "point_means", "point_variances", "training_shares")


@dataclass(frozen=True)
class Committed:
    """What the project's files say about one model."""

    sketch: Sketch | None = None
    named: Collection[int] = ()

    @property
    def last_id(self) -> int:
        return int(self.sketch["last_id"]) if self.sketch else 0

    def to_continue(self, own: StoredFit | None) -> Sketch | None:
        """The sketch, if the warehouse has no fit, or knows a named id otherwise or not at all."""
        return self.sketch if own is None or self.strangers(own) else None

    def strangers(self, own: StoredFit) -> list[int]:
        if not self.sketch:
            return []
        known, sketched = births(own), dict(self.sketch["births"])
        return [i for i in self.sketch["ids"] if i in self.named and known.get(i) != sketched[i]]


def sketch_of(fit: StoredFit) -> Sketch:
    sketch = {name: fit.value(name) for name in _COPIED if fit.has(name)}
    sketch["births"] = [list(birth) for birth in births(fit).items()]
    sketch["is_first"] = all(event["event"] == "new" for event in fit.value("lineage"))
    if fit.has("term_counts"):
        if fit.has("centroids"):
            # The centroid of a topic with a document or two would be that document's vector.
            is_large = fit.matrix("term_counts").sum(axis=1, keepdims=True) >= LEAST_CENTROID_TOKENS
            sketch["meanings"] = (1000 * fit.matrix("centroids") * is_large).astype(int).tolist()
        return sketch | {
            "topics": _leading(fit.matrix("term_counts"), fit.value("terms"), LEAST_TOKENS)
        }
    if fit.has("terms"):
        return sketch | {
            "term_centroids": _leading(fit.matrix("centroids"), fit.value("terms"), 0.005)
        }
    return sketch | {name: fit.value(name) for name in (*_OF_COLUMNS, "centroids")}


def restore(sketch: Sketch, schema: pa.Schema) -> StoredFit:
    """A fit that can be continued, but cannot score."""
    values = sketch | {"births": list(map(tuple, sketch["births"]))}
    if groups := sketch.get("topics") or sketch.get("term_centroids"):
        terms = sorted({term for group in groups for term in group})
        matrix = np.array([[group.get(term, 0) for term in terms] for group in groups], float)
        features = [{"feature": term, "center": 0, "scale": 1} for term in terms]
        values |= {"terms": terms, "term_counts": matrix, "centroids": matrix, "features": features}
    if "meanings" in sketch:
        values["centroids"] = np.array(sketch["meanings"]) / 1000
    return StoredFit.build(values, schema)


def _leading(matrix: NDArray[Any], terms: list[str], least: float) -> list[dict[str, float]]:
    tops = np.argsort(-matrix, axis=1, kind="stable")[:, :MOST_TERMS]
    return [
        {terms[column]: float(f"{row[column]:.3g}") for column in top if row[column] >= least}
        for row, top in zip(matrix, tops, strict=True)
    ]
