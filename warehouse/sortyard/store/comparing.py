"""Whether a draft holds anything new, apart from the record that it was made."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from sortyard.store import database
from sortyard_loaders.sql import quote_name

_RECORDS = "sortyard_refreshes|.*_fit_checks|sortyard_sources"
_DEFINITIONS = """
    select schema_name, view_name, sql from duckdb_views() where not internal
    union all
    select schema_name, function_name, macro_definition from duckdb_functions() where not internal
    order by all
"""


def holds_the_same(first: Path, second: Path) -> bool:
    with (
        database.connect(first, read_only=True) as one,
        database.connect(second, read_only=True) as other,
    ):
        return all(a == b for a, b in zip(_contents(one), _contents(other), strict=True))


def _contents(connection: Connection) -> Iterator[Any]:
    """The cheapest first, so that a difference is usually found before any table is read."""
    tables = connection.execute(f"""
        select schema_name, table_name, list(column_name order by column_index),
            list(data_type order by column_index)
        from duckdb_columns() semi join duckdb_tables() using (table_oid)
        where schema_name <> 'sortyard_meta' and not regexp_full_match(table_name, '{_RECORDS}')
        group by 1, 2 order by schema_name <> 'raw', 1, 2
    """).fetchall()
    yield (
        tables,
        database.recall(connection, "vars", {}),
        connection.execute(_DEFINITIONS).fetchall(),
    )
    for schema, table, *_ in tables:
        yield connection.execute(f"select count(*) from {quote_name(schema, table)}").fetchall()
    for schema, table, names, types in tables:
        # The last bits of a parallel sum differ from run to run.
        values = (
            f"try_cast(round({quote_name(name)}, 9) as float)"
            if kind == "DOUBLE"
            else quote_name(name)
            for name, kind in zip(names, types, strict=True)
        )
        query = f"select sum(hash({', '.join(values)})) from {quote_name(schema, table)}"
        yield connection.execute(query).fetchall()
