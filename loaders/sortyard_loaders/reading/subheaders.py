"""Recognises the rows between a header and its data: questions, answer options and units."""

import re
from itertools import zip_longest

from sortyard_loaders.errors import UnclearFileError, excerpt
from sortyard_loaders.reading.grid import Row
from sortyard_loaders.reading.spellings import MISSING_MARKS, looks_like_value, typed_columns

_MOST_ROWS = 3
_FEWEST_DATA_ROWS = 2
_LONGEST_UNIT = 12
# What SurveyMonkey writes under a question that has one column.
_PLACEHOLDERS = {"response", "open-ended response"}
_QUALTRICS_ID = '{"ImportId"'
_BRACKETED = re.compile(r"\(.*\)|\[.*\]")


def is_pair(upper: Row, lower: Row, below: list[Row]) -> bool:
    """Whether two rows name the columns together, as a question and the options below it do."""
    columns = _side_by_side(upper, lower)
    if len(upper.filled) < 2 or not columns[0][0] or columns[0][1] or not below:
        return False
    is_named = [bool(top or bottom) for top, bottom in columns]
    return (
        any(bottom.lower() in _PLACEHOLDERS or (bottom and not top) for top, bottom in columns)
        and not any(looks_like_value(top) for top, _ in columns)
        and all(row.cells[0].strip() for row in below)
        and all(
            i < len(is_named) and is_named[i]
            for i, cell in enumerate(below[0].cells)
            if cell.strip()
        )
    )


def joined_names(upper: Row, lower: Row) -> list[str]:
    names, group = [], ""
    for top, bottom in _side_by_side(upper, lower):
        group = top or group
        is_option = bottom and bottom.lower() not in _PLACEHOLDERS and bottom != top
        names.append(f"{group} - {bottom}" if is_option else top)
    return names


def count_subheaders(label: str, unit: str, header: Row, below: list[Row]) -> int:
    """How many of the rows below a header are not yet data."""
    first = below[:_MOST_ROWS]
    for count, row in enumerate(first, start=1):
        if all(cell.startswith(_QUALTRICS_ID) for cell in row.filled):
            return count
    for count in range(1, min(_MOST_ROWS, len(below) - _FEWEST_DATA_ROWS) + 1):
        typed = typed_columns([row.cells for row in below[count:]], share=1)
        if all(_has_only_words(row, typed) for row in first[:count]):
            for row in first[:count]:
                if not _is_units(row, typed) and not _restates(row, header):
                    raise UnclearFileError(
                        f"{label}, {unit} {row.number}: words stand where the rows below have "
                        f"numbers or dates: {excerpt(', '.join(row.filled))}.",
                        f"Use --data-row {below[count].number} if that is more of the header, "
                        f"or --data-row {first[0].number} if it is data.",
                    )
            return count
    return 0


def _side_by_side(upper: Row, lower: Row) -> list[tuple[str, str]]:
    return [(a.strip(), b.strip()) for a, b in zip_longest(upper.cells, lower.cells, fillvalue="")]


def _said(row: Row) -> dict[int, str]:
    cells = enumerate(cell.strip() for cell in row.cells)
    return {i: cell for i, cell in cells if cell and cell.lower() not in MISSING_MARKS}


def _has_only_words(row: Row, typed: set[int]) -> bool:
    cells = [cell for i, cell in _said(row).items() if i in typed]
    return bool(cells) and not any(cell[0].isdigit() or looks_like_value(cell) for cell in cells)


def _is_units(row: Row, typed: set[int]) -> bool:
    return all(
        _BRACKETED.fullmatch(cell) or (i in typed and len(cell) <= _LONGEST_UNIT)
        for i, cell in _said(row).items()
    )


def _restates(row: Row, header: Row) -> bool:
    """As `Start Date` does under `StartDate`."""
    plain = [
        [re.sub(r"[\W_]", "", cell).lower() for cell in pair] for pair in _side_by_side(header, row)
    ]
    return sum(top == bottom != "" for top, bottom in plain) >= 2
