"""Reads one model's copied files, with the user's edits, into a declaration."""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from sortyard.dbt.project import Project, read_yaml, templates
from sortyard.declarations.upgrade.released import is_released, read_input, read_setting
from sortyard.errors import CommandError

# Each kind's engine by default, and the score that its gates watched.
_ENGINES = {"topics": "native", "clusters": "full", "labels": "linear"}
_SCORES = {"perplexity_reduction": "train", "explained_share": "train", "micro_f1": "test"}
_GATES = {
    "sortyard.score_at_least": ("min_score", "minimum", 0),
    "sortyard.no_regression": ("max_regression", "tolerance", 0.1),
    "sortyard.drift_at_most": ("max_drift", "maximum", 0.25),
}


@dataclass
class CopiedModel:
    project: Project
    fit: Path
    loaded: list[str]
    remarks: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.name, word, _ = self.fit.stem.rsplit("_", 2)
        self.kind = f"{word}s"
        usual = {
            role: node.get("step") or node["mart"] for role, node in templates(self.kind).items()
        }
        usual |= {role: f"NAME_{word}_{role}" for role in ("settings", "k", "drift")}
        self._usual = {pattern.replace("NAME", self.name): pattern for pattern in usual.values()}
        # The nodes that 0.1 wrote, by role. Later releases have more.
        self._nodes = {
            role: pattern.replace("NAME", self.name)
            for role, pattern in usual.items()
            if is_released(pattern)
        }

    def as_written(self, path: Path) -> str:
        return self._generic(path.read_text("utf-8"))

    @cached_property
    def replaced_nodes(self) -> list[str]:
        return [name for role, name in self._nodes.items() if role not in self._own_roles]

    def replaced_files(self) -> list[Path]:
        return [self.project.models[n] for n in self.replaced_nodes if n in self.project.models]

    def entry(self) -> dict[str, Any]:
        meta = (self._properties("settings").get("config") or {}).get("meta") or {}
        given = dict(meta.get("sortyard") or {})
        usual = f"{{{{ var('{self.name}_{self.kind}', {{}}) | as_native }}}}"
        if given.pop("overrides", usual) != usual:
            raise CommandError(f"Set `overrides` of {self.name}_{self.kind} back to: {usual}")
        settings = {"engine": _ENGINES[self.kind]} | read_setting(given)
        entry: dict[str, Any] = (self._input or self._own_input(settings)) | settings
        gates = self._gates()
        tables: dict[str, Any] = {}
        for role, name in self._nodes.items():
            path = self.project.models.get(name)
            if role in self._own_roles:
                self.remarks.append(f"You edited {name}, so it stays as a model of your own.")
            elif path and role != "input" and not is_released(self.as_written(path)):
                self.remarks.append(f"Your edit of {path.name} has no place in a declaration.")
            if role not in templates(self.kind):
                continue
            if role in self._own_roles - {"input"} or not path:
                tables[role] = False
            elif role not in self._own_roles and (changes := self._changes(role, path)):
                tables[role] = changes
        users = (
            path for name, path in self.project.models.items() if name not in self.replaced_nodes
        )
        if "sweep" in self._nodes and any(
            self._nodes["sweep"].encode() in p.read_bytes() for p in users
        ):
            tables["sweep"] = tables.get("sweep") or True
        return entry | {
            key: value for key, value in (("gates", gates), ("tables", tables)) if value
        }

    def _generic(self, text: str) -> str:
        return re.sub(r"(?<![.\w])\w+", lambda word: self._usual.get(word[0], word[0]), text)

    @cached_property
    def _input(self) -> dict[str, Any] | None:
        text = self.project.models[self._nodes["input"]].read_text("utf-8")
        return read_input(text, self.loaded, self.project.models)

    def _own_input(self, settings: dict[str, Any]) -> dict[str, Any]:
        columns = {"id": "document_id", "text": "text"}
        if self.kind == "clusters":
            columns = {"id": "row_id"}
        elif self.kind == "labels":
            columns |= {"labels": "labels", "split": "split"}
        elif settings.get("input") == "baskets":
            columns = {"id": "document_id", "term": "term", "count": "term_count"}
        return {"from": self._nodes["input"], **columns}

    @cached_property
    def _own_roles(self) -> set[str]:
        """Edited nodes that work as they are."""
        paths = {role: self.project.models.get(name) for role, name in self._nodes.items()}
        edited = {
            role for role, path in paths.items() if path and not is_released(self.as_written(path))
        }
        return edited - {
            "settings",
            "k",
            "drift",
            "sweep",
            "fit",
            *(["input"] if self._input else []),
        }

    @cached_property
    def _all_properties(self) -> dict[str, dict[str, Any]]:
        files = self.project.files("model", ".yml", ".yaml")
        return {
            entry["name"]: entry for file in files for entry in read_yaml(file).get("models") or []
        }

    def _properties(self, role: str) -> dict[str, Any]:
        return self._all_properties.get(self._nodes[role], {})

    def _tests(self, role: str) -> list[Any]:
        return [
            *self._properties(role).get("data_tests", []),
            *self._properties(role).get("tests", []),
        ]

    def _gates(self) -> dict[str, Any]:
        """A gate whose test is gone, or has become another, is off."""
        limits: dict[str, Any] = {gate: None for gate, _, _ in _GATES.values()}
        for test in self._tests("fit") + self._tests("drift"):
            limits |= _as_gate(test)
        if any(not _as_gate(test) for test in self._tests("drift")):
            self.remarks.append(
                "Your own test of its drift is gone. Test `sortyard_drift` instead."
            )
        return {gate: limits[gate] for gate, _, usual in _GATES.values() if limits[gate] != usual}

    def _changes(self, role: str, path: Path) -> dict[str, Any]:
        """The node's dbt properties that are the user's."""

        def is_own(*piece: Any) -> bool:
            return not is_released(
                self._generic(json.dumps([self._nodes[role], *piece], default=str))
            )

        given = self._properties(role)
        config = {
            key: v for key, v in (given.get("config") or {}).items() if is_own("config", key, v)
        }
        inherited = {
            k: v for k, v in self._folder_config(path).items() if k not in given.get("config", {})
        }
        lists = {
            "data_tests": [t for t in self._tests(role) if not _as_gate(t)],
            "columns": given.get("columns", []),
        }
        changes = {
            key: v for key, v in given.items() if key not in ("name", "tests") and is_own(key, v)
        }
        changes |= {
            key: [item for item in items if is_own(key, item)] for key, items in lists.items()
        }
        return {
            key: value for key, value in (changes | {"config": inherited | config}).items() if value
        }

    def _folder_config(self, path: Path) -> dict[str, Any]:
        """What dbt_project.yml sets for the folders that the node leaves."""
        level = (self.project.config.get("models") or {}).get(self.project.config["name"]) or {}
        base = next(
            folder for folder in self.project.folders("model") if path.is_relative_to(folder)
        )
        config: dict[str, Any] = {}
        for part in path.relative_to(base).with_suffix("").parts:
            level = level.get(part) or {}
            config |= {
                k.lstrip("+"): v for k, v in level.items() if k[0] == "+" or not isinstance(v, dict)
            }
        return {key: value for key, value in config.items() if key != "materialized"}


def _as_gate(test: Any) -> dict[str, Any]:
    """The limit, if the test is one of the usual three and only its limit may differ."""
    for name, (gate, argument, _) in _GATES.items():
        if isinstance(test, dict) and list(test.get(name) or {}) == ["arguments"]:
            others = dict(test[name]["arguments"])
            limit = others.pop(argument, None)
            is_usual = others in [{}, *({"metric": m, "split": s} for m, s in _SCORES.items())]
            if is_usual and limit is not None:
                return {gate: read_setting(limit)}
    return {}
