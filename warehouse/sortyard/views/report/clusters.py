"""The chapter of a k-means model."""

from sortyard.store.catalog import Catalog
from sortyard.views.report import charts
from sortyard.views.report.charts import BLUE, GRAY, ORANGE, category, chart, number, tips
from sortyard.views.report.parts import Chapter, Row, Section, Slider, Spec, Table, counted

# A palette has this many colors that can be told apart.
MOST_IN_LEGEND = 10
MOST_OUTCOMES = 8

_CAPTIONS = {
    "sse_ratio": "The elbow: share of SSE left within clusters",
    "silhouette": "Mean silhouette: higher is better",
    "cross_validated_sse": "Held-out SSE, by fold",
}


def chapter(catalog: Catalog, name: str) -> Chapter:
    clusters = catalog.rows(f"{name}_clusters", "from {} order by cluster_id")
    sample = catalog.rows(
        f"{name}_cluster_sample", "select cluster_name, x, y from {} order by cluster_id"
    )
    steps = catalog.rows(
        f"{name}_cluster_steps",
        """
        select distinct iteration, cluster_id, cluster_name, within_sse, x, y
        from {} order by all
        """,
    )
    sections: list[Section | None] = []
    if clusters and sample and steps:
        [axes] = catalog.rows(f"{name}_cluster_sample", "select x_name, y_name from {} limit 1")
        plane = {axis: number(axis, axes[f"{axis}_name"], zero=False) for axis in "xy"}
        sections += [
            _scatter(name, clusters, sample, steps, plane),
            _steps(name, sample, steps, plane),
        ]
    sections += [_selection(catalog, name, len(clusters)), _outcomes(catalog, name)]
    return Chapter.of(f"{name}_clusters", f"Clusters: {name}", sections)


def _scatter(
    name: str, clusters: list[Row], sample: list[Row], steps: list[Row], plane: Spec
) -> Section:
    is_few = len(clusters) <= MOST_IN_LEGEND
    color = category(
        "cluster_name",
        scale={"scheme": "tableau10" if is_few else "tableau20"},
        legend={"orient": "top", "columns": 3, "labelLimit": 90} if is_few else None,
    )
    centroids = [step for step in steps if step["iteration"] == steps[-1]["iteration"]]
    layers = [
        {"mark": {"type": "circle", "size": 26, "opacity": 0.65}, "encoding": {"color": color}},
        {
            "data": {"values": centroids},
            "mark": {"type": "point", "shape": "cross", "size": 150 if is_few else 60, "opacity": 1}
            | {"fill": "#20262c", "stroke": "white", "strokeWidth": 1},
        },
    ]
    largest_first = sorted(clusters, key=lambda cluster: -cluster["member_count"])
    largest, total = largest_first[0], sum(cluster["member_count"] for cluster in clusters)
    columns = {
        "cluster_name": "Cluster",
        "member_count": "Rows",
        "distinguishing_features": "Stands out by",
    }
    shown = [column for column in columns if column in largest]
    table = Table(
        [columns[column] for column in shown],
        [[cluster[column] for column in shown] for cluster in largest_first[:MOST_IN_LEGEND]],
        "The clusters" if is_few else f"The {MOST_IN_LEGEND} largest clusters",
    )
    caption = "Rows" if len(sample) == total else f"A sample of {len(sample):,} rows"
    encoding = plane | {"tooltip": tips(cluster_name=None)}
    return Section(
        "The clusters",
        f"{counted(total, 'row')} fall into {len(clusters)} clusters. The largest, "
        f"{largest['cluster_name']}, has {largest['member_count']:,}.",
        [f"{name}_clusters", f"{name}_cluster_sample"],
        [
            chart(
                sample,
                f"{caption}, with a cross at each centroid",
                340,
                encoding=encoding,
                layer=layers,
            ),
            table,
        ],
        columns=2,
    )


