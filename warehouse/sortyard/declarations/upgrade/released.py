"""What Sortyard 0.1 wrote into projects, and how its input queries and settings are read back."""

import hashlib
import re
from ast import literal_eval
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

from sortyard.declarations.adding import one_or_more

_NAME = r'"(?:[^"]|"")*"'
_STRING = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_NAMES = rf"{_NAME}(?:, {_NAME})+"
_INPUT = re.compile(
    rf"select\n    (?:(?P<id>{_NAME})|\{{\{{ sortyard\.composite_key\((?P<ids>\[.*\])\) \}}\}})"
    rf" as (?:row_id,\n    \*(?: exclude \(row_id\))?|document_id,\n    (?:"
    rf"(?P<term>{_NAME}) as term,\n    (?:1|(?P<count>{_NAME})) as term_count|"
    rf"(?P<text>{_NAME}|(?:concat_ws\(' ', |list_concat\(){_NAMES}\)) as text"
    rf"(?:,\n    \{{\{{ sortyard\.parse_labels\(sortyard\.identifier\((?P<labels>{_STRING})\), "
    rf"(?P<label_format>'\w+')(?:, separator=(?P<separator>{_STRING}))?\) \}}\}} as labels,\n"
    rf"    (?:cast\(null as varchar\)|(?P<split>{_NAME})) as split)?))\n"
    rf"from \{{\{{ (?P<call>ref\(|source\('sortyard_raw', )(?P<source>{_STRING})\) \}}\}}\n"
)


def is_released(piece: str) -> bool:
    """Whether 0.1 wrote this node's name, file or dbt property, with NAME for the model's name."""
    return hashlib.sha256(piece.encode()).hexdigest()[:10] in _digests()


@cache
def _digests() -> set[str]:
    return set((Path(__file__).parent / "released_digests.txt").read_text().split())


def read_input(
    query: str, loaded: Collection[str], models: Collection[str]
) -> dict[str, Any] | None:
    """The columns, if the query is no more than what `add` wrote."""
    if not (match := _INPUT.fullmatch(query)):
        return None
    found = {key: value for key, value in match.groupdict().items() if value}
    source = literal_eval(found.pop("source"))
    if found.pop("call") != "ref(" and (source in models or source not in loaded):
        source = f"sortyard_raw.{source}"
    entry = {"from": source}
    for key, code in found.items():
        if key in ("ids", "labels", "label_format", "separator"):
            entry["id" if key == "ids" else key] = literal_eval(code)
        elif re.search(r"\{[{%#]", code.replace("{{ '{' }}", "")):
            return None
        else:
            names = [name[1:-1].replace('""', '"') for name in re.findall(_NAME, code)]
            entry[key] = one_or_more([name.replace("{{ '{' }}", "{") for name in names])
    return entry


def read_setting(value: Any) -> Any:
    """dbt rendered a setting's text as Jinja. A declaration does so only where it is told to."""
    if isinstance(value, dict):
        return {key: read_setting(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [read_setting(inner) for inner in value]
    if not isinstance(value, str) or "{{" not in value.replace("{{ '{' }}", ""):
        return value.replace("{{ '{' }}", "{") if isinstance(value, str) else value
    pieces = re.split(r"\{\{\s*(.*?)\s*\}\}", value)
    if pieces[::2] == ["", ""] and re.search(r"\|\s*as_(native|number|bool)$", pieces[1]):
        return {"jinja": pieces[1]}
    return {"jinja": " ~ ".join(f"({p})" if i % 2 else repr(p) for i, p in enumerate(pieces))}
