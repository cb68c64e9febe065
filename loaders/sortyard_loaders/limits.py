"""Limits that stop a runaway file. docs/loading.md states them."""

from sortyard_loaders.errors import LoadError

MAX_FILE_BYTES = 8 * 2**30
# A workbook is read into memory whole.
MAX_WORKBOOK_BYTES = 2 * 2**30
MAX_WORKBOOK_CELLS = 50_000_000
MAX_PARQUET_CELLS = 5_000_000_000
# Real tables shrink 3 to 30 times; a bomb shrinks about 1,000 times or more.
MAX_PACKING_RATIO = 200
ALWAYS_UNPACKED_BYTES = 64 * 2**20
MAX_ROW_BYTES = 16 * 2**20
MAX_COLUMNS = 5_000
MAX_FILES = 100_000


def check_unpacked_size(label: str, *, packed: int, unpacked: int, ceiling: int) -> None:
    limit = min(ceiling, max(ALWAYS_UNPACKED_BYTES, packed * MAX_PACKING_RATIO))
    if unpacked > limit:
        raise LoadError(
            f"{label} unpacks to more than {describe_size(limit)}. The limit is "
            f"{MAX_PACKING_RATIO} times the packed size, and {describe_size(ceiling)} at most."
        )


def check_cell_count(label: str, *, rows: int, columns: int, limit: int) -> None:
    if rows * columns > limit:
        raise LoadError(
            f"{label} spans {rows:,} rows and {columns:,} columns. The limit is {limit:,} cells."
        )


def check_column_count(label: str, count: int) -> None:
    if count > MAX_COLUMNS:
        raise LoadError(f"{label} has {count:,} columns. The limit is {MAX_COLUMNS:,}.")


def describe_size(size: int) -> str:
    return f"{size / 2**30:.3g} GiB" if size >= 2**30 else f"{size / 2**20:.4g} MiB"
