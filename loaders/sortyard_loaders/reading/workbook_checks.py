"""Looks into a zipped workbook for what calamine would choke on, or pass over in silence."""

import re
import zipfile
from collections.abc import Iterator
from functools import reduce

from sortyard_loaders import limits
from sortyard_loaders.reading.unpacking import CHUNK_SIZE, PlainFile, reporting_damage

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]{0,99}?\br="([A-Z]{1,3})(\d{1,9})"[^>/]{0,99}>')
# A formula whose result is empty text has the type "str".
_UNCALCULATED = re.compile(rb'<c (?![^>]{0,99}t="str")[^>]{0,99}><f>[^<]*</f>(<v ?/>|<v></v>)?</c>')
_OVERLAP_BYTES = 1_000


def inspect_workbook(file: PlainFile) -> tuple[str, ...]:
    """Refuse a workbook that is beyond the limits. Gives notes for the user."""
    if not file.start().startswith(b"PK"):
        return ()
    has_uncalculated = False
    with reporting_damage(file.label), zipfile.ZipFile(file.path) as archive:
        limits.check_unpacked_size(
            file.label,
            packed=file.packed_size,
            unpacked=sum(entry.file_size for entry in archive.infolist()),
            ceiling=limits.MAX_WORKBOOK_BYTES,
        )
        # Reading each part also proves that it is no larger than it claims.
        for entry in archive.infolist():
            rows = columns = 0
            for chunk in _chunks(archive, entry):
                has_uncalculated = has_uncalculated or bool(_UNCALCULATED.search(chunk))
                if references := _FILLED_CELL.findall(chunk):
                    letters, numbers = zip(*references, strict=True)
                    rows = max(rows, *map(int, set(numbers)))
                    columns = max(columns, *map(_column_number, set(letters)))
            # One stray cell far out makes calamine allocate every cell up to it.
            limits.check_cell_count(
                file.label, rows=rows, columns=columns, limit=limits.MAX_WORKBOOK_CELLS
            )
    note = "Some formulas have no saved result, and are null. Save the file from a spreadsheet."
    return (note,) if has_uncalculated else ()


def _chunks(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    with archive.open(entry) as part:
        chunk = b""
        while more := part.read(CHUNK_SIZE):
            chunk = chunk[-_OVERLAP_BYTES:] + more
            yield chunk


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)
