"""Reads a sheet of an Excel or OpenDocument workbook."""

import shutil
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from sortyard_loaders.errors import LoadError, UnclearFileError
from sortyard_loaders.options import ReadOptions
from sortyard_loaders.reading.body import keep_data_rows
from sortyard_loaders.reading.grid import Grid, Row, named_columns, store_rows, tidy_name
from sortyard_loaders.reading.header import find_header
from sortyard_loaders.reading.unpacking import PlainFile
from sortyard_loaders.reading.workbook_checks import inspect_workbook
from sortyard_loaders.scratch import Scratch

# A sheet of one column is taken for notes, unless it is at least this long.
_LIST_ROWS = 20


def read_workbook(scratch: Scratch, file: PlainFile, options: ReadOptions) -> Grid:
    notes = inspect_workbook(file)
    try:
        with _open(scratch, file) as workbook:
            # Asking an OpenDocument file for its merged cells is an error.
            has_merges = b"opendocument.spreadsheet" not in file.start()
            open_sheet = partial(workbook.get_sheet_by_name, load_merged_cells=has_merges)
            sheet = _choose_sheet(file.label, workbook, open_sheet, options.sheet)
            others = [name for name in workbook.sheet_names if name != sheet.name]
    except CalamineError as error:
        raise LoadError(f"{file.label} cannot be opened as a workbook: {error}.") from error
    label = f"{file.label} (sheet {sheet.name!r})" if others else file.label
    cells = _cells(sheet, has_merges=has_merges)
    header = find_header(label, "row", _rows(cells), options)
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
    grid = Grid(label, store_rows(scratch, body, len(columns)), columns, "row", notes=notes)
    if others and not options.sheet:
        grid = grid.noting(f"Read sheet {sheet.name!r}, and not {_listing(others)}.")
    return keep_data_rows(scratch, grid.noting(*header.notes), options.footer_rows)


def _open(scratch: Scratch, file: PlainFile) -> CalamineWorkbook:
    try:
        with file.path.open("rb") as stream:
            return CalamineWorkbook.from_filelike(stream)
    except CalamineError:
        if not zipfile.is_zipfile(file.path):
            raise
    # calamine refuses a zip whose two lists of entries differ in a detail, such as a time.
    with scratch.new_file().open("w+b") as stream:
        with zipfile.ZipFile(file.path) as packed, zipfile.ZipFile(stream, "w") as repacked:
            for name in packed.namelist():
                with packed.open(name) as part, repacked.open(name, "w") as copy:
                    shutil.copyfileobj(part, copy)
        stream.seek(0)
        return CalamineWorkbook.from_filelike(stream)


def _choose_sheet(
    label: str,
    workbook: CalamineWorkbook,
    open_sheet: Callable[[str], CalamineSheet],
    wanted: str | None,
) -> CalamineSheet:
    worksheets = [s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    if wanted is not None:
        for entry in worksheets:
            if tidy_name(entry.name).lower() == tidy_name(wanted).lower():
                return open_sheet(entry.name)
        names = _listing([entry.name for entry in worksheets])
        raise LoadError(f"{label} has no sheet {wanted!r}. Its sheets are {names}.")
    visible = (entry.name for entry in worksheets if entry.visible == SheetVisibleEnum.Visible)
    filled = [sheet for sheet in map(open_sheet, visible) if sheet.start]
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


def _cells(sheet: CalamineSheet, *, has_merges: bool) -> list[list[object]]:
    cells: list[list[object]] = [list(row) for row in sheet.to_python(skip_empty_area=False)]
    # A cell merged over several rows holds for each of them, but is stored only in the first.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if has_merges else []:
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
