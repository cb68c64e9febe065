"""DuckDB connections for use inside another's program, which may have its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection as Connection

from sortyard.store import database
from sortyard_loaders.sql import quote_name, quote_text
from sortyard_models.errors import ModelError
from sortyard_models.resources import memory_limit


@contextmanager
def in_memory(threads: int) -> Iterator[Connection]:
    """Keeps to `SORTYARD_MEMORY`, and spills to a folder of its own, not to the current one."""
    limit = memory_limit()
    with TemporaryDirectory(prefix="sortyard-") as spilled:
        config: dict[str, Any] = {
            "threads": threads,
            "temp_directory": spilled,
            "autoinstall_known_extensions": False,
        }
        with duckdb.connect(config=config) as connection:
            try:
                connection.execute(f"set memory_limit = {quote_text(limit)}")
            except duckdb.Error:
                raise ModelError(
                    f"SORTYARD_MEMORY must be a size such as 2GB, not {limit!r}."
                ) from None
            try:
                yield connection
            except duckdb.OutOfMemoryException as error:
                raise ModelError(
                    f"DuckDB needs more than {limit} of memory. Raise SORTYARD_MEMORY, or score "
                    "fewer rows at a time."
                ) from error


@contextmanager
def attached(warehouse: Path) -> Iterator[Connection]:
    """The file as it is published now.

    Connecting to its path would share the database of any connection that the program has open:
    DuckDB refuses that if their options differ, and otherwise shows the version that was opened.
    """
    if not warehouse.is_file():
        raise ModelError(f"There is no warehouse at {warehouse}. Run `sortyard refresh` first.")
    with in_memory(threads=1) as connection:
        try:
            connection.execute(f"attach {quote_text(str(warehouse))} (read_only)")
        except duckdb.Error as error:
            raise ModelError(f"Cannot open {warehouse}: {database.first_line(error)}") from None
        query = "select database_name from duckdb_databases() where path is not null"
        [(name,)] = connection.execute(query).fetchall()
        connection.execute(f"use {quote_name(name)}")
        if (found := database.recall(connection, "format_version", 0)) > database.FORMAT_VERSION:
            raise ModelError(
                f"{warehouse} has format {found}, and this Sortyard reads up to format "
                f"{database.FORMAT_VERSION}. Upgrade Sortyard."
            )
        yield connection
