"""Runs a user's query on the published warehouse."""

import json
import shutil
from typing import Any

import duckdb

from sortyard.errors import CommandError
from sortyard.store import database
from sortyard.store.workspace import Workspace
from sortyard_loaders.sql import quote_name


def as_strict_json(value: Any, indent: int | None = None) -> str:
    """JSON has no infinity and no NaN, so those become the texts "Infinity" and "NaN"."""
    return json.dumps(json.loads(json.dumps(value, default=str), parse_constant=str), indent=indent)


def print_query(workspace: Workspace, query: str, *, max_rows: int, as_json: bool) -> None:
    with database.connect(workspace.database, read_only=True) as connection:
        try:
            if database.has_table(connection, workspace.schema, "sortyard_refreshes"):
                connection.execute(f"use {quote_name(workspace.schema)}")
            if as_json:
                print(as_strict_json(database.records(connection, query)))
            elif (result := connection.sql(query)) is not None:
                # Where the output is no terminal, no column is left out for lack of room.
                result.show(max_rows=max_rows, max_width=shutil.get_terminal_size((10_000, 0))[0])
        except duckdb.Error as error:
            raise CommandError(str(error).strip()) from None
