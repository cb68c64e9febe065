"""Digests of pretrained files, by which a fit knows that they have changed."""

import hashlib
from functools import cache
from pathlib import Path


def files_digest(*paths: Path) -> str:
    digests = [_digest(path, path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]


@cache
def _digest(path: Path, size: int, modified: int) -> bytes:
    """The size and time only key the cache: a run reads each large file once."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
