"""Brings every remembered source into a draft of the warehouse."""

from dataclasses import dataclass, field
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from sortyard import database, file_list, progress
from sortyard.errors import CommandError
from sortyard.file_list import ListedFile
from sortyard.names import load_names
from sortyard.workspace import Workspace
from sortyard_loaders.files import ReadOptions, load_file
from sortyard_loaders.sources import LoadedSource
from sortyard_loaders.studies import find_studies, load_studies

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
    ) -> "LoadRequest":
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
    """Loads the studies, the listed files and the names. Returns the studies that have data."""
    studies = _load_studies(connection, workspace, request)
    load_files(connection, file_list.read(workspace.root) | request.files, request)
    load_names(connection, workspace.root)
    return studies


def load_files(connection: Connection, files: dict[str, ListedFile], request: LoadRequest) -> None:
    for name, listed in files.items():
        if name not in request.files and not listed.path.exists():
            raise CommandError(
                f"{listed.path} does not exist. Restore it, or mend or remove its entry "
                f"`{name}` in {file_list.FILE_NAME}."
            )
        with progress.step(f"Reading {listed.path.name}"):
            loaded = load_file(connection, listed.path, name, listed.options)
        _review([loaded], request)


def made_up_studies(connection: Connection, workspace: Workspace) -> list[str]:
    return [
        study
        for study, path in database.recall(connection, "studies", {}).items()
        if path and (workspace.root / path).is_relative_to(workspace.sample)
    ]


def _load_studies(connection: Connection, workspace: Workspace, request: LoadRequest) -> list[str]:
    if not workspace.has_studies:
        if request.data or request.download:
            raise CommandError(
                "--data and --download are for the built-in studies, which this project lacks. "
                "Load your own files with `sortyard load FILE`."
            )
        return []
    root, downloads = workspace.root, workspace.private / "downloads"
    remembered = database.recall(connection, "studies", {"penguins": None})
    sources = {study: path and root / path for study, path in remembered.items()}
    given = find_studies(request.data.resolve()) if request.data else {}
    if request.penguins:
        given["penguins"] = request.penguins.resolve()
    sources |= given
    downloaded = [study for study, path in sources.items() if path and downloads in path.parents]
    if request.download or downloaded:
        from sortyard_loaders.download import download_studies

        for study, path in download_studies(downloads).items():
            if study in downloaded or (request.download and study not in given):
                sources[study] = path

    with progress.step("Reading the studies' files") as update:
        loaded = load_studies(connection, sources, on_table=lambda name: update(name, None))
    _review(loaded, request)
    # Relative where they can be, so that the workspace can be moved.
    database.remember(
        connection,
        "studies",
        {
            study: path.relative_to(root) if path and path.is_relative_to(root) else path
            for study, path in sources.items()
        },
    )
    return list(sources)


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
