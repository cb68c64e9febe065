"""Topic mixtures of documents under a stored fit, whichever engine made it."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sortyard_models.corpus import Corpus, TermMatrix
from sortyard_models.errors import ModelError
from sortyard_models.rows import Mask
from sortyard_models.stored import INTEGERS, NUMBERS, TEXTS, StoredFit, records
from sortyard_models.topics import lda_engine, spherical
from sortyard_models.topics.embedding import word_weights
from sortyard_models.topics.engine import Scorer

# Every document has a trace of every topic. Leaving the traces out shrinks the table several
# times over.
LEAST_SHARE = 0.01
BATCH_CELLS = 4_000_000

_BY_TOPIC = pa.list_(pa.list_(pa.float32()))
PARAMETERS = pa.schema(
    {
        "ids": INTEGERS,
        "terms": TEXTS,
        "names": TEXTS,  # for text and seeds; items are named by the `topics` macro
        "seeds": TEXTS,  # the name of each topic's seed, if it has one
        "term_counts": _BY_TOPIC,
        "term_prior": pa.float64(),
        **dict.fromkeys(("coherence", "npmi", "exclusivity", "map_x", "map_y"), NUMBERS),
        "is_junk": pa.list_(pa.bool_()),
        # Each topic's most similar ones, by their places in `ids`, from 1.
        "neighbours": records(place=pa.int32(), other=pa.int32(), similarity=pa.float64()),
        # Of LDA.
        "document_prior": NUMBERS,
        "sweeps": pa.int32(),
        "converged": pa.bool_(),
        # Of the embedding engine.
        "scored_terms": TEXTS,
        "idf": NUMBERS,
        "weights": _BY_TOPIC,
        "intercepts": pa.list_(pa.float32()),
        "least_strength": pa.float64(),
        "centroids": _BY_TOPIC,
    }
)


def scorer(fit: StoredFit, topics: Mask | None = None) -> Scorer:
    topics = np.ones(_topic_count(fit), bool) if topics is None else topics
    return (word_weights.scorer if fit.has("weights") else lda_engine.scorer)(fit, topics)


def main_topics(fit: StoredFit, matrix: TermMatrix) -> NDArray[np.intp]:
    """Each row's place among the fit's topics, or -1."""
    main, score = np.full(len(matrix.lengths), -1), scorer(fit).score
    for batch in _batches(matrix, _topic_count(fit)):
        main[batch] = score(matrix[batch])[0].argmax(axis=1)
    return main


def mixtures(
    corpus: Corpus, fit: StoredFit | None, merges: Mapping[int, int | None] = {}
) -> pa.Table:
    """A row per document and topic in it, or one row with the reason why it has none.

    `merges` has the id under which each topic is shown, or None for one that is dropped.
    """
    schema = pa.schema(
        {
            "document_id": corpus.keys.type,
            "topic_id": pa.int32(),
            "topic_share": pa.float64(),
            "is_main": pa.bool_(),
            "is_outlier": pa.bool_(),
            "status": pa.string(),
        }
    )
    if fit is None:
        return schema.empty_table()
    shown = np.array([merges.get(number, number) or 0 for number in fit.value("ids")])
    if not shown.any():
        raise ModelError("names.csv drops every topic of the model. Keep at least one.")
    ids, places = np.unique(shown[shown > 0], return_inverse=True)
    merging, scoring = spherical.membership(places, len(ids)).T, scorer(fit, shown > 0)
    matrix = corpus.matrix(scoring.terms)
    lacking = ~matrix.has_terms
    nothing = pa.nulls(lacking.sum())
    only_rows, statuses = pa.repeat(True, len(nothing)), matrix.statuses()[lacking]
    parts = [[corpus.keys.filter(lacking), nothing, nothing, only_rows, nothing, statuses]]

    for batch in _batches(matrix, len(shown)):
        unmerged, strengths = scoring.score(matrix[batch])
        shares = main_shares(unmerged @ merging)
        rows, topics = np.nonzero(shares)
        is_outlier = (
            pa.nulls(len(rows))
            if strengths is None
            else strengths[rows] < fit.value("least_strength")
        )
        keys, is_main = corpus.keys.take(batch[rows]), topics == shares.argmax(axis=1)[rows]
        status = pa.repeat("ok", len(rows))
        parts.append([keys, ids[topics], shares[rows, topics], is_main, is_outlier, status])
    return pa.concat_tables(pa.table(part, names=schema.names).cast(schema) for part in parts)


def main_shares(shares: NDArray[np.floating[Any]]) -> NDArray[np.float64]:
    """Without the traces, and scaled to sum to one again."""
    least = np.minimum(shares.max(axis=1, keepdims=True), LEAST_SHARE)
    kept = np.where(shares >= least, shares, 0).astype(np.float64)
    return np.asarray(kept / kept.sum(axis=1, keepdims=True))


def _topic_count(fit: StoredFit) -> int:
    return len(fit.array("intercepts" if fit.has("weights") else "document_prior"))


def _batches(matrix: TermMatrix, k: int) -> Iterator[NDArray[np.intp]]:
    scored, size = np.flatnonzero(matrix.has_terms), BATCH_CELLS // k
    return (scored[start : start + size] for start in range(0, len(scored), size))
