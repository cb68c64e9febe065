"""Temporary files and tables, which last as long as one load."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from duckdb import DuckDBPyConnection


@dataclass(frozen=True)
class Scratch:
    connection: DuckDBPyConnection
    folder: Path
    tables: list[str] = field(default_factory=list)

    def new_file(self) -> Path:
        return self.folder / uuid4().hex

    def new_table(self, query: str) -> str:
        """Store a query's rows in a temporary table, and give its name."""
        table = f"sortyard_scratch_{uuid4().hex}"
        self.connection.execute(f"create temporary table {table} as {query}")
        self.tables.append(table)
        return table

    def fetch(self, query: str) -> list[tuple[Any, ...]]:
        return self.connection.execute(query).fetchall()


@contextmanager
def open_scratch(connection: DuckDBPyConnection) -> Iterator[Scratch]:
    with TemporaryDirectory(prefix="sortyard-") as folder:
        scratch = Scratch(connection, Path(folder))
        try:
            yield scratch
        finally:
            for table in scratch.tables:
                connection.execute(f"drop table {table}")
