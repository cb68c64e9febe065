"""One declaration's dbt nodes, from the templates in the package's `nodes` folder."""

import textwrap
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import jinja2
import yaml

from sortyard.dbt.literals import Code, as_text, literal
from sortyard.dbt.project import templates
from sortyard.declarations.models import Declaration
from sortyard_loaders.sql import suggest_name
from sortyard_models.errors import SettingError
from sortyard_models.text.stop_words import stop_lists

_MATERIALIZATIONS = {
    "view": "view",
    "sql": "kept",
    "macro": "stored_macro",
    "python": "kept",
    "appends": "incremental",
}
_INPUT_COLUMNS = (
    "id",
    "text",
    "term",
    "count",
    "features",
    "outcome",
    "input",
    "labels",
    "label_format",
    "separator",
    "split",
)
_WORDING_SETTINGS = ("clean", "phrases", "language", "stop_words", "keep_words", "is_frozen")
_PYTHON = """from sortyard_models import dbt_bridge
{constants}

def model(dbt, session):
{body}"""

# Other delimiters than dbt's, which the templates are full of. Every value becomes a literal.
_JINJA = jinja2.Environment(
    *("<%", "%>", "<<", ">>", "<#", "#>"), finalize=literal, keep_trailing_newline=True
)


def described(columns: list[str | dict[str, str]]) -> dict[str, str]:
    """Each column's own description, or else the shared one."""
    pairs = (c if isinstance(c, dict) else {c: templates("columns")[c]} for c in columns)
    return {name: description for pair in pairs for name, description in pair.items()}


