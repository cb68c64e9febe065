"""Works out how a text file separates and quotes its fields."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import dropwhile, islice
from typing import TYPE_CHECKING

from sortyard_loaders import limits
from sortyard_loaders.errors import UnclearFileError
from sortyard_loaders.options import ReadOptions
from sortyard_loaders.reading.grid import Row
from sortyard_loaders.reading.text import TextFile

if TYPE_CHECKING:
    from _csv import Reader

_DELIMITERS = "\t;,|"
# For a file of one column, whose commas are text: ASCII's own, unused, field separator.
_NO_DELIMITER = "\x1f"
_SAMPLE_LINES = 500
_QUOTED_FIELD = re.compile(r'"(?:[^"]|"")*"')


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str | None = '"'
    escape: str | None = None
    has_padding: bool = False
    """A space follows each delimiter."""
    skipped_lines: int = 0

    def split(self, lines: Iterable[str], *, strict: bool) -> Reader:
        csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_ROW_BYTES))
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quotechar=self.quote,
            escapechar=self.escape,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            skipinitialspace=self.has_padding,
            strict=strict,
        )


def read_rows(file: TextFile, dialect: Dialect) -> Iterator[Row]:
    """Every row that has something in it."""
    with file.open() as lines:
        reader = dialect.split(islice(lines, dialect.skipped_lines, None), strict=True)
        first = number = dialect.skipped_lines + 1
        try:
            for cells in reader:
                if "".join(cells).strip():
                    yield Row(number, cells)
                number = first + reader.line_num
        except csv.Error as error:
            raise UnclearFileError(
                f"{file.label}, line {number}: a quote opens a field and is not closed at its end.",
                "Use --quote none if quotes are ordinary text in this file, "
                "or --escape if a backslash comes before those inside a field.",
            ) from error


def find_dialect(file: TextFile, options: ReadOptions) -> Dialect:
    with file.open() as stream:
        lines = list(islice(stream, _SAMPLE_LINES))
    # Excel's way for a file to state its delimiter.
    stated = re.fullmatch(r'"?sep=(.)"?\1*\s*', lines[0] if lines else "", re.IGNORECASE)
    lines = lines[1:] if stated else lines
    quote = None if options.quote == "none" else options.quote or '"'
    given = "\t" if options.delimiter in ("tab", "\\t") else options.delimiter
    delimiter = given or (stated[1] if stated else _find_delimiter(lines, quote))
    dialect = Dialect(delimiter, quote, options.escape, skipped_lines=1 if stated else 0)
    if delimiter == "\t" and options.quote is None and _has_stray_quotes(file):
        return replace(dialect, quote=None)
    widest = max(_sample(dialect, lines)[:20], key=len, default=[])
    spaced = sum(cell.startswith(" ") for cell in widest[1:])
    return replace(dialect, has_padding=delimiter != " " and 2 * spaced >= len(widest) > 1)


def _sample(dialect: Dialect, lines: list[str]) -> list[list[str]]:
    try:
        return [cells for cells in dialect.split(lines, strict=False) if "".join(cells).strip()]
    except csv.Error:
        return []


def _find_delimiter(lines: list[str], quote: str | None) -> str:
    """The delimiter that splits the most rows, and into the same number of fields."""
    scores = {}
    for delimiter in _DELIMITERS.replace(quote or '"', ""):
        rows = _sample(Dialect(delimiter, quote, has_padding=True), lines)
        widths = [len(cells) for cells in rows]
        split_widths = Counter(width for width in widths if width > 1)
        if not split_widths:
            continue
        [(usual_width, usual_count)] = split_widths.most_common(1)
        below_title = list(dropwhile(lambda width: width == 1, widths))
        is_prose = widths[0] == 1 and usual_count <= max(1, len(below_title) / 2)
        if not is_prose:
            scores[delimiter] = ((split_widths.total() + usual_count) / len(widths), usual_width)
    return max(scores, key=lambda delimiter: scores[delimiter], default=_NO_DELIMITER)


def _has_stray_quotes(file: TextFile) -> bool:
    """Whether each line of a TSV is a whole row, though some field opens a quote and runs on.

    Most writers of TSV never quote, and taking such a quote at its word would merge rows.
    """
    if not file.has_quotes:
        return False
    widths, is_stray = set(), False
    with file.open() as lines:
        for line in filter(str.strip, dropwhile(lambda line: "\t" not in line, lines)):
            fields = line.rstrip("\n").split("\t")
            widths.add(len(fields))
            if len(widths) > 1:
                return False
            is_stray = is_stray or any(
                field.startswith('"') and not _QUOTED_FIELD.fullmatch(field) for field in fields
            )
    return is_stray
