"""A file's cells as text in a temporary table, which is what every format is read into."""

import csv
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from sortyard_loaders import limits
from sortyard_loaders.errors import LoadError
from sortyard_loaders.scratch import Scratch
from sortyard_loaders.sql import match_name, quote_text

ROWS_PER_FILE = 2**40


class Row(NamedTuple):
    number: int
    """The line on which it starts, or the row of the sheet, counted from 1."""
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells if cell.strip()]


@dataclass(frozen=True)
class Column:
    name: str
    text: str
    """SQL for the cell as text, null where it is empty."""
    stored: str | None = None
    """SQL for the typed value, where the format itself states the type."""
    has_stored_numbers: bool = False
    """Its fractions were numbers in the file, so that their decimal mark is a point."""
    has_only_strings: bool = False
    """The format tells "12" from 12, and these are the former."""


@dataclass(frozen=True)
class Grid:
    label: str
    rows: str
    """SQL for a relation that holds `position` (a row's number) and the cells, in file order."""
    columns: tuple[Column, ...]
    unit: str = "line"
    """What `position` counts."""
    delimiter: str | None = None
    short_rows: tuple[int, ...] = ()
    """The rows that have fewer fields than the header."""
    notes: tuple[str, ...] = ()
    places: Mapping[int, str] = field(default_factory=dict)
    """For many files, each one's name and unit, by `position // ROWS_PER_FILE`."""

    def at(self, position: int) -> str:
        number, row = divmod(position, ROWS_PER_FILE)
        return self.places.get(number, self.unit) + f" {row}"

    def place(self, position: int, column: Column) -> str:
        return f"{self.label}, {self.at(position)}, column {column.name!r}"

    def column(self, name: str, option: str) -> Column:
        columns = {column.name: column for column in self.columns}
        if found := match_name(name, columns):
            return columns[found]
        names = ", ".join(map(repr, columns))
        raise LoadError(f"{self.label} has no column {name!r} for {option}. It has {names}.")

    def where(self, condition: str) -> Grid:
        return replace(self, rows=f"(from {self.rows} where {condition})")

    def noting(self, *notes: str) -> Grid:
        return replace(self, notes=self.notes + notes)


def tidy_name(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip())


def named_columns(names: Sequence[str]) -> tuple[Column, ...]:
    return tuple(Column(tidy_name(name), f"c{i}") for i, name in enumerate(names))


def store_rows(scratch: Scratch, rows: Iterable[Row], width: int) -> str:
    """Store rows of exactly `width` cells. Gives SQL for `Grid.rows`."""
    path = scratch.new_file()
    # JSON can spell half of a surrogate pair, which UTF-8 cannot hold.
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL)
        writer.writerows((number, *cells) for number, cells in rows)
    # A parallel read must guess where a row starts, which line breaks inside cells can mislead.
    dialect = """delim=',', quote='"', escape='"', header=false, parallel=false"""
    return store_csv(scratch, path, width, dialect=dialect, is_numbered=True)


def store_csv(
    scratch: Scratch, path: Path, width: int, *, dialect: str, is_numbered: bool = False
) -> str:
    """Store a well-formed CSV file, with cells trimmed and in composed form. Gives the table."""
    first = ["position"] if is_numbered else []
    cells = [f"c{i}" for i in range(width)]
    types = dict.fromkeys(first, "bigint") | dict.fromkeys(cells, "varchar")
    values = [*first, *(f"nullif(nfc_normalize(trim({cell})), '') as {cell}" for cell in cells)]
    return scratch.new_table(f"""
        select {", ".join(values)}
        from read_csv(
            {quote_text(str(path))}, columns={types}, {dialect}, new_line='\\n',
            auto_detect=false, hive_partitioning=false, strict_mode=true,
            max_line_size={limits.MAX_ROW_BYTES}, buffer_size={2 * limits.MAX_ROW_BYTES}
        )
    """)
