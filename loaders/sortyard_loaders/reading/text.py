"""Rewrites a text file as UTF-8 with one kind of line end."""

from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from sortyard_loaders import limits
from sortyard_loaders.errors import LoadError, UnclearFileError
from sortyard_loaders.reading.unpacking import CHUNK_SIZE, PlainFile
from sortyard_loaders.scratch import Scratch

_SAMPLE_BYTES = 200_000
ENCODING_ADVICE = "Name its encoding with --encoding, such as cp1252, cp1250 or utf-16-le."


@dataclass(frozen=True)
class TextFile:
    path: Path
    label: str
    line_count: int
    """Up to the last line that is not empty."""
    has_quotes: bool
    notes: tuple[str, ...]

    def open(self) -> TextIO:
        return self.path.open(encoding="utf-8", newline="\n")


def decode(scratch: Scratch, file: PlainFile, encoding: str | None) -> TextFile:
    chosen = encoding or _detect_encoding(file)
    path = scratch.new_file()
    line_ends = last_line = line_length = 0
    has_quotes = False
    try:
        with file.path.open(encoding=chosen) as source, path.open("wb") as target:
            chunk = source.read(CHUNK_SIZE).removeprefix("\ufeff").encode()
            while chunk:
                target.write(chunk)
                has_quotes = has_quotes or b'"' in chunk
                line_length += chunk.find(b"\n") if b"\n" in chunk else len(chunk)
                if line_length > limits.MAX_ROW_BYTES:
                    limit = limits.describe_size(limits.MAX_ROW_BYTES)
                    raise LoadError(
                        f"{file.label}, line {line_ends + 1}: longer than the limit of {limit}."
                    )
                if b"\n" in chunk:
                    line_length = len(chunk) - chunk.rfind(b"\n") - 1
                line_ends += chunk.count(b"\n")
                if content := chunk.rstrip(b"\n"):
                    last_line = line_ends + 1 - (len(chunk) - len(content))
                chunk = source.read(CHUNK_SIZE).encode()
    except UnicodeError as error:
        cause = f"{file.label} is not {chosen} text throughout."
        raise UnclearFileError(cause, ENCODING_ADVICE) from error
    is_guess = encoding is None and not chosen.lower().startswith("utf")
    note = f"Read as {chosen} text. If letters look wrong, use --encoding."
    return TextFile(path, file.label, last_line, has_quotes, (note,) if is_guess else ())


def _detect_encoding(file: PlainFile) -> str:
    import chardet

    # ASCII lines are alike in every encoding, and would outweigh the few that tell them apart.
    sample = b""
    with file.path.open("rb") as stream:
        while len(sample) < _SAMPLE_BYTES and (chunk := stream.read(_SAMPLE_BYTES)):
            chunk += stream.readline(limits.MAX_ROW_BYTES)
            if not chunk.isascii():
                lines = chunk.splitlines(keepends=True)
                sample += b"".join(line for line in lines if not line.isascii())
    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(sample, encoding_era=era, prefer_superset=True)
    if found["encoding"] is None or round(found["confidence"], 3) == 0:
        cause = f"{file.label} is not a workbook, Parquet, or text that shows its encoding."
        raise UnclearFileError(cause, ENCODING_ADVICE)
    return found["encoding"]
