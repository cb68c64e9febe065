"""Writes raw tables, all or none, and keeps the record of where each came from."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import duckdb

from sortyard_loaders import limits
from sortyard_loaders.errors import LoadError
from sortyard_loaders.scratch import Scratch, open_scratch
from sortyard_loaders.sql import quote_name, quote_text

SOURCES_TABLE = "sortyard_sources"
# Raise this when an unchanged file would now give another table.
LOADER_VERSION = 3


@dataclass(frozen=True)
class LoadedSource:
    table_name: str
    path: Path
    checksum: str
    """SHA-256 of the file; empty for an optional table whose file is absent."""
    row_count: int
    previous_row_count: int | None
    changed: bool
    """Whether the file was read, rather than found as it was at the last load."""
    notes: tuple[str, ...] = ()
    """What the user should be told about the reading, such as a skipped title."""


@dataclass(frozen=True)
class Reading:
    """A file that was read and checked: the query that gives its typed rows."""

    query: str
    notes: tuple[str, ...] = ()
    statements: str | None = None
    """SQL that brings the table up to date, where that costs less than to write it anew."""


@dataclass(frozen=True)
class Source:
    table_name: str
    path: Path
    read: Callable[[Scratch], Reading]
    settings: str = ""
    is_absent: bool = False
    checksum: str | None = None
    """For a source that is not one file."""

    @property
    def recipe(self) -> str:
        """All that decides the table besides the file. It is kept as the table's comment."""
        return f"Read by version {LOADER_VERSION} of Sortyard's loader. {self.settings}".strip()


def load_sources(
    connection: duckdb.DuckDBPyConnection,
    sources: Sequence[Source],
    on_table: Callable[[str], None] = lambda table_name: None,
    *,
    is_draft: bool = False,
) -> list[LoadedSource]:
    """Read every changed file into temporary tables, then write `raw` in one transaction.

    A draft is thrown away after an error, so its old tables go first, and the new take their room.
    """
    checksum_of = cache(file_checksum)
    checksums = {
        s.table_name: "" if s.is_absent else s.checksum or checksum_of(s.path) for s in sources
    }
    versions, row_counts = _stored_state(connection)
    with open_scratch(connection) as scratch:
        readings = {}
        for source in sources:
            name = source.table_name
            on_table(name)
            if versions.get(name) != (checksums[name], source.recipe):
                with reporting_unreadable(source.path):
                    readings[name] = source.read(scratch)
        for name, reading in readings.items() if is_draft else ():
            if name in row_counts and not reading.statements:
                connection.execute(f"drop table raw.{quote_name(name)}; checkpoint")
        connection.begin()
        try:
            _create_sources_table(connection)
            loaded = [
                _write(
                    connection,
                    source,
                    readings.get(source.table_name),
                    checksums[source.table_name],
                    row_counts.get(source.table_name),
                )
                for source in sources
            ]
        except BaseException:
            connection.rollback()
            raise
        connection.commit()
    return loaded


def file_checksum(path: Path) -> str:
    try:
        if not path.is_file():
            raise LoadError(f"{path} {'is not a file' if path.exists() else 'does not exist'}.")
        if path.stat().st_size > limits.MAX_FILE_BYTES:
            limit = limits.describe_size(limits.MAX_FILE_BYTES)
            raise LoadError(f"{path} is larger than the limit of {limit}.")
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise LoadError(f"{path} cannot be read: {error.strerror}.") from error


@contextmanager
def reporting_unreadable(path: Path) -> Iterator[None]:
    try:
        yield
    except (duckdb.Error, OSError) as error:
        cause = str(error).splitlines()[0]
        raise LoadError(f"{path} cannot be read: {cause}") from error


def _stored_state(
    connection: duckdb.DuckDBPyConnection,
) -> tuple[dict[str, tuple[str, str]], dict[str, int]]:
    """The checksum and recipe, and the row count, of each recorded table that still exists."""
    recipes = dict(
        connection.execute(
            "select table_name, comment from duckdb_tables() "
            "where database_name = current_database() and schema_name = 'raw'"
        ).fetchall()
    )
    if SOURCES_TABLE not in recipes:
        return {}, {}
    rows = connection.execute(
        f"select table_name, checksum, row_count from raw.{SOURCES_TABLE}"
    ).fetchall()
    return (
        {name: (checksum, recipes[name]) for name, checksum, _ in rows if name in recipes},
        {name: row_count for name, _, row_count in rows},
    )


def _create_sources_table(connection: duckdb.DuckDBPyConnection) -> None:
    connection.execute(f"""
        create schema if not exists raw;
        create table if not exists raw.{SOURCES_TABLE} (
            table_name varchar not null,
            path varchar not null,
            checksum varchar not null,
            row_count bigint not null,
            loaded_at timestamp not null,
            checked_at timestamp not null
        )
    """)


def _write(
    connection: duckdb.DuckDBPyConnection,
    source: Source,
    reading: Reading | None,
    checksum: str,
    previous_row_count: int | None,
) -> LoadedSource:
    table = f"raw.{quote_name(source.table_name)}"
    if reading:
        try:
            connection.execute(
                reading.statements or f"create or replace table {table} as {reading.query}"
            )
        except duckdb.Error as error:
            cause = str(error).splitlines()[0]
            raise LoadError(f"{source.path} cannot be stored as {table}: {cause}") from error
        connection.execute(f"comment on table {table} is {quote_text(source.recipe)}")
    [(row_count,)] = connection.execute(f"select count(*) from {table}").fetchall()
    path = source.path.absolute()
    # Literals, because binding the first parameter makes DuckDB import pandas.
    now = quote_text(datetime.now(UTC).replace(tzinfo=None).isoformat())
    name, place = quote_text(source.table_name), quote_text(str(path))
    # DuckDB's table names ignore case, so that `Tickets` replaces `tickets`.
    this_table = f"lower(table_name) = lower({name})"
    if reading:
        connection.execute(f"""
            delete from raw.{SOURCES_TABLE} where {this_table};
            insert into raw.{SOURCES_TABLE}
            values ({name}, {place}, '{checksum}', {row_count}, {now}, {now})
        """)
    else:
        connection.execute(
            f"update raw.{SOURCES_TABLE} set path = {place}, checked_at = {now} where {this_table}"
        )
    return LoadedSource(
        table_name=source.table_name,
        path=path,
        checksum=checksum,
        row_count=row_count,
        previous_row_count=previous_row_count,
        changed=reading is not None,
        notes=reading.notes if reading else (),
    )
