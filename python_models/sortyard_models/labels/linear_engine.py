"""The default engine: a linear model of TF-IDF rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sortyard_models.corpus import ordered_vocabulary
from sortyard_models.labels import linear
from sortyard_models.labels.engine import Documents, Encoded, Examples, Probabilities, Trained
from sortyard_models.labels.settings import LabelSettings
from sortyard_models.resources import thread_count
from sortyard_models.rows import Mask
from sortyard_models.stored import StoredFit

TOP_TERMS = 20


@dataclass(frozen=True)
class TfIdfEncoding:
    settings: LabelSettings

    def learn_encoding(
        self, documents: Documents, vocabulary: pa.Table, is_train: Mask
    ) -> dict[str, Any]:
        terms, idf = ordered_vocabulary(vocabulary)
        return {"terms": terms, "idf": idf}

    def encode(self, documents: Documents, fit: StoredFit, rows: Mask | None) -> Encoded:
        matrix = documents.corpus.matrix(fit.array("terms"), rows)
        features = matrix.unit_tf_idf(fit.vector("idf"), log_counts=self.settings.log_counts)
        return Encoded(features, matrix.statuses(), matrix.unseen_share())


class LinearEngine(TfIdfEncoding):
    def identity(self) -> dict[str, Any]:
        return {"algorithm_version": linear.ALGORITHM_VERSION}

    def train(self, encoding: StoredFit, train: Examples, devtest: Examples) -> Trained:
        fitted = linear.fit(
            train.features,
            train.labels,
            devtest.features,
            devtest.labels,
            regularization=self.settings.regularization,
            seed=self.settings.seed,
            threads=thread_count(),
        )
        columns = {**vars(fitted), "top_terms": top_terms(encoding, fitted.weights)}
        return Trained(columns, fitted.devtest_probabilities)

    def predictor(self, fit: StoredFit) -> Callable[[Any], Probabilities]:
        model = linear.LinearModel(
            weights=fit.matrix("weights"),
            intercepts=fit.vector("intercepts"),
            thresholds=fit.vector("thresholds"),
            regularization=fit.value("regularization"),
        )
        return lambda features: linear.probabilities(features, model)


def top_terms(encoding: StoredFit, weights: NDArray[np.float32]) -> list[dict[str, Any]]:
    """The terms that speak most for each label."""
    terms, count = encoding.value("terms"), min(TOP_TERMS, len(weights))
    return [
        {"label": label, "term": terms[row], "weight": float(column[row])}
        for label, column in zip(encoding.value("labels"), weights.T, strict=True)
        for row in np.argpartition(-column, count - 1)[:count]
        if column[row] > 0
    ]
