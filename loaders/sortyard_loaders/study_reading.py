"""Reads a study's file into the columns and types that its table declares."""

import re
from dataclasses import replace
from pathlib import Path

from sortyard_loaders.errors import LoadError, UnclearFileError, excerpt
from sortyard_loaders.options import ReadOptions
from sortyard_loaders.reading.column_types import (
    Fit,
    find_fits,
    first_value,
    is_whole,
    sample_values,
    settle,
)
from sortyard_loaders.reading.grid import Column, Grid
from sortyard_loaders.reading.reader import read_grid
from sortyard_loaders.reading.spellings import ANY_BOOLEAN, NUMBERS, TIMES, Spelling, is_missing
from sortyard_loaders.scratch import Scratch
from sortyard_loaders.sources import Reading
from sortyard_loaders.study_tables import MOVIE_FILES, SQL_TYPES, Field, Kind, StudyTable

_SPELLINGS: dict[Kind, tuple[Spelling, ...]] = {
    "whole_id": NUMBERS,
    "integer": NUMBERS,
    "double": NUMBERS,
    "year": (*NUMBERS, *TIMES),
    "boolean": (ANY_BOOLEAN,),
}
_EXPECTED: dict[Kind, str] = {
    "whole_id": "a whole number",
    "integer": "a whole number",
    "double": "a number",
    "year": "a year or a date",
    "boolean": "true or false",
    "rgb": "six hexadecimal digits",
    "json": "a JSON object",
}
# What a value must meet beyond its spelling.
_CHECKS: dict[Kind, str] = {
    "whole_id": "try_cast({0} as integer) is not null",
    "integer": "try_cast({0} as integer) is not null",
    "year": "try_cast({0} as integer) is not null",
    "double": "isfinite(cast({0} as double))",
    "rgb": "regexp_full_match({0}, '[0-9A-Fa-f]{{6}}')",
    "json": "starts_with({0}, '{{') and json_valid({0})",
}


def read_study_table(table: StudyTable, path: Path, scratch: Scratch) -> Reading:
    return _read(scratch, table, path, ReadOptions())


def read_movie_file(file_name: str, path: Path, scratch: Scratch) -> Reading:
    """The corpus's files have no header, and their quotes are ordinary text."""
    options = ReadOptions(
        member=file_name, delimiter="tab", quote="none", header_row=0, footer_rows=0, decimal="."
    )
    return _read(scratch, MOVIE_FILES[file_name], path, options)


def read_absent(table: StudyTable, scratch: Scratch) -> Reading:
    nulls = ", ".join(f"cast(null as {SQL_TYPES[f.kind]}) as {f.name}" for f in table.fields)
    return Reading(f"select {nulls} where false")


def _read(scratch: Scratch, table: StudyTable, path: Path, options: ReadOptions) -> Reading:
    try:
        grid = read_grid(scratch, path, options)
        if options.header_row == 0:
            grid = _named_by_position(grid, table)
        return _select_fields(scratch, table, grid, options)
    except UnclearFileError as error:
        # A study's files take no options, so the advice about them would mislead.
        raise LoadError(error.cause) from error


def _named_by_position(grid: Grid, table: StudyTable) -> Grid:
    if len(grid.columns) != len(table.fields):
        names = ", ".join(field.name for field in table.fields)
        raise LoadError(
            f"{grid.label} has up to {len(grid.columns)} fields on a line. "
            f"Expected {len(table.fields)}, separated by tabs: {names}."
        )
    columns = (replace(c, name=f.name) for c, f in zip(grid.columns, table.fields, strict=True))
    return replace(grid, columns=tuple(columns))


