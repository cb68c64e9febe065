"""A value in a declaration is plain text unless it is written `{jinja: EXPRESSION}`."""

import os
from ast import literal_eval
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from sortyard_models.errors import SettingError


def evaluate(value: Any, variables: Mapping[str, Any], key: str) -> Any:
    if isinstance(value, list):
        return [evaluate(inner, variables, key) for inner in value]
    if not isinstance(value, dict):
        return value
    if list(value) != ["jinja"]:
        return {name: evaluate(inner, variables, key) for name, inner in value.items()}
    try:
        expression = dbt_jinja().compile_expression(str(value["jinja"]), undefined_to_none=False)
        result = expression(var=lookup("var", variables), env_var=lookup("variable", os.environ))
        str(result)  # Raises for a name that is not defined.
    except (jinja2.TemplateError, ArithmeticError, LookupError, TypeError) as error:
        raise SettingError(f"Cannot work out `{value['jinja']}`: {error}.", key) from None
    return result


def dbt_jinja() -> SandboxedEnvironment:
    """With the filters that dbt offers in YAML files."""
    environment = SandboxedEnvironment(undefined=jinja2.StrictUndefined)
    environment.filters |= dict.fromkeys(("as_native", "as_number", "as_bool"), _as_native)
    environment.filters["as_text"] = str
    return environment


def lookup(noun: str, values: Mapping[str, Any]) -> Callable[..., Any]:
    """dbt's `var` or `env_var`."""

    def find(name: str, default: Any = ...) -> Any:
        if name not in values and default is ...:
            raise LookupError(f"the {noun} {name} is not set")
        return values.get(name, default)

    return find


def _as_native(value: Any) -> Any:
    with suppress(SyntaxError, ValueError):
        return literal_eval(value) if isinstance(value, str) else value
    return value
