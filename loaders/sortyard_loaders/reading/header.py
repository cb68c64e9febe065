"""Finds the row that names the columns, below any title or export details."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise

from sortyard_loaders import limits
from sortyard_loaders.errors import LoadError, UnclearFileError, excerpt
from sortyard_loaders.options import ReadOptions
from sortyard_loaders.reading.grid import Row
from sortyard_loaders.reading.spellings import looks_like_value, typed_columns
from sortyard_loaders.reading.subheaders import count_subheaders, is_pair, joined_names

_SAMPLE_ROWS = 100
_MAX_TITLE_ROWS = 30
_PERIOD = re.compile(r".*\b(19|20)\d\d\b.*")


@dataclass(frozen=True)
class Header:
    names: list[str]
    last_row: int
    """The data starts after this row."""
    notes: tuple[str, ...] = ()


def find_header(label: str, unit: str, rows: Iterator[Row], options: ReadOptions) -> Header:
    header_row = options.header_row
    sample = list(islice(rows, _SAMPLE_ROWS + (header_row or 0)))
    if not sample:
        raise LoadError(f"{label} is empty.")
    if header_row == 0:
        header = Header([""] * max(len(row.cells) for row in sample), 0)
    elif header_row:
        names = next((row.cells for row in sample if row.number == header_row), None)
        if names is None:
            raise LoadError(f"{label} has nothing on {unit} {header_row}, the --header-row.")
        header = Header(names, header_row)
    else:
        header = _detect(label, unit, sample)
    limits.check_column_count(label, len(header.names))
    if options.data_row:
        if options.data_row <= header.last_row:
            raise LoadError(f"{label}: --data-row must lie below {unit} {header.last_row}.")
        return replace(header, last_row=options.data_row - 1)
    return header if header_row == 0 else _with_subheaders(label, unit, header, sample)


def describe_skipped(unit: str, rows: list[Row], reason: str) -> str:
    first, last = rows[0].number, rows[-1].number
    place = f"{unit} {first}" if first == last else f"{unit}s {first} to {last}"
    return f"Skipped {place}, {reason}: {excerpt(' '.join(rows[0].filled))}."


def _detect(label: str, unit: str, sample: list[Row]) -> Header:
    counts = sorted(len(row.filled) for row in sample)
    # Not quite the maximum, so that a few rows with stray delimiters do not set the standard.
    full = counts[-1 - len(counts) // 20]
    first_full = next(i for i, row in enumerate(sample) if len(row.filled) >= full)
    index = next(
        (
            i
            for i in range(min(len(sample) - 1, _MAX_TITLE_ROWS))
            if not _is_title(sample[i], full, sample[i : first_full + 1])
        ),
        min(first_full, _MAX_TITLE_ROWS),
    )
    widest, rest = sample[first_full], sample[first_full + 1 :]
    pairs = (
        i
        for i in range(min(index + 1, len(sample) - 1))
        if is_pair(sample[i], sample[i + 1], sample[i + 2 :])
    )
    if (upper := next(pairs, None)) is not None:
        index = upper
    elif index < first_full <= _MAX_TITLE_ROWS and _heads_values(widest, rest):
        index = first_full
    row = sample[index]
    if _is_data(row):
        raise UnclearFileError(
            f"{label}, {unit} {row.number}: expected column names, but found values: "
            f"{excerpt(', '.join(row.filled))}.",
            f"Use --header-row with the {unit} that names the columns, or 0 if none does.",
        )
    notes = [describe_skipped(unit, sample[:index], "above the header")] if index else []
    return Header(row.cells, row.number, tuple(notes))


def _with_subheaders(label: str, unit: str, header: Header, sample: list[Row]) -> Header:
    top = Row(header.last_row, header.names)
    below = [row for row in sample if row.number > top.number]
    if below and is_pair(top, below[0], below[1:]):
        note = f"Took the column names from {unit}s {top.number} and {below[0].number}."
        header = Header(joined_names(top, below[0]), below[0].number, (*header.notes, note))
        del below[0]
    if skipped := below[: count_subheaders(label, unit, top, below)]:
        note = describe_skipped(unit, skipped, "as units or more of the header")
        return Header(header.names, skipped[-1].number, (*header.notes, note))
    return header


def _heads_values(row: Row, below: list[Row]) -> bool:
    """Whether a row has a word over each column of numbers or dates."""
    typed = typed_columns([other.cells for other in below])
    words = [cell.strip() for i, cell in enumerate(row.cells) if i in typed]
    return bool(words) and all(words) and not _is_data(row)


def _is_title(row: Row, full: int, down_to_full_row: list[Row]) -> bool:
    filled = row.filled
    # Export details, as in "Exported:, 2024-01-31", are as full as a table of two columns.
    if len(filled) == 2 and filled[0].endswith(":") and not filled[1].endswith(":"):
        return True
    if len(filled) >= full:
        return False
    # pandas and R leave the first name blank, above the row labels.
    if len(filled) == full - 1 == len(row.cells) - 1 and not row.cells[0].strip():
        return False
    is_set_apart = any(b.number > a.number + 1 for a, b in pairwise(down_to_full_row[:5]))
    return 2 * len(filled) <= full or is_set_apart or filled[0].startswith("#") or _is_data(row)


def _is_data(row: Row) -> bool:
    values = [cell for cell in row.filled if looks_like_value(cell)]
    if not values:
        return False
    # Years, dates and 1, 2, 3 do name columns, after a first column of labels.
    if looks_like_value(row.cells[0].strip()):
        return True
    counts_up = len(values) > 1 and any(
        values == [str(start + i) for i in range(len(values))] for start in (0, 1)
    )
    return not counts_up and not all(_PERIOD.fullmatch(value) for value in values)
