"""Where the studies' files are, as the warehouse remembers it."""

from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from sortyard import progress
from sortyard.errors import CommandError
from sortyard.store import database
from sortyard.store.workspace import Workspace
from sortyard_loaders.sources import LoadedSource
from sortyard_loaders.studies import find_studies, load_studies


def made_up_studies(connection: Connection, workspace: Workspace) -> list[str]:
    return [
        study
        for study, path in database.recall(connection, "studies", {}).items()
        if path and (workspace.root / path).is_relative_to(workspace.sample)
    ]


def find_sources(
    connection: Connection,
    workspace: Workspace,
    data: Path | None,
    download: bool,
    penguins: Path | None,
) -> dict[str, Path | None]:
    """The studies that have data, and where. What is given replaces what is remembered."""
    if not workspace.has_studies:
        if data or download:
            raise CommandError(
                "--data and --download are for the built-in studies, which this project lacks. "
                "Load your own files with `sortyard load FILE`."
            )
        return {}
    root, downloads = workspace.root, workspace.private / "downloads"
    remembered = database.recall(connection, "studies", {"penguins": None})
    sources = {study: path and root / path for study, path in remembered.items()}
    given = find_studies(data.resolve()) if data else {}
    if penguins:
        given["penguins"] = penguins.resolve()
    sources |= given
    downloaded = [study for study, path in sources.items() if path and downloads in path.parents]
    if download or downloaded:
        from sortyard_loaders.download import download_studies

        for study, path in download_studies(downloads, say=progress.note).items():
            if study in downloaded or (download and study not in given):
                sources[study] = path
    return sources


def load_remembered(
    connection: Connection, workspace: Workspace, sources: dict[str, Path | None]
) -> list[LoadedSource]:
    if not workspace.has_studies:
        return []
    with progress.step("Reading the studies' files") as update:
        loaded = load_studies(connection, sources, on_table=lambda name: update(name, None))
    places = {study: path and workspace.relative(path) for study, path in sources.items()}
    database.remember(connection, "studies", places)
    return loaded
