"""Sets aside the rows below a header that are not data: blanks, repeated headers, footers."""

import re
from dataclasses import replace

from sortyard_loaders.errors import UnclearFileError, excerpt
from sortyard_loaders.reading.grid import Grid, Row
from sortyard_loaders.reading.header import describe_skipped
from sortyard_loaders.reading.spellings import MISSING_MARKS, looks_like_value, typed_columns
from sortyard_loaders.scratch import Scratch
from sortyard_loaders.sql import quote_text

_SAMPLE_ROWS = 60
_TOTAL = re.compile(
    r"(grand |sub)?(totals?|totale|totaal|sum|summe|gesamt(summe|ergebnis)?) ?:?", re.I
)
_CODE = re.compile(r"(?=.*\d)\S+")
_REMARK = re.compile(
    r"[#*] |©|```|\(?\d[\d,.]* (rows?|records?)\b|(sources?|notes?|total|quelle) ?:"
    r"|(exported|generated|printed) (on|by|at|from)\b|end of (report|file)|page \d|copyright\b",
    re.IGNORECASE,
)


def keep_data_rows(scratch: Scratch, grid: Grid, footer_rows: int | None) -> Grid:
    cells = ", ".join(column.text for column in grid.columns)
    # A filter makes each later query read every column, so it is added only when needed.
    if scratch.fetch(f"select 1 from {grid.rows} where coalesce({cells}) is null limit 1"):
        grid = grid.where(f"coalesce({cells}) is not null")
    grid = _without_repeated_headers(scratch, grid)
    [(end,)] = scratch.fetch(f"select coalesce(max(position), 0) from {grid.rows}")
    # The bound spares a sort of the whole file.
    near_end = "" if footer_rows else f"where position > {end - 10_000}"
    last_rows = [
        Row(position, [cell or "" for cell in row])
        for position, *row in scratch.fetch(
            f"select position, {cells} from {grid.rows} {near_end} "
            f"order by position desc limit {_SAMPLE_ROWS if footer_rows is None else footer_rows}"
        )
    ][::-1]
    footer = _find_footer(grid, last_rows) if footer_rows is None else last_rows
    if not footer:
        return grid
    start = footer[0].number
    grid = replace(grid, short_rows=tuple(row for row in grid.short_rows if row < start))
    return grid.where(f"position < {start}").noting(
        describe_skipped(grid.unit, footer, "as a footer")
    )


def _without_repeated_headers(scratch: Scratch, grid: Grid) -> Grid:
    """Exports that were joined end to end repeat their header."""
    named = [column for column in grid.columns if column.name]
    if len(named) < 2:
        return grid
    first_name = quote_text(named[0].name)
    is_header = " and ".join(
        [f"{named[0].text} in ({first_name}, chr(65279) || {first_name})"]  # a byte-order mark
        + [f"{column.text} = {quote_text(column.name)}" for column in named[1:50]]
    )
    [(count, first)] = scratch.fetch(
        f"select count(*), min(position) from {grid.rows} where {is_header}"
    )
    if not count:
        return grid
    note = f"Skipped the header where it is repeated: {count:,} in all, from {grid.unit} {first}."
    return grid.where(f"({is_header}) is not true").noting(note)


def _find_footer(grid: Grid, rows: list[Row]) -> list[Row]:
    if sum(bool(column.name) for column in grid.columns) < 2:
        return []
    start = len(rows)
    typed = typed_columns([row.cells for row in rows[: max(2, len(rows) // 2)]])
    while start > 1 and _may_be_footer(rows[start - 1], typed):
        start -= 1
    # A lone cell may be a row with gaps, so the footer starts at the first sign of one.
    for i in range(start, len(rows)):
        row, above = rows[i], rows[:i]
        if _is_total(row) or _is_labelled_note(row, above):
            return rows[i:]
        if len(row.filled) == 1:
            if _is_remark(grid, row, above):
                return rows[i:]
        elif any(_is_word(row.cells[column]) for column in typed):
            if _is_set_apart(grid, row, above):
                return rows[i:]
            raise UnclearFileError(
                f"{grid.label}, {grid.unit} {row.number}: words stand where the rows above have "
                f"numbers or dates: {excerpt(', '.join(row.filled))}.",
                f"Use --footer-rows {len(rows) - i} if that is a note, or --footer-rows 0 if not.",
            )
    return []


def _may_be_footer(row: Row, typed: set[int]) -> bool:
    if len(row.filled) == 1 or _is_total(row) or _is_labelled_note(row, []):
        return True
    has_values = any(looks_like_value(row.cells[column]) for column in typed)
    return bool(typed) and not has_values and len(row.filled) < len(row.cells)


def _is_word(cell: str) -> bool:
    return bool(cell) and cell.lower() not in MISSING_MARKS and not looks_like_value(cell)


def _is_labelled_note(row: Row, above: list[Row]) -> bool:
    """As in `Exported:, 2024-01-31`."""
    is_label = len(row.filled) == 2 and row.filled[0].endswith(":")
    is_label = is_label and (len(row.cells) > 2 or looks_like_value(row.filled[1]))
    return is_label and not any(other.filled[0].endswith(":") for other in above)


def _is_set_apart(grid: Grid, row: Row, above: list[Row]) -> bool:
    line_breaks = "".join(above[-1].cells).count("\n") if grid.unit == "line" else 0
    return row.number > above[-1].number + line_breaks + 1


def _is_total(row: Row) -> bool:
    label, *sums = [cell for cell in row.filled if cell.lower() not in MISSING_MARKS] or [""]
    return bool(_TOTAL.fullmatch(label) and sums) and all(map(looks_like_value, sums))


def _is_remark(grid: Grid, row: Row, above: list[Row]) -> bool:
    [text] = row.filled
    index = next(i for i, cell in enumerate(row.cells) if cell)
    column = [other.cells[index] for other in above if other.cells[index]]
    if not _is_word(text):
        return False
    if _REMARK.match(text) and not any(_REMARK.match(cell) for cell in column):
        return True
    if column and all(map(looks_like_value, column)):
        return True
    if len(column) > 1 and all(map(_CODE.fullmatch, column)) and " " in text:
        return True
    is_first_short_row = grid.short_rows[:1] == (row.number,)
    has_more_words = all(text.count(" ") > cell.count(" ") for cell in column)
    return has_more_words and (_is_set_apart(grid, row, above) or is_first_short_row)
