"""Fixtures for the loaders' tests."""

from dataclasses import dataclass

import duckdb
import pytest

from sortyard_loaders.files import ReadOptions, load_file
from sortyard_loaders.sample import write_sample


@dataclass
class Loaded:
    types: dict
    rows: list
    notes: str

    @property
    def values(self):
        """The last column."""
        return [row[-1] for row in self.rows]


@pytest.fixture
def connection():
    with duckdb.connect() as connection:
        yield connection


@pytest.fixture
def load(connection, tmp_path):
    """Load text, bytes or a path as a user's file."""

    def load(content, file_name="input.csv", **options):
        path = content
        if isinstance(content, str | bytes):
            path = tmp_path / file_name
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        source = load_file(connection, path, "loaded", ReadOptions(**options))
        table = connection.sql("from raw.loaded")
        types = dict(zip(table.columns, map(str, table.types), strict=True))
        return Loaded(types, table.fetchall(), " ".join(source.notes))

    return load


@pytest.fixture(scope="session")
def sample_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample_files")
    write_sample(folder)
    return folder
