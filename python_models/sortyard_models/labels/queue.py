"""What to label next, and which labels are probably wrong."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from sortyard_models.corpus import TermMatrix
from sortyard_models.labels.engine import Probabilities
from sortyard_models.rows import positions
from sortyard_models.stored import StoredFit

# The queue is chosen from so many of the documents that the fit is least sure of.
CANDIDATES = 3000
MOST_UNCERTAIN, MOST_SUSPECTS = 1000, 500
# A document is a near copy of one in the queue from this cosine on.
COPY_LIKENESS = 0.9
_UNRELATED, _COMPANY_WEIGHT = 0.2, 0.15
# A label is suspect if the held-out prediction is this much surer of something else.
LEAST_DOUBT = 0.3


def most_instructive(matrix: TermMatrix, doubts: NDArray[np.float64]) -> NDArray[np.intp]:
    """Rows in the order to label them. A doubt is 1 where the fit is torn, and 0 where it is sure.

    A row is worth more if others are like it. Once it is taken they are worth less, so that any
    start of the queue is varied.
    """
    frequencies = np.bincount(matrix.counts.indices, minlength=matrix.counts.shape[1])
    rows = matrix.unit_tf_idf(1 + np.log((1 + len(doubts)) / (1 + frequencies)), log_counts=True)
    likeness = (rows @ rows.T).toarray()
    company = np.maximum(likeness - _UNRELATED, 0).sum(axis=1)
    worth, taken = (doubts + 1e-9) * company**_COMPANY_WEIGHT, list[int]()
    while len(taken) < MOST_UNCERTAIN and worth.any():
        taken.append(row := int(worth.argmax()))
        worth *= np.where(likeness[row] < COPY_LIKENESS, 1 - likeness[row] ** 4, 0)
        worth[row] = 0
    return np.array(taken, np.intp)


def suspects(
    held_out: Iterable[tuple[NDArray[np.intp], Probabilities]],
    truth: sparse.csr_array,
    labels: list[str],
    *,
    is_single: bool,
) -> list[dict[str, Any]]:
    """The rows whose labels their held-out probabilities contradict most, the worst first."""
    found: list[tuple[float, int, int]] = []
    for rows, probabilities in held_out:
        actual = truth[rows][:, : len(labels)].toarray() > 0
        others = np.where(actual, 0, probabilities)
        own = np.where(actual, probabilities, 0).max(axis=1, initial=0)
        # Among several labels, a missing one is suspect even if the given ones are right.
        doubts = others.max(axis=1, initial=0) - (own if is_single else own / 2)
        doubts[~actual.any(axis=1) & is_single] = 0
        is_doubted = doubts >= LEAST_DOUBT
        found += zip(
            -doubts[is_doubted], rows[is_doubted], others.argmax(axis=1)[is_doubted], strict=True
        )
    return [
        {
            "place": int(row),
            "label": labels[other],
            "given": [labels[i] for i in truth[[row]].indices if i < len(labels)],
        }
        for _, row, other in sorted(found)[:MOST_SUSPECTS]
    ]


def still_suspect(fit: StoredFit, key_texts: pa.Array, labelled: pa.Table) -> pa.Table:
    """`document_id, label`, without rows whose labels have been changed since the fit."""
    stored = fit.array("suspects")
    rows = positions(fit.array("training_keys").take(stored.field("place")), key_texts)
    is_same = [
        row >= 0 and set(labelled["labels"][row].as_py()) == set(given)
        for row, given in zip(rows.tolist(), stored.field("given").to_pylist(), strict=True)
    ]
    kept = np.flatnonzero(is_same)
    return pa.table(
        {
            "document_id": labelled["document_id"].take(rows[kept]),
            "label": stored.field("label").take(kept),
        }
    )
