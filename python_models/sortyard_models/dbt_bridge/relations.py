"""Reads dbt's relations into the library's inputs."""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import CatalogException
from duckdb import DuckDBPyConnection as Session
from duckdb import DuckDBPyRelation as Relation

from sortyard_loaders.sql import match_name, quote_name, quote_text, suggest_name
from sortyard_models.corpus import Corpus
from sortyard_models.errors import ModelError
from sortyard_models.rows import Rows
from sortyard_models.sketches import Committed
from sortyard_models.stored import StoredFit


def find_column(relation: Relation, name: str) -> str:
    if found := match_name(name, relation.columns):
        return found
    raise ModelError(f"The input has no column `{name}`. {suggest_name(name, relation.columns)}")


def read_fit(fits: Relation) -> StoredFit | None:
    [(latest,)] = fits.aggregate("max(fit_id)").fetchall()
    return StoredFit(fits.filter(f"fit_id = {latest}").to_arrow_table()) if latest else None


def read_own_fit(dbt: Any, session: Session, step: str, columns: str = "*") -> StoredFit | None:
    """For a step below the fit, which cannot `ref` it and finds it by its name."""
    name = dbt.this.identifier.removesuffix(step) + "fit"
    with suppress(CatalogException):
        return read_fit(
            session.sql(
                f"select {columns} from {quote_name(dbt.this.database, dbt.this.schema, name)}"
            )
        )
    return None


def read_wording(step: Relation | None) -> str | None:
    return None if step is None else str(step.project("wording").fetchall()[0][0])


def read_committed(session: Session, model: str) -> Committed:
    """From the project's `names.csv` and `sortyard-ids.json`, as they were last loaded."""
    sketch, named, name = None, [], quote_text(model)
    with suppress(CatalogException):
        for (text,) in session.sql(
            f"select sketch from sortyard_meta.sketches where model_name = {name}"
        ).fetchall():
            sketch = json.loads(text)
    with suppress(CatalogException):
        query = (
            f"select id::bigint from raw.sortyard_names where lower(trim(model::varchar)) = {name}"
        )
        named = [number for (number,) in session.sql(query).fetchall()]
    return Committed(sketch, set(named))


def read_k(sweep: Relation | None) -> int | None:
    rows = [] if sweep is None else sweep.aggregate("arg_max(recommended_k, fit_id)").fetchall()
    return rows[0][0] if rows else None


def read_rows(
    relation: Relation, key: str, *, may_repeat: bool = False, ignored: Sequence[str] = ()
) -> Rows:
    """MD5, unlike DuckDB's own hash, stays the same from one release of DuckDB to the next."""
    name = find_column(relation, key)
    key = quote_name(name)
    text = f"{key}::varchar"
    if relation.types[relation.columns.index(name)].id == "timestamp with time zone":
        text = f"timezone('UTC', {key})::varchar || '+00'"  # As the macro `_key_text` spells it.
    others = [quote_name(column) for column in relation.columns if column not in (name, *ignored)]

    def hashed(key_as: str) -> pa.Table:
        total = f"sum(md5_number_lower(json_array({', '.join([key_as, *others])})))"
        columns = f"{key} as key, {text} as text, ({total} % {2**64})::ubigint as hash"
        return (
            relation.aggregate(f"{columns}, count(*) as row_count", key)
            .order("key")
            .to_arrow_table()
        )

    @cache
    def as_in_format_1() -> Rows:
        return Rows(keys, keys.cast(pa.string()), hashed(key)["hash"].to_numpy())

    table = hashed(text)
    if table["key"].null_count:
        count = table["row_count"][-1]
        raise ModelError(f"The key {key} is null in {count} of the input's rows. Each needs a key.")
    repeated = table.filter(pc.field("row_count") > 1)
    if repeated.num_rows and not may_repeat:
        raise ModelError(
            f"The key {key} repeats: {repeated['key'][0]} is in {repeated['row_count'][0]} rows. "
            "Choose columns that tell the rows apart."
        )
    keys = table["key"].combine_chunks()
    return Rows(keys, table["text"].combine_chunks(), table["hash"].to_numpy(), as_in_format_1)


def read_keys(documents: Relation) -> pa.Array:
    keys = documents.project("document_id").distinct().order("document_id").to_arrow_table()
    return keys["document_id"].combine_chunks()


def read_corpus(keys: pa.Array, counts: Relation) -> Corpus:
    def count_documents(terms: pa.Array | None) -> int:
        pairs = counts
        if terms is not None:
            listed = quote_text(json.dumps(terms.to_pylist()))
            pairs = counts.filter(f"term::varchar in (select unnest({listed}::json::varchar[]))")
        return int(pairs.aggregate("count(distinct document_id)").fetchall()[0][0])

    pairs = counts.project("document_id, term, term_count")
    return Corpus(keys, lambda: pairs.project("*").to_arrow_reader(), count_documents)


def basket_remarks(documents: Relation) -> tuple[str, ...]:
    if "term_count" not in documents.columns:
        return ()
    netted = documents.aggregate("sum(try_cast(term_count as double)) as net", "document_id, term")
    [(count,)] = netted.filter("net < 0").aggregate("count(*)").fetchall()
    return (f"Left out, since their basket returned more than it bought: {count:,} items",) * bool(
        count
    )