@dataclass(frozen=True)
class Nodes:
    VOCABULARY_SETTINGS = (
        "min_df",
        "max_df",
        "max_features",
        "stop_words",
        "keep_numbers",
        "keep_words",
        "phrases",
        "stop_lists",
        "detect_languages",
    )

    declaration: Declaration

    @cached_property
    def names(self) -> dict[str, str]:
        """By role, for each node that the declaration needs, whether generated or the user's."""
        entry, known = self.declaration.entry, templates(self.declaration.kind)
        for role in entry.tables.keys() - known.keys():
            raise SettingError(
                f"Unknown table `{role}`. {suggest_name(role, known)}", "tables", role
            )
        names = {}
        for role, template in known.items():
            condition = _JINJA.compile_expression(template.get("when", "true"))
            if condition(self._values) and (entry.marts or "step" in template):
                usual = template.get("step") or template["mart"]
                own = self._changes(role).get("name") if "mart" in template else None
                names[role] = own or usual.replace("NAME", self.declaration.name)
        return names

    @cached_property
    def generated(self) -> list[str]:
        entry = self.declaration.entry
        if entry.tables.get("fit") is False:
            raise SettingError("A model cannot do without its fit.", "tables", "fit")
        own = {"input"} if entry.source == self.names["input"] else set()
        return [
            role for role in self.names if entry.tables.get(role) is not False and role not in own
        ]

    def files(self, source: Code) -> dict[str, str]:
        """`source` is the `ref` or `source` call that the input reads."""
        files = dict(self._code(role, source) for role in self.generated)
        properties = {"models": [self._properties(role) for role in self.generated]}
        text = yaml.dump(
            properties, Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper), sort_keys=False
        )
        return files | {f"{self.declaration.model_name}.yml": text}

    @property
    def steps_below_fit(self) -> list[str]:
        return [self.names[role] for role in self.generated if self._prepares_fit(role)]

    def arguments(self, *names: str) -> Code:
        """Those of the named values that the declaration has, as keyword arguments."""
        return Code(
            ", ".join(f"{n}={literal(self._values[n])}" for n in names if n in self._values)
        )

    @cached_property
    def settings(self) -> dict[str, Any]:
        return self.declaration.settings.model_dump(mode="json")

    @property
    def key_name(self) -> str:
        usual = "row_id" if "features" in self.settings else "document_id"
        return self.declaration.entry.key_name or usual

    @cached_property
    def _values(self) -> dict[str, Any]:
        entry = self.declaration.entry
        values = entry.model_dump(exclude_none=True) | self.settings
        values["key"] = self.key_name
        is_asked = values.get("sweep") or values.get("k") == "auto" or entry.tables.get("sweep")
        values["seed_phrases"] = [
            phrase for seed in values.get("seeds", {}).values() for phrase in seed
        ]
        values["has_sweep"] = bool(is_asked)
        values["is_frozen"] = values["max_changed_share"] is None and values["max_drift"] is None
        if languages := list(stop_lists(values.get("language"))):
            values["stop_lists"] = Code(f"sortyard_stop_lists({literal(languages)})")
            values["detect_languages"] = values["language"] == "auto"
        return values

    def _template(self, role: str) -> tuple[dict[str, Any], str]:
        template = templates(self.declaration.kind)[role]
        return template, next(form for form in _MATERIALIZATIONS if form in template)

    def _prepares_fit(self, role: str) -> bool:
        roles = list(self.names)
        return role != "sweep" and roles.index(role) < roles.index("fit")

    def _changes(self, role: str) -> dict[str, Any]:
        changes = self.declaration.entry.tables.get(role)
        return changes if isinstance(changes, dict) else {}

    def _code(self, role: str, source: Code) -> tuple[str, str]:
        template, form = self._template(role)
        sweep = self.names.get("sweep")
        code = _JINJA.from_string(template[form]).render(
            self._values | self.names,
            source=source,
            model_name=self.declaration.model_name,
            sweep_or_none=Code(f"ref({literal(sweep)})" if sweep else "none"),
            arguments=self.arguments,
            wording_of=lambda role: Code(
                f"sortyard.wording(ref({literal(self.names[role])}))"
                if "wording" in self.names
                else "none"
            ),
            titles=Code(f"sortyard._titles({source}, {self.arguments('id', 'title')})"),
            wording_settings=_WORDING_SETTINGS,
            input_columns=_INPUT_COLUMNS,
            vocabulary_settings=self.VOCABULARY_SETTINGS,
        )
        if form not in ("python", "appends"):
            return f"{self.names[role]}.sql", code.strip() + "\n"
        constants = {"SETTINGS": self.settings, "GATES": self.declaration.gates.model_dump()}
        return f"{self.names[role]}.py", _PYTHON.format(
            constants="".join(f"\n{n} = {literal(v)}\n" for n, v in constants.items() if n in code),
            body=textwrap.indent(code, "    "),
        )

    def _properties(self, role: str) -> dict[str, Any]:
        declaration, changes = self.declaration, self._changes(role)
        template, form = self._template(role)
        is_mart = "mart" in template
        tags = ["sortyard", declaration.model_name, *map(as_text, declaration.entry.tags)]
        config: dict[str, Any] = {
            "materialized": _MATERIALIZATIONS[form],
            "tags": tags + ["sweep"] * (role == "sweep"),
            "persist_docs": {"relation": is_mart, "columns": is_mart},
            "meta": {"sortyard": {"model": declaration.model_name, "kind": declaration.kind}},
        }
        if template.get("by_document"):
            config["meta"]["sortyard"]["by_document"] = self.names[template["by_document"]]
        if not is_mart:
            config["schema"] = "intermediate"
        if self._prepares_fit(role):
            config["post_hook"] = ["{{ sortyard._record_step() }}"]
        elif (not is_mart and form != "sql") or role == "cluster_assignments":
            config["pre_hook"] = ["{{ sortyard._require_current_steps() }}"]
        if form == "appends":
            config |= {"full_refresh": False, "on_schema_change": "append_new_columns"}
            config |= {"incremental_strategy": "append"}

        columns = {
            name: {"name": name, "description": description}
            for usual, description in described(template.get("columns", [])).items()
            for name in [usual.replace("KEY", self.key_name)]
        }
        for column in changes.get("columns") or []:
            columns[column["name"]] = columns.get(column["name"], {}) | column
        tests = [self._gates()] if role == "fit" else []
        return {
            "description": template["description"],
            **changes,
            "name": self.names[role],
            "config": _merged(config, changes.get("config") or {}),
            "columns": list(columns.values()),
            "data_tests": tests + (changes.get("data_tests") or []),
        }

    def _gates(self) -> dict[str, Any]:
        test = {
            "name": f"{self.declaration.model_name}_gates",
            "arguments": {"limits": self.declaration.gates.model_dump()},
            # Stated, so that a project's defaults for its own tests cannot soften a gate.
            "config": {"enabled": True, "severity": "error", "error_if": "!= 0"},
        }
        return {"sortyard.gates": test}


def _merged(ours: dict[str, Any], theirs: dict[str, Any]) -> dict[str, Any]:
    """The user's config wins, but adds to our lists of tags and hooks."""
    return ours | {
        key: ours[key] + (value if isinstance(value, list) else [value])
        if isinstance(ours.get(key), list)
        else value
        for key, value in theirs.items()
    }
