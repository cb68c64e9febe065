"""Reads a sheet of an Excel or OpenDocument workbook."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce
from itertools import islice
from typing import IO

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from sortyard_loaders import limits
from sortyard_loaders.errors import LoadError, UnclearFileError
from sortyard_loaders.options import ReadOptions
from sortyard_loaders.reading.body import keep_data_rows
from sortyard_loaders.reading.grid import Grid, Row, named_columns, store_rows, tidy_name
from sortyard_loaders.reading.header import find_header
from sortyard_loaders.reading.unpacking import CHUNK_SIZE, PlainFile, reporting_damage
from sortyard_loaders.scratch import Scratch

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>/]*>')
# A sheet of one column is taken for notes, unless it is at least this long.
_LIST_ROWS = 20


def read_workbook(scratch: Scratch, file: PlainFile, options: ReadOptions) -> Grid:
    _check_size(file)
    try:
        with file.path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            sheet = _choose_sheet(file.label, workbook, options.sheet)
            others = [name for name in workbook.sheet_names if name != sheet.name]
    except CalamineError as error:
        raise LoadError(f"{file.label} cannot be opened as a workbook: {error}.") from error
    label = f"{file.label} (sheet {sheet.name!r})" if others else file.label
    cells = _cells(sheet)
    header = find_header(label, "row", _rows(cells), options.header_row)
    body = (row for row in _rows(cells) if row.number > header.last_row)
    with_fractions = {
        i
        for row in cells
        for i, cell in enumerate(row)
        if isinstance(cell, float) and not cell.is_integer()
    }
    columns = tuple(
        replace(column, has_stored_numbers=i in with_fractions)
        for i, column in enumerate(named_columns(header.names))
    )
    grid = Grid(label, store_rows(scratch, body, len(columns)), columns, "row")
    if others and not options.sheet:
        grid = grid.noting(f"Read sheet {sheet.name!r}, and not {_listing(others)}.")
    return keep_data_rows(scratch, grid.noting(*header.notes), options.footer_rows)


def _check_size(file: PlainFile) -> None:
    if not file.start().startswith(b"PK"):
        return
    with reporting_damage(file.label), zipfile.ZipFile(file.path) as archive:
        limits.check_unpacked_size(
            file.label,
            packed=file.packed_size,
            unpacked=sum(entry.file_size for entry in archive.infolist()),
            ceiling=limits.MAX_WORKBOOK_BYTES,
        )
        # Reading each part also proves that it is no larger than it claims.
        for entry in archive.infolist():
            with archive.open(entry) as part:
                rows, columns = _extent(part)
            limits.check_cell_count(
                file.label, rows=rows, columns=columns, limit=limits.MAX_WORKBOOK_CELLS
            )


def _extent(part: IO[bytes]) -> tuple[int, int]:
    """The last row and column in use. One stray cell far out makes calamine allocate them all."""
    column_names: set[bytes] = set()
    last_row, chunk = 0, b""
    while more := part.read(CHUNK_SIZE):
        chunk = chunk[-200:] + more
        if references := _FILLED_CELL.findall(chunk):
            letters, numbers = zip(*references, strict=True)
            column_names.update(letters)
            last_row = max(last_row, *map(int, set(numbers)))
    columns = (reduce(lambda n, letter: 26 * n + letter - 64, name, 0) for name in column_names)
    return last_row, max(columns, default=0)


def _choose_sheet(label: str, workbook: CalamineWorkbook, wanted: str | None) -> CalamineSheet:
    worksheets = [s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    if wanted is not None:
        for entry in worksheets:
            if tidy_name(entry.name).lower() == tidy_name(wanted).lower():
                return workbook.get_sheet_by_name(entry.name)
        names = _listing([entry.name for entry in worksheets])
        raise LoadError(f"{label} has no sheet {wanted!r}. Its sheets are {names}.")
    visible = (entry.name for entry in worksheets if entry.visible == SheetVisibleEnum.Visible)
    filled = [sheet for sheet in map(workbook.get_sheet_by_name, visible) if sheet.start]
    if not filled:
        raise LoadError(f"{label} is empty.")
    tables = [sheet for sheet in filled if _holds_table(sheet)] or filled
    if len(tables) > 1:
        names = _listing([sheet.name for sheet in tables])
        raise UnclearFileError(f"{label} has several sheets: {names}.", "Name one with --sheet.")
    return tables[0]


def _holds_table(sheet: CalamineSheet) -> bool:
    rows = list(islice(_rows(sheet.to_python(nrows=10 * _LIST_ROWS)), _LIST_ROWS))
    return len(rows) == _LIST_ROWS or sum(len(row.filled) > 1 for row in rows) > 1


def _cells(sheet: CalamineSheet) -> list[list[object]]:
    cells: list[list[object]] = [list(row) for row in sheet.to_python(skip_empty_area=False)]
    # A cell merged over several rows holds for each of them, but is stored only in the first.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or []:
        if left == right and top < len(cells) and left < len(cells[top]):
            for row in cells[top + 1 : bottom + 1]:
                row[left] = cells[top][left]
    margin = sheet.start[1] if sheet.start else 0
    return [row[margin:] for row in cells] if margin else cells


def _rows(cells: Iterable[Iterable[object]]) -> Iterator[Row]:
    for number, row in enumerate(cells, start=1):
        texts = [_as_text(cell) for cell in row]
        if "".join(texts).strip():
            yield Row(number, texts)


def _as_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell.replace("\r\n", "\n").replace("\r", "\n")
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return str(cell)


def _listing(names: list[str]) -> str:
    return ", ".join(map(repr, names))
