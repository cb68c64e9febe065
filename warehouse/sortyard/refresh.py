"""Load, build, test and publish."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import yaml
from duckdb import DuckDBPyConnection as Connection

from sortyard import progress
from sortyard.dbt import selection
from sortyard.dbt.project import BUNDLED_PROJECT, Project
from sortyard.dbt.runs import run_dbt
from sortyard.declarations.document import Document, plain
from sortyard.declarations.files import write_files
from sortyard.errors import CommandError
from sortyard.store import compacting, database, export, ids, publishing, unchanged
from sortyard.store.catalog import Catalog
from sortyard.store.comparing import holds_the_same
from sortyard.store.loading import LoadRequest, load_everything, load_files
from sortyard.store.names import load_names, report_unused_names
from sortyard.store.workspace import Workspace
from sortyard.studies.sources import find_sources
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
    full_refresh: bool = False
    environment: dict[str, str] = field(default_factory=dict)


def load(workspace: Workspace, request: LoadRequest) -> None:
    """Publishes new raw tables. The marts stay as they were until a build."""
    with publishing.recording_failure(workspace, "load"), publishing.draft(workspace) as copy:
        document = Document.read(workspace.root)
        with database.connect(copy, read_only=False) as connection:
            if request.files:
                load_files(connection, request.files, request)
                load_names(connection, workspace.root)
            else:
                load_everything(connection, workspace, request)
        if request.files:
            write_files(document, request.files)
        _publish(workspace, copy, None)


def rollback(workspace: Workspace) -> None:
    with (
        publishing.recording_failure(workspace, "rollback"),
        publishing.previous_draft(workspace) as copy,
    ):
        with database.connect(copy, read_only=True) as connection:
            catalog = Catalog(connection, workspace.schema)
            sketches = ids.brought_up_to_date(catalog, workspace.root, is_rollback=True)
            is_format_1 = not catalog.recorded("nodes")
            used = {
                row["model_name"]: row["id"]
                for row in catalog.rows(
                    "sortyard_lineage", "select model_name, max(id) as id from {} group by all"
                )
            }
        # The restored version must know which ids the undone one has used up.
        if any(sketch["last_id"] > used.get(model, 0) for model, sketch in sketches.items()):
            with database.connect(copy, read_only=False) as connection:
                ids.load(connection, sketches)
        with export.exporting(
            workspace, copy, None if is_format_1 else export.kept_folder(workspace)
        ):
            publishing.publish(workspace, copy)
        ids.write(workspace.root, sketches)
    _rewrite_report(workspace)


@contextmanager
def rebuilding(workspace: Workspace, command: str) -> Iterator[Path]:
    """A draft. The report follows what is published, once the old file has been let go."""
    before = publishing.version_mark(workspace)
    with publishing.recording_failure(workspace, command), publishing.draft(workspace) as copy:
        yield copy
    if publishing.version_mark(workspace) != before:
        _rewrite_report(workspace)


def refresh(workspace: Workspace, request: RefreshRequest) -> datetime:
    """Returns when it started."""
    started_at = _now()
    with publishing.recording_failure(workspace, "refresh"):
        if _is_current(workspace, request):
            progress.note("Nothing has changed, so the published tables stand.")
            return started_at
    with rebuilding(workspace, "refresh") as copy:
        build_and_publish(workspace, copy, request)
    return started_at


def _is_current(workspace: Workspace, request: RefreshRequest) -> bool:
    is_forced = request.refit or request.full_refresh or request.accept_regression or request.select
    if (
        is_forced
        or not workspace.database.exists()
        or not export.is_complete(workspace, request.export)
    ):
        return False
    with (
        publishing.exclusive(workspace),
        database.connect(workspace.database, read_only=True) as connection,
    ):
        if is_current := unchanged.holds(
            connection, workspace, _inputs(connection, workspace, request)
        ):
            unchanged.note_check(connection, workspace)
        return is_current


def _inputs(connection: Connection, workspace: Workspace, request: RefreshRequest) -> str | None:
    given = request.sources
    studies = find_sources(connection, workspace, given.data, given.download, given.penguins)
    return unchanged.digest(
        workspace, _merge_variables(connection, workspace, request.variables), studies
    )


def build_and_publish(workspace: Workspace, copy: Path, request: RefreshRequest) -> datetime:
    started_at = _now()
    with database.connect(copy, read_only=False) as connection:
        inputs = _inputs(connection, workspace, request)
        variables = _merge_variables(connection, workspace, request.variables)
        database.remember(connection, "vars", variables)
        studies = load_everything(connection, workspace, request.sources)
        last = Catalog(connection, workspace.schema).rows(
            "sortyard_refreshes", "select max(refresh_id) as id from {}"
        )
        refresh_id = (last[0]["id"] or 0) + 1 if last else 1
    lacking = [study for study in STUDIES if workspace.has_studies and study not in studies]
    if lacking:
        progress.note(f"No data for {' and '.join(lacking)}: use --data DIR or --download.")

    # Everything is named, since dbt would otherwise apply the project's default selector.
    arguments, built = ["--select=fqn:*"], None
    if request.select:
        arguments, built = selection.widen(workspace, copy, request.select, variables)
    arguments += [f"--exclude=tag:{study}" for study in lacking]
    arguments += ["--full-refresh"] * request.full_refresh
    environment = request.environment | {
        "SORTYARD_REFRESH_ID": str(refresh_id),
        "SORTYARD_REFIT": "1" if request.refit else "",
        "SORTYARD_ACCEPT_REGRESSION": "1" if request.accept_regression else "",
    }
    title = "Building and testing"
    run_dbt(workspace, copy, ["build", *arguments], variables, title=title, environment=environment)

    with database.connect(copy, read_only=False) as connection:
        _record_refresh(connection, workspace.schema, started_at, variables, request.select)
        # A file that changed meanwhile may have been read in either state.
        is_whole = not request.select and inputs == _inputs(connection, workspace, request)
        unchanged.remember(connection, inputs if is_whole else None)
        for remark in selection.unapplied(connection, workspace, variables, built):
            progress.note(remark)
        if database.has_table(connection, workspace.schema, "sortyard_lineage"):
            report_unused_names(connection, workspace.schema)
        declared = Document.read(workspace.project.root).models
        for model in Catalog(connection, workspace.schema).models.keys() - declared.keys():
            progress.note(f"{model} is no longer declared. `sortyard remove {model}` drops it.")
    compacting.compact_if_grown(copy)
    publish_marts(workspace, copy, request.export)
    with database.connect(workspace.database, read_only=True) as connection:
        unchanged.note_check(connection, workspace)
    return started_at


def publish_marts(workspace: Workspace, copy: Path, folder: Path | None = None) -> None:
    """With the last export, which would otherwise keep rows that have been deleted."""
    _publish(workspace, copy, folder or export.kept_folder(workspace))


def _publish(workspace: Workspace, copy: Path, folder: Path | None) -> None:
    """If nothing has changed, the version to roll back to stays."""
    with database.connect(copy, read_only=False) as connection:
        sketches = ids.brought_up_to_date(Catalog(connection, workspace.schema), workspace.root)
        ids.load(connection, sketches)
    is_new = not (workspace.database.exists() and holds_the_same(workspace.database, copy))
    with export.exporting(workspace, copy, folder):
        publishing.publish(workspace, copy, is_new_version=is_new)
        ids.write(workspace.root, sketches)


def _rewrite_report(workspace: Workspace) -> None:
    report = workspace.root / "report.html"
    if report.exists() and b"<title>Sortyard report</title>" in report.read_bytes():
        from sortyard.views.report import write_report

        with progress.step("Writing the report again"):
            write_report(workspace)


def parse_variables(text: str | None) -> dict[str, Any]:
    try:
        variables = yaml.safe_load(text or "{}")
    except yaml.YAMLError:
        variables = None
    if not isinstance(variables, dict):
        raise CommandError(f"--vars takes a YAML mapping, such as '{{name: value}}', not {text!r}.")
    return dict(plain(variables))


def _merge_variables(
    connection: Connection, workspace: Workspace, given: dict[str, Any]
) -> dict[str, Any]:
    """The given vars over the remembered ones. A null forgets one."""
    if not workspace.has_own_project:
        known = Project(BUNDLED_PROJECT).config["vars"]
        if unknown := [name for name in given if name not in known]:
            raise CommandError(f"There is no var {unknown[0]!r}. There are {', '.join(known)}.")
    merged = database.recall(connection, "vars", {}) | given
    return {name: value for name, value in merged.items() if value is not None}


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
        comment on column {table}.refresh_id is 'Counts the refreshes, from 1.';
        comment on column {table}.started_at is 'When it began.';
        comment on column {table}.finished_at is 'When it was published.';
        comment on column {table}.vars is 'The vars that it built with (JSON).';
        comment on column {table}.selection is 'Its --select; null if it built everything.';
        insert into {table}
        select
            coalesce(max(refresh_id), 0) + 1, '{started_at}', '{_now()}',
            {quote_text(json.dumps(variables, default=str))},
            nullif({quote_text(" ".join(select))}, '')
        from {table}
    """)


def _now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
