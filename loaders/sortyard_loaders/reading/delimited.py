"""Reads CSV and its relatives."""

from collections.abc import Iterator
from itertools import islice

import duckdb

from sortyard_loaders.errors import UnclearFileError, excerpt
from sortyard_loaders.options import ReadOptions
from sortyard_loaders.reading.body import keep_data_rows
from sortyard_loaders.reading.dialect import Dialect, find_dialect, read_rows
from sortyard_loaders.reading.grid import Grid, Row, named_columns, store_csv, store_rows
from sortyard_loaders.reading.header import Header, find_header
from sortyard_loaders.reading.text import ENCODING_ADVICE, TextFile
from sortyard_loaders.scratch import Scratch
from sortyard_loaders.sql import quote_text

_SAMPLE_ROWS = 100


def read_delimited(scratch: Scratch, file: TextFile, options: ReadOptions) -> Grid:
    with file.open() as stream:
        if "\0" in stream.readline():
            raise UnclearFileError(f"{file.label} has binary data on line 1.", ENCODING_ADVICE)
    dialect = find_dialect(file, options)
    header = find_header(file.label, "line", read_rows(file, dialect), options)
    short_rows: list[int] = []
    rows = _store_in_bulk(scratch, file, dialect, header) or store_rows(
        scratch, _even_rows(file, dialect, header, short_rows), len(header.names)
    )
    grid = Grid(
        file.label,
        rows,
        named_columns(header.names),
        delimiter=dialect.delimiter,
        short_rows=tuple(short_rows),
        notes=file.notes + header.notes,
    )
    grid = keep_data_rows(scratch, grid, options.footer_rows)
    if not grid.short_rows:
        return grid
    return grid.noting(
        f"Rows with fewer fields than the header end in nulls: {len(grid.short_rows):,} "
        f"in all, from line {grid.short_rows[0]}."
    )


def _store_in_bulk(
    scratch: Scratch, file: TextFile, dialect: Dialect, header: Header
) -> str | None:
    """Let DuckDB parse a file in which each line is one whole row. None for any other file."""
    sample = islice(read_rows(file, dialect), _SAMPLE_ROWS)
    is_regular = all(row.number == number for number, row in enumerate(sample, start=1))
    if not is_regular or dialect.has_padding or dialect.escape or header.last_row > 1:
        return None
    quote = quote_text(dialect.quote or "")
    settings = (
        f"delim={quote_text(dialect.delimiter)}, quote={quote}, escape={quote}, "
        f"header={header.last_row == 1}"
    )
    try:
        table = store_csv(scratch, file.path, len(header.names), dialect=settings)
    except duckdb.InvalidInputException, duckdb.ConversionException:
        return None
    # The count proves that no two lines were merged, and that a row's place gives its line.
    if scratch.fetch(f"select count(*) from {table}") != [(file.line_count - header.last_row,)]:
        return None
    return f"(select rowid + {header.last_row + 1} as position, * from {table})"


def _even_rows(
    file: TextFile, dialect: Dialect, header: Header, short_rows: list[int]
) -> Iterator[Row]:
    """The rows below the header, at its width. Those that were short are added to `short_rows`."""
    width = len(header.names)
    named_width = max((i + 1 for i, name in enumerate(header.names) if name.strip()), default=width)
    for row in read_rows(file, dialect):
        number, cells = row
        if number <= header.last_row:
            continue
        if len(cells) == width:
            yield row
            continue
        if extra := Row(number, cells[width:]).filled:
            raise UnclearFileError(
                f"{file.label}, line {number}: {len(cells)} fields where there are {width} "
                f"columns, leaving {excerpt(extra[0])} over.",
                "Put quotes around a value that holds the delimiter, "
                "or use --delimiter or --header-row.",
            )
        if len(cells) < named_width:
            short_rows.append(number)
        yield Row(number, cells[:width] + [""] * (width - len(cells)))
