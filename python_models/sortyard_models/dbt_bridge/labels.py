"""The nodes of a classifier."""

import json
from dataclasses import replace
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection as Session
from duckdb import DuckDBPyRelation as Relation

from sortyard_models.dbt_bridge import relations
from sortyard_models.dbt_bridge.embeddings import forget_unused, stored_embeddings
from sortyard_models.dbt_bridge.nodes import Declared, in_turn
from sortyard_models.dbt_bridge.texts import Texts
from sortyard_models.embeddings.encoder import Embedder, Encoder
from sortyard_models.labels import copies, queue, splits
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
    hashes: Relation | None = None,
    chosen_splits: Relation | None = None,
    wording: Relation | None = None,
    session: Session | None = None,
    node: Any = None,
) -> LabelLearner:
    """Only the engines that read TF-IDF need `vocabulary`.

    With `session` and `node`, which is `dbt.this`, a frozen encoder's embeddings are cached.
    """
    chosen = LabelSettings.check(settings)
    ignored = _unwatched(watch_split=chosen.watch_split)
    rows = relations.read_rows(examples, "document_id", hashes, ignored=ignored)
    columns = f"document_id, labels, labels is null and {_may_teach(examples)} as is_open"
    labelled = examples.project(f"{columns}, split, false as has_copy_in_training")
    if chosen_splits is not None:
        labelled = examples.project(columns).join(chosen_splits.set_alias("chosen"), "document_id")
    worded = relations.read_wording(wording)
    terms = pa.table({}) if vocabulary is None else vocabulary.to_arrow_table()
    embedder = None
    if session:
        texts = Texts(session, examples, json.loads(worded or "{}"))
        forget_unused(texts, _frozen_encoder(chosen), node)
        embedder = stored_embeddings(texts, _frozen_encoder(chosen), node)
    documents = _documents(rows.keys, examples, counts, embedder)
    return LabelLearner(
        chosen,
        rows,
        documents,
        terms,
        labelled.order("document_id").to_arrow_table(),
        worded,
    )


def example_hashes(examples: Relation, *, watch_split: bool) -> Relation:
    return relations.row_hashes(examples, "document_id", _unwatched(watch_split=watch_split))


def _unwatched(*, watch_split: bool) -> tuple[str, ...]:
    return ("given_split",) if watch_split else ("given_split", "split")


@in_turn
def label_probabilities(
    stored: Relation,
    documents: Relation,
    counts: Relation,
    *,
    session: Session | None = None,
    node: Any = None,
) -> pa.Table:
    fit, embedder = relations.read_fit(stored), None
    if fit and session:
        texts = Texts(session, documents, json.loads(fit.value("wording") or "{}"))
        encoder = _frozen_encoder(LabelSettings.from_fit(fit.settings))
        embedder = stored_embeddings(texts, encoder, node)
    return predictions(_documents(relations.read_keys(documents), documents, counts, embedder), fit)


@in_turn
def label_queue(
    session: Session,
    stored: Relation,
    examples: Relation,
    counts: Relation,
    probabilities: Relation,
) -> pa.Table:
    """`document_id, queue_rank, reason, suggested_label`."""
    fit = relations.read_fit(stored)
    rows = examples.filter(_may_teach(examples))
    labelled = rows.filter("labels is not null")
    # One of each text, and none whose copy has labels already.
    text = "hash(lower(trim(text::varchar))) as text_hash"
    open_rows = (
        rows.filter("labels is null")
        .project(f"document_id, {text}")
        .join(labelled.project(text).set_alias("known"), "text_hash", how="anti")
        .aggregate("min(document_id) as document_id", "text_hash")
    )
    doubt = "coalesce(max(probability, 2)[2], 0) / max(probability)"
    if fit and not fit.settings.get("single_label"):
        doubt = "1 - 2 * min(abs(probability - 0.5))"
    candidates = (
        probabilities.filter("label is not null")
        .join(open_rows.set_alias("open"), "document_id", how="semi")
        .aggregate(
            f"document_id, {doubt} as doubt, arg_min(label, (-probability, label)) as label",
            "document_id",
        )
        .order("doubt desc, document_id")
        .limit(queue.CANDIDATES)
    )
    table = candidates.to_arrow_table()
    chosen = session.from_arrow(table.select(["document_id"])).set_alias("chosen")
    own = session.from_arrow(counts.join(chosen, "document_id", how="semi").to_arrow_table())
    terms = own.project("term").distinct().order("term").to_arrow_table()["term"].combine_chunks()
    corpus = relations.read_corpus(table["document_id"].combine_chunks(), own)
    unsure = table.take(queue.most_instructive(corpus.matrix(terms), table["doubt"].to_numpy()))
    parts = [unsure.select(["document_id", "label"])]

    if fit and fit.has("suspects"):
        known = labelled.project("document_id, labels").order("document_id").to_arrow_table()
        keys = relations.read_rows(labelled.project("document_id"), "document_id")
        parts.append(queue.still_suspect(fit, keys.key_texts, known).cast(parts[0].schema))
    listed = pa.concat_tables(parts)
    reasons = ["uncertain"] * len(unsure) + ["suspect"] * (len(listed) - len(unsure))
    return pa.table(
        {
            "document_id": listed["document_id"],
            "queue_rank": pa.array(range(1, len(listed) + 1), pa.int32()),
            "reason": pa.array(reasons, pa.string()),
            "suggested_label": listed["label"],
        }
    )


@in_turn
def label_splits(
    dbt: Any, session: Session, examples: Relation, counts: Relation, **shares: float
) -> pa.Table:
    """Each document's split for the next fit."""
    in_splits = "split in ('train', 'devtest', 'test')"
    rows = examples.filter(in_splits).project("document_id, labels, split, given_split")
    # A number that only one document has, such as an order's, does not make it another text.
    usual = counts.aggregate("term, count(*) as size", "term").filter(
        "(size > 1 or term !~ '.*\\d.*') and not contains(term, ' ')"
    )
    sketches = counts.join(usual.set_alias("usual"), "term", how="semi").aggregate(
        f"document_id, list_sort(list(hash(term)))[:{copies.SKETCH_TERMS}] as sketch", "document_id"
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


def _may_teach(examples: Relation) -> str:
    given = "given_split" if "given_split" in examples.columns else "null"
    return f"coalesce({given}, 'train') in ('train', 'devtest')"


def _frozen_encoder(settings: LabelSettings) -> Encoder | None:
    return settings.sentence_encoder if settings.is_linear else None


def _documents(
    keys: pa.Array, examples: Relation, counts: Relation, embedder: Embedder | None
) -> Documents:
    def read_texts() -> pa.Array:
        texts = examples.project("document_id, text").order("document_id").to_arrow_table()
        return texts["text"].combine_chunks()

    return Documents(
        replace(relations.read_corpus(keys, counts), has_pairs=True), read_texts, embedder
    )