def _select_fields(
    scratch: Scratch, table: StudyTable, grid: Grid, options: ReadOptions
) -> Reading:
    columns = {field: column for field in table.fields if (column := _find_column(grid, field))}
    if grid.short_rows:
        raise LoadError(
            f"{grid.label}, line {grid.short_rows[0]}: fewer than {len(grid.columns)} fields. "
            "The file may be cut short."
        )
    if not table.is_optional and not scratch.fetch(f"select 1 from {grid.rows} limit 1"):
        raise LoadError(f"{grid.label} has no rows.")
    samples = sample_values(scratch, grid)
    fits = {
        column: _require_fits(scratch, grid, field, column, samples[column])
        for field, column in columns.items()
        if field.kind in _SPELLINGS
    }
    chosen, notes = settle(scratch, grid, fits, options)

    values = {field: _value(field, column, chosen) for field, column in columns.items()}
    _check_values(scratch, grid, columns, values)
    selected = [
        f"cast({field.tidy.format(values.get(field, 'null'))} as {SQL_TYPES[field.kind]}) "
        f"as {field.name}"
        for field in table.fields
    ]
    if table.row_number:
        selected.insert(0, f"cast(row_number() over () as integer) as {table.row_number}")
    return Reading(f"select {', '.join(selected)} from {grid.rows}", (*grid.notes, *notes))


def _find_column(grid: Grid, field: Field) -> Column | None:
    """Match names loosely, so that `Body Mass (g)` is `body_mass_g`."""
    for name in (field.name, *field.aliases):
        for column in grid.columns:
            if re.sub(r"[\W_]+", "_", column.name.lower()).strip("_") == name:
                return column
    if field.needs == "nothing":
        return None
    names = ", ".join(excerpt(column.name) for column in grid.columns)
    raise LoadError(f"{grid.label} has no column {field.name!r}. It has {names}.")


def _require_fits(
    scratch: Scratch, grid: Grid, field: Field, column: Column, sample: list[str]
) -> list[Fit]:
    spellings = _SPELLINGS[field.kind]
    fits = find_fits(scratch, grid, column, spellings, sample)
    if fits is None:
        return []

    def must_be_whole(spelling: Spelling) -> bool:
        return spelling.family == "number" and field.kind != "double"

    if fits := [fit for fit in fits if fit.is_whole or not must_be_whole(fit.spelling)]:
        return fits
    # The culprit is the value at which the last spelling gives out.
    misfits = []
    for spelling in spellings:
        is_good = spelling.fits(column.text)
        if must_be_whole(spelling):
            is_good += f" and {is_whole(spelling, column.text)}"
        condition = f"not {is_missing(column.text)} and not ({is_good})"
        misfits.append(first_value(scratch, grid, column, condition) or (0, ""))
    raise _bad_value(grid, field, column, *max(misfits))


def _value(field: Field, column: Column, chosen: dict[Column, Fit]) -> str:
    if field.kind not in _SPELLINGS:
        return column.text
    if column not in chosen:
        return "null"
    fit = chosen[column]
    is_date = fit.spelling in TIMES
    return f"year({fit.read(column)})" if is_date else fit.read(column)


def _check_values(
    scratch: Scratch, grid: Grid, columns: dict[Field, Column], values: dict[Field, str]
) -> None:
    faults = {}
    for field, value in values.items():
        check = _CHECKS.get(field.kind, "true").format(value)
        faults[field] = f"if({value} is null, {field.needs == 'value'}, not ({check}))"
    any_faults = ", ".join(f"bool_or({fault})" for fault in faults.values())
    [results] = scratch.fetch(f"select {any_faults} from {grid.rows}")
    for (field, fault), is_faulty in zip(faults.items(), results, strict=True):
        if is_faulty and (found := first_value(scratch, grid, columns[field], fault)):
            raise _bad_value(grid, field, columns[field], *found)


def _bad_value(grid: Grid, field: Field, column: Column, position: int, value: str) -> LoadError:
    cause = f"{excerpt(value)} is not {_EXPECTED[field.kind]}" if value else "the value is missing"
    return LoadError(f"{grid.place(position, column)}: {cause}.")
