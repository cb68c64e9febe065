"""Writes a draft anew. DuckDB reuses the room of deleted rows, but hardly ever gives it back."""

from pathlib import Path

import duckdb

from sortyard.store import database
from sortyard_loaders.sql import quote_name, quote_text

_KEY = "compact_bytes"
MOST_GROWTH = 1.2


def compact(copy: Path) -> None:
    """Leaves no free block, and so no trace of a deleted row. After an error, all is as it was."""
    old = copy.replace(copy.with_name("sortyard_old.duckdb"))
    try:
        with database.connect(old, read_only=True) as connection:
            [(tags,)] = connection.execute(
                "select tags from duckdb_databases() where database_name = current_database()"
            ).fetchall()
        # A BI tool's driver may open only the version of storage that the file has.
        version = tags["storage_version"].rstrip("+").split()[0]
        with database.connect(copy, read_only=False, storage_version=version) as connection:
            [(name,)] = connection.execute("select current_database()").fetchall()
            connection.execute(f"""
                attach {quote_text(str(old))} as sortyard_old (read_only);
                copy from database sortyard_old to {quote_name(name)}
            """)
    except duckdb.Error:
        database.log_of(copy).unlink(missing_ok=True)
        old.replace(copy)
        raise
    _remember_size(copy)


def compact_if_grown(copy: Path) -> None:
    with database.connect(copy, read_only=True) as connection:
        compact_bytes = database.recall(connection, _KEY, None)
    if compact_bytes is None:
        _remember_size(copy)
    elif copy.stat().st_size > MOST_GROWTH * compact_bytes:
        try:
            compact(copy)
        except duckdb.Error:
            # A user's view may rest on another database. The file then stays as large as it is.
            _remember_size(copy)


def _remember_size(copy: Path) -> None:
    with database.connect(copy, read_only=False) as connection:
        database.remember(connection, _KEY, copy.stat().st_size)
