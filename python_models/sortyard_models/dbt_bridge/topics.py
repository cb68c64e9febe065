"""The nodes of a topic model. numba is imported only by a project that has one."""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pyarrow as pa
from duckdb import DuckDBPyConnection as Session
from duckdb import DuckDBPyRelation as Relation

from sortyard_models.dbt_bridge import relations
from sortyard_models.dbt_bridge.embeddings import forget_unused, stored_embeddings
from sortyard_models.dbt_bridge.nodes import Declared, in_turn
from sortyard_models.dbt_bridge.texts import Texts
from sortyard_models.embeddings.encoder import Encoder
from sortyard_models.sweeps import Sweep
from sortyard_models.topics.settings import TopicSettings

if TYPE_CHECKING:
    from sortyard_models.topics.learner import TopicLearner

NAMING_CHARACTERS = 2_000_000


@dataclass(frozen=True)
class _Reader:
    texts: Texts
    counts: Relation

    def people(self) -> set[str]:
        return self.texts.people(self.counts) if self.texts.wording["clean"] else set()

    def sample(self) -> tuple[pa.Array, list[list[str]], list[list[str]], list[str]]:
        drawn = self.texts.sample(NAMING_CHARACTERS).sort_by("document_id")
        drawn = drawn.take(
            list({text: row for row, text in enumerate(drawn["text"].to_pylist())}.values())
        )
        texts = drawn["text"].to_pylist()
        words = self.texts.words(texts)
        terms = list(map(self.texts.in_lower_case, words))
        return (
            drawn["document_id"].combine_chunks(),
            words,
            terms,
            self.texts.without_passages(texts),
        )


@in_turn
def topic_learner(
    settings: Declared,
    documents: Relation,
    counts: Relation,
    vocabulary: Relation,
    sweep: Relation | None = None,
    *,
    hashes: Relation | None = None,
    seed_counts: Relation | None = None,
    wording: Relation | None = None,
    session: Session | None = None,
    node: Any = None,
) -> TopicLearner:
    """An encoder needs `session`, and `node`, which is `dbt.this`, to keep its embeddings."""
    from sortyard_models.topics.engine import Phrases
    from sortyard_models.topics.learner import TopicLearner

    chosen = TopicSettings.check(settings)
    rows = relations.read_rows(
        documents, "document_id", hashes, may_repeat=chosen.input == "baskets"
    )
    worded = relations.read_wording(wording)
    texts = Texts(session, documents, json.loads(worded or "{}")) if session else None
    encoder = Encoder(chosen.encoder) if chosen.encoder else None
    if texts:
        forget_unused(texts, encoder, node)
    phrases = None
    if seed_counts is not None:
        examples = [phrase for seed in chosen.seeds.values() for phrase in seed]
        keys = pa.array(range(len(examples)), pa.int64())
        phrases = Phrases(relations.read_corpus(keys, seed_counts), examples)
    terms, scored_terms = vocabulary.to_arrow_table(), None
    if "is_shown" in terms.column_names:
        terms, scored_terms = terms.filter(terms["is_shown"]), terms.filter(terms["is_scored"])
    return TopicLearner(
        chosen,
        rows,
        relations.read_corpus(rows.keys, counts),
        terms,
        relations.read_k(sweep),
        worded,
        _Reader(texts, counts) if texts and worded else None,
        scored_terms,
        phrases,
        stored_embeddings(texts, encoder, node) if texts else None,
        relations.basket_remarks(documents),
    )


@in_turn
def topic_sweep(learner: TopicLearner) -> Sweep:
    from sortyard_models.topics.embedding.engine import EmbeddingEngine
    from sortyard_models.topics.embedding.sweep import EmbeddingSweep
    from sortyard_models.topics.sweep import TopicSweep

    engine = learner.engine
    return (
        EmbeddingSweep(learner, engine)
        if isinstance(engine, EmbeddingEngine)
        else TopicSweep(learner)
    )


@in_turn
def topic_mixtures(
    stored: Relation, documents: Relation, counts: Relation, merges: Relation
) -> pa.Table:
    from sortyard_models.topics.scoring import mixtures

    corpus = relations.read_corpus(relations.read_keys(documents), counts)
    return mixtures(corpus, relations.read_fit(stored), read_merges(merges))


def read_merges(merges: Relation) -> dict[int, int | None]:
    return dict(merges.project("fitted_id, topic_id").fetchall())
