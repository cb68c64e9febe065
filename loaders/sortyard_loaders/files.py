"""Loads a user's own file, or many of them, into a table of the raw schema."""

import re
from functools import partial
from pathlib import Path

from duckdb import DuckDBPyConnection

from sortyard_loaders import folders
from sortyard_loaders.errors import LoadError, UnclearFileError
from sortyard_loaders.options import ReadOptions
from sortyard_loaders.reading.grid import Grid
from sortyard_loaders.reading.reader import read_grid
from sortyard_loaders.reading.typed_table import type_columns
from sortyard_loaders.scratch import Scratch
from sortyard_loaders.sources import SOURCES_TABLE, LoadedSource, Reading, Source, load_sources
from sortyard_loaders.sql import quote_name, quote_text

__all__ = ["LoadedSource", "ReadOptions", "load_file"]

_NO_OPTIONS = ReadOptions()
# Names with such dates are not in the order of time.
_YEAR_LAST = re.compile(
    r"(?<!\d)(\d\d?[-_. ]\d\d?[-_. ]|[0-3]\d[0-3]\d)20\d\d(?!\d)"
    r"|(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(uary|ruary|ch|il|e|y|ust|tember|ober|ember)?(?![a-z])",
    re.IGNORECASE,
)
_YEAR_FIRST = re.compile(r"(?<!\d)20\d\d[-_./]?[01]\d")


def load_file(
    connection: DuckDBPyConnection,
    path: Path,
    name: str,
    options: ReadOptions = _NO_OPTIONS,
    *,
    is_draft: bool = False,
) -> LoadedSource:
    """Load a file, folder or glob into `raw.NAME`, unless that is up to date."""
    if not name.strip() or not name.isprintable() or name.lower() == SOURCES_TABLE:
        raise LoadError(f"{path} cannot be loaded as {name!r}. Choose another name with --as.")
    if folders.names_many(path):
        folder = folders.Folder.find(path, name, options)
        read = partial(_read_folder, folder)
        source = Source(name, path, read, str(options), checksum=folder.checksum)
    else:
        source = Source(name, path, partial(_read_file, path, options), str(options))
    [loaded] = load_sources(connection, [source], is_draft=is_draft)
    if source.checksum is None and loaded.changed:
        folders.forget(connection, name)
    return loaded


def _read_file(path: Path, options: ReadOptions, scratch: Scratch) -> Reading:
    grid, values = _typed(scratch, read_grid(scratch, path, options), options, ["position"])
    return Reading(f"select {values} from {grid.rows}", grid.notes)


def _read_folder(folder: folders.Folder, scratch: Scratch) -> Reading:
    options, names = folder.options, list(folder.files)
    unordered = [n for n in names if _YEAR_LAST.search(n) and not _YEAR_FIRST.search(n)]
    if options.key and not options.latest_by and len(unordered) > 1:
        raise UnclearFileError(
            f"Names such as {unordered[0]!r} do not sort by time, so the latest row is unclear.",
            "Name the column that tells with --latest-by, or date the files as 2024-01-31.",
        )
    rank = f"list_position([{', '.join(map(quote_text, names))}], source_file)"
    grid, values = _typed(scratch, folder.read(scratch), options, [rank, "position"])
    statements = folder.writing(scratch, grid, values)
    return Reading(f"select {values} from {grid.rows}", grid.notes, statements)


def _typed(
    scratch: Scratch, grid: Grid, options: ReadOptions, order: list[str]
) -> tuple[Grid, str]:
    """The rows to keep, and a select list that types them. `order` says which row is later."""
    values, notes = type_columns(scratch, grid, options)
    if options.key:
        key = [values[grid.column(name, "--key").name] for name in options.key]
        if options.latest_by:
            column = grid.column(options.latest_by, "--latest-by")
            [(_, kind, *_)] = scratch.fetch(
                f"describe select {values[column.name]} from {grid.rows}"
            )
            if kind == "VARCHAR":
                raise LoadError(
                    f"{grid.label}: --latest-by needs dates or numbers, and {column.name!r} is "
                    f"text. {' '.join(notes)}".strip()
                )
            order = [values[column.name], *order]
        earlier = scratch.new_table(f"""
            select position from {grid.rows}
            where {" and ".join(f"{part} is not null" for part in key)}
            qualify row_number() over (
                partition by {", ".join(key)} order by {", ".join(f"{o} desc" for o in order)}
            ) > 1
        """)
        [(count,)] = scratch.fetch(f"select count(*) from {earlier}")
        if count:
            grid = grid.where(f"position not in (from {earlier})")
            notes.append(f"Left out the rows that have a later version: {count:,} in all.")
    selected = ", ".join(f"{value} as {quote_name(name)}" for name, value in values.items())
    return grid.noting(*notes), selected
