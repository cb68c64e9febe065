"""Opens warehouse files, and keeps what a warehouse remembers about itself."""

import json
import re
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection as Connection

from sortyard.errors import BUSY, CommandError
from sortyard_loaders.sql import quote_name, quote_text
from sortyard_models.resources import memory_limit, thread_count

FORMAT_VERSION = 2
# DuckDB's own words on Unix and on Windows, where the system's part of the message is translated.
_LOCKED = re.compile("Could not set lock|File is already open in")


def connect(path: Path, *, read_only: bool, storage_version: str = "v1.4.0") -> Connection:
    """Refuses a file of a newer format. A new file is one that DuckDB 1.4 can open."""
    if read_only and not path.is_file():
        raise CommandError(f"There is no warehouse at {path}. Run `sortyard refresh` first.")
    config: dict[str, Any] = {
        "storage_compatibility_version": storage_version,
        "autoinstall_known_extensions": False,
        "threads": thread_count(),
        "memory_limit": memory_limit(),
    }
    try:
        connection = duckdb.connect(path, read_only=read_only, config=config)
    except duckdb.Error as error:
        if _LOCKED.search(str(error)):
            holder = re.search(r" \(PID \d+\)", str(error))
            raise CommandError(
                f"Another program{holder[0] if holder else ''} has {path} open. "
                "Close it, or have it connect read-only: what it wrote now could be lost.",
                BUSY,
            ) from None
        raise CommandError(f"Cannot open {path}: {first_line(error)}") from None
    if (found := recall(connection, "format_version", FORMAT_VERSION)) > FORMAT_VERSION:
        connection.close()
        raise CommandError(
            f"{path} has format {found}, and this Sortyard reads up to format {FORMAT_VERSION}. "
            "Upgrade Sortyard."
        )
    return connection


def log_of(path: Path) -> Path:
    """Where DuckDB keeps what it has committed but not yet written into the file."""
    return path.with_name(path.name + ".wal")


def recall(connection: Connection, key: str, default: Any) -> Any:
    if not has_table(connection, "sortyard_meta", "state"):
        return default
    query = f"select value from sortyard_meta.state where key = {quote_text(key)}"
    rows = connection.execute(query).fetchall()
    return json.loads(rows[0][0]) if rows else default


def remember(connection: Connection, key: str, value: Any) -> None:
    """Kept in the file, so that it is published and rolled back with the tables."""
    text = json.dumps(value, default=str)
    connection.execute(f"""
        create schema if not exists sortyard_meta;
        create table if not exists sortyard_meta.state (key varchar primary key, value varchar);
        insert or replace into sortyard_meta.state values ({quote_text(key)}, {quote_text(text)})
    """)


def has_table(connection: Connection, schema: str, name: str) -> bool:
    query = f"""
        from information_schema.tables
        where table_schema = {quote_text(schema)} and table_name = {quote_text(name)}
    """
    return bool(connection.execute(query).fetchall())


def drop(connection: Connection, schema: str, name: str) -> None:
    """A table, view or macro, if there is one."""
    query = f"""
        select kind from (
            select 'table' as kind, schema_name, table_name as name from duckdb_tables()
            union all select 'view', schema_name, view_name from duckdb_views()
            union select 'macro', schema_name, function_name from duckdb_functions()
        )
        where schema_name = {quote_text(schema)} and name = {quote_text(name)}
    """
    for (kind,) in connection.execute(query).fetchall():
        connection.execute(f"drop {kind} {quote_name(schema, name)}")


def records(connection: Connection, query: str) -> list[dict[str, Any]]:
    result = connection.execute(query)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def first_line(error: BaseException) -> str:
    return str(error).partition("\n")[0]
