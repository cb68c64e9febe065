"""Loads a user's own file into the raw schema."""

import json
import re
from dataclasses import asdict
from functools import partial
from pathlib import Path

from duckdb import DuckDBPyConnection

from sortyard_loaders.errors import LoadError, excerpt
from sortyard_loaders.options import ReadOptions
from sortyard_loaders.reading.column_types import find_fits, first_value, sample_values, settle
from sortyard_loaders.reading.grid import Column, Grid
from sortyard_loaders.reading.reader import read_grid
from sortyard_loaders.reading.spellings import NUMBERS, TIMES, TRUE_OR_FALSE, is_missing
from sortyard_loaders.scratch import Scratch
from sortyard_loaders.sources import SOURCES_TABLE, LoadedSource, Reading, Source, load_sources
from sortyard_loaders.sql import match_name, quote_name

__all__ = ["LoadedSource", "ReadOptions", "load_file"]

_NO_OPTIONS = ReadOptions()
_AMOUNT = re.compile(r"[-+(]?[$€£¥]? ?\d[\d.,]*\)?( ?[$€£¥%]| [^\W\d]{1,5})?")
_IDENTIFIER = re.compile(r"0\d+|\d{16,}")


def load_file(
    connection: DuckDBPyConnection, path: Path, name: str, options: ReadOptions = _NO_OPTIONS
) -> LoadedSource:
    """Load a file into `raw.NAME`, unless that already holds it, read with these options."""
    if not name.strip() or not name.isprintable() or name.lower() == SOURCES_TABLE:
        raise LoadError(f"{path} cannot be loaded as {name!r}. Choose another name with --as.")
    given = {key: value for key, value in asdict(options).items() if value not in (None, ())}
    source = Source(name, path, partial(_read, path, options), f"Options: {json.dumps(given)}")
    [loaded] = load_sources(connection, [source])
    return loaded


def _read(path: Path, options: ReadOptions, scratch: Scratch) -> Reading:
    grid = read_grid(scratch, path, options)
    kept_as_text = {_column_named(grid, name) for name in options.text_columns}
    samples = sample_values(scratch, grid)
    fits = {}
    for column in grid.columns:
        if column not in kept_as_text and column.stored is None:
            spellings = TIMES if column.has_only_strings else (*NUMBERS, TRUE_OR_FALSE, *TIMES)
            fits[column] = find_fits(scratch, grid, column, spellings, samples[column]) or []
    chosen, notes = settle(scratch, grid, fits, options)

    values = []
    for column in grid.columns:
        if column in chosen:
            value = chosen[column].read(column)
        elif column in fits:
            value = column.text
            notes += _explain_text(scratch, grid, column, samples[column])
        else:
            value = column.text if column in kept_as_text else column.stored or column.text
        values.append(f"{value} as {quote_name(column.name)}")
    if grid.short_rows:
        notes.append(
            f"Rows with fewer fields than the header end in nulls: {len(grid.short_rows):,} "
            f"in all, from line {grid.short_rows[0]}."
        )
    return Reading(f"select {', '.join(values)} from {grid.rows}", (*grid.notes, *notes))


def _column_named(grid: Grid, name: str) -> Column:
    columns = {column.name: column for column in grid.columns}
    if found := match_name(name, columns):
        return columns[found]
    names = ", ".join(repr(column.name) for column in grid.columns)
    raise LoadError(f"{grid.label} has no column {name!r} for --text-columns. It has {names}.")


def _explain_text(scratch: Scratch, grid: Grid, column: Column, sample: list[str]) -> list[str]:
    """Say why a column that looks like numbers or dates stays text."""
    if column.has_only_strings or any(map(_IDENTIFIER.fullmatch, sample)):
        return []
    for expected, spellings in ("a plain number", NUMBERS), ("a date like the others", TIMES):
        likely = max(spellings, key=lambda spelling: sum(map(spelling.matches, sample)))
        alike = [
            v for v in sample if likely.matches(v) or (likely in NUMBERS and _AMOUNT.fullmatch(v))
        ]
        if 2 * len(alike) > len(sample):
            misfit = f"not {is_missing(column.text)} and not {likely.fits(column.text)}"
            if found := first_value(scratch, grid, column, misfit):
                position, value = found
                return [
                    f"Column {column.name!r} stays text: {excerpt(value)} "
                    f"on {grid.unit} {position} is not {expected}."
                ]
    return []
