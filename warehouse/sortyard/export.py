"""The marts as Parquet, for BI tools whose pooled connections keep an old file open."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sortyard import database, progress
from sortyard.dbt_runs import Node
from sortyard_loaders.sql import quote_name, quote_text


@contextmanager
def exporting(copy: Path, folder: Path | None, schema: str, nodes: list[Node]) -> Iterator[None]:
    """Writes the files first, and moves them into `folder` once the body has published."""
    if folder is None:
        yield
        return
    # A project may keep marts in schemas of their own, beside the default one.
    schemas = {schema} | {
        node["schema"]
        for node in nodes
        if node["kind"] == "model" and not node["schema"].endswith(("staging", "intermediate"))
    }
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial-", dir=folder) as partial:
        with progress.step("Exporting"), database.connect(copy, read_only=True) as connection:
            query = "select table_schema, table_name from information_schema.tables"
            for table_schema, name in connection.execute(query).fetchall():
                if table_schema in schemas:
                    stem = name if table_schema == schema else f"{table_schema}.{name}"
                    file = Path(partial) / f"{stem.replace('/', '_')}.parquet"
                    table = f"{quote_name(table_schema)}.{quote_name(name)}"
                    connection.execute(f"copy {table} to {quote_text(str(file))} (format parquet)")
        yield
        for file in Path(partial).iterdir():
            file.replace(folder / file.name)
