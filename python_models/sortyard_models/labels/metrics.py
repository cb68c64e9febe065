"""Scores of multi-label predictions, gathered a batch at a time. 0/0 counts as 0."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sortyard_models.labels.engine import Probabilities

RANKS = (1, 3, 5)


class Tally:
    def __init__(self, label_count: int) -> None:
        self._row_count = 0
        self._hits, self._predicted, self._actual = np.zeros((3, label_count), dtype=np.int64)
        self._squared_errors = np.zeros(label_count)
        self._row_sums = np.zeros(3)
        self._top_hits = np.zeros(len(RANKS))

    def add(
        self,
        truth: NDArray[np.bool_],
        probabilities: Probabilities,
        is_predicted: NDArray[np.bool_],
    ) -> None:
        hits = truth & is_predicted
        self._row_count += len(truth)
        self._hits += hits.sum(axis=0)
        self._predicted += is_predicted.sum(axis=0)
        self._actual += truth.sum(axis=0)
        self._squared_errors += np.square(probabilities - truth).sum(axis=0, dtype=np.float64)
        by_row = _rates(hits.sum(axis=1), is_predicted.sum(axis=1), truth.sum(axis=1))
        self._row_sums += by_row.sum(axis=1)
        best = top_labels(probabilities, max(RANKS))
        found = np.take_along_axis(truth & (probabilities > 0), best, axis=1)
        self._top_hits += [found[:, :rank].sum() / rank for rank in RANKS]

    def scores(self) -> dict[str, float]:
        """Empty if no row was added."""
        if not self._row_count:
            return {}
        cells = self._row_count * len(self._hits)
        averages = {
            "micro": _rates(self._hits.sum(), self._predicted.sum(), self._actual.sum()),
            "macro": _rates(self._hits, self._predicted, self._actual).mean(axis=1),
            "samples": self._row_sums / self._row_count,
        }
        scores = {
            f"{average}_{name}": value
            for average, values in averages.items()
            for name, value in zip(("precision", "recall", "f1"), values, strict=True)
        }
        for rank, hits in zip(RANKS, self._top_hits, strict=True):
            scores[f"precision_at_{rank}"] = hits / self._row_count
        scores["hamming_loss"] = (self._predicted + self._actual - 2 * self._hits).sum() / cells
        scores["brier"] = self._squared_errors.sum() / cells
        return {name: float(value) for name, value in scores.items()}

    def label_scores(self) -> list[dict[str, Any]]:
        if not self._row_count:
            return []
        precision, recall, f1 = _rates(self._hits, self._predicted, self._actual)
        columns = {
            "document_count": self._actual,
            "predicted_count": self._predicted,
            "precision": precision,
            "recall": recall,
            "f1": f1,
            "hamming_loss": (self._predicted + self._actual - 2 * self._hits) / self._row_count,
            "brier": self._squared_errors / self._row_count,
        }
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def top_labels(probabilities: Probabilities, count: int) -> NDArray[np.intp]:
    """Each row's likeliest labels, in order. Of equals, the earlier label comes first."""
    left, rows = probabilities.copy(), np.arange(len(probabilities))
    best = np.empty((len(left), min(count, left.shape[1])), dtype=np.intp)
    for rank in range(best.shape[1]):
        best[:, rank] = left.argmax(axis=1)
        left[rows, best[:, rank]] = -1
    return best


def _rates(hits: Any, predicted: Any, actual: Any) -> NDArray[np.float64]:
    """Precision, recall and F1, along the first axis."""
    return np.array(
        [
            hits / np.maximum(predicted, 1),
            hits / np.maximum(actual, 1),
            2 * hits / np.maximum(predicted + actual, 1),
        ]
    )
