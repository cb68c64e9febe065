"""The table that `sortyard add` builds on: a loaded file, or a dbt model."""

import difflib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from sortyard import database, publishing
from sortyard.catalog import Catalog
from sortyard.dbt_runs import run_dbt
from sortyard.errors import CommandError
from sortyard.project import model_files
from sortyard.workspace import Workspace
from sortyard_loaders.sql import quote_name

SAMPLE_ROWS = 2000


@dataclass(frozen=True)
class SourceTable:
    name: str
    is_loaded: bool
    types: dict[str, str]  # by column, as the user spelled it
    samples: dict[str, list[str]]  # some values of each text column

    def column(self, name: str) -> str:
        spellings = {column.strip().lower(): column for column in self.types}
        if found := spellings.get(name.strip().lower()):
            return found
        raise CommandError(f"{self.name} has no column {name!r}. {_suggest(name, self.types)}")

    def columns(self, names: str) -> list[str]:
        """From `A,B`. The longest run of pieces that names a column wins, as names hold commas."""
        known = {column.strip().lower() for column in self.types}
        pieces, found = names.split(","), []
        while pieces:
            runs = (",".join(pieces[:end]) for end in range(len(pieces), 0, -1))
            name = next((run for run in runs if run.strip().lower() in known), pieces[0])
            found.append(self.column(name))
            del pieces[: name.count(",") + 1]
        return list(dict.fromkeys(found))


def find(workspace: Workspace, name: str) -> SourceTable:
    if not workspace.has_own_project:
        raise CommandError(
            f"{workspace.root} is no dbt project. Start one with `sortyard init DIR`, and go there."
        )
    wanted = name.strip().lower()
    models = {} if wanted.startswith("raw.") else model_files(workspace.root)
    wanted = wanted.removeprefix("raw.")
    if wanted in models:
        return _model(workspace, models[wanted])
    loaded = []
    if workspace.database.exists():
        with database.connect(workspace.database, read_only=True) as connection:
            sources = Catalog(connection, workspace.schema).rows("sortyard_sources")
            loaded = [source["table_name"] for source in sources]
            if wanted in loaded:
                return _describe(connection, f"raw.{quote_name(wanted)}", wanted, is_loaded=True)
    hint = _suggest(name, [*loaded, *models]) or "Load a file with `sortyard load FILE`."
    raise CommandError(f"There is no loaded table or dbt model {name!r}. {hint}")


def _model(workspace: Workspace, file: Path) -> SourceTable:
    name = file.stem
    if workspace.database.exists() and workspace.database.stat().st_mtime > file.stat().st_mtime:
        with database.connect(workspace.database, read_only=True) as connection:
            table = Catalog(connection, workspace.schema).table(name)
            if table and not table.startswith('"raw".'):
                return _describe(connection, table, name, is_loaded=False)
    # New, edited or built under an alias: it is built in a copy, which is then thrown away.
    with publishing.draft(workspace) as copy:
        with database.connect(copy, read_only=True) as connection:
            variables = json.dumps(database.recall(connection, "vars", {}))
        arguments = ["build", "--select", f"+{name}", "--vars", variables]
        arguments += ["--resource-type", "model", "--resource-type", "seed"]
        nodes = run_dbt(workspace, copy, arguments, title=f"Building {name} to see its columns")
        built = [node for node in nodes if node["name"] == name]
        if not built:
            raise CommandError(f"{name} is ephemeral or disabled. Make it a view, then add again.")
        with database.connect(copy, read_only=True) as connection:
            table = f"{quote_name(built[0]['schema'])}.{quote_name(built[0]['table'])}"
            return _describe(connection, table, name, is_loaded=False)


def _describe(connection: Connection, table: str, name: str, *, is_loaded: bool) -> SourceTable:
    types = {row[0]: row[1] for row in connection.execute(f"describe {table}").fetchall()}
    samples = {}
    for column, column_type in types.items():
        if column_type in ("VARCHAR", "JSON"):
            value = f"left(trim({quote_name(column)}::varchar), 2000)"
            query = f"select {value} from {table} where {value} <> '' limit {SAMPLE_ROWS}"
            samples[column] = [row[0] for row in connection.execute(query).fetchall()]
    return SourceTable(name, is_loaded, types, samples)


def _suggest(name: str, known: Iterable[str]) -> str:
    spellings = {candidate.lower(): candidate for candidate in known}
    if nearest := difflib.get_close_matches(name.lower(), list(spellings), n=1):
        return f"Did you mean {spellings[nearest[0]]!r}?"
    return f"There are: {', '.join(list(spellings.values())[:30])}." if spellings else ""
