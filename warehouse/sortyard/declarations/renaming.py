"""Renames or removes a model: in the project's files, in the warehouse and in its exports."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from sortyard.dbt.runs import run_dbt
from sortyard.declarations.document import FILE_NAME, Document
from sortyard.declarations.models import check_name
from sortyard.errors import CommandError
from sortyard.refresh import RefreshRequest, build_and_publish, publish_marts, rebuilding
from sortyard.store import database, export, ids, names
from sortyard.store.catalog import Catalog
from sortyard.store.workspace import Workspace
from sortyard_loaders.sql import quote_name, quote_text, suggest_name


def rename(workspace: Workspace, model: str, new: str) -> datetime:
    """The fits move, and the tables are built under the new name, as by a refresh."""
    with _changing(workspace, "rename", model) as (document, copy):
        declared = document.models
        if model not in declared:
            raise CommandError(
                f"{FILE_NAME} has no model `{model}`. {suggest_name(model, declared)}"
            )
        kind, name = declared[model]
        check_name(new := new.removesuffix(f"_{kind}"))
        if model in workspace.project.variables:
            raise CommandError(
                f"dbt_project.yml has the var {model}. Move its settings to {FILE_NAME}."
            )
        with database.connect(copy, read_only=False) as connection:
            catalog = Catalog(connection, workspace.schema)
            if f"{new}_{kind}" in {*declared, *catalog.models}:
                raise CommandError(
                    f"{new}_{kind} exists already. Choose another name, or remove it."
                )
            exported = _vacate(workspace, connection, model, (name, new))
        document.rename(kind, name, new)
        document.save()
        started_at = build_and_publish(workspace, copy, RefreshRequest())
    export.remove_files(workspace, exported)
    return started_at


def remove(workspace: Workspace, model: str) -> None:
    with _changing(workspace, "remove", model) as (document, copy):
        declared = document.models
        with database.connect(copy, read_only=False) as connection:
            known = {*declared, *Catalog(connection, workspace.schema).models}
            if model not in known:
                raise CommandError(f"There is no model `{model}`. {suggest_name(model, known)}")
            exported = _vacate(workspace, connection, model, None)
            variables = database.recall(connection, "vars", {})
        if model in declared:
            kind, name = declared[model]
            del document.content[kind][name]
            if not document.content[kind]:
                del document.content[kind]
            document.save()
        # dbt also refuses if one of the user's models still reads this one.
        arguments = ["run-operation", "sortyard._replace_fit_views"]
        run_dbt(workspace, copy, arguments, variables, title=f"Removing {model}")
        publish_marts(workspace, copy)
    export.remove_files(workspace, exported)


@contextmanager
def _changing(workspace: Workspace, command: str, model: str) -> Iterator[tuple[Document, Path]]:
    """The project's files are put back unless the body publishes."""
    workspace.require_own_project()
    with rebuilding(workspace, command) as copy:
        with database.connect(copy, read_only=True) as connection:
            catalog = Catalog(connection, workspace.schema)
            if model in catalog.models and not catalog.recorded("models"):
                raise CommandError("The warehouse is from an earlier Sortyard. Refresh it first.")
        files = [workspace.root / name for name in (FILE_NAME, names.FILE_NAME, ids.FILE_NAME)]
        before = {file: file.read_bytes() for file in files if file.exists()}
        try:
            yield Document.read(workspace.root), copy
        except BaseException:
            for file, content in before.items() if copy.exists() else ():
                file.write_bytes(content)
            raise


def _vacate(
    workspace: Workspace, connection: Connection, model: str, move: tuple[str, str] | None
) -> set[str]:
    """Drops all that stands under the model's name, but for what `move` gives another name.

    Returns the names that its exported files have.
    """

    def moved(name: str) -> str | None:
        return move and move[1] + name.removeprefix(move[0])

    catalog = Catalog(connection, workspace.schema)
    nodes = [node for node in catalog.recorded("nodes") if node["model_name"] == model]
    for node in nodes:
        schema, table = node["table_schema"], node["table_name"]
        for name in table, f"{table}_checks":
            new = moved(name) if node["role"] in ("fit", "sweep") else None
            if new and database.has_table(connection, schema, name):
                connection.execute(
                    f"alter table {quote_name(schema, name)} rename to {quote_name(new)}"
                )
            elif name == table or node["role"] == "fit":
                database.drop(connection, schema, name)
        if node["role"] == "fit" and database.has_table(connection, "sortyard_meta", "embeddings"):
            owner = table.removesuffix("_fit")
            change = "delete from sortyard_meta.embeddings"
            if new := moved(owner):
                change = f"update sortyard_meta.embeddings set classifier = {quote_text(new)}"
            connection.execute(f"{change} where classifier = {quote_text(owner)}")
    for table in filter(catalog.recorded, ("models", "nodes", "origins", "scoring_queries")):
        connection.execute(f"""
            delete from sortyard_meta.{table}
            where target_schema = {quote_text(workspace.schema)}
                and model_name = {quote_text(model)}
        """)
    variables = database.recall(connection, "vars", {})
    database.remember(connection, "vars", _rekeyed(variables, model, moved(model)))
    applied = database.recall(connection, "applied", {})
    applied.get("models", {}).pop(model, None)
    database.remember(connection, "applied", applied)
    sketches = ids.read(workspace.root)
    ids.write(workspace.root, _rekeyed(sketches, model, moved(model)))
    names.move_names(connection, workspace.root, model, moved(model))
    return {export.file_name(workspace, n["table_schema"], n["table_name"]) for n in nodes}


def _rekeyed(values: dict[str, Any], old: str, new: str | None) -> dict[str, Any]:
    renamed = {new if key == old else key: value for key, value in values.items()}
    return {key: value for key, value in renamed.items() if key}
