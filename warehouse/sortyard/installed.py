"""What is installed. The version does not say: it stays the same while a clone is pulled."""

import hashlib
from pathlib import Path

import duckdb

import sortyard
import sortyard_loaders
import sortyard_models
from sortyard.dbt.project import BUNDLED_PROJECT, GENERATED

_CODE = (".py", ".sql", ".yml", ".txt", ".md")


def digest() -> str:
    """Of the code itself, so that installing it again elsewhere changes nothing."""
    folders = [Path(module.__path__[0]) for module in (sortyard, sortyard_loaders, sortyard_models)]
    folders += [BUNDLED_PROJECT / name for name in ("models", "macros", "package")]
    files = sorted(BUNDLED_PROJECT.glob("*.yml"))
    for folder in folders:
        files += sorted(
            file
            for file in folder.rglob("*")
            if file.suffix in _CODE and GENERATED not in file.relative_to(folder).parts
        )
    whole = hashlib.sha256(duckdb.__version__.encode())
    for file in files:
        whole.update(file.read_bytes())
    return whole.hexdigest()[:16]
