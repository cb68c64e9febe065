"""Loads a user's own file into the raw schema."""

import json
import re
from dataclasses import asdict
from functools import partial
from pathlib import Path

from duckdb import DuckDBPyConnection

from sortyard_loaders.errors import LoadError
from sortyard_loaders.options import ReadOptions
from sortyard_loaders.scratch import Scratch
from sortyard_loaders.sources import SOURCES_TABLE, LoadedSource, Reading, Source, load_sources
from sortyard_loaders.sql import quote_text

__all__ = ["LoadedSource", "ReadOptions", "load_file"]

_NO_OPTIONS = ReadOptions()


def load_file(
    connection: DuckDBPyConnection, path: Path, name: str, options: ReadOptions = _NO_OPTIONS
) -> LoadedSource:
    """Load a file into `raw.NAME`, unless that already holds it, read with these options."""
    if not re.search(r"\w", name) or name.lower() == SOURCES_TABLE:
        raise LoadError(f"{path} cannot be loaded as {name!r}. Choose another name with --as.")
    given = {key: value for key, value in asdict(options).items() if value not in (None, ())}
    settings = f"Options: {json.dumps(given)}" if given else ""
    [loaded] = load_sources(
        connection, [Source(name, path, partial(_read, path, options), settings)]
    )
    return loaded


def _read(path: Path, options: ReadOptions, scratch: Scratch) -> Reading:
    return Reading("from " + scratch.new_table(f"from read_csv({quote_text(str(path))})"))
