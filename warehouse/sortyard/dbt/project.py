"""What a dbt project holds, read without the wait for importing dbt."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import yaml

from sortyard.errors import CommandError

# In the first folder of models, and in that of macros.
GENERATED = ".sortyard"

_HERE = Path(__file__).resolve().parents[1]
# A wheel holds the studies' project inside this package. A checkout has it at the top.
BUNDLED_PROJECT = next(
    folder
    for folder in (_HERE / "dbt_project", _HERE.parents[1] / "dbt_project")
    if folder.is_dir()
)
PACKAGE = BUNDLED_PROJECT / "package"


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader)) or {}
    except yaml.YAMLError as error:
        raise CommandError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict):
        raise CommandError(f"{path} must hold a mapping of names to values.")
    return content


@cache
def templates(name: str) -> dict[str, Any]:
    return read_yaml(PACKAGE / "nodes" / f"{name}.yml")


@dataclass(frozen=True)
class Project:
    root: Path

    @cached_property
    def config(self) -> dict[str, Any]:
        return read_yaml(self.root / "dbt_project.yml")

    @property
    def holds_macros(self) -> bool:
        """A project of this name has the macros as its own. Any other installs the package."""
        return bool(self.config.get("name") == "sortyard")

    @property
    def packages(self) -> Path:
        return self.root / str(self.config.get("packages-install-path", "dbt_packages"))

    @property
    def variables(self) -> dict[str, Any]:
        given = self.config.get("vars") or {}
        return {**given, **(given.get(self.config.get("name")) or {})}

    def folders(self, kind: str) -> list[Path]:
        """`kind` is model, macro, seed or snapshot."""
        return [self.root / path for path in self.config.get(f"{kind}-paths") or [f"{kind}s"]]

    def files(self, kind: str, *suffixes: str) -> Iterator[Path]:
        """The user's own, without the generated ones."""
        for folder in self.folders(kind):
            for parent, children, names in os.walk(folder):
                children[:] = sorted(set(children) - {GENERATED})
                yield from (Path(parent, name) for name in sorted(names) if name.endswith(suffixes))

    @cached_property
    def models(self) -> dict[str, Path]:
        """What `ref` can name by its file."""
        kinds = {"model": (".sql", ".py"), "seed": (".csv",), "snapshot": (".sql",)}
        return {path.stem: path for kind in kinds for path in self.files(kind, *kinds[kind])}

    def other_models(self) -> list[str]:
        """What `ref` can name besides: versioned models, YAML snapshots, and packages' models."""
        names = [entry["name"] for key in ("models", "snapshots") for entry in self._entries(key)]
        files = self.packages.glob("*/dbt_project.yml")
        return names + [name for file in files for name in Project(file.parent).models]

    def sources(self) -> list[str]:
        """As SOURCE.TABLE, with those of packages."""
        packages = [Project(file.parent) for file in self.packages.glob("*/dbt_project.yml")]
        return [
            f"{source['name']}.{table['name']}"
            for project in (self, *packages)
            for source in project._entries("sources")
            for table in source.get("tables") or []
        ]

    def copied_fits(self) -> list[Path]:
        """The fit nodes that Sortyard 0.1 copied into projects, and that `update` replaces."""
        return [
            path
            for name, path in self.models.items()
            if re.search(r"_(topic|cluster|label)_fit$", name)
            and b"dbt_bridge" in path.read_bytes()
        ]

    def _entries(self, key: str) -> Iterator[dict[str, Any]]:
        for kind in ("model", "snapshot"):
            for path in self.files(kind, ".yml", ".yaml"):
                yield from (entry for entry in read_yaml(path).get(key) or [] if "name" in entry)
