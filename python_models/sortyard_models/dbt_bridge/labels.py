"""The nodes of a multi-label classifier."""

import json
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection as Session
from duckdb import DuckDBPyRelation as Relation

from sortyard_models.dbt_bridge import relations
from sortyard_models.dbt_bridge.embeddings import stored_embeddings
from sortyard_models.dbt_bridge.nodes import Declared, in_turn
from sortyard_models.dbt_bridge.texts import Texts
from sortyard_models.embeddings.encoder import Embedder
from sortyard_models.labels import copies, splits
from sortyard_models.labels.engine import Documents
from sortyard_models.labels.learner import LabelLearner
from sortyard_models.labels.scoring import predictions
from sortyard_models.labels.settings import LabelSettings
from sortyard_models.rows import positions


@in_turn
def label_learner(
    settings: Declared,
    examples: Relation,
    counts: Relation,
    vocabulary: Relation | None = None,
    *,
    chosen_splits: Relation | None = None,
    wording: Relation | None = None,
    session: Session | None = None,
    node: Any = None,
) -> LabelLearner:
    """Only the engines that read TF-IDF need `vocabulary`.

    With `session` and `node`, which is `dbt.this`, a frozen encoder's embeddings are cached.
    """
    chosen = LabelSettings.check(settings)
    ignored = ("given_split",) if chosen.watch_split else ("given_split", "split")
    rows = relations.read_rows(examples, "document_id", ignored=ignored)
    labelled = examples.project("document_id, split, labels, false as has_copy_in_training")
    if chosen_splits is not None:
        labelled = examples.project("document_id, labels").join(
            chosen_splits.set_alias("chosen"), "document_id"
        )
    worded = relations.read_wording(wording)
    terms = pa.table({}) if vocabulary is None else vocabulary.to_arrow_table()
    documents = _documents(
        rows.keys, examples, counts, _embedder(chosen, examples, worded, session, node)
    )
    return LabelLearner(
        chosen,
        rows,
        documents,
        terms,
        labelled.order("document_id").to_arrow_table(),
        worded,
    )


@in_turn
def label_probabilities(
    stored: Relation,
    examples: Relation,
    counts: Relation,
    *,
    session: Session | None = None,
    node: Any = None,
) -> pa.Table:
    fit, embedder = relations.read_fit(stored), None
    if fit:
        embedder = _embedder(
            LabelSettings.from_fit(fit.settings), examples, fit.value("wording"), session, node
        )
    return predictions(_documents(relations.read_keys(examples), examples, counts, embedder), fit)


@in_turn
def label_splits(
    dbt: Any, session: Session, examples: Relation, counts: Relation, **shares: float
) -> pa.Table:
    """Each document's split for the next fit."""
    in_splits = "split in ('train', 'devtest', 'test')"
    rows = examples.filter(in_splits).project("document_id, labels, split, given_split")
    # A number that only one document has, such as an order's, does not make it another text.
    usual = counts.aggregate("term, count(*) as size", "term").filter(
        "size > 1 or term !~ '.*\\d.*'"
    )
    sketches = counts.join(usual.set_alias("usual"), "term", how="semi").aggregate(
        f"document_id, min(hash(term), {copies.SKETCH_TERMS}) as sketch", "document_id"
    )
    table = (
        rows.join(sketches.set_alias("sketches"), "document_id", how="left")
        .order("document_id")
        .to_arrow_table()
    )
    stored_splits = pa.nulls(len(table), pa.string())
    fit = relations.read_own_fit(dbt, session, "splits")
    if fit and all(fit.settings[share] == shares[share] for share in shares):
        keys = relations.read_rows(rows.project("document_id"), "document_id")
        places = positions(keys.as_known_to(fit).key_texts, fit.array("training_keys"))
        stored_splits = fit.array("training_splits").take(pa.array(places, mask=places < 0))
    groups = copies.copy_groups(table["sketch"].combine_chunks())
    chosen = splits.keeping_copies_together(table, stored_splits, groups)
    others = examples.filter(f"not {in_splits}").project(
        "document_id, split, false as has_copy_in_training"
    )
    return pa.concat_tables([chosen, others.to_arrow_table()])


@in_turn
def shuffled_splits(keys: Relation, *, held_out_share: float, seed: int) -> pa.Table:
    return splits.shuffled_splits(keys.to_arrow_table(), held_out_share=held_out_share, seed=seed)


def _embedder(
    settings: LabelSettings,
    examples: Relation,
    wording: str | None,
    session: Session | None,
    node: Any,
) -> Embedder | None:
    if session is None:
        return None
    texts = Texts(session, examples, json.loads(wording or "{}"))
    return stored_embeddings(texts, settings.frozen_encoder, node, settings.max_length)


def _documents(
    keys: pa.Array, examples: Relation, counts: Relation, embedder: Embedder | None
) -> Documents:
    def read_texts() -> pa.Array:
        texts = examples.project("document_id, text").order("document_id").to_arrow_table()
        return texts["text"].combine_chunks()

    return Documents(relations.read_corpus(keys, counts), read_texts, embedder)
