"""Keeps the cells of many files in one table, so that each file is read once.

They are kept as text, because the next file can change a column's type or the reading of its
dates, and a file that goes can bring back the earlier version of a row.
"""

import hashlib
import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from sortyard_loaders import limits
from sortyard_loaders.errors import LoadError
from sortyard_loaders.options import ReadOptions
from sortyard_loaders.reading.grid import ROWS_PER_FILE, Column, Grid
from sortyard_loaders.reading.reader import read_grid
from sortyard_loaders.scratch import Scratch, open_scratch
from sortyard_loaders.sources import LOADER_VERSION, file_checksum, reporting_unreadable
from sortyard_loaders.sql import quote_name, quote_text

# What systems, spreadsheets and people leave beside their exports.
_CLUTTER = re.compile(
    r"(\.|~\$|__MACOSX|_SUCCESS|readme|licen[sc]e).*|thumbs\.db|desktop\.ini", re.I
)

Layout = dict[str, Any]
"""What a file's grid says beside its cells."""


def names_many(path: Path) -> bool:
    return path.is_dir() or (not path.exists() and bool(set("*?[") & set(str(path))))


def forget(connection: duckdb.DuckDBPyConnection, name: str) -> None:
    for kind in "cells", "files":
        connection.execute(f"drop table if exists {_table(kind, name)}")


