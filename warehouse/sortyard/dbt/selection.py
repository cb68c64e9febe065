"""What `refresh --select` builds, and what it leaves unapplied."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from sortyard.dbt.runs import run_dbt
from sortyard.declarations.document import Document
from sortyard.errors import CommandError
from sortyard.store import database
from sortyard.store.names import given_names
from sortyard.store.workspace import Workspace


def widen(
    workspace: Workspace, copy: Path, select: Sequence[str], variables: Mapping[str, Any]
) -> tuple[list[str], set[str]]:
    """dbt's arguments for the selection, and the declared models that it touches.

    It takes in all that lies downstream, and the whole of each of those models. Otherwise a fit
    could be made from stale steps, or marts be published that disagree with one another.
    """
    selectors = [",".join(map(_downstream, one.split(","))) for one in " ".join(select).split()]
    arguments = [f"--select={selector}" for selector in selectors]
    listing = ["ls", *arguments, "--output=json", "--output-keys=config"]
    nodes = run_dbt(workspace, copy, listing, variables, title="Reading the selection")
    if not nodes:
        raise CommandError(f"--select {' '.join(select)} matches nothing to build.")
    marks = [(node["config"].get("meta") or {}).get("sortyard") for node in nodes]
    models = {mark["model"] for mark in marks if mark}
    return arguments + [f"--select=tag:{model}+" for model in sorted(models)], models


def unapplied(
    connection: Connection,
    workspace: Workspace,
    variables: Mapping[str, Any],
    built: set[str] | None,
) -> Iterator[str]:
    """What has changed and is not in every table yet. `built` is None when all was built."""
    document = Document.read(workspace.project.root)
    declared, names = document.models, given_names(connection)
    applied = database.recall(connection, "applied", {})
    now = {
        model: {
            "declaration": document.section(kind)[name],
            "var": variables.get(model),
            "names": names.get(model),
        }
        for model, (kind, name) in declared.items()
    }
    others = {name: value for name, value in variables.items() if name not in declared}
    if built is None:
        database.remember(connection, "applied", {"models": now, "vars": others})
        return
    models, before = applied.get("models", {}), applied.get("vars", {})
    for model in sorted(now.keys() - built):
        earlier = models.get(model, {"declaration": now[model]["declaration"]})
        if changed := [part for part, value in now[model].items() if value != earlier.get(part)]:
            parts = " and ".join(changed)
            yield f"{model} was not selected, so the change to its {parts} is not applied."
    for name in sorted(others.keys() | before.keys()):
        if others.get(name) != before.get(name):
            yield f"The change to the var {name} is not applied outside the selection."
    models |= {model: now[model] for model in built & now.keys()}
    database.remember(connection, "applied", {"models": models, "vars": before})


def _downstream(selector: str) -> str:
    name, plus, depth = selector.rpartition("+")
    has_suffix = name and plus and (not depth or depth.isdigit())
    return selector if selector.startswith("@") else f"{name if has_suffix else selector}+"
