"""Reads JSON Lines, or one JSON array, of objects."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from sortyard_loaders import limits
from sortyard_loaders.errors import LoadError
from sortyard_loaders.reading.grid import Column, Grid, Row, named_columns, store_rows
from sortyard_loaders.reading.text import TextFile
from sortyard_loaders.scratch import Scratch


def read_json(scratch: Scratch, file: TextFile, *, is_array: bool) -> Grid:
    unit = "record" if is_array else "line"
    kinds: dict[str, set[str]] = defaultdict(set)
    for _, record in _records(file, unit):
        for key, value in record.items():
            kinds[key].add(_kind(value))
        limits.check_column_count(file.label, len(kinds))
    if not kinds:
        raise LoadError(f"{file.label} is empty.")
    rows = (
        Row(number, [_as_text(record.get(key)) for key in kinds])
        for number, record in _records(file, unit)
    )
    columns = tuple(map(_typed, named_columns(list(kinds)), kinds.values()))
    return Grid(file.label, store_rows(scratch, rows, len(kinds)), columns, unit, notes=file.notes)


def _records(file: TextFile, unit: str) -> Iterator[tuple[int, dict[str, object]]]:
    for number, value in _values(file, is_array=unit == "record"):
        if not isinstance(value, dict):
            raise LoadError(f"{file.label}, {unit} {number}: expected a JSON object.")
        yield number, value


def _values(file: TextFile, *, is_array: bool) -> Iterator[tuple[int, object]]:
    number = 0
    with file.open() as stream:
        try:
            if is_array:
                yield from enumerate(json.load(stream), start=1)
            for number, line in enumerate(stream, start=1):
                if line.strip():
                    yield number, json.loads(line)
        except (ValueError, RecursionError) as error:
            line_number = number or getattr(error, "lineno", 1)
            cause = getattr(error, "msg", error)
            raise LoadError(
                f"{file.label}, line {line_number}: not valid JSON ({cause}). "
                "Expected an object on each line, or one array of objects."
            ) from error


def _kind(value: object) -> str:
    if isinstance(value, list) and any(isinstance(item, list | dict) for item in value):
        return "dict"
    return type(value).__name__


def _as_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return json.dumps(value) if isinstance(value, bool) else str(value)


def _typed(column: Column, kinds: set[str]) -> Column:
    kinds = kinds - {"NoneType"}
    if kinds == {"list"}:
        return replace(column, stored=f"""from_json({column.text}, '["varchar"]')""")
    if kinds and kinds <= {"list", "dict"}:
        return replace(column, stored=f"cast({column.text} as json)")
    return replace(column, has_stored_numbers="float" in kinds, has_only_strings=kinds == {"str"})
