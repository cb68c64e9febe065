"""Gives a network's sigmoid outputs a softmax, where each document has a single label."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from sortyard_models.labels.engine import (
    Documents,
    Encoded,
    Engine,
    Examples,
    Probabilities,
    Trained,
)
from sortyard_models.labels.linear.model import softmax
from sortyard_models.labels.linear.softmax import PRIOR_SLOPE, fit_softmax
from sortyard_models.rows import Mask
from sortyard_models.stored import StoredFit


@dataclass(frozen=True)
class OneLabel:
    network: Engine

    def identity(self) -> dict[str, Any]:
        return self.network.identity()

    def learn_encoding(
        self, documents: Documents, vocabulary: pa.Table, is_train: Mask
    ) -> dict[str, Any]:
        return self.network.learn_encoding(documents, vocabulary, is_train)

    def encode(self, documents: Documents, fit: StoredFit, rows: Mask | None) -> Encoded:
        return self.network.encode(documents, fit, rows)

    def train(self, encoding: StoredFit, train: Examples, devtest: Examples) -> Trained:
        trained = self.network.train(encoding, train, devtest)
        scores = _scores(trained.devtest_probabilities)
        rows, truth = devtest.labels.nonzero()
        slopes, intercepts, _ = fit_softmax(scores[rows], truth)
        columns = trained.columns | {"slopes": slopes, "intercepts": intercepts}
        return Trained(columns, softmax(scores * slopes + intercepts))

    def predictor(self, fit: StoredFit) -> Callable[[Any], Probabilities]:
        predict, slopes, intercepts = (
            self.network.predictor(fit),
            fit.vector("slopes"),
            fit.vector("intercepts"),
        )
        return lambda features: softmax(_scores(predict(features)) * slopes + intercepts)


def _scores(probabilities: Probabilities) -> Probabilities:
    """With nothing to calibrate on, the probabilities are merely scaled to sum to one."""
    return np.asarray(np.log(np.maximum(probabilities, 1e-30)) / PRIOR_SLOPE, np.float32)
