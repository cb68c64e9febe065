"""`sortyard.yml`: the files that a project loads, by relative path, for the user to commit."""

import os
import re
from dataclasses import asdict, dataclass
from pathlib import Path

import yaml

from sortyard.dbt_profile import read_yaml
from sortyard.errors import CommandError
from sortyard_loaders.options import ReadOptions

FILE_NAME = "sortyard.yml"
_HEADER = "# `sortyard refresh` loads each of these into raw.NAME when it has changed.\n"


@dataclass(frozen=True)
class ListedFile:
    path: Path
    options: ReadOptions


def read(root: Path) -> dict[str, ListedFile]:
    file = root / FILE_NAME
    entries = read_yaml(file).get("files") or {} if file.exists() else {}
    try:
        return {
            str(name): ListedFile(
                Path(os.path.normpath(root / entry["path"])),
                ReadOptions(**{key: value for key, value in entry.items() if key != "path"}),
            )
            for name, entry in entries.items()
        }
    except (AttributeError, KeyError, TypeError) as error:
        raise CommandError(
            f"{file} must list under `files` each table's `path` and the options of "
            f"`sortyard load`: {error}"
        ) from None


def write(root: Path, files: dict[str, ListedFile]) -> None:
    entries = {
        name: {
            "path": Path(os.path.relpath(listed.path, root)).as_posix(),
            **{
                key: value
                for key, value in asdict(listed.options).items()
                if value not in (None, ())
            },
        }
        for name, listed in files.items()
    }
    partial = root / f".{FILE_NAME}.partial"
    text = yaml.safe_dump({"files": entries}, sort_keys=False, allow_unicode=True)
    partial.write_text(_HEADER + text, "utf-8")
    partial.replace(root / FILE_NAME)


def table_name(file: Path, given: str | None) -> str:
    """A name that needs no quotes in dbt, YAML or a file's name."""
    name = (given or re.sub(r"\W+", "_", file.name.split(".")[0]).strip("_")).lower()
    if not re.fullmatch(r"\w+", name) or name.startswith("sortyard_"):
        raise CommandError(
            f"{name!r} cannot name a table. Give one with --as: letters, digits and underscores, "
            "not starting with sortyard_."
        )
    return name
