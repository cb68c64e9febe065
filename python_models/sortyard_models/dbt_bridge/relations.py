"""Reads dbt's relations into the library's inputs."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyRelation as Relation

from sortyard_loaders.sql import match_name, quote_name, suggest_name
from sortyard_models.corpus import Corpus
from sortyard_models.errors import ModelError
from sortyard_models.rows import Rows
from sortyard_models.stored import StoredFit


def find_column(relation: Relation, name: str) -> str:
    if found := match_name(name, relation.columns):
        return found
    raise ModelError(f"The input has no column `{name}`. {suggest_name(name, relation.columns)}")


def read_fit(fits: Relation) -> StoredFit | None:
    [(latest,)] = fits.aggregate("max(fit_id)").fetchall()
    return StoredFit(fits.filter(f"fit_id = {latest}").to_arrow_table()) if latest else None


def read_k(sweep: Relation | None) -> int | None:
    rows = [] if sweep is None else sweep.aggregate("arg_max(recommended_k, fit_id)").fetchall()
    return rows[0][0] if rows else None


def read_rows(
    relation: Relation, key: str, *, may_repeat: bool = False, ignored: Sequence[str] = ()
) -> Rows:
    """MD5, unlike DuckDB's own hash, stays the same from one release of DuckDB to the next."""
    key = quote_name(find_column(relation, key))
    content = ", ".join(quote_name(name) for name in relation.columns if name not in ignored)
    row_hash = f"md5_number_lower(json_array({content}))"
    table = (
        relation.aggregate(
            f"{key} as key, (sum({row_hash}) % {2**64})::ubigint as hash, count(*) as row_count",
            key,
        )
        .order("key")
        .to_arrow_table()
    )
    if table["key"].null_count:
        count = table["row_count"][-1]
        raise ModelError(f"The key {key} is null in {count} of the input's rows. Each needs a key.")
    repeated = table.filter(pc.field("row_count") > 1)
    if repeated.num_rows and not may_repeat:
        raise ModelError(
            f"The key {key} repeats: {repeated['key'][0]} is in {repeated['row_count'][0]} rows. "
            "Choose columns that tell the rows apart."
        )
    return Rows(table["key"].combine_chunks(), table["hash"].to_numpy())


def read_keys(documents: Relation) -> pa.Array:
    keys = documents.project("document_id").distinct().order("document_id").to_arrow_table()
    return keys["document_id"].combine_chunks()


def read_corpus(keys: pa.Array, counts: Relation) -> Corpus:
    return Corpus(keys, lambda: counts.project("document_id, term, term_count").to_arrow_reader())
