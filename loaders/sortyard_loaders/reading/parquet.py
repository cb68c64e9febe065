"""Reads Parquet, whose columns keep the types that the file states."""

import shutil

import duckdb

from sortyard_loaders import limits
from sortyard_loaders.errors import LoadError
from sortyard_loaders.reading.grid import Column, Grid, tidy_name
from sortyard_loaders.reading.unpacking import PlainFile
from sortyard_loaders.scratch import Scratch
from sortyard_loaders.sql import quote_text


def read_parquet(scratch: Scratch, file: PlainFile) -> Grid:
    # DuckDB takes `*`, `?` and `[` in a path as a pattern, so it gets a copy with a plain name.
    path = quote_text(str(shutil.copyfile(file.path, scratch.new_file())))
    content = f"read_parquet({path}, hive_partitioning=false)"
    try:
        names = [name for name, *_ in scratch.fetch(f"describe from {content}")]
    except duckdb.Error as error:
        raise LoadError(f"{file.label} is cut short or damaged: it has no valid end.") from error
    [(size, row_count)] = scratch.fetch(f"""
        select
            (select coalesce(sum(total_uncompressed_size), 0) from parquet_metadata({path})),
            (select num_rows from parquet_file_metadata({path}))
    """)
    limits.check_unpacked_size(
        file.label, packed=file.packed_size, unpacked=size, ceiling=limits.MAX_FILE_BYTES
    )
    limits.check_column_count(file.label, len(names))
    limits.check_cell_count(
        file.label, rows=row_count, columns=len(names), limit=limits.MAX_PARQUET_CELLS
    )
    cells = [f"c{i}" for i in range(len(names))]
    table = scratch.new_table(f"from {content} as content({', '.join(cells)})")
    columns = tuple(
        Column(tidy_name(name), f"cast({cell} as varchar)", stored=cell, has_stored_numbers=True)
        for name, cell in zip(names, cells, strict=True)
    )
    return Grid(file.label, f"(select rowid + 1 as position, * from {table})", columns, "row")
