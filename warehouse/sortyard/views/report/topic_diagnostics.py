"""What a data scientist asks of a topic model."""

from sortyard.store.catalog import Catalog
from sortyard.views.report import charts
from sortyard.views.report.charts import BLUE, category, chart, number, tips
from sortyard.views.report.parts import Chart, Row, Section

MOST_HISTOGRAMS = 60

_CAPTIONS = {
    "modularity": "Modularity: higher is better",
    "silhouette": "Silhouette: higher is better",
    "perplexity": "Perplexity: lower is better",
    "npmi": "Top terms go together (NPMI): higher is better",
    "umass_10": "Top terms go together (UMass): higher is better",
    "diversity": "Top terms differ between topics: higher is better",
    "stability": "Another random start agrees: higher is better",
    "cao_juan": "Topics overlap (Cao Juan): lower is better",
    "arun": "Topic sizes mismatch (Arun): lower is better",
    "deveaud": "Topics differ (Deveaud): higher is better",
}


def sections(catalog: Catalog, name: str, noun: str, topics: list[Row]) -> list[Section | None]:
    note = f"Perplexity is how surprised the model is by {noun}s that it has not seen."
    if catalog.settings(f"{name}_topics")["engine"] == "embedding":
        note = (
            "Modularity is how well like documents stay in one topic. Silhouette "
            "is how far apart the topics lie."
        )
    finding = (
        "Topics with like terms lie close together, and a circle's area "
        f"shows its number of {noun}s."
    )
    return [
        Section("A map of the topics", finding, [f"{name}_topics"], [_map(topics, noun)]),
        _histograms(catalog, name, noun, topics),
        charts.choosing_k(catalog, name, "topics", len(topics), _CAPTIONS, note),
    ]


def _map(topics: list[Row], noun: str) -> Chart:
    place = {
        axis: number(f"map_{axis}", None, zero=False, padding=24) | {"axis": None} for axis in "xy"
    }
    size = number(f"{noun}s", None, range=[0, 1800]) | {"legend": None, "axis": None}
    circles = {
        "mark": {"type": "circle", "stroke": "white", "color": BLUE, "opacity": 0.4},
        "encoding": {"size": size},
    }
    ids = {"mark": {"type": "text", "fontSize": 11}, "encoding": {"text": {"field": "map_label"}}}
    rows = [
        {"topic": f"{t['topic_id']}: {t['topic_name']}", f"{noun}s": t["size"]}
        | {key: t[key] for key in ("map_x", "map_y", "map_label")}
        for t in _with_labels_that_fit(topics)
    ]
    encoding = place | {"tooltip": tips(**{"topic": None, f"{noun}s": ",d"})}
    return chart(rows, "Each number is a topic's id", 380, encoding=encoding, layer=[circles, ids])


def _with_labels_that_fit(topics: list[Row]) -> list[Row]:
    """Where ids would overlap, even on a phone, only the larger topic shows its own."""
    spans = {
        axis: max(topic[axis] for topic in topics) - min(topic[axis] for topic in topics)
        for axis in ("map_x", "map_y")
    }
    labelled: list[Row] = []
    for topic in topics:
        if all(
            any(abs(topic[axis] - other[axis]) > span / 22 for axis, span in spans.items())
            for other in labelled
        ):
            labelled.append(topic)
    return [t | {"map_label": t["topic_id"] if t in labelled else ""} for t in topics]


def _histograms(catalog: Catalog, name: str, noun: str, topics: list[Row]) -> Section | None:
    bins = catalog.rows(f"{name}_topic_histogram", "from {} order by topic_id, share_from")
    if not bins:
        return None
    titles = {
        t["topic_id"]: f"{t['topic_id']}: {t['topic_name']}" for t in topics[:MOST_HISTOGRAMS]
    }
    leading = {
        row["topic_id"] for row in bins if row["share_from"] >= 0.5 and row["document_count"]
    }
    count = number("document_count", None, ",d", type="symlog")
    count["axis"]["values"] = [0, 100, 10_000, 1_000_000]
    share = number("share_from", None, ".0%", domain=[0, 1])
    share["bin"] = "binned"
    share["axis"] |= {"values": [0, 0.5, 1], "grid": False}
    spec = {
        "data": {
            "values": [
                r | {"topic": titles[r["topic_id"]]} for r in bins if r["topic_id"] in titles
            ]
        },
        "facet": category("topic", sort={"field": "topic_id"}),
        "spec": {
            "height": 44,
            "mark": {"type": "bar", "color": BLUE},
            "encoding": {
                "x": share,
                "x2": {"field": "share_to"},
                "y": count,
                "tooltip": tips(topic=None, share_from=".0%", document_count=",d"),
            },
        },
    }
    return Section(
        "How strongly each topic shows",
        f"{len(leading)} of the {len(topics)} topics make up at least half of some "
        f"{noun}. One with bars only at the left is the subject of no {noun}.",
        [f"{name}_topic_histogram"],
        [Chart(spec, f"{noun.capitalize()}s, on a log scale, by the topic's share of them")],
    )
