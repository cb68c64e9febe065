"""Puts users' values into generated files, where they must stay values."""

import re
from typing import Any


class Code(str):
    """Text that is written as it is."""


def literal(value: Any) -> Code:
    """For Python and Jinja alike. dbt looks for Jinja's braces before it reads any string."""
    if isinstance(value, Code):
        return value
    if isinstance(value, dict):
        pairs = (f"{literal(key)}: {literal(inner)}" for key, inner in value.items())
        return Code(f"{{ {', '.join(pairs)} }}")
    if isinstance(value, list):
        return Code(f"[{', '.join(map(literal, value))}]")
    return Code(repr(value).replace("{", r"\x7b").replace("}", r"\x7d"))


def as_text(text: str) -> str:
    """Text that dbt's Jinja gives back unchanged from a YAML file."""
    return re.sub(r"\{(?=[{%#])", "{{ '{' }}", text)
