"""Rewrites a text file as UTF-8 with one kind of line end."""

from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from sortyard_loaders import limits
from sortyard_loaders.errors import LoadError, UnclearFileError
from sortyard_loaders.reading.unpacking import CHUNK_SIZE, PlainFile
from sortyard_loaders.scratch import Scratch

# In order of preference: nearly any bytes are valid Windows-1252, and few are UTF-8 by chance.
_PLAUSIBLE_ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252"]
_SAMPLE_BYTES = 32 * 2**20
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
    is_guess = encoding is None and chosen == "cp1252"
    note = "Read as Windows-1252 text. If letters look wrong, use --encoding."
    return TextFile(path, file.label, last_line, has_quotes, (note,) if is_guess else ())


def _detect_encoding(file: PlainFile) -> str:
    import charset_normalizer

    with file.path.open("rb") as stream:
        sample = stream.read(_SAMPLE_BYTES)
    if len(sample) == _SAMPLE_BYTES:
        # End on a whole character, which a multiple of four before an ASCII byte does.
        sample = sample[: next((i for i in range(len(sample) - 4, 0, -4) if sample[i] < 128), 0)]
    # Tables of codes and symbols look like noise to the library, so none is refused for that.
    matches = charset_normalizer.from_bytes(
        sample, cp_isolation=_PLAUSIBLE_ENCODINGS, threshold=100, preemptive_behaviour=False
    )
    if not matches:
        cause = f"{file.label} is not UTF-8, UTF-16 or Windows-1252 text, a workbook or Parquet."
        raise UnclearFileError(cause, ENCODING_ADVICE)
    return min((match.encoding for match in matches), key=_PLAUSIBLE_ENCODINGS.index)
