"""Tells a file's format from its content, and reads it into a grid with usable column names."""

import re
from dataclasses import replace
from itertools import count
from pathlib import Path

from sortyard_loaders.errors import LoadError
from sortyard_loaders.options import ReadOptions
from sortyard_loaders.reading.delimited import read_delimited
from sortyard_loaders.reading.grid import Grid
from sortyard_loaders.reading.json_lines import read_json
from sortyard_loaders.reading.parquet import read_parquet
from sortyard_loaders.reading.text import decode
from sortyard_loaders.reading.unpacking import PlainFile, unpack
from sortyard_loaders.scratch import Scratch

_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON = re.compile(r'\s*(\[\s*)?\{\s*["}]|\s*\[\s*\]\s*$')
_DOCUMENT = re.compile(r"\s*(<(!doctype|html|\?xml|table)\b|%PDF-)", re.IGNORECASE)


def read_grid(scratch: Scratch, path: Path, options: ReadOptions) -> Grid:
    file = unpack(scratch, path, options.member)
    return _with_usable_names(scratch, _read_format(scratch, file, options))


def _read_format(scratch: Scratch, file: PlainFile, options: ReadOptions) -> Grid:
    if file.start().startswith(b"PAR1\x15"):
        return read_parquet(scratch, file)
    if file.start().startswith(b"SQLite format 3\0") or file.start()[8:12] == b"DUCK":
        raise LoadError(
            f"{file.label} is a database, which needs no loading. Attach it in your dbt profile "
            "and name its table as a source, as under 'A table in another database' in "
            "docs/loading.md."
        )
    if file.start().startswith(_WORKBOOK_MAGIC):
        from sortyard_loaders.reading.workbooks import read_workbook

        return read_workbook(scratch, file, options)
    text = decode(scratch, file, options.encoding)
    with text.open() as stream:
        start = stream.read(1000)
    if _DOCUMENT.match(start):
        raise LoadError(f"{file.label} is a web page, XML or PDF. Save it as CSV or .xlsx.")
    if _JSON.match(start) and options.delimiter is None:
        return read_json(scratch, text, is_array=start.lstrip().startswith("["))
    return read_delimited(scratch, text, options)


def _with_usable_names(scratch: Scratch, grid: Grid) -> Grid:
    """Drop the columns that have neither name nor values, and make the other names distinct."""
    taken = {column.name.lower() for column in grid.columns}
    has_header = taken != {""}
    columns, seen, notes = [], set(), []
    for number, column in enumerate(grid.columns, start=1):
        if not column.name and has_header:
            [(filled,)] = scratch.fetch(f"select count({column.text}) from {grid.rows}")
            if not filled:
                continue
        if not column.name or column.name.lower() in seen:
            stem, first = (column.name, 2) if column.name else ("column", number)
            name = next(n for i in count(first) if (n := f"{stem}_{i}").lower() not in taken)
            if has_header:
                cause = f"repeats the name {column.name!r}" if column.name else "has no name"
                notes.append(f"Column {number} {cause}, and is loaded as {name!r}.")
            column = replace(column, name=name)
        taken.add(column.name.lower())
        seen.add(column.name.lower())
        columns.append(column)
    return replace(grid, columns=tuple(columns)).noting(*notes)
