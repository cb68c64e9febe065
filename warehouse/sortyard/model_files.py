"""The files of one topic, cluster or label model, rendered from `templates/`."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, Literal

import jinja2
import yaml

Kind = Literal["topic", "cluster", "label"]

TEMPLATES = Path(__file__).parent / "templates"


@dataclass(frozen=True)
class ModelPlan:
    kind: Kind
    name: str
    source: str  # a `ref` or `source` call
    columns: Mapping[str, str]  # the input model's expressions, by name
    settings: Mapping[str, Any]
    other_columns: str = ""  # a star expression after them
    loaded_table: str | None = None  # the raw table that `source` names


def render(plan: ModelPlan) -> dict[PurePosixPath, str]:
    """Each file's text, by its path in the model's folder."""
    # Other delimiters than dbt's, which the files are full of.
    environment = jinja2.Environment(
        *("<%", "%>", "<<", ">>", "<#", "#>"),
        loader=jinja2.FunctionLoader(
            lambda name: (TEMPLATES / name).read_text("utf-8").replace("NAME", plan.name)
        ),
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["yaml"] = _yaml
    folder = TEMPLATES / f"{plan.kind}s"
    templates = {
        "settings.yml.jinja": "settings.yml",
        "input.sql.jinja": f"NAME_{plan.kind}_input.sql",
    } | {
        path.relative_to(TEMPLATES).as_posix(): path.relative_to(folder).with_suffix("").as_posix()
        for path in sorted(folder.rglob("*.jinja"))
    }
    values = {**vars(plan), "baskets": plan.settings.get("input") == "baskets"}
    return {
        PurePosixPath(path.replace("NAME", plan.name)): environment.get_template(name).render(
            values
        )
        for name, path in templates.items()
    }


def render_source(table: str) -> str:
    return (TEMPLATES / "source.yml.jinja").read_text("utf-8").replace("NAME", table)


def as_text(text: str) -> str:
    """Text that dbt's Jinja gives back unchanged."""
    return re.sub(r"\{(?=[{%#])", "{{ '{' }}", text)


def identifier(name: str) -> str:
    return as_text('"' + name.replace('"', '""') + '"')


def jinja_string(text: str) -> str:
    """A Jinja literal. Braces are escaped, because dbt looks for blocks before it reads strings."""
    return repr(text).replace("{", r"\x7b").replace("}", r"\x7d")


def _yaml(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml, value))}]"
    if isinstance(value, str):
        is_plain = re.fullmatch(r"[a-z]\w*", value, re.ASCII) and yaml.safe_load(value) == value
        return value if is_plain else json.dumps(as_text(value), ensure_ascii=False)
    return json.dumps(value)
