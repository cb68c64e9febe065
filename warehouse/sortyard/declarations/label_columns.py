"""Works out how a table holds its labels, for `sortyard add labels`, and asks where it cannot."""

import re
from typing import Any

from sortyard import progress
from sortyard.declarations.source_tables import SourceTable
from sortyard.errors import CommandError
from sortyard_loaders.sql import quote_name

_SEPARATORS = "|;,"
_SET = {"1", "1.0", "true", "yes", "y", "x"}
_FLAGS = _SET | {"0", "0.0", "false", "no", "n"}
_UNLABELLED = {"", "null", "nan", "n/a"}


def read_labels(
    table: SourceTable, given: list[str], separator: str | None
) -> tuple[list[str], dict[str, str | None]]:
    """The columns, and the keys of a declaration that say how to read them."""
    named = [column for names in given for column in table.columns(names)]
    columns = list(dict.fromkeys(alike for name in named for alike in _with_repeats(table, name)))
    if added := [column for column in columns if column not in named]:
        progress.note(f"The header repeats, so these hold labels too: {', '.join(added)}.")
    values = [value for column in columns for value in table.samples.get(column, [])]
    if separator:
        return columns, {"separator": {"none": None, "space": " "}.get(separator, separator)}
    if len(columns) > 1 and any(flags := [_holds_flags(table, column) for column in columns]):
        if not all(flags):
            raise CommandError(
                f"{columns[flags.index(True)]} holds 0 or 1, and {columns[flags.index(False)]} "
                "does not. Name either a column for each label, or columns of labels."
            )
        return columns, {"label_format": "flags"}
    if values and all(value.startswith(("[", "{")) or value in ("null", "nan") for value in values):
        return columns, {"label_format": "json"}
    _refuse_unsplit(columns[0], values)
    return columns, {}


def has_one_each(table: SourceTable, columns: list[str], reading: dict[str, str | None]) -> bool:
    """Whether every labelled row of the whole table has exactly one label."""

    def count(cell: Any) -> int | None:
        if cell is None or (text := str(cell).strip().lower()) in _UNLABELLED:
            return None
        if reading.get("label_format") == "flags":
            return text in _SET
        if isinstance(cell, list | dict):
            return len(cell)
        if reading.get("label_format") == "json":
            quoted = len(re.findall(r"""'[^']*'|"[^"]*\"""", text)) // (1 + text.startswith("{"))
            return quoted or len(re.findall(r"[^\[\]{},\s][^,]*", text))
        return len({part.strip() for part in text.split(reading.get("separator") or "\0")} - {""})

    rows = table.rows.project(", ".join(map(quote_name, columns))).distinct().fetchall()
    counts = [[n for n in map(count, row) if n is not None] for row in rows]
    return {sum(row) for row in counts if row} == {1}


def _with_repeats(table: SourceTable, name: str) -> list[str]:
    """Jira writes a column `Labels` for each label of an issue, which load as `Labels_2` and on."""
    return [column for column in table.types if re.fullmatch(rf"{re.escape(name)}(_\d+)?", column)]


def _holds_flags(table: SourceTable, column: str) -> bool:
    values = {value.lower() for value in table.samples.get(column, [])}
    return bool(values) and values <= _FLAGS


def _refuse_unsplit(column: str, values: list[str]) -> None:
    """`a|b` taken as one label would train a wrong model in silence."""
    marks = {f"'{mark}'": mark for mark in _SEPARATORS}
    if _look_like_tags(column, set(values)):
        marks["space"] = " "
    for option, mark in marks.items():
        if example := next((value for value in values if mark in value), None):
            raise CommandError(
                f"{column} holds values such as {example[:60]!r}. Add --separator {option} if that "
                "is several labels, or --separator none if it is one."
            )


def _look_like_tags(column: str, values: set[str]) -> bool:
    """Tags recur alone and in other company. The words of `Card not arrived` seldom do."""
    several = [value.split() for value in values if " " in value]
    words = {word for value in values for word in value.split()}
    return (
        len(words) < len(values)
        or 2 * sum(any(word in values for word in tags) for tags in several) > len(several)
        or any("_" in word for tags in several for word in tags)
        or ("tag" in column.lower() and all(value == value.lower() for value in values))
    )
