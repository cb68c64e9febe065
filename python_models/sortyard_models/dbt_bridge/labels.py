"""The nodes of a multi-label classifier."""

from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection as Session
from duckdb import DuckDBPyRelation as Relation

from sortyard_models.dbt_bridge import relations
from sortyard_models.dbt_bridge.embeddings import EmbeddingTable
from sortyard_models.dbt_bridge.nodes import Declared, in_turn
from sortyard_models.labels import splits
from sortyard_models.labels.engine import Documents
from sortyard_models.labels.learner import LabelLearner
from sortyard_models.labels.scoring import predictions
from sortyard_models.labels.settings import LabelSettings


@in_turn
def label_learner(
    settings: Declared,
    examples: Relation,
    counts: Relation,
    vocabulary: Relation | None = None,
    *,
    session: Session | None = None,
    node: Any = None,
) -> LabelLearner:
    """Only the engines that read TF-IDF need `vocabulary`.

    With `session` and `node`, which is `dbt.this`, a frozen encoder's embeddings are cached.
    """
    chosen = LabelSettings.check(settings)
    ignored = () if chosen.watch_split else ("split",)
    rows = relations.read_rows(examples, "document_id", ignored=ignored)
    labelled = examples.project("document_id, split, labels").order("document_id").to_arrow_table()
    cache = _embedding_cache(session, node)
    if cache and chosen.variant != "bert":
        cache.keep_only([])  # What an earlier engine left behind.
    terms = pa.table({}) if vocabulary is None else vocabulary.to_arrow_table()
    documents = _documents(rows.keys, examples, counts, cache)
    return LabelLearner(chosen, rows, documents, terms, labelled)


@in_turn
def label_probabilities(
    stored: Relation,
    examples: Relation,
    counts: Relation,
    *,
    session: Session | None = None,
    node: Any = None,
) -> pa.Table:
    cache = _embedding_cache(session, node)
    documents = _documents(relations.read_keys(examples), examples, counts, cache)
    return predictions(documents, relations.read_fit(stored))


@in_turn
def shuffled_splits(keys: Relation, *, held_out_share: float, seed: int) -> pa.Table:
    return splits.shuffled_splits(keys.to_arrow_table(), held_out_share=held_out_share, seed=seed)


def _embedding_cache(session: Session | None, node: Any) -> EmbeddingTable | None:
    """`ticket_label_fit` and `ticket_label_probabilities` share that of `ticket_label`."""
    if session is None:
        return None
    return EmbeddingTable(session, node.identifier.rsplit("_", 1)[0])


def _documents(
    keys: pa.Array, examples: Relation, counts: Relation, cache: EmbeddingTable | None
) -> Documents:
    def read_texts() -> pa.Array:
        texts = examples.project("document_id, text").order("document_id").to_arrow_table()
        return texts["text"].combine_chunks()

    return Documents(relations.read_corpus(keys, counts), read_texts, cache)
