"""What a user can say about a file that does not explain itself."""

import codecs
import json
from dataclasses import asdict, dataclass

from sortyard_loaders.errors import LoadError


@dataclass(frozen=True)
class ReadOptions:
    """Each field is worked out from the file when it is left unset."""

    sheet: str | None = None
    """The sheet of a workbook, by name."""
    member: str | None = None
    """The file to read from an archive that holds several."""
    delimiter: str | None = None
    """The one character between fields, or `tab`."""
    quote: str | None = None
    """The one character around fields, or `none` if quotes are ordinary text."""
    escape: str | None = None
    """The character before a quote inside quotes, in a file that does not double it."""
    encoding: str | None = None
    """The text encoding, such as `cp1250`."""
    header_row: int | None = None
    """The line or row, counted from 1, that names the columns; 0 if none does."""
    data_row: int | None = None
    """The first line or row of data, where others stand between it and the header."""
    footer_rows: int | None = None
    """How many rows at the end are not data; 0 keeps them all."""
    decimal: str | None = None
    """The decimal mark: `.` or `,`."""
    date_order: str | None = None
    """How to read 01/02/2024: `dmy` or `mdy`."""
    text_columns: tuple[str, ...] = ()
    """Columns that stay text whatever they hold."""
    number_columns: tuple[str, ...] = ()
    """Columns that are numbers, although they could be lists or versions."""
    key: tuple[str, ...] = ()
    """Of the rows that agree in these columns, only the latest is kept."""
    latest_by: str | None = None
    """The column that tells which row is the latest. Without it, the order of the files does."""

    def __post_init__(self) -> None:
        # YAML hands back a list, or one name.
        for field in "text_columns", "number_columns", "key":
            names = getattr(self, field)
            object.__setattr__(self, field, (names,) if isinstance(names, str) else tuple(names))
        if self.latest_by and not self.key:
            raise LoadError("--latest-by needs --key, to say which rows are versions of one.")
        if self.data_row is not None and self.data_row <= (self.header_row or 0):
            raise LoadError(f"--data-row must lie below the header, and {self.data_row} does not.")
        if self.delimiter not in (None, "tab", "\\t") and not _is_mark(self.delimiter):
            raise LoadError(f"--delimiter takes one character or 'tab', not {self.delimiter!r}.")
        if self.quote not in (None, "none") and not _is_mark(self.quote):
            raise LoadError(f"--quote takes one character or 'none', not {self.quote!r}.")
        if self.escape is not None and not _is_mark(self.escape):
            raise LoadError(f"--escape takes one character, not {self.escape!r}.")
        marks = [mark for mark in (self.delimiter, self.quote or '"', self.escape) if mark]
        if len(set(marks)) < len(marks):
            raise LoadError("--delimiter, --quote and --escape must be different characters.")
        if self.decimal not in (None, ".", ","):
            raise LoadError(f"--decimal takes '.' or ',', not {self.decimal!r}.")
        if self.date_order not in (None, "dmy", "mdy"):
            raise LoadError(f"--date-order takes 'dmy' or 'mdy', not {self.date_order!r}.")
        for option, count in ("--header-row", self.header_row), ("--footer-rows", self.footer_rows):
            if count is not None and count < 0:
                raise LoadError(f"{option} takes a number from 0 up, not {count}.")
        try:
            codecs.encode("", self.encoding or "utf-8").decode(self.encoding or "utf-8")
        except LookupError, TypeError, AttributeError:
            raise LoadError(f"--encoding {self.encoding!r} is not a known encoding.") from None

    @property
    def given(self) -> dict[str, object]:
        return {key: value for key, value in asdict(self).items() if value not in (None, ())}

    def __str__(self) -> str:
        return f"Options: {json.dumps(self.given)}"


def _is_mark(text: str | None) -> bool:
    return text is not None and len(text) == 1 and text not in "\r\n"
