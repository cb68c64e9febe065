"""A folder that Sortyard writes and git ignores. What anyone else put there is left alone."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from sortyard.errors import CommandError

_RECORD = ".written.json"


def synchronize(folder: Path, files: Mapping[str, str]) -> None:
    """A file that has its text already is not written again."""
    record = folder / _RECORD
    written = set(json.loads(record.read_bytes())) if record.exists() else set()
    files = {".gitignore": "# Sortyard writes this folder. Edits are lost.\n*\n", **files}
    for name in files.keys() - written:
        if (folder / name).exists():
            raise CommandError(f"{folder / name} is in the way of a generated file. Move it.")
    # Recorded first, so that a run which is killed half-way leaves no file of unknown origin.
    write_if_changed(record, json.dumps(sorted(written | files.keys())))
    for name, text in files.items():
        write_if_changed(folder / name, text)
    for name in written - files.keys():
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            (folder / name).parent.rmdir()
    write_if_changed(record, json.dumps(sorted(files)))


def write_if_changed(path: Path, text: str) -> None:
    if not path.exists() or path.read_bytes() != text.encode():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
        partial.write_bytes(text.encode())
        partial.replace(path)


def read_tree(folder: Path, *patterns: str) -> dict[str, str]:
    """The matching files by their paths in the folder, without hidden or compiled ones."""
    paths = (path.relative_to(folder) for pattern in patterns for path in folder.glob(pattern))
    return {
        path.as_posix(): (folder / path).read_text("utf-8")
        for path in paths
        if (folder / path).is_file()
        # An installer compiles the Python models as it does any module.
        and not any(part.startswith(".") or part == "__pycache__" for part in path.parts)
    }
