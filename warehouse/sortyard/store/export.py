"""The marts as Parquet, for BI tools whose pooled connections keep an old file open."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sortyard import progress
from sortyard.dbt.generated_folder import write_if_changed
from sortyard.dbt.project import templates
from sortyard.store import database
from sortyard.store.catalog import Catalog
from sortyard.store.workspace import Workspace
from sortyard_loaders.sql import quote_name, quote_text


@contextmanager
def exporting(workspace: Workspace, copy: Path, folder: Path | None) -> Iterator[None]:
    """Writes the files first, and moves them into `folder` once the body has published."""
    if folder is None:
        yield
        return
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial-", dir=folder) as partial:
        with progress.step("Exporting"), database.connect(copy, read_only=True) as connection:
            for schema, name in _marts(Catalog(connection, workspace.schema)):
                file = quote_text(str(Path(partial) / file_name(workspace, schema, name)))
                connection.execute(f"copy {quote_name(schema, name)} to {file} (format parquet)")
        yield
        files = {file.name for file in Path(partial).iterdir()}
        written = exported_files(workspace)
        before = written.get(folder.resolve(), set())
        _record(workspace, written | {folder.resolve(): before | files})
        write_if_changed(workspace.versions / "export", str(workspace.relative(folder.resolve())))
        for name in files:
            (Path(partial) / name).replace(folder / name)
        remove_files(workspace, before - files, folder.resolve())


def kept_folder(workspace: Workspace) -> Path | None:
    """That of the last export, which is kept current for as long as its files are there."""
    record = workspace.versions / "export"
    if not record.exists():
        return None
    folder = (workspace.root / record.read_text("utf-8")).resolve()
    names = exported_files(workspace).get(folder, ())
    return folder if any((folder / name).exists() for name in names) else None


def is_complete(workspace: Workspace, asked: Path | None) -> bool:
    """Whether the export that a refresh would write, if any, is there already."""
    if (kept := kept_folder(workspace)) is None or (asked and asked.resolve() != kept):
        return asked is None
    return all((kept / name).exists() for name in exported_files(workspace)[kept])


def stop_exporting(workspace: Workspace) -> None:
    (workspace.versions / "export").unlink(missing_ok=True)


def file_name(workspace: Workspace, schema: str, table: str) -> str:
    stem = table if schema == workspace.schema else f"{schema}.{table}"
    return f"{stem.replace('/', '_')}.parquet"


def exported_files(workspace: Workspace) -> dict[Path, set[str]]:
    """The files that Sortyard wrote, by folder. They alone are ever removed."""
    record = workspace.versions / "exports.json"
    found = json.loads(record.read_bytes()) if record.exists() else {}
    return {(workspace.root / folder).resolve(): set(names) for folder, names in found.items()}


def remove_files(workspace: Workspace, names: set[str], only_in: Path | None = None) -> None:
    written = exported_files(workspace)
    for folder in [only_in] if only_in else written:
        for name in written[folder] & names:
            (folder / name).unlink(missing_ok=True)
        written[folder] -= names
    _record(workspace, written)


def _record(workspace: Workspace, written: dict[Path, set[str]]) -> None:
    # Beside the warehouse and not in it, since a rollback takes no exported file back.
    by_folder = {str(workspace.relative(folder)): sorted(written[folder]) for folder in written}
    write_if_changed(workspace.versions / "exports.json", json.dumps(by_folder))


def _marts(catalog: Catalog) -> list[tuple[str, str]]:
    marts = [(catalog.schema, name) for name in (*templates("views"), "sortyard_refreshes")]
    marts += [
        (n["table_schema"], n["table_name"]) for n in catalog.recorded("nodes") if n["is_mart"]
    ]
    return [mart for mart in marts if database.has_table(catalog.connection, *mart)]
