"""The nodes of a topic model. numba is imported only by a project that has one."""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pyarrow as pa
from duckdb import DuckDBPyConnection as Session
from duckdb import DuckDBPyRelation as Relation

from sortyard_models.dbt_bridge import relations
from sortyard_models.dbt_bridge.nodes import Declared, in_turn
from sortyard_models.dbt_bridge.texts import Texts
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
    wording: Relation | None = None,
    session: Session | None = None,
) -> "TopicLearner":
    from sortyard_models.topics.learner import TopicLearner

    chosen = TopicSettings.check(settings)
    rows = relations.read_rows(documents, "document_id", may_repeat=chosen.input == "baskets")
    corpus = relations.read_corpus(rows.keys, counts)
    k = relations.read_k(sweep)
    worded = relations.read_wording(wording)
    reader = (
        _Reader(Texts(session, documents, json.loads(worded)), counts)
        if worded and session
        else None
    )
    return TopicLearner(chosen, rows, corpus, vocabulary.to_arrow_table(), k, worded, reader)


@in_turn
def topic_sweep(learner: "TopicLearner") -> Sweep:
    from sortyard_models.topics.sweep import TopicSweep

    return TopicSweep(learner)


@in_turn
def topic_mixtures(stored: Relation, documents: Relation, counts: Relation) -> pa.Table:
    from sortyard_models.topics.scoring import mixtures

    corpus = relations.read_corpus(relations.read_keys(documents), counts)
    return mixtures(corpus, relations.read_fit(stored))
