"""Brings every remembered source into a draft of the warehouse."""

from dataclasses import dataclass, field
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from sortyard import progress
from sortyard.declarations.document import FILE_NAME, Document
from sortyard.declarations.files import ListedFile, read_files
from sortyard.errors import CommandError
from sortyard.store import ids
from sortyard.store.names import load_names
from sortyard.store.workspace import Workspace
from sortyard.studies.sources import find_sources, load_remembered
from sortyard_loaders.files import ReadOptions, load_file
from sortyard_loaders.folders import names_many
from sortyard_loaders.sources import LoadedSource

LEAST_SHARE_KEPT = 0.5


@dataclass(frozen=True)
class LoadRequest:
    """What a command adds to the sources that are remembered."""

    data: Path | None = None
    download: bool = False
    penguins: Path | None = None
    files: dict[str, ListedFile] = field(default_factory=dict)
    accept_row_loss: bool = False

    @staticmethod
    def for_file(
        workspace: Workspace, name: str, file: ListedFile, *, accept_row_loss: bool
    ) -> LoadRequest:
        """Beside the studies, their tables are filled only by their own loaders."""
        if workspace.has_studies and name == "penguins" and file.options == ReadOptions():
            return LoadRequest(penguins=file.path, accept_row_loss=accept_row_loss)
        if workspace.has_studies and (name == "penguins" or name.startswith(("lego_", "movie_"))):
            raise CommandError(
                f"The name {name} is kept for a built-in study. Choose another with --as, or "
                "start a project of your own with `sortyard init DIR`."
            )
        return LoadRequest(files={name: file}, accept_row_loss=accept_row_loss)


def load_everything(
    connection: Connection, workspace: Workspace, request: LoadRequest
) -> list[str]:
    """Loads the studies, the listed files, names and ids. Returns the studies that have data."""
    studies = find_sources(connection, workspace, request.data, request.download, request.penguins)
    _review(load_remembered(connection, workspace, studies), request)
    load_files(connection, read_files(Document.read(workspace.root)) | request.files, request)
    load_names(connection, workspace.root)
    ids.load(connection, ids.read(workspace.root))
    return list(studies)


def load_files(connection: Connection, files: dict[str, ListedFile], request: LoadRequest) -> None:
    for name, listed in files.items():
        if name not in request.files and not (listed.path.exists() or names_many(listed.path)):
            raise CommandError(
                f"{listed.path} does not exist. Restore it, or mend or remove its entry "
                f"`{name}` in {FILE_NAME}."
            )
        with progress.step(f"Reading {listed.path.name}"):
            loaded = load_file(connection, listed.path, name, listed.options, is_draft=True)
        _review([loaded], request)


def _review(loaded: list[LoadedSource], request: LoadRequest) -> None:
    for source in loaded:
        before = source.previous_row_count or 0
        if source.row_count < before * LEAST_SHARE_KEPT and not request.accept_row_loss:
            raise CommandError(
                f"{source.path} has {source.row_count:,} rows for raw.{source.table_name}, which "
                f"had {before:,}. If that is right, run the command again with --accept-row-loss."
            )
    for source in loaded:
        if source.changed and source.checksum:
            progress.note(f"Loaded raw.{source.table_name}, row count {source.row_count:,}")
        for remark in source.notes:
            progress.note(remark)
