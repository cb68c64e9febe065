"""Vega-Lite specifications that several chapters share."""

from collections.abc import Mapping
from typing import Any

from sortyard.store.catalog import Catalog
from sortyard.views.report.parts import Chart, Row, Section, Slider, Spec

BLUE, ORANGE, GRAY = "#3b6ea5", "#d9662b", "#9aa3ad"
# Keeps white and transparent bricks visible on a white page.
OUTLINE: Spec = {"stroke": "#4a525b", "strokeWidth": 0.6}
OWN_COLOR: Spec = {"field": "color_hex", "type": "nominal", "scale": None}


def number(field: str, title: str | None, form: str | None = None, **scale: Any) -> Spec:
    axis = {"tickCount": 5, **({"format": form} if form else {})}
    return {"field": field, "type": "quantitative", "title": title, "axis": axis, "scale": scale}


def category(field: str, title: str | None = None, **options: Any) -> Spec:
    """In the order of the rows, unless `sort` says otherwise."""
    return {"field": field, "type": "nominal", "title": title, "sort": None, **options}


def tips(**formats: str | None) -> list[Spec]:
    """What a tap on a mark shows: each field, with its number format if it has one."""
    return [
        {"field": name, "title": name.replace("_", " ")}
        | ({"type": "quantitative", "format": form} if form else {"type": "nominal"})
        for name, form in formats.items()
    ]


def chart(
    rows: list[Row],
    caption: str = "",
    height: Any = 260,
    *,
    slider: Slider | None = None,
    **spec: Any,
) -> Chart:
    return Chart({"data": {"values": rows}, "height": height, **spec}, caption, slider)


def bars(rows: list[Row], name: str, value: str, form: str, caption: str, **scale: Any) -> Chart:
    """Level bars with their values, in each row's `color_hex` if it has one."""
    has_colors = bool(rows) and "color_hex" in rows[0]
    return chart(
        rows,
        caption,
        {"step": 19},
        encoding={
            "y": category(name),
            # The values stand in for an axis, and the longest bar leaves room for its own.
            "x": number(value, None, nice=False, range=[0, {"expr": "width - 52"}], **scale)
            | {"axis": None},
            "tooltip": tips(**{name: None, value: form}),
        },
        layer=[
            {
                "mark": {"type": "bar", **(OUTLINE if has_colors else {"color": BLUE})},
                "encoding": {"fill": OWN_COLOR} if has_colors else {},
            },
            {
                "mark": {"type": "text", "align": "left", "dx": 4},
                "encoding": {"text": {"field": value, "format": form}},
            },
        ],
    )


def _curves_over_k(selection: list[Row], captions: Mapping[str, str], noun: str) -> list[Chart]:
    """A chart for each metric: a line through the means, a dot per fold, and the recommended k."""
    value = number("value", None, zero=False)
    figures = []
    for metric, caption in captions.items():
        rows = [row for row in selection if row["metric"] == metric and row["value"] is not None]
        if not rows:
            continue
        k = number("k", f"Number of {noun}", "d", zero=False, nice=False, padding=8)
        k["axis"]["tickMinStep"] = 1
        layers = [
            {
                "transform": [{"filter": "datum.is_recommended"}],
                "mark": {"type": "rule", "color": ORANGE, "strokeDash": [4, 3]},
            },
            {
                "mark": {"type": "line", "color": BLUE},
                "encoding": {"y": value | {"aggregate": "mean"}},
            },
            {
                "mark": {"type": "circle", "color": BLUE, "opacity": 0.55, "size": 28},
                "encoding": {"y": value, "tooltip": tips(k="d", value=",.4~f")},
            },
        ]
        figures.append(chart(rows, caption, 170, encoding={"x": k}, layer=layers))
    return figures


def choosing_k(
    catalog: Catalog, name: str, kind: str, k: int, captions: Mapping[str, str], note: str
) -> Section:
    noun = "segments" if kind == "clusters" else kind
    table, title = f"{name}_{kind[:-1]}_selection", f"Why {k} {noun}"
    rows, declared = catalog.rows(table), catalog.settings(f"{name}_{kind}")["k"]
    if not rows:
        finding = f"The model's settings ask for {declared} {noun}, and no other number was tried."
        return Section(title, finding, [table], [])
    best = next(row for row in rows if row["is_recommended"])
    finding = (
        f"Of the {len({row['k'] for row in rows})} numbers tried, {best['k']} is "
        f"recommended. {best.get('rule') or ''}"
    )
    if declared not in ("auto", best["k"]):
        finding += f" The model's settings ask for {declared}, which overrules that advice."
    elif k != best["k"]:
        finding += (
            f" There are {k} here: until a refit is asked for, the number changes only with what "
            "is merged, dropped or newly found."
        )
    note = f"The dashed line is the recommendation, and each dot a trial. {note}"
    return Section(title, finding, [table], _curves_over_k(rows, captions, noun), 3, note)
