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


def row_hashes(
    relation: Relation, key: str, ignored: Sequence[str] = (), *, in_format_1: bool = False
) -> Relation:
    """A row per key: the key, `hash, row_count`. MD5, unlike DuckDB's hash, will not change."""
    name = find_column(relation, key)
    others = [quote_name(column) for column in relation.columns if column not in (name, *ignored)]
    hashed = [quote_name(name) if in_format_1 else _key_text(relation, name), *others]
    total = f"sum(md5_number_lower(json_array({', '.join(hashed)}))) % {2**64}"
    columns = f"{quote_name(name)}, ({total})::ubigint as hash, count(*) as row_count"
    return relation.aggregate(columns, quote_name(name))


def read_rows(
    relation: Relation,
    key: str,
    hashes: Relation | None = None,
    *,
    may_repeat: bool = False,
    ignored: Sequence[str] = (),
) -> Rows:
    """`hashes` is the step that keeps the relation's `row_hashes`, if there is one."""
    name = find_column(relation, key)
    columns = f"{quote_name(name)} as key, {_key_text(relation, name)} as text, hash, row_count"

    def ordered(hashed: Relation) -> pa.Table:
        return hashed.project(columns).order("key").to_arrow_table()

    @cache
    def as_in_format_1() -> Rows:
        old = ordered(row_hashes(relation, key, ignored, in_format_1=True))
        return Rows(keys, keys.cast(pa.string()), old["hash"].to_numpy())

    table = ordered(row_hashes(relation, key, ignored) if hashes is None else hashes)
    if table["key"].null_count:
        count = table["row_count"][-1]
        raise ModelError(
            f"The key {quote_name(name)} is null in {count} of the input's rows. Each needs a key."
        )
    repeated = table.filter(pc.greater(table["row_count"], 1))
    if repeated.num_rows and not may_repeat:
        raise ModelError(
            f"The key {quote_name(name)} repeats: {repeated['key'][0]} is in "
            f"{repeated['row_count'][0]} rows. Choose columns that tell the rows apart."
        )
    keys = table["key"].combine_chunks()
    return Rows(keys, table["text"].combine_chunks(), table["hash"].to_numpy(), as_in_format_1)


def _key_text(relation: Relation, name: str) -> str:
    """As the macro `_key_text` spells it."""
    if relation.types[relation.columns.index(name)].id == "timestamp with time zone":
        return f"timezone('UTC', {quote_name(name)})::varchar || '+00'"
    return f"{quote_name(name)}::varchar"


def read_keys(documents: Relation) -> pa.Array:
    keys = documents.project("document_id").distinct().order("document_id").to_arrow_table()
    return keys["document_id"].combine_chunks()


def read_corpus(keys: pa.Array, counts: Relation) -> Corpus:
    def count_documents(terms: pa.Array) -> tuple[int, int]:
        is_known = f"term::varchar in {_listed(terms)}"
        documents = counts.aggregate(f"bool_or({is_known}) as is_known", "document_id")
        [(known, total)] = documents.aggregate("count(*) filter (is_known), count(*)").fetchall()
        return known, total

    def read_counts(wanted: pa.Array | None) -> pa.RecordBatchReader:
        pairs = counts.project("document_id, term, term_count")
        # Only these kinds of keys pass through JSON unharmed.
        if wanted is not None and (pa.types.is_integer(keys.type) or keys.type == pa.string()):
            pairs = pairs.filter(f"document_id in {_listed(wanted, str(pairs.types[0]))}")
        return pairs.to_arrow_reader()

    return Corpus(keys, read_counts, count_documents)


def _listed(values: pa.Array, column_type: str = "varchar") -> str:
    return f"(select unnest({quote_text(json.dumps(values.to_pylist()))}::json::{column_type}[]))"


def basket_remarks(documents: Relation) -> tuple[str, ...]:
    if "term_count" not in documents.columns:
        return ()
    netted = documents.aggregate("sum(try_cast(term_count as double)) as net", "document_id, term")
    [(count,)] = netted.filter("net < 0").aggregate("count(*)").fetchall()
    return (f"Left out, since their basket returned more than it bought: {count:,} items",) * bool(
        count
    )
