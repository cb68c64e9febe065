"""What a fit records about its own quality, on the splits as they are at that moment."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sortyard_models.fits import score_records
from sortyard_models.labels.engine import Probabilities
from sortyard_models.labels.metrics import Tally
from sortyard_models.labels.scoring import decisions

Batches = Iterable[tuple[NDArray[np.intp], Probabilities]]

MIN_PROBABILITIES = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


def evaluate(
    scored: Mapping[str, Batches],
    truth: sparse.csr_array,
    all_labels: list[str],
    thresholds: NDArray[np.float32] | None,
    prevalence: NDArray[np.float32],
) -> dict[str, Any]:
    """Of the classifier, and of a baseline that always predicts the commonest labels."""
    # As many labels as a training document has on average.
    commonest = np.argsort(-prevalence, kind="stable")[: max(round(float(prevalence.sum())), 1)]
    is_common = np.isin(np.arange(len(prevalence)), commonest)
    columns: dict[str, list[Any]] = defaultdict(list)
    padding = ((0, 0), (0, len(all_labels) - len(prevalence)))
    names, held_out = [*all_labels, None], [np.empty((2, 0))]
    for split, batches in scored.items():
        model, baseline = Tally(len(all_labels)), Tally(len(all_labels))
        confusions = sparse.csr_array((len(names), len(names)), dtype=np.int64)
        for rows, probabilities in batches:
            actual = truth[rows].toarray() > 0
            is_predicted = np.pad(decisions(probabilities, thresholds), padding)
            model.add(actual, np.pad(probabilities, padding), is_predicted)
            baseline.add(
                actual,
                np.broadcast_to(np.pad(prevalence[None], padding), actual.shape),
                np.broadcast_to(np.pad(is_common[None], padding), actual.shape),
            )
            confusions += _confusions(actual, is_predicted)
            if split != "train":
                top = np.arange(len(rows)), probabilities.argmax(axis=1)
                held_out.append(np.array([probabilities[top], actual[top]]))
        for prefix, tally in (("", model), ("baseline_", baseline)):
            scores = tally.scores()
            if scores and thresholds is None:
                scores = {"accuracy": scores["precision_at_1"]} | scores
            columns[f"{prefix}scores"] += score_records(scores, split)
            columns[f"{prefix}label_scores"] += [
                {"split": split, "label": label, **scores}
                for label, scores in zip(all_labels, tally.label_scores(), strict=False)
            ]
        cells = confusions.tocoo()
        columns["confusions"] += [
            (split, names[row], names[column], int(count))
            for row, column, count in zip(cells.row, cells.col, cells.data, strict=True)
        ]
    return {**columns, "coverage": _coverage(*np.hstack(held_out))}


def _confusions(actual: NDArray[np.bool_], is_predicted: NDArray[np.bool_]) -> sparse.csr_array:
    """Hits on the diagonal, and each missed label against each wrong one, or the last for none."""
    missed, wrong = actual & ~is_predicted, is_predicted & ~actual
    has_missed, has_wrong = missed.any(axis=1), wrong.any(axis=1)
    first, second = (
        sparse.csr_array(np.column_stack(parts)).astype(np.int64)
        for parts in ((missed, has_wrong & ~has_missed), (wrong, has_missed & ~has_wrong))
    )
    hits = np.append((actual & is_predicted).sum(axis=0), 0)
    return sparse.csr_array(first.T @ second + sparse.diags_array(hits, dtype=np.int64))


def _coverage(top: NDArray[np.float64], is_right: NDArray[np.float64]) -> list[tuple[Any, ...]]:
    """A document without a result has the probability 0, and cannot be routed."""
    routed = [(top >= least) & (top > 0) for least in MIN_PROBABILITIES] if len(top) else []
    return [
        (least, rows.mean(), is_right[rows].mean() if rows.any() else None, int(rows.sum()))
        for least, rows in zip(MIN_PROBABILITIES, routed, strict=False)
    ]
