"""Sets aside the rows below a header that are not data: blanks, repeated headers, footers."""

import re
from dataclasses import replace

from sortyard_loaders.reading.grid import Grid, Row
from sortyard_loaders.reading.header import describe_skipped
from sortyard_loaders.reading.spellings import MISSING_MARKS, looks_like_value
from sortyard_loaders.scratch import Scratch
from sortyard_loaders.sql import quote_text

_SAMPLE_ROWS = 20
_TOTAL = re.compile(
    r"(grand |sub)?(totals?|totale|totaal|sum|summe|gesamt(summe|ergebnis)?) ?:?", re.I
)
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
    while start > 1 and (len(rows[start - 1].filled) == 1 or _is_total(rows[start - 1])):
        start -= 1
    # A lone cell may be a row with gaps, so the footer starts at the first sign of one.
    for i in range(start, len(rows)):
        if _is_total(rows[i]) or _is_remark(grid, rows[i], above=rows[:i]):
            return rows[i:]
    return []


def _is_total(row: Row) -> bool:
    label, *sums = [cell for cell in row.filled if cell.lower() not in MISSING_MARKS] or [""]
    return bool(_TOTAL.fullmatch(label) and sums) and all(map(looks_like_value, sums))


def _is_remark(grid: Grid, row: Row, above: list[Row]) -> bool:
    [text] = row.filled
    index = next(i for i, cell in enumerate(row.cells) if cell)
    column = [other.cells[index] for other in above if other.cells[index]]
    if looks_like_value(text) or text.lower() in MISSING_MARKS:
        return False
    if _REMARK.match(text) and not any(_REMARK.match(cell) for cell in column):
        return True
    if column and all(map(looks_like_value, column)):
        return True
    previous = above[-1]
    line_breaks = "".join(previous.cells).count("\n") if grid.unit == "line" else 0
    is_set_apart = row.number > previous.number + line_breaks + 1
    is_first_short_row = grid.short_rows[:1] == (row.number,)
    has_more_words = all(text.count(" ") > cell.count(" ") for cell in column)
    return has_more_words and (is_set_apart or is_first_short_row)
