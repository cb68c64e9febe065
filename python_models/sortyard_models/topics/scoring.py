"""Topic mixtures of documents under a stored fit."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sortyard_models.corpus import Corpus
from sortyard_models.resources import thread_count
from sortyard_models.stored import StoredFit
from sortyard_models.topics import lda

# The prior gives every document a trace of every topic. Leaving the traces out shrinks the table
# several times over.
LEAST_SHARE = 0.01
BATCH_ROWS = 50_000


def stored_model(fit: StoredFit) -> lda.LdaModel:
    return lda.LdaModel(
        term_counts=fit.matrix("term_counts"),
        document_prior=fit.vector("document_prior"),
        term_prior=fit.value("term_prior"),
        sweeps=fit.value("sweeps"),
        converged=fit.value("converged"),
    )


def model_columns(model: lda.LdaModel) -> dict[str, Any]:
    return dict(vars(model))


def mixtures(corpus: Corpus, fit: StoredFit | None) -> pa.Table:
    """A row per document and topic in it, or one row with the reason why it has none."""
    schema = pa.schema(
        {
            "document_id": corpus.keys.type,
            "topic_id": pa.int32(),
            "topic_share": pa.float64(),
            "status": pa.string(),
        }
    )
    if fit is None:
        return schema.empty_table()
    model, ids = stored_model(fit), fit.vector("ids")
    matrix = corpus.matrix(fit.array("terms"))
    lacking = ~matrix.has_terms
    nothing = pa.nulls(lacking.sum())
    parts = [[corpus.keys.filter(lacking), nothing, nothing, matrix.statuses()[lacking]]]

    scored = np.flatnonzero(matrix.has_terms)
    for start in range(0, len(scored), BATCH_ROWS):
        batch = scored[start : start + BATCH_ROWS]
        shares = main_shares(lda.infer(matrix.counts[batch], model, threads=thread_count()))
        rows, topics = np.nonzero(shares)
        keys = corpus.keys.take(batch[rows])
        parts.append([keys, ids[topics], shares[rows, topics], pa.repeat("ok", len(rows))])
    return pa.concat_tables(pa.table(part, names=schema.names).cast(schema) for part in parts)


def main_shares(shares: NDArray[np.float32]) -> NDArray[np.float64]:
    """Without the traces, and scaled to sum to one again."""
    least = np.minimum(shares.max(axis=1, keepdims=True), LEAST_SHARE)
    kept = np.where(shares >= least, shares, 0).astype(np.float64)
    return np.asarray(kept / kept.sum(axis=1, keepdims=True))
