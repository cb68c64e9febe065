"""Tells numbers from the lists and versions that are written like them."""

import re

from sortyard_loaders.errors import excerpt
from sortyard_loaders.options import ReadOptions
from sortyard_loaders.reading.column_types import Fit
from sortyard_loaders.reading.grid import Column, Grid
from sortyard_loaders.reading.spellings import DECIMAL_COMMA, is_missing
from sortyard_loaders.scratch import Scratch

_VERSION_NAME = re.compile(r"version|release|firmware|(\b|_)(build|chapter|section)(\b|_)", re.I)
_LIST = "[1-9][0-9]*(,[1-9][0-9]*)*"
_SAMPLE_CELLS = 5_000


def find_doubts(
    scratch: Scratch, grid: Grid, fits: dict[Column, list[Fit]], options: ReadOptions
) -> dict[Column, str]:
    """For each column that may not be the numbers that it looks like, the reason."""
    doubts = {column: _as_versions(scratch, grid, column) for column in fits}
    if options.decimal is None:
        lists = {c: _as_lists(scratch, grid, c) for c in fits if not doubts[c]}
        with_commas = [c for c in lists if [fit.spelling for fit in fits[c]] == [DECIMAL_COMMA]]
        # Where semicolons separate fields, the comma is the decimal mark by long convention.
        commas_are_decimal = grid.delimiter == ";" or any(not lists[c] for c in with_commas)
        for column, doubt in lists.items():
            may_be_decimal = any(fit.spelling is DECIMAL_COMMA for fit in fits[column])
            doubts[column] = None if commas_are_decimal and may_be_decimal else doubt
    return {column: doubt for column, doubt in doubts.items() if doubt}


def _as_versions(scratch: Scratch, grid: Grid, column: Column) -> str | None:
    """1.10 is not 1.1 in a version. No version is spelled 1.05, so such a cell shows a number."""
    [(padded, twin, has_leading_zero)] = scratch.fetch(f"""
        with cells as (
            select distinct {column.text} as cell from {grid.rows}
            where regexp_full_match({column.text}, '[0-9]+[.,][0-9]+')
        )
        select
            (select min(cell) from cells where regexp_matches(cell, '[.,][0-9]*[1-9]0+$')),
            (select min(a.cell) from cells as a join cells as b on rtrim(a.cell, '0') = b.cell
                and a.cell <> b.cell),
            (select bool_or(regexp_matches(cell, '[.,]0[0-9]')) from cells)
    """)
    if twin and not has_leading_zero:
        return f"{excerpt(twin)} and {excerpt(twin.rstrip('0'))} would become one number"
    if padded and _VERSION_NAME.search(column.name):
        return f"{excerpt(padded)} would become {padded.rstrip('0')}"
    return None


def _as_lists(scratch: Scratch, grid: Grid, column: Column) -> str | None:
    """The items of lists recur on their own, or else are alike in length and in rising order."""
    [(cells, are_lists)] = scratch.fetch(f"""
        select min(cell, {_SAMPLE_CELLS}), bool_and(regexp_full_match(cell, '{_LIST}'))
            and bool_or(contains(cell, ','))
        from (select distinct {column.text} as cell from {grid.rows})
        where not {is_missing("cell")}
    """)
    lists = [cell.split(",") for cell in cells or ()]
    several = [items for items in lists if len(items) > 1]
    if not are_lists or not several:
        return None
    later = {item for items in several for item in items[1:]}
    do_recur = 2 * len(later & {items[0] for items in lists}) >= len(later)
    are_alike = all(len(set(map(len, items))) == 1 and items == sorted(items) for items in several)
    return f"{excerpt(','.join(several[0]))} may be a list" if do_recur or are_alike else None
