"""The table that `sortyard add` builds on: a loaded file, or a dbt model or source."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from duckdb import DuckDBPyConnection as Connection
from duckdb import DuckDBPyRelation as Relation

from sortyard.dbt.generator import PROBE, check_ready, find_source, plan
from sortyard.dbt.runs import run_dbt
from sortyard.declarations.document import Document
from sortyard.declarations.files import read_files
from sortyard.errors import CommandError
from sortyard.store import database, publishing
from sortyard.store.loading import LoadRequest, load_files
from sortyard.store.workspace import Workspace
from sortyard_loaders.sql import match_name, quote_name, suggest_name

SAMPLE_ROWS = 2000


@dataclass(frozen=True)
class SourceTable:
    name: str
    types: dict[str, str]  # by column, as the user spelled it
    samples: dict[str, list[str]]  # some values of each column of text, numbers or dates
    rows: Relation

    def column(self, name: str) -> str:
        if found := match_name(name, self.types):
            return found
        raise CommandError(f"{self.name} has no column `{name}`. {suggest_name(name, self.types)}")

    def is_number(self, column: str) -> bool:
        return bool(
            re.fullmatch(r"U?[A-Z]*INT(EGER)?|DOUBLE|FLOAT|DECIMAL\(.*\)", self.types[column])
        )

    def columns(self, names: str) -> list[str]:
        """From `A,B`. The longest run of pieces that names a column wins, as names hold commas."""
        pieces, found = names.split(","), []
        while pieces:
            runs = (",".join(pieces[:end]) for end in range(len(pieces), 0, -1))
            name = next((run for run in runs if match_name(run, self.types)), pieces[0])
            found.append(self.column(name))
            del pieces[: name.count(",") + 1]
        return list(dict.fromkeys(found))


@contextmanager
def find(workspace: Workspace, name: str) -> Iterator[SourceTable]:
    workspace.require_own_project()
    project, document = workspace.project, Document.read(workspace.root)
    check_ready(project)
    variables = remembered_variables(workspace)
    _, declared = plan(project, document, variables)
    models = [*project.models, *(node for model in declared for node in model["nodes"].values())]
    source = find_source(project, name, document.section("files"), models)
    table = source.removeprefix("raw.")
    if table != source and table in document.section("files") and workspace.database.exists():
        with database.connect(workspace.database, read_only=True) as connection:
            if database.has_table(connection, "raw", table):
                shortest = source if match_name(table, models) else table
                yield _describe(connection, quote_name("raw", table), shortest)
                return
    # dbt alone knows how to reach it. It copies the rows into a draft, which is then thrown away.
    with publishing.draft(workspace) as copy:
        with database.connect(copy, read_only=False) as connection:
            load_files(connection, read_files(document), LoadRequest())
        arguments = ["build", f"--select=+{PROBE}"]
        arguments += [f"--resource-type={kind}" for kind in ("model", "seed", "snapshot")]
        nodes = run_dbt(
            workspace, copy, arguments, variables | {PROBE: source}, title=f"Reading {source}"
        )
        [probe] = (node for node in nodes if node["name"] == PROBE)
        with database.connect(copy, read_only=True) as connection:
            yield _describe(connection, quote_name(probe["schema"], probe["table"]), source)


def remembered_variables(workspace: Workspace) -> dict[str, Any]:
    if not workspace.database.exists():
        return {}
    with database.connect(workspace.database, read_only=True) as connection:
        return dict(database.recall(connection, "vars", {}))


def _describe(connection: Connection, table: str, name: str) -> SourceTable:
    types = {row[0]: row[1] for row in connection.execute(f"describe {table}").fetchall()}
    samples = {}
    for column, column_type in types.items():
        if column_type == "JSON" or not column_type.endswith(("]", ")")):
            value = f"left(trim({quote_name(column)}::varchar), 2000)"
            query = f"select {value} from {table} where {value} <> '' limit {SAMPLE_ROWS}"
            samples[column] = [row[0] for row in connection.execute(query).fetchall()]
    return SourceTable(name, types, samples, connection.sql(f"from {table}"))