def _steps(name: str, sample: list[Row], steps: list[Row], plane: Spec) -> Section:
    first, last = steps[0], steps[-1]
    parameter = [{"name": "step", "value": 0}]
    now = [{"filter": "datum.iteration == step"}]
    paths = [
        {
            "data": {"values": [{"x": row["x"], "y": row["y"]} for row in sample]},
            "mark": {"type": "circle", "size": 16, "color": GRAY, "opacity": 0.45},
        },
        {
            "transform": [{"filter": "datum.iteration <= step"}],
            "mark": {"type": "line", "color": BLUE, "strokeWidth": 1.5},
            "encoding": {"detail": {"field": "cluster_id"}, "order": {"field": "iteration"}},
        },
        {
            "transform": now,
            "mark": {
                "type": "circle",
                "size": 80,
                "color": ORANGE,
                "opacity": 1,
                "stroke": "white",
            },
            "encoding": {"tooltip": tips(cluster_name=None)},
        },
    ]
    iteration = number("iteration", "Iteration", "d", nice=False)
    iteration["axis"]["tickMinStep"] = 1
    falling = chart(
        [step for step in steps if step["cluster_id"] == first["cluster_id"]],
        "SSE within clusters",
        300,
        params=parameter,
        encoding={"x": iteration, "y": number("within_sse", None, zero=False)},
        layer=[
            {"mark": {"type": "line", "color": BLUE}},
            {
                "transform": now,
                "mark": {"type": "circle", "size": 80, "color": ORANGE, "opacity": 1},
            },
        ],
    )
    return Section(
        "Step by step",
        f"In {counted(last['iteration'], 'step')}, the SSE went from "
        f"{first['within_sse']:,.1f} to {last['within_sse']:,.1f}. Move the slider to replay them.",
        [f"{name}_cluster_steps"],
        [
            chart(
                steps,
                "The centroids and their paths",
                300,
                params=parameter,
                encoding=plane,
                layer=paths,
            ),
            falling,
        ],
        [Slider("step", "Iteration", last["iteration"], last["iteration"], 1)],
        columns=2,
    )


def _selection(catalog: Catalog, name: str, k: int) -> Section | None:
    table = f"{name}_cluster_selection"
    rows = catalog.rows(table)
    if not rows:
        return charts.no_sweep(table, k) if k else None
    best = next(row for row in rows if row["is_recommended"] and row["metric"] == "silhouette")
    return Section(
        "Choosing k",
        f"The mean silhouette is highest, {best['value']:.3f}, at k = {best['k']} (dashed). "
        f"The model has k = {k}.",
        [table],
        charts.curves_over_k(rows, _CAPTIONS),
        columns=3,
    )


def _outcomes(catalog: Catalog, name: str) -> Section | None:
    cells = catalog.rows(
        f"{name}_cluster_outcomes",
        f"""
        with cells as (select * replace (coalesce(outcome, '(none)') as outcome) from {{}})
        from cells where outcome in (
            select outcome from cells group by all order by sum(row_count) desc
            limit {MOST_OUTCOMES}
        )
        order by cluster_id, outcome
        """,
    )
    query = "select value from {} where metric = 'adjusted_rand' and value is not null"
    agreement = catalog.rows(f"{name}_cluster_scores", query)
    if not cells or not agreement:
        return None
    is_dark = f"datum.row_count > {max(cell['row_count'] for cell in cells) / 2}"
    shade = {"field": "row_count", "type": "quantitative", "legend": None}
    layers = [
        {
            "mark": {"type": "rect", "stroke": "white"},
            "encoding": {
                "color": shade | {"scale": {"range": ["#eaf1f8", "#1f4e80"], "zero": True}}
            },
        },
        {
            "mark": "text",
            "encoding": {
                "text": {"field": "row_count", "format": ",d"},
                "color": {"condition": {"test": is_dark, "value": "white"}, "value": "#20262c"},
            },
        },
    ]
    across = {"orient": "top", "labelAngle": 0, "labelLimit": {"expr": "bandwidth('x')"}}
    encoding = {
        "x": category("outcome", axis=across, sort="ascending"),
        "y": category("cluster_name"),
    }
    return Section(
        "Against the outcome",
        f"The clusters agree with the outcome column at an adjusted Rand "
        f"of {agreement[0]['value']:.3f}. Chance gives 0, and a perfect match 1.",
        [f"{name}_cluster_outcomes", f"{name}_cluster_scores"],
        [
            chart(
                cells,
                "Rows in each cluster and outcome",
                {"step": 36},
                encoding=encoding,
                layer=layers,
            )
        ],
        columns=2,
    )
