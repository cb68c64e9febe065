"""The nodes of a topic model. numba is imported only by a project that has one."""

from typing import TYPE_CHECKING

import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation

from sortyard_models.dbt_bridge import relations
from sortyard_models.dbt_bridge.nodes import Declared, in_turn
from sortyard_models.sweeps import Sweep
from sortyard_models.topics.settings import TopicSettings

if TYPE_CHECKING:
    from sortyard_models.topics.learner import TopicLearner


@in_turn
def topic_learner(
    settings: Declared,
    documents: Relation,
    counts: Relation,
    vocabulary: Relation,
    sweep: Relation | None = None,
) -> "TopicLearner":
    from sortyard_models.topics.learner import TopicLearner

    chosen = TopicSettings.check(settings)
    rows = relations.read_rows(documents, "document_id", may_repeat=chosen.input == "baskets")
    corpus = relations.read_corpus(rows.keys, counts)
    k = relations.read_k(sweep)
    return TopicLearner(chosen, rows, corpus, vocabulary.to_arrow_table(), k)


@in_turn
def topic_sweep(learner: "TopicLearner") -> Sweep:
    from sortyard_models.topics.sweep import TopicSweep

    return TopicSweep(learner)


@in_turn
def topic_mixtures(stored: Relation, documents: Relation, counts: Relation) -> pa.Table:
    from sortyard_models.topics.scoring import mixtures

    corpus = relations.read_corpus(relations.read_keys(documents), counts)
    return mixtures(corpus, relations.read_fit(stored))
