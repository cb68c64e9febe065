"""Load, build, test and publish."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import yaml
from duckdb import DuckDBPyConnection as Connection

from sortyard import database, file_list, progress, publishing
from sortyard.dbt_profile import read_yaml
from sortyard.dbt_runs import run_dbt
from sortyard.errors import CommandError
from sortyard.export import exporting
from sortyard.loading import LoadRequest, load_everything, load_files
from sortyard.names import report_unused_names
from sortyard.workspace import Workspace
from sortyard_loaders.sql import quote_name, quote_text
from sortyard_loaders.studies import STUDIES


@dataclass(frozen=True)
class RefreshRequest:
    sources: LoadRequest = field(default_factory=LoadRequest)
    select: Sequence[str] = ()
    variables: dict[str, Any] = field(default_factory=dict)
    refit: bool = False
    accept_regression: bool = False
    export: Path | None = None
    environment: dict[str, str] = field(default_factory=dict)


def load(workspace: Workspace, request: LoadRequest) -> None:
    """Publishes new raw tables. The marts stay as they were until a build."""
    with publishing.recording_failure(workspace, "load"), publishing.draft(workspace) as copy:
        listed = file_list.read(workspace.root)
        with database.connect(copy, read_only=False) as connection:
            if request.files:
                load_files(connection, request.files, request)
            else:
                load_everything(connection, workspace, request)
        if request.files:
            file_list.write(workspace.root, listed | request.files)
        publishing.publish(workspace, copy)


def refresh(workspace: Workspace, request: RefreshRequest) -> datetime:
    """Returns when it started."""
    started_at = _now()
    with publishing.recording_failure(workspace, "refresh"), publishing.draft(workspace) as copy:
        with database.connect(copy, read_only=False) as connection:
            variables = _merge_variables(connection, workspace, request.variables)
            studies = load_everything(connection, workspace, request.sources)
        lacking = [study for study in STUDIES if workspace.has_studies and study not in studies]
        if lacking:
            progress.note(f"No data for {' and '.join(lacking)}: use --data DIR or --download.")

        switches = {
            "SORTYARD_REFIT": "1" if request.refit else "",
            "SORTYARD_ACCEPT_REGRESSION": "1" if request.accept_regression else "",
        }
        nodes = run_dbt(
            workspace,
            copy,
            _build_arguments(request.select, lacking, variables),
            title="Building and testing",
            environment=request.environment | switches,
        )
        if request.select and all(node["kind"] == "operation" for node in nodes):
            raise CommandError(f"--select {' '.join(request.select)} matches nothing to build.")

        with database.connect(copy, read_only=False) as connection:
            _record_refresh(connection, workspace.schema, started_at, variables, request.select)
            if database.has_table(connection, workspace.schema, "sortyard_lineage"):
                report_unused_names(connection, workspace.schema)
        with exporting(copy, request.export, workspace.schema, nodes):
            publishing.publish(workspace, copy)
    return started_at


def parse_variables(text: str | None) -> dict[str, Any]:
    try:
        variables = yaml.safe_load(text or "{}")
    except yaml.YAMLError:
        variables = None
    if not isinstance(variables, dict):
        raise CommandError(f"--vars takes a YAML mapping, such as '{{name: value}}', not {text!r}.")
    return variables


def _merge_variables(
    connection: Connection, workspace: Workspace, given: dict[str, Any]
) -> dict[str, Any]:
    """The given vars over the remembered ones. A null forgets one."""
    if not workspace.has_own_project:
        known = read_yaml(workspace.project / "dbt_project.yml")["vars"]
        if unknown := [name for name in given if name not in known]:
            raise CommandError(f"There is no var {unknown[0]!r}. There are {', '.join(known)}.")
    merged = database.recall(connection, "vars", {}) | given
    variables = {name: value for name, value in merged.items() if value is not None}
    database.remember(connection, "vars", variables)
    return variables


def _build_arguments(
    select: Sequence[str], lacking: list[str], variables: dict[str, Any]
) -> list[str]:
    arguments = ["build", "--vars", json.dumps(variables, default=str, sort_keys=True)]
    # Downstream too, or marts would be published that disagree with the models below them.
    for selector in " ".join(select).split():
        parts = (
            part if part.startswith("@") else _downstream(part) for part in selector.split(",")
        )
        arguments += ["--select", ",".join(parts)]
    for study in lacking:
        arguments += ["--exclude", f"tag:{study}"]
    return arguments


def _downstream(selector: str) -> str:
    name, plus, depth = selector.rpartition("+")
    has_suffix = name and plus and (not depth or depth.isdigit())
    return f"{name if has_suffix else selector}+"


def _record_refresh(
    connection: Connection,
    schema: str,
    started_at: datetime,
    variables: dict[str, Any],
    select: Sequence[str],
) -> None:
    table = f"{quote_name(schema)}.sortyard_refreshes"
    connection.execute(f"""
        create schema if not exists {quote_name(schema)};
        create table if not exists {table} (
            refresh_id integer, started_at timestamp, finished_at timestamp,
            vars varchar, selection varchar
        );
        comment on table {table} is 'One row per published refresh. Times are UTC.';
        insert into {table}
        select
            coalesce(max(refresh_id), 0) + 1, '{started_at}', '{_now()}',
            {quote_text(json.dumps(variables, default=str))},
            nullif({quote_text(" ".join(select))}, '')
        from {table}
    """)


def _now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
