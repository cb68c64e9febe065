"""The files that a project loads, listed by relative path for the user to commit."""

import os
import re
from dataclasses import dataclass, fields
from pathlib import Path

from sortyard.declarations.document import Document
from sortyard.errors import CommandError
from sortyard_loaders.errors import LoadError
from sortyard_loaders.options import ReadOptions
from sortyard_loaders.sql import suggest_name

_OPTIONS = [field.name for field in fields(ReadOptions)]
_KEYS = ["path", "source", *_OPTIONS]


@dataclass(frozen=True)
class ListedFile:
    path: Path
    options: ReadOptions


def read_files(document: Document) -> dict[str, ListedFile]:
    files = {}
    for name, entry in document.section("files").items():
        for key in entry.keys() - _KEYS:
            hint = suggest_name(key, _KEYS)
            raise document.mistake(f"Unknown option `{key}`. {hint}", "files", name, key)
        if not isinstance(entry.get("path"), str):
            raise document.mistake(f"`{name}` needs the `path` of its file.", "files", name)
        try:
            options = ReadOptions(**{key: entry[key] for key in entry.keys() & _OPTIONS})
        except (LoadError, TypeError) as error:
            raise document.mistake(f"Bad option: {error}", "files", name) from None
        path = Path(os.path.normpath(document.path.parent / entry["path"]))
        files[name] = ListedFile(path, options)
    return files


def write_files(document: Document, files: dict[str, ListedFile]) -> None:
    for name, listed in files.items():
        before = document.section("files").get(name, {})
        entry: dict[str, object] = {
            "path": Path(os.path.relpath(listed.path, document.path.parent)).as_posix()
        }
        entry |= listed.options.given
        document.put(
            "files", name, entry | {key: before[key] for key in before.keys() & {"source"}}
        )
    document.save()


def table_name(file: Path, given: str | None) -> str:
    """A name that needs no quotes in dbt, YAML or a file's name."""
    name = (given or re.sub(r"\W+", "_", file.name.split(".")[0]).strip("_")).lower()
    if not re.fullmatch(r"\w+", name) or name.startswith("sortyard_"):
        raise CommandError(
            f"{name!r} cannot name a table. Give one with --as: letters, digits and underscores, "
            "not starting with sortyard_."
        )
    return name
