"""What a data scientist asks of a k-means model."""

from sortyard.store.catalog import Catalog
from sortyard.views.report import charts
from sortyard.views.report.charts import BLUE, ORANGE, category, chart, number, tips
from sortyard.views.report.parts import Section, Slider, counted

# A palette has this many colors that can be told apart.
MOST_IN_LEGEND = 10
SHOWN_POINTS = 800

_CAPTIONS = {
    "silhouette": "Silhouette: higher is better",
    "stability": "Another sample agrees: higher is better",
    "sse_ratio": "Share of the spread left within segments",
}
_SILHOUETTE = (
    "Silhouette is how much nearer a row is to its own segment than to the next, from -1 to 1."
)


def sections(catalog: Catalog, name: str, k: int) -> list[Section | None]:
    return [
        _replay(catalog, name),
        charts.choosing_k(catalog, name, "clusters", k, _CAPTIONS, _SILHOUETTE),
    ]


def _replay(catalog: Catalog, name: str) -> Section | None:
    table, query = (
        f"{name}_cluster_steps",
        "select distinct iteration, cluster_id, cluster_name, "
        "within_sse, x, y from {} order by all",
    )
    steps = catalog.rows(table, query)
    sample = catalog.rows(
        f"{name}_cluster_sample", f"from {{}} order by hash(#1) limit {SHOWN_POINTS}"
    )
    if not steps or not sample:
        return None
    query = "select #1 as key, list(cluster_id order by iteration) as ids from {} group by 1"
    history = {
        row["key"]: row["ids"] for row in catalog.rows(f"{name}_cluster_sample_steps", query)
    }
    first, last = steps[0], steps[-1]
    points = [
        # An older fit kept only where its rows ended.
        {
            "x": row["x"],
            "y": row["y"],
            "ids": history.get(next(iter(row.values()))) or [row["cluster_id"]],
        }
        for row in sample
    ]
    names = {step["cluster_id"]: step["cluster_name"] for step in steps}
    is_few = len(names) <= MOST_IN_LEGEND
    color = category(
        "cluster_name",
        scale={"scheme": "tableau10" if is_few else "tableau20", "domain": list(names.values())},
        legend={"orient": "top", "columns": 3, "labelLimit": 90} if is_few else None,
    )
    named = {
        "data": {"values": [{"id": i, "cluster_name": n} for i, n in names.items()]},
        "key": "id",
        "fields": ["cluster_name"],
    }
    now = [{"filter": "datum.iteration == step"}]
    layers = [
        {
            "data": {"values": points},
            "transform": [
                {"calculate": "datum.ids[min(step, length(datum.ids) - 1)]", "as": "id"},
                {"lookup": "id", "from": named},
            ],
            "mark": {"type": "circle", "size": 26, "opacity": 0.6},
            "encoding": {"color": color},
        },
        {
            "transform": [{"filter": "datum.iteration <= step"}],
            "mark": {"type": "line", "color": "#20262c", "strokeWidth": 1},
            "encoding": {"detail": {"field": "cluster_id"}, "order": {"field": "iteration"}},
        },
        {
            "transform": now,
            "mark": {
                "type": "circle",
                "size": 200 if is_few else 70,
                "opacity": 1,
                "stroke": "#20262c",
                "strokeWidth": 2,
            },
            "encoding": {"color": color},
        },
    ]
    plane = {axis: number(axis, sample[0][f"{axis}_name"], zero=False) for axis in "xy"}
    iteration = number("iteration", "Step", "d", nice=False)
    iteration["axis"]["tickMinStep"] = 1
    replay = chart(
        steps,
        f"{counted(len(points), 'row')}, each in the color of its nearest center",
        340,
        slider=Slider("step", "Step", last["iteration"], last["iteration"], 1),
        params=[{"name": "step", "value": 0}],
        encoding=plane | {"tooltip": tips(cluster_name=None)},
        layer=layers,
    )
    falling = chart(
        [step for step in steps if step["cluster_id"] == first["cluster_id"]],
        "The spread within segments (SSE)",
        300,
        mark={"type": "line", "color": BLUE, "point": {"color": ORANGE}},
        encoding={
            "x": iteration,
            "y": number("within_sse", None, zero=False),
            "tooltip": tips(iteration="d", within_sse=",.1f"),
        },
    )
    note = "SSE is the sum of the rows' squared distances from their centers."
    if "principal" in sample[0]["x_name"]:
        note += (
            " The picture flattens all features onto the two directions in which rows differ "
            "most, so segments can seem to overlap."
        )
    if not is_few:
        note += " With this many segments colors look alike, so tap a row to name its segment."
    return Section(
        "How the segments were found",
        "Each segment, or cluster, has a center. Each row joins the nearest one, and each center "
        "moves to the middle of its rows. "
        f"That took {counted(last['iteration'], 'step')}. Move the slider to replay them.",
        [table, f"{name}_cluster_sample", f"{name}_cluster_sample_steps"],
        [replay, falling],
        2,
        note,
    )