@dataclass(frozen=True)
class Folder:
    path: Path
    name: str
    options: ReadOptions
    base: Path
    files: dict[str, str]
    """The version of each file, by its path from `base`, in the order of the names."""

    @staticmethod
    def find(path: Path, name: str, options: ReadOptions) -> Folder:
        base = next(folder for folder in (path, *path.parents) if folder.is_dir())
        pattern = "**/*" if base == path else str(path.relative_to(base))
        found = (match.relative_to(base) for match in base.glob(pattern) if not match.is_dir())
        names = [file.as_posix() for file in found if not any(map(_CLUTTER.fullmatch, file.parts))]
        if not names:
            raise LoadError(f"{path} {'holds' if base == path else 'matches'} no file.")
        if len(names) > limits.MAX_FILES:
            raise LoadError(f"{path} has {len(names):,} files. The limit is {limits.MAX_FILES:,}.")
        recipe = f"{LOADER_VERSION} {options}"
        versions = {
            file: _digest(file_checksum(base / file) + recipe)
            for file in sorted(names, key=_with_numbers_in_order)
        }
        return Folder(path, name, options, base, versions)

    @property
    def checksum(self) -> str:
        return _digest(json.dumps(self.files))

    def read(self, scratch: Scratch) -> Grid:
        connection, files = scratch.connection, _table("files", self.name)
        connection.execute(f"""
            create schema if not exists raw;
            create table if not exists {self._cells} (position bigint, source_file varchar);
            create table if not exists {files} (
                source_file varchar, version varchar, layout varchar, written varchar
            )
        """)
        layouts = {
            file: json.loads(layout)
            for file, version, layout in scratch.fetch(f"select * exclude (written) from {files}")
            if self.files.get(file) == version
        }
        # A file counts as read only once its record is in, so an interruption leaves no half.
        kept = f"(select unnest([{', '.join(map(quote_text, layouts))}]::varchar[]))"
        connection.execute(f"""
            delete from {files} where source_file not in {kept};
            delete from {self._cells} where source_file not in {kept}
        """)
        last = max((layout["number"] for layout in layouts.values()), default=0)
        new = [file for file in self.files if file not in layouts]
        notes = defaultdict(list)
        for number, file in enumerate(new, start=last + 1):
            layouts[file], said = self._store(connection, file, number)
            record = ", ".join(map(quote_text, (file, self.files[file], json.dumps(layouts[file]))))
            connection.execute(f"insert into {files} values ({record}, null)")
            for note in said:
                notes[re.sub(r" [\d,]+|:.*", "", note)].append(f"{file}: {note}")
        summary = [
            first + (f" Likewise in {len(more):,} more." if more else "")
            for first, *more in notes.values()
        ]
        count = f"Read the files that are new or changed: {len(new):,} of {len(self.files):,}."
        return self._grid({file: layouts[file] for file in self.files}).noting(count, *summary)

    def writing(self, scratch: Scratch, grid: Grid, values: str) -> str:
        """SQL that rewrites the rows of the files which now give other rows or other types."""
        table, files = quote_name("raw", self.name), _table("files", self.name)
        reading = _digest(values)
        states = scratch.new_table(f"""
            select source_file, '{reading} ' || sum(hash(position)) as written
            from {grid.rows} group by source_file
        """)
        current = f"(select source_file from {files} join {states} using (source_file, written))"
        rows = f"select {values} from {grid.rows}"
        name = quote_text(self.name)
        exists = f"from duckdb_tables() where schema_name = 'raw' and table_name = {name}"
        if scratch.fetch(f"from {current} where exists ({exists}) limit 1"):
            change = f"""
                delete from {table} where {quote_name(grid.columns[-1].name)} not in {current};
                insert into {table} {rows} where source_file not in {current}
            """
        else:
            change = f"create or replace table {table} as {rows}"
        return f"""
            {change};
            update {files} as known
            set written = (select written from {states} where source_file = known.source_file)
        """

    @property
    def _cells(self) -> str:
        return _table("cells", self.name)

    def _store(
        self, connection: duckdb.DuckDBPyConnection, file: str, number: int
    ) -> tuple[Layout, tuple[str, ...]]:
        with open_scratch(connection) as scratch:
            with reporting_unreadable(self.base / file):
                grid = read_grid(scratch, self.base / file, self.options)
            values = [column.stored or column.text for column in grid.columns]
            facts = ", ".join(f"(count({v}) > 0, typeof(any_value({v})))" for v in values)
            [found] = scratch.fetch(f"select {facts} from {grid.rows}")
            cells = [_cell(column.name) for column in grid.columns]
            known = {name for name, *_ in scratch.fetch(f"describe {self._cells}")}
            for cell in cells:
                if cell not in known:
                    connection.execute(f"alter table {self._cells} add column {cell} varchar")
            connection.execute(f"""
                insert into {self._cells} (position, source_file, {", ".join(cells)})
                select position + {number * ROWS_PER_FILE}, {quote_text(file)}, {", ".join(values)}
                from {grid.rows}
            """)
        columns = {
            column.name: is_filled
            and [column.stored and kind, column.has_stored_numbers, column.has_only_strings]
            for column, (is_filled, kind) in zip(grid.columns, found, strict=True)
        }
        layout = {"number": number, "unit": grid.unit, "delimiter": grid.delimiter}
        return layout | {"columns": columns}, grid.notes

    def _grid(self, layouts: dict[str, Layout]) -> Grid:
        names: dict[str, str] = {}
        facts: dict[str, list[Any]] = defaultdict(list)
        for layout in layouts.values():
            for name, fact in layout["columns"].items():
                names.setdefault(name.lower(), name)
                facts[name.lower()].append(fact)
        limits.check_column_count(str(self.path), len(names))
        self._refuse_strangers(layouts)
        columns = [_column(name, list(filter(None, facts[key]))) for key, name in names.items()]
        own_name = "source_file"
        while own_name in names:
            own_name += "_2"
        delimiters = {layout["delimiter"] for layout in layouts.values()}
        return Grid(
            str(self.path),
            self._cells,
            (*columns, Column(own_name, "source_file", stored="source_file")),
            delimiter=delimiters.pop() if len(delimiters) == 1 else None,
            places={one["number"]: f"{file}, {one['unit']}" for file, one in layouts.items()},
        ).noting(
            *(
                f"Column {name!r} is in {len(facts[key]):,} of the files, and null for the others."
                for key, name in names.items()
                if len(facts[key]) < len(layouts)
            )
        )

    def _refuse_strangers(self, layouts: dict[str, Layout]) -> None:
        """Another kind of export in the folder would add rows that are nearly all null."""
        names = {file: frozenset(map(str.lower, one["columns"])) for file, one in layouts.items()}
        [(usual, _)] = Counter(names.values()).most_common(1)
        for file, own in names.items():
            if 2 * len(own & usual) <= min(len(own), len(usual)) - 1:
                raise LoadError(
                    f"{self.base / file} has other columns than the rest: "
                    f"{', '.join(list(layouts[file]['columns'])[:10])}. Move it away, or choose "
                    "the files with a pattern such as 'tickets_*.csv'."
                )


def _column(name: str, facts: list[list[Any]]) -> Column:
    """From what each file that fills the column says about it."""
    kinds, numbers, strings = zip(*facts, strict=True) if facts else ((None,), (), (False,))
    stored = f"cast({_cell(name)} as {kinds[0]})" if kinds[0] and len(set(kinds)) == 1 else None
    return Column(name, _cell(name), stored, bool(numbers) and all(numbers), all(strings))


def _table(kind: str, name: str) -> str:
    return quote_name("raw", f"sortyard_{kind}_{name}")


def _cell(name: str) -> str:
    return f"c_{_digest(name.lower())[:16]}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _with_numbers_in_order(name: str) -> tuple[str, str]:
    """So that `export.csv`, `export (2).csv` and `export (10).csv` come in that order."""
    stem = re.sub(r"(\.[a-z]\w*)+$", "", name.lower())
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), stem), name
