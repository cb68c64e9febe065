"""Works out how a table holds its labels, for `sortyard add labels`, and asks where it cannot."""

import re

from sortyard import progress
from sortyard.declarations.source_tables import SourceTable
from sortyard.errors import CommandError

_SEPARATORS = "|;,"
_FLAGS = {"0", "1", "0.0", "1.0", "true", "false", "yes", "no", "y", "n", "x"}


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
