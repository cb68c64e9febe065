"""Takes a file out of its compression and archives, within the size limits."""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any, BinaryIO

from sortyard_loaders import limits
from sortyard_loaders.errors import LoadError, UnclearFileError
from sortyard_loaders.scratch import Scratch

CHUNK_SIZE = 2**20
_MAX_LAYERS = 3
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)


@dataclass(frozen=True)
class PlainFile:
    path: Path
    label: str
    """How messages name it: the user's path, and the member if that is an archive."""
    packed_size: int

    def start(self) -> bytes:
        with self.path.open("rb") as file:
            return file.read(512)


def _open_zstandard(packed: BinaryIO) -> Any:
    import pyarrow

    return pyarrow.input_stream(packed, compression="zstd")


_COMPRESSIONS: dict[bytes, Callable[[BinaryIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd": _open_zstandard,
}


def unpack(scratch: Scratch, path: Path, member: str | None) -> PlainFile:
    """Go by the content, not the name: browsers unpack a download and leave it named `.gz`."""
    file = PlainFile(path, str(path), path.stat().st_size)
    for _ in range(_MAX_LAYERS + 1):
        with reporting_damage(file.label), file.path.open("rb") as packed:
            inner = _unpack_layer(scratch, file, packed, member)
        if inner is None:
            return file
        file = inner
    raise LoadError(f"{path} is packed more than {_MAX_LAYERS} layers deep.")


@contextmanager
def reporting_damage(label: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        # The decompressors raise OSError too, but only the system gives it a number.
        if isinstance(error, OSError) and error.errno:
            raise
        raise LoadError(f"{label} is cut short or damaged: {error}.") from error
    except RuntimeError as error:  # zipfile, for a password or a rare compression method
        raise LoadError(f"{label} cannot be unpacked: {error}.") from error


def _unpack_layer(
    scratch: Scratch, file: PlainFile, packed: BinaryIO, member: str | None
) -> PlainFile | None:
    def extract(stream: IO[bytes], label: str) -> PlainFile:
        path, size = scratch.new_file(), file.path.stat().st_size
        with stream, path.open("wb") as target:
            while chunk := stream.read(CHUNK_SIZE):
                target.write(chunk)
                # Measured against the share read so far, which stops a bomb at its start.
                limits.check_unpacked_size(
                    label,
                    packed=file.packed_size * packed.tell() // size,
                    unpacked=target.tell(),
                    ceiling=limits.MAX_FILE_BYTES,
                )
        return PlainFile(path, label, file.packed_size)

    start = file.start()
    for magic, open_compressed in _COMPRESSIONS.items():
        if re.match(magic, start):
            return extract(open_compressed(packed), file.label)
    if start[257:263] in (b"ustar\0", b"ustar "):
        with tarfile.open(fileobj=packed, mode="r:") as tar:
            name = _choose(file.label, [entry.name for entry in tar if entry.isfile()], member)
            stream = tar.extractfile(name)
            assert stream is not None
            return extract(stream, f"{file.label} ({name})")
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        with zipfile.ZipFile(packed) as archive:
            names = [name for name in archive.namelist() if not name.endswith("/")]
            if not {"[Content_Types].xml", "mimetype"} & set(names):  # These mark a workbook.
                name = _choose(file.label, names, member)
                return extract(archive.open(name), f"{file.label} ({name})")
    return None


def _choose(label: str, names: list[str], member: str | None) -> str:
    # macOS adds hidden files to every archive that it makes.
    names = [name for name in names if not PurePosixPath(name).name.startswith(".")]
    listing = ", ".join(names[:10]) + (", ..." if len(names) > 10 else "") or "nothing"
    if member:
        matches = [name for name in names if f"/{name}".lower().endswith(f"/{member}".lower())]
    else:
        documents = r"(readme|licen[sc]e)[^/]*$"
        matches = [name for name in names if not re.search(documents, name, re.I)] or names
    if not matches:
        raise LoadError(f"{label} has no {member or 'table'}. It holds {listing}.")
    if len(matches) > 1:
        raise UnclearFileError(
            f"{label} holds several files: {listing}.", "Name one with --member."
        )
    return matches[0]
