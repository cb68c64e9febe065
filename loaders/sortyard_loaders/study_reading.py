"""Reads a study's file into the columns and types that its table declares."""

import re
import tarfile
from pathlib import Path

from sortyard_loaders.scratch import Scratch
from sortyard_loaders.sources import Reading
from sortyard_loaders.sql import quote_name, quote_text
from sortyard_loaders.study_tables import MOVIE_FILES, SQL_TYPES, StudyTable


def read_study_table(table: StudyTable, path: Path, scratch: Scratch) -> Reading:
    return _read(table, scratch, f"read_csv({quote_text(str(path))}, all_varchar=true)")


def read_movie_file(file_name: str, path: Path, scratch: Scratch) -> Reading:
    table = MOVIE_FILES[file_name]
    plain = scratch.new_file()
    with tarfile.open(path) as archive:
        member = archive.extractfile(f"MovieSummaries/{file_name}")
        assert member is not None
        plain.write_bytes(member.read())
    columns = {field.name: "varchar" for field in table.fields}
    dialect = "delim='\t', quote='', escape='', header=false, auto_detect=false"
    return _read(table, scratch, f"read_csv('{plain}', {dialect}, columns={columns})")


def read_absent(table: StudyTable, scratch: Scratch) -> Reading:
    nulls = ", ".join(f"cast(null as {SQL_TYPES[f.kind]}) as {f.name}" for f in table.fields)
    return Reading(f"select {nulls} where false")


def _read(table: StudyTable, scratch: Scratch, reader: str) -> Reading:
    cells = scratch.new_table(f"from {reader}")
    names = {
        re.sub(r"\W+", "_", row[0].lower()).strip("_"): quote_name(row[0])
        for row in scratch.fetch(f"describe {cells}")
    }
    values = [f"cast(rowid + 1 as integer) as {table.row_number}"] if table.row_number else []
    for field in table.fields:
        cell = next((names[n] for n in (field.name, *field.aliases) if n in names), "null")
        if field.kind in ("double", "year"):
            cell = f"nullif({cell}, 'NA')"
        values.append(f"cast({field.tidy.format(cell)} as {SQL_TYPES[field.kind]}) as {field.name}")
    return Reading(f"select {', '.join(values)} from {cells}")
