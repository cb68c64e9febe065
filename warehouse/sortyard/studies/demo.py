"""All three studies from the built-in sample, offline, in a workspace of their own."""

import os
from datetime import datetime

from sortyard.errors import CommandError
from sortyard.refresh import RefreshRequest, refresh
from sortyard.store import database
from sortyard.store.loading import LoadRequest
from sortyard.store.workspace import Workspace
from sortyard.studies.sources import made_up_studies
from sortyard_loaders import sample


def build_demo(workspace: Workspace) -> datetime:
    if workspace.has_own_project or _holds_real_data(workspace):
        raise CommandError(
            f"{workspace.root} holds work of yours, which made-up data would replace. "
            "Name another folder with --workspace."
        )
    sample.write_sample(workspace.sample)
    lego = {"k": len(sample.PALETTES), "sweep_k": [4, 8, 12, 16, 24]}
    variables = {
        "lego_topics": lego,
        "lego_clusters": lego,
        "movie_topics": {"k": len(sample.GENRE_WORDS)},
    }
    # A demo leaves nothing behind outside its folder, not even compiled kernels.
    kernels = os.environ.get("NUMBA_CACHE_DIR", str(workspace.private / "kernels"))
    return refresh(
        workspace,
        RefreshRequest(
            LoadRequest(data=workspace.sample),
            variables=variables,
            environment={"NUMBA_CACHE_DIR": kernels},
        ),
    )


def _holds_real_data(workspace: Workspace) -> bool:
    if not workspace.database.exists():
        return False
    with database.connect(workspace.database, read_only=True) as connection:
        return sorted(made_up_studies(connection, workspace)) != ["lego", "movies"]
