"""Whether a refresh would build the very tables that are published, and so need not run.

The warehouse holds a digest of all that it was built from. A note beside it says which file that
was, so that any later write counts as a change: by plain dbt, by a rollback or by hand.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from sortyard import installed
from sortyard.dbt.generated_folder import write_if_changed
from sortyard.declarations.document import FILE_NAME, Document
from sortyard.declarations.files import read_files
from sortyard.store import database, ids, names
from sortyard.store.catalog import Catalog
from sortyard.store.workspace import Workspace
from sortyard_loaders.errors import LoadError
from sortyard_loaders.folders import Folder, names_many
from sortyard_loaders.sources import file_checksum

_KEY = "built_from"
_OUR_HOOKS = {
    "on-run-start": "{{ sortyard.open_warehouse() }}",
    "on-run-end": "{{ sortyard.create_fit_views() }}",
}
# Each of these can run code of the user's, or read what no digest covers.
_OPEN_ENDED = re.compile(r"[-_]hook|data_tests|\btests\b|env_var")


def digest(
    workspace: Workspace, variables: Mapping[str, Any], studies: Mapping[str, Path | None]
) -> str | None:
    """None where the project has nodes of the user's, which may read the clock or any file."""
    project, document = workspace.project, Document.read(workspace.root)
    files = [workspace.root / FILE_NAME, workspace.root / names.FILE_NAME]
    if workspace.has_own_project:
        files += [project.root / "dbt_project.yml"]
        if _has_own_nodes(workspace) or any(
            f.exists() and _OPEN_ENDED.search(f.read_text("utf-8")) for f in (files[0], files[2])
        ):
            return None
        files += [workspace.profile.folder / "profiles.yml"]
    files += [file for path in studies.values() if path for file in _files_in(path)]
    try:
        parts = [
            [str(workspace.relative(file)), file.exists() and file_checksum(file)] for file in files
        ]
        for name, listed in read_files(document).items():
            is_many = names_many(listed.path)
            parts.append(
                [
                    name,
                    Folder.find(listed.path, name, listed.options).checksum
                    if is_many
                    else file_checksum(listed.path),
                ]
            )
    except LoadError:
        return None  # Loading names the cause.
    whole = [parts, sorted(studies), variables, workspace.schema, installed.digest()]
    return hashlib.sha256(json.dumps(whole, default=str, sort_keys=True).encode()).hexdigest()


def remember(connection: Connection, built_from: str | None) -> None:
    database.remember(connection, _KEY, built_from)


def holds(connection: Connection, workspace: Workspace, built_from: str | None) -> bool:
    note = _read_note(workspace)
    is_built = built_from is not None and database.recall(connection, _KEY, None) == built_from
    return is_built and note.get("state") == _state(connection, workspace)


def note_check(connection: Connection, workspace: Workspace) -> None:
    """Kept beside the warehouse, since a write to it would need a copy of it."""
    checked_at = datetime.now(UTC).replace(tzinfo=None).isoformat()
    note = {"state": _state(connection, workspace), "checked_at": checked_at}
    write_if_changed(workspace.versions / "checked.json", json.dumps(note))


def last_checked_at(workspace: Workspace) -> datetime | None:
    checked_at = _read_note(workspace).get("checked_at")
    return datetime.fromisoformat(checked_at) if checked_at else None


def _read_note(workspace: Workspace) -> dict[str, Any]:
    note = workspace.versions / "checked.json"
    return dict(json.loads(note.read_bytes())) if note.exists() else {}


def _state(connection: Connection, workspace: Workspace) -> list[Any]:
    """Of the files that a refresh writes, and of those that the published settings name."""
    catalog, root = Catalog(connection, workspace.schema), workspace.root
    named = [
        catalog.settings(model).get(setting)
        for model in sorted(catalog.models)
        for setting in ("encoder", "embeddings")
    ]
    pretrained = [
        file for name in filter(None, named) for file in _files_in(root / Path(name).expanduser())
    ]
    log = database.log_of(workspace.database)
    return [_mark(file) for file in (workspace.database, log, root / ids.FILE_NAME, *pretrained)]


def _has_own_nodes(workspace: Workspace) -> bool:
    project = workspace.project
    has_packages = any(
        (project.root / name).exists() for name in ("packages.yml", "dependencies.yml")
    )
    kinds, suffixes = (
        ("model", "macro", "seed", "snapshot", "test"),
        (".sql", ".py", ".csv", ".yml", ".yaml"),
    )
    return (
        has_packages
        or {key: project.config.get(key) for key in _OUR_HOOKS} != _OUR_HOOKS
        or any(next(project.files(kind, *suffixes), None) for kind in kinds)
    )


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(
        file
        for file in path.rglob("*")
        if file.is_file() and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )


def _mark(file: Path) -> list[int] | None:
    return [file.stat().st_size, file.stat().st_mtime_ns] if file.exists() else None
