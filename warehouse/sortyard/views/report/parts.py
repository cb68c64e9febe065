"""What a report is made of. Users' text is always a value here, never markup or an expression."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

Row = dict[str, Any]
Spec = dict[str, Any]


@dataclass(frozen=True)
class Chart:
    spec: Spec  # Vega-Lite
    caption: str = ""
    kind: str = "chart"


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[Any]]
    caption: str = ""
    # Shown only while the section's control `topic` has this value.
    topic_id: int | None = None
    kind: str = "table"


@dataclass(frozen=True)
class Waffle:
    title: str
    bricks: Sequence[tuple[str, str]]  # each one's color and its name
    lines: Sequence[str]
    kind: str = "waffle"


@dataclass(frozen=True)
class Choice:
    """A control that sets the parameter `name` in every chart of its section."""

    name: str
    label: str
    options: Sequence[tuple[int, str]]
    kind: str = "choice"


@dataclass(frozen=True)
class Slider:
    name: str
    label: str
    value: float
    most: float
    step: float
    kind: str = "slider"


@dataclass(frozen=True)
class Section:
    title: str
    finding: str
    tables: Sequence[str]
    figures: Sequence[Chart | Table | Waffle]
    controls: Sequence[Choice | Slider] = ()
    # How many figures stand side by side on a wide screen.
    columns: int = 1


@dataclass(frozen=True)
class Chapter:
    anchor: str
    title: str
    sections: list[Section] = field(default_factory=list)

    @staticmethod
    def of(anchor: str, title: str, sections: Iterable[Section | None]) -> "Chapter":
        """A section is None when the warehouse lacks its rows."""
        return Chapter(anchor, title, [section for section in sections if section])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def as_json(value: Any, **options: Any) -> str:
    """Six digits are more than a picture shows, and halve the page's data."""

    def rounded(item: Any) -> Any:
        if isinstance(item, dict):
            return {key: rounded(member) for key, member in item.items()}
        if isinstance(item, list | tuple):
            return [rounded(member) for member in item]
        if isinstance(item, float):
            return round(item, 6) if abs(item) >= 1 else float(f"{item:.6g}")
        return item

    return json.dumps(rounded(value), separators=(",", ":"), default=str)
