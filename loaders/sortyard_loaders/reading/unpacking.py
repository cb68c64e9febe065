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
from typing import IO, Any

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


def _open_zstandard(path: Path) -> Any:
    import pyarrow

    return pyarrow.input_stream(path, compression="zstd")


_COMPRESSIONS: dict[bytes, Callable[[Path], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd": _open_zstandard,
}


def unpack(scratch: Scratch, path: Path, member: str | None) -> PlainFile:
    """Go by the content, not the name: browsers unpack a download and leave it named `.gz`."""
    file = PlainFile(path, str(path), path.stat().st_size)
    for _ in range(_MAX_LAYERS + 1):
        with reporting_damage(file.label):
            inner = _unpack_layer(scratch, file, member)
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


def _unpack_layer(scratch: Scratch, file: PlainFile, member: str | None) -> PlainFile | None:
    start = file.start()
    for magic, open_compressed in _COMPRESSIONS.items():
        if re.match(magic, start):
            return _extract(scratch, open_compressed(file.path), file.label, file.packed_size)
    if start[257:263] in (b"ustar\0", b"ustar "):
        with tarfile.open(file.path, "r:") as tar:
            name = _choose(file.label, [entry.name for entry in tar if entry.isfile()], member)
            stream = tar.extractfile(name)
            assert stream is not None
            return _extract(scratch, stream, f"{file.label} ({name})", file.packed_size)
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        with zipfile.ZipFile(file.path) as archive:
            names = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
            if not {"[Content_Types].xml", "mimetype"} & set(names):  # These mark a workbook.
                name = _choose(file.label, names, member)
                label = f"{file.label} ({name})"
                return _extract(scratch, archive.open(name), label, file.packed_size)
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


def _extract(scratch: Scratch, stream: IO[bytes], label: str, packed_size: int) -> PlainFile:
    path = scratch.new_file()
    with stream, path.open("wb") as target:
        while chunk := stream.read(CHUNK_SIZE):
            target.write(chunk)
            limits.check_unpacked_size(
                label, packed=packed_size, unpacked=target.tell(), ceiling=limits.MAX_FILE_BYTES
            )
    return PlainFile(path, label, packed_size)
