"""The nodes of a k-means model, on columns or on the TF-IDF rows of documents."""

from duckdb import DuckDBPyRelation as Relation

from sortyard_loaders.sql import quote_name
from sortyard_models.clusters.learner import ClusterLearner
from sortyard_models.clusters.recipes import ColumnRecipe, TermRecipe
from sortyard_models.clusters.settings import ClusterSettings, TermClusterSettings
from sortyard_models.clusters.sweep import ClusterSweep
from sortyard_models.dbt_bridge import relations
from sortyard_models.dbt_bridge.nodes import Declared, in_turn
from sortyard_models.errors import ModelError

_CATEGORY_TYPES = {"varchar", "enum", "boolean"}
_NUMBER_TYPES = {"decimal", "double", "float"} | {
    sign + size
    for sign in ("", "u")
    for size in ("tinyint", "smallint", "integer", "bigint", "hugeint")
}


@in_turn
def cluster_learner(
    settings: Declared, table: Relation, sweep: Relation | None = None
) -> ClusterLearner:
    chosen = ClusterSettings.check(settings)
    if chosen.outcome:
        relations.find_column(table, chosen.outcome)
    key = quote_name(relations.find_column(table, "row_id"))
    names = [relations.find_column(table, name) for name in chosen.features]
    if len({"row_id", *names}) <= len(names):
        raise ModelError("The setting `features` names a column twice, or names the key `row_id`.")
    features = table.project(", ".join([f"{key} as row_id", *(_feature(table, n) for n in names)]))
    rows = relations.read_rows(features, "row_id")
    columns = features.order("row_id").to_arrow_table().drop_columns("row_id")
    recipe = ColumnRecipe(chosen, rows.keys, columns)
    return ClusterLearner(chosen, rows, recipe, relations.read_k(sweep))


@in_turn
def term_cluster_learner(
    settings: Declared,
    documents: Relation,
    counts: Relation,
    vocabulary: Relation,
    sweep: Relation | None = None,
    *,
    hashes: Relation | None = None,
    wording: Relation | None = None,
) -> ClusterLearner:
    chosen = TermClusterSettings.check(settings)
    rows = relations.read_rows(
        documents, "document_id", hashes, may_repeat=chosen.input == "baskets"
    )
    recipe = TermRecipe(relations.read_corpus(rows.keys, counts), vocabulary.to_arrow_table())
    return ClusterLearner(
        chosen,
        rows,
        recipe,
        relations.read_k(sweep),
        relations.read_wording(wording),
        relations.basket_remarks(documents),
    )


def cluster_sweep(learner: ClusterLearner) -> ClusterSweep:
    return ClusterSweep(learner)


def _feature(table: Relation, name: str) -> str:
    column, column_type = quote_name(name), table.types[table.columns.index(name)]
    if column_type.id in _CATEGORY_TYPES:
        return f"{column}::varchar as {column}"
    if column_type.id in _NUMBER_TYPES:
        return f"nullif({column}::double, 'nan'::double) as {column}"
    raise ModelError(
        f"The feature `{name}` is a {column_type}. Features are numbers or categories."
    )
