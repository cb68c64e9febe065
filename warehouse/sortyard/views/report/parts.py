"""What a report is made of. Users' text is always a value here, never markup or an expression."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

Row = dict[str, Any]
Spec = dict[str, Any]


@dataclass(frozen=True)
class Slider:
    """Sets the parameter `name` of its chart."""

    name: str
    label: str
    value: float
    most: float
    step: float
    far_end: str = ""  # shown in place of its value


@dataclass(frozen=True)
class Chart:
    spec: Spec  # Vega-Lite
    caption: str = ""
    slider: Slider | None = None
    kind: str = "chart"


# A table's cell is a number, a text, or one of the next five.
@dataclass(frozen=True)
class Share:
    value: float
    most: float = 1  # what fills its bar
    kind: str = "share"


@dataclass(frozen=True)
class Link:
    text: str
    address: str
    kind: str = "link"


@dataclass(frozen=True)
class Trend:
    shares: Sequence[float]
    word: str
    change: float
    kind: str = "trend"


@dataclass(frozen=True)
class Flags:
    texts: Sequence[str]
    kind: str = "flags"


@dataclass(frozen=True)
class Passage:
    heading: str
    start: str
    whole: str = ""
    kind: str = "passage"


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[Any]]
    caption: str = ""
    is_sortable: bool = False
    lines: Sequence[str] = ()  # between the caption and the table
    kind: str = "table"


@dataclass(frozen=True)
class Waffle:
    title: str
    bricks: Sequence[tuple[str, str]]  # each one's color and its name
    lines: Sequence[str]
    kind: str = "waffle"


@dataclass(frozen=True)
class TopicView:
    """One topic at a time. The charts' parameter `topic` follows the choice."""

    model: str
    topics: Sequence[Row]  # `id, name, summary, documents`, and the `members` merged into it
    dropped: Sequence[int]
    charts: Sequence[Chart]
    kind: str = "topic_view"


@dataclass(frozen=True)
class Section:
    title: str
    finding: str
    tables: Sequence[str]
    figures: Sequence[Chart | Table | Waffle | TopicView]
    # How many figures stand side by side on a wide screen.
    columns: int = 1
    note: str = ""  # how to read it, and what its terms mean


@dataclass(frozen=True)
class Chapter:
    """A section is None where the warehouse lacks its rows."""

    anchor: str
    title: str
    finding: str
    sections: Sequence[Section | None]
    diagnostics: Sequence[Section | None] = ()
    without_result: dict[str, int] | None = None  # by status
    about: str = ""
    origin: Row = field(default_factory=dict)  # `source`, and `loaded_at` where it is known


def document_name(key: Any, title: str | None) -> str:
    return f"{title} (#{key})" if title else f"#{key}"


def amount(value: float) -> str:
    """As a reader would write it: whole from 100 on, and else to three digits."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def percent(share: float) -> str:
    """Never 0% or 100% for what is only nearly so."""
    if 0 < share < 0.0005:
        return "<0.1%"
    if 0.9995 <= share < 1:
        return ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.1 or 0.995 <= share < 1 else f"{share:.0%}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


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
